//===- Predicate.h - Conditions on sizes ----------------------------------===//

#ifndef ARGAND_SHAPE_PREDICATE_H
#define ARGAND_SHAPE_PREDICATE_H

#include "argand/Shape/SizeExpr.h"

#include <vector>

namespace argand {

/// Comparisons of a size with zero, joined by `and` and `or`. Construction
/// normalizes: `2*n > 3` becomes `n >= 2`, `B*S != 0` becomes
/// `B >= 1 and S >= 1`, and what the form alone decides becomes true or false.
class Predicate {
public:
  enum class Kind : uint8_t { Zero, NonZero, NonNegative, All, Any };

  /// True is `all` of nothing, and false is `any` of nothing.
  explicit Predicate(bool value = true) : kind(value ? Kind::All : Kind::Any) {}

  /// `relation` is one of `==`, `!=`, `<`, `<=`, `>`, `>=`, or of `eq`, `ne`,
  /// `lt`, `le`, `gt`, `ge`.
  static std::optional<Predicate>
  compare(const SizeExpr &a, llvm::StringRef relation, const SizeExpr &b);
  static Predicate equal(const SizeExpr &a, const SizeExpr &b) {
    return test(Kind::Zero, a - b);
  }
  static Predicate lessEqual(const SizeExpr &a, const SizeExpr &b) {
    return test(Kind::NonNegative, b - a);
  }
  static Predicate less(const SizeExpr &a, const SizeExpr &b) {
    return lessEqual(a + 1, b);
  }
  static Predicate all(llvm::ArrayRef<Predicate> parts) {
    return join(Kind::All, parts);
  }
  static Predicate any(llvm::ArrayRef<Predicate> parts) {
    return join(Kind::Any, parts);
  }
  Predicate operator!() const;

  Kind getKind() const { return kind; }
  bool isComparison() const { return kind != Kind::All && kind != Kind::Any; }
  bool isTrue() const { return kind == Kind::All && parts.empty(); }
  bool isFalse() const { return kind == Kind::Any && parts.empty(); }
  bool isValid() const;
  /// What a comparison compares with zero.
  const SizeExpr &getExpr() const { return expr; }
  llvm::ArrayRef<Predicate> getParts() const { return parts; }
  /// Predicates that together mean this one, none of them an `all`.
  llvm::ArrayRef<Predicate> getConjuncts() const {
    return kind == Kind::All ? getParts() : llvm::ArrayRef(*this);
  }

  void walk(llvm::function_ref<void(const Atom &)> visit) const;
  void walkSizes(llvm::function_ref<void(const SizeExpr &)> visit) const;
  Predicate
  mapSizes(llvm::function_ref<SizeExpr(const SizeExpr &)> replace) const;

  std::string str(Syntax syntax = Syntax::Python) const;

  bool operator==(const Predicate &other) const = default;
  friend llvm::hash_code hash_value(const Predicate &predicate) {
    return llvm::hash_combine(predicate.kind, predicate.expr,
                              llvm::hash_combine_range(predicate.parts));
  }

private:
  Predicate(Kind kind, SizeExpr expr) : kind(kind), expr(std::move(expr)) {}
  static Predicate test(Kind kind, const SizeExpr &expr);
  static Predicate join(Kind kind, llvm::ArrayRef<Predicate> parts);

  Kind kind;
  SizeExpr expr;
  std::vector<Predicate> parts;
};

} // namespace argand

#endif // ARGAND_SHAPE_PREDICATE_H
