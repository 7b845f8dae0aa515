//===- Printing.cpp - Sizes and predicates as text ------------------------===//

#include "argand/Shape/Predicate.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace argand;
using llvm::StringRef;

/// The operand of a division, in parentheses unless it is a single token.
static std::string printOperand(const SizeExpr &expr, Syntax syntax) {
  std::optional<Atom> atom = expr.getAtom();
  bool bare = atom ? !atom->isDivision() : expr.getConstant().value_or(-1) >= 0;
  return bare ? expr.str(syntax) : "(" + expr.str(syntax) + ")";
}

static std::string printAtom(const Atom &atom, Syntax syntax) {
  if (atom.isSigned() && syntax == Syntax::Python)
    return atom.getName().split('(').second.drop_back().str();
  if (atom.isSymbol())
    return atom.getName().str();
  if (!atom.isDivision())
    return (atom.getKind() == Atom::Kind::Min ? "min(" : "max(") +
           atom.getLhs().str(syntax) + ", " + atom.getRhs().str(syntax) + ")";
  bool python = syntax == Syntax::Python;
  const char *sign = python ? " // " : " floordiv ";
  if (atom.getKind() == Atom::Kind::Mod)
    sign = python ? " % " : " mod ";
  return printOperand(atom.getLhs(), syntax) + sign +
         printOperand(atom.getRhs(), syntax);
}

std::string SizeExpr::str(Syntax syntax) const {
  if (!isValid())
    return "<invalid>";
  llvm::SmallVector<Term> terms(getTerms());
  // `n - i` reads better than `-i + n`.
  auto *positive =
      llvm::find_if(terms, [](const Term &t) { return t.coefficient > 0; });
  if (positive != terms.end())
    std::rotate(terms.begin(), positive, positive + 1);

  std::string text;
  for (const Term &term : terms) {
    bool leadingMinus = text.empty() && term.coefficient < 0;
    if (leadingMinus)
      text += "-";
    else if (!text.empty())
      text += term.coefficient < 0 ? " - " : " + ";
    int64_t magnitude = std::abs(term.coefficient);
    bool alone = magnitude == 1 && term.factors.size() == 1 && !leadingMinus;
    llvm::SmallVector<std::string> factors;
    if (magnitude != 1 || term.factors.empty())
      factors.push_back(std::to_string(magnitude));
    for (const Atom &atom : term.factors)
      factors.push_back(alone ? printAtom(atom, syntax)
                              : printOperand(atom, syntax));
    text += llvm::join(factors, "*");
  }
  return text.empty() ? "0" : text;
}

std::string argand::toString(llvm::ArrayRef<SizeExpr> sizes, Syntax syntax) {
  auto print = [&](const SizeExpr &size) { return size.str(syntax); };
  return "[" + llvm::join(llvm::map_range(sizes, print), ", ") + "]";
}

std::string Predicate::str(Syntax syntax) const {
  if (!isValid())
    return "<invalid>";
  if (isTrue() || isFalse())
    return Predicate(isTrue() ? Kind::Zero : Kind::NonZero, 0).str(syntax);
  if (!isComparison()) {
    auto print = [&](const Predicate &part) {
      return part.isComparison() ? part.str(syntax)
                                 : "(" + part.str(syntax) + ")";
    };
    return llvm::join(llvm::map_range(parts, print),
                      kind == Kind::All ? " and " : " or ");
  }

  SizeExpr left;
  for (const Term &term : expr.getTerms())
    if (term.coefficient > 0 && !term.factors.empty())
      left = left + SizeExpr(term);
  SizeExpr right = left - expr;
  std::pair<StringRef, StringRef> relation = {">=", "ge"};
  if (kind == Kind::Zero) {
    relation = {"==", "eq"};
  } else if (kind == Kind::NonZero) {
    relation = {"!=", "ne"};
  } else if (left == 0) {
    relation = {"<=", "le"};
    right = expr.getConstantTerm();
    left = right - expr;
  }
  // MLIR's lexer has no `!=`.
  bool word = syntax == Syntax::Attribute ||
              (syntax == Syntax::Operation && kind == Kind::NonZero);
  return left.str(syntax) + " " +
         (word ? relation.second : relation.first).str() + " " +
         right.str(syntax);
}

bool argand::isSymbolName(StringRef name) {
  static constexpr StringRef reserved[] = {"min", "max", "mod", "floordiv",
                                           "and", "or",  "not", "signed"};
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; }) &&
         !llvm::is_contained(reserved, name);
}
