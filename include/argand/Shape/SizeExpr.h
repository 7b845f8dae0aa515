//===- SizeExpr.h - Integer expressions over symbols ----------------------===//
//
// A size, and likewise an index, is a polynomial whose variables are atoms:
// symbols, floor divisions, remainders, minima and maxima. Every operation
// returns a normal form, so `(S + 1) * 2` and `2 + 2 * S` compare equal.
//
// Symbols are integers >= 0 unless they are signed, and division rounds as in
// Python. Normalizing keeps an expression's value wherever it has one:
// `(n * m) // m` becomes `n`.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_SHAPE_SIZEEXPR_H
#define ARGAND_SHAPE_SIZEEXPR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <compare>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace argand {

class SizeExpr;

/// How expressions and predicates are spelled. MLIR's lexer takes `//` for a
/// comment and `%` for a value, and `>` would end an attribute.
enum class Syntax : uint8_t {
  Python,    ///< `n // 2 >= n % 3`
  Operation, ///< `n floordiv 2 >= n mod 3`
  Attribute, ///< `n floordiv 2 ge n mod 3`
};

/// A variable of a polynomial.
class Atom {
public:
  enum class Kind : uint8_t { Symbol, FloorDiv, Mod, Min, Max };

  explicit Atom(llvm::StringRef symbol);
  Atom(Kind kind, const SizeExpr &lhs, const SizeExpr &rhs);

  Kind getKind() const;
  bool isSymbol() const { return getKind() == Kind::Symbol; }
  bool isDivision() const {
    return getKind() == Kind::FloorDiv || getKind() == Kind::Mod;
  }
  /// Whether this is a symbol that may be negative.
  bool isSigned() const;
  /// What identifies a symbol: `n`, or `signed(n)`, which Python spells `n`.
  llvm::StringRef getName() const;
  const SizeExpr &getLhs() const;
  const SizeExpr &getRhs() const;

  std::strong_ordering operator<=>(const Atom &other) const;
  bool operator==(const Atom &other) const { return (*this <=> other) == 0; }

private:
  struct Storage;
  std::shared_ptr<const Storage> storage;
};

/// A coefficient times atoms, which are sorted and may repeat.
struct Term {
  int64_t coefficient = 1;
  llvm::SmallVector<Atom, 2> factors;

  /// The greatest term that divides both. Its coefficient is positive.
  static Term gcd(const Term &a, const Term &b);
  /// The quotient, if it is a term.
  std::optional<Term> dividedBy(const Term &divisor) const;
};

using Substitution = std::map<std::string, SizeExpr, std::less<>>;
using Shape = llvm::SmallVector<SizeExpr, 4>;

class SizeExpr {
public:
  SizeExpr(int64_t value = 0);
  SizeExpr(const Atom &atom);
  explicit SizeExpr(const Term &term);
  static SizeExpr symbol(llvm::StringRef name) { return Atom(name); }
  static SizeExpr signedSymbol(llvm::StringRef name);
  /// The expression `kind(lhs, rhs)`, normalized.
  static SizeExpr apply(Atom::Kind kind, const SizeExpr &lhs,
                        const SizeExpr &rhs);

  /// An expression is invalid when a coefficient overflows 64 bits, a divisor
  /// is the constant 0, or it outgrows the limits below. Whatever is computed
  /// from an invalid expression is invalid too.
  bool isValid() const;
  static SizeExpr invalid();
  static constexpr unsigned maxDepth = 48;
  static constexpr unsigned maxWeight = 4096;

  /// Terms by falling degree, so a constant comes last. Zero has none.
  llvm::ArrayRef<Term> getTerms() const;
  std::optional<int64_t> getConstant() const;
  int64_t getConstantTerm() const;
  /// The atom, if the expression is nothing more.
  std::optional<Atom> getAtom() const;
  /// The greatest term that divides every term.
  Term getContent() const;
  /// The number of atoms that printing would show.
  unsigned getWeight() const;
  /// Whether the form alone shows that the value is >= 0.
  bool isPlainlyNonNegative() const;

  /// Visits atoms, the operands of one before itself.
  void walk(llvm::function_ref<void(const Atom &)> visit) const;
  bool mentions(llvm::StringRef symbol) const;

  /// Rebuilds the polynomial with `replace` applied to its own atoms.
  SizeExpr mapAtoms(llvm::function_ref<SizeExpr(const Atom &)> replace) const;
  /// Replaces symbols at any depth, all at once.
  SizeExpr substitute(const Substitution &values) const;

  /// Finds `q` and `r` such that this is `q * divisor + r`, leaving in `r` only
  /// the terms that the divisor's first term does not divide.
  std::pair<SizeExpr, SizeExpr> divide(const SizeExpr &divisor) const;
  /// Finds `c` such that this is `c * symbol + r`, with neither `c` nor `r`
  /// mentioning the symbol.
  std::optional<SizeExpr> getSlope(llvm::StringRef symbol) const;

  std::string str(Syntax syntax = Syntax::Python) const;

  friend SizeExpr operator+(const SizeExpr &a, const SizeExpr &b);
  friend SizeExpr operator*(const SizeExpr &a, const SizeExpr &b);
  friend llvm::hash_code hash_value(const SizeExpr &expr);

  /// Compares forms, not values. See `Predicate` for the latter.
  std::strong_ordering operator<=>(const SizeExpr &other) const;
  bool operator==(const SizeExpr &other) const {
    return (*this <=> other) == 0;
  }

private:
  static SizeExpr fromTerms(llvm::SmallVector<Term, 2> terms);

  struct Storage;
  std::shared_ptr<const Storage> storage;
};

SizeExpr operator+(const SizeExpr &a, const SizeExpr &b);
SizeExpr operator*(const SizeExpr &a, const SizeExpr &b);
inline SizeExpr operator-(const SizeExpr &a) { return a * -1; }
inline SizeExpr operator-(const SizeExpr &a, const SizeExpr &b) {
  return a + -b;
}
SizeExpr floorDiv(const SizeExpr &a, const SizeExpr &b);
SizeExpr mod(const SizeExpr &a, const SizeExpr &b);
SizeExpr min(const SizeExpr &a, const SizeExpr &b);
SizeExpr max(const SizeExpr &a, const SizeExpr &b);
/// For a positive divisor.
inline SizeExpr ceilDiv(const SizeExpr &a, const SizeExpr &b) {
  return floorDiv(a + b - 1, b);
}

SizeExpr product(llvm::ArrayRef<SizeExpr> sizes);
Shape substitute(llvm::ArrayRef<SizeExpr> sizes, const Substitution &values);
/// As in `[B, 2*S + 1]`.
std::string toString(llvm::ArrayRef<SizeExpr> sizes,
                     Syntax syntax = Syntax::Python);

/// Whether the name can be a symbol in every syntax.
bool isSymbolName(llvm::StringRef name);

} // namespace argand

#endif // ARGAND_SHAPE_SIZEEXPR_H
