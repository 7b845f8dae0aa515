//===- Facts.h - What is known about symbols, and what follows ------------===//
//
// One class proves conditions on sizes and simplifies indices, because both
// come down to showing that an expression is not negative. With the loops
// `h < H` and `w < W`:
//
//   (h*W + w) // W  is  h + w // W   by the normal form alone,
//                   is  h            because 0 <= w and 0 <= W - 1 - w.
//
// The prover is never wrong, and gives up after a bounded amount of work.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_SHAPE_FACTS_H
#define ARGAND_SHAPE_FACTS_H

#include "argand/Shape/Predicate.h"

namespace argand {

/// An index variable that takes the values `0 <= name < extent`.
struct Loop {
  std::string name;
  SizeExpr extent;

  SizeExpr getIndex() const { return SizeExpr::symbol(name); }
  bool operator==(const Loop &other) const = default;
  friend llvm::hash_code hash_value(const Loop &loop) {
    return llvm::hash_combine(loop.name, loop.extent);
  }
};

using Loops = llvm::SmallVector<Loop, 4>;

Shape getIndices(llvm::ArrayRef<Loop> loops);
Shape getExtents(llvm::ArrayRef<Loop> loops);
/// Maps each loop's name to the value at its position.
Substitution bindLoops(llvm::ArrayRef<Loop> loops,
                       llvm::ArrayRef<SizeExpr> values);

class Facts {
public:
  void assume(const Predicate &predicate);
  void addLoops(llvm::ArrayRef<Loop> loops);

  /// False means "not shown", not "shown false".
  bool proves(const Predicate &predicate) const;
  /// The quick part of `proves`, for a simplified expression.
  bool provesNonNegative(const SizeExpr &expr) const;

  /// An expression with the same value wherever the facts hold. Of symbols that
  /// are known to be equal it uses one.
  SizeExpr simplify(const SizeExpr &expr) const;
  Shape simplify(llvm::ArrayRef<SizeExpr> exprs) const;

private:
  friend class BoundSearch;

  struct Range {
    /// Only a signed symbol can lack one.
    std::optional<int64_t> lower;
    std::optional<SizeExpr> upper;
  };

  bool solveForSymbol(const SizeExpr &zero);
  void record(const Predicate &predicate);
  SizeExpr rewrite(const SizeExpr &expr) const;
  SizeExpr rewriteDivision(const Atom &atom) const;
  SizeExpr cancelDivisions(const SizeExpr &expr) const;
  bool isBelow(const SizeExpr &value, const SizeExpr &limit) const;

  /// Symbols that an equality has eliminated.
  Substitution solved;
  /// The other assumptions, in terms of the symbols that are left.
  std::vector<Predicate> assumptions;
  std::map<std::string, Range, std::less<>> ranges;
};

} // namespace argand

#endif // ARGAND_SHAPE_FACTS_H
