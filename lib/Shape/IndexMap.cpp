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
