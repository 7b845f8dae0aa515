//===- IndexMap.cpp - Functions of an element's position ------------------===//

#include "argand/Shape/IndexMap.h"

#include "llvm/ADT/STLExtras.h"

using namespace argand;
using llvm::ArrayRef;

Loops IndexMap::getLoops(ArrayRef<SizeExpr> shape) {
  Loops loops;
  for (auto [axis, size] : llvm::enumerate(shape))
    loops.push_back({getAxisName(axis), size});
  return loops;
}

IndexMap IndexMap::get(ArrayRef<SizeExpr> shape,
                       llvm::function_ref<Shape(ArrayRef<SizeExpr>)> function) {
  Loops loops = getLoops(shape);
  Facts facts;
  facts.addLoops(loops);
  return {static_cast<unsigned>(shape.size()),
          facts.simplify(function(getIndices(loops)))};
}

Shape IndexMap::apply(ArrayRef<SizeExpr> index) const {
  return substitute(results, bindLoops(getLoops(index), index));
}

SizeExpr argand::linearize(ArrayRef<SizeExpr> index, ArrayRef<SizeExpr> shape) {
  SizeExpr position;
  for (auto [digit, size] : llvm::zip_equal(index, shape))
    position = position * size + digit;
  return position;
}

Shape argand::delinearize(const SizeExpr &position, ArrayRef<SizeExpr> shape) {
  Shape index(shape.size());
  if (llvm::is_contained(shape, 0))
    return index;
  for (auto [axis, digit] : llvm::enumerate(index)) {
    digit = floorDiv(position, product(shape.drop_front(axis + 1)));
    if (axis != 0)
      digit = mod(digit, shape[axis]);
  }
  return index;
}

std::optional<int64_t> argand::getGreatestStep(const SizeExpr &index,
                                               llvm::StringRef loop) {
  SizeExpr total;
  for (const Term &term : index.getTerms()) {
    if (!SizeExpr(term).mentions(loop))
      continue;
    if (term.factors.size() != 1)
      return std::nullopt;
    const Atom &atom = term.factors.front();
    const SizeExpr &a = atom.getLhs(), &b = atom.getRhs();
    if (atom.isSymbol()) {
      total = total + term.coefficient;
    } else if (atom.isDivision()) {
      // A remainder keeps pace with a rising dividend, except where it wraps.
      std::optional<SizeExpr> slope = a.getSlope(loop);
      if (atom.getKind() != Atom::Kind::Mod || term.coefficient < 0 ||
          b.mentions(loop) || !slope || slope->getConstant().value_or(-1) < 0)
        return std::nullopt;
      total = total + *slope * term.coefficient;
    } else {
      std::optional<int64_t> x = getGreatestStep(a * term.coefficient, loop);
      std::optional<int64_t> y = getGreatestStep(b * term.coefficient, loop);
      if (!x || !y)
        return std::nullopt;
      total = total + std::max(*x, *y);
    }
  }
  return total.getConstant();
}
