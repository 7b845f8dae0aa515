//===- ElementwiseOps.cpp - Formulas applied to each element --------------===//

#include "Rules.h"

using namespace argand;
using namespace mlir;

LogicalResult argand::inferElementwiseType(std::optional<Location> location,
                                           TypeRange operands, ResultKind kind,
                                           SmallVectorImpl<Type> &types) {
  if (failed(expectTensors(location, operands)))
    return failure();
  size_t conditions = kind == ResultKind::Chosen && operands.size() > 1;
  auto first = cast<SizedTensorType>(operands[conditions]);
  Type part = getPartType(first.getElementType());
  bool complex = kind == ResultKind::Complex;
  Shape shape;
  for (auto [number, operand] : llvm::enumerate(operands)) {
    auto type = cast<SizedTensorType>(operand);
    if (number >= conditions && getPartType(type.getElementType()) != part)
      return emitOptionalError(
          location, "the operands hold ", first.getElementType(), " and ",
          type.getElementType(),
          "; give them one precision with 'argand.convert'");
    complex |= (kind == ResultKind::Widest || conditions) && type.isComplex();

    Shape before = shape;
    if (type.getRank() > shape.size())
      shape.insert(shape.begin(), type.getRank() - shape.size(), 1);
    size_t axis = shape.size() - type.getRank();
    for (const SizeExpr &size : type.getShape()) {
      SizeExpr &joined = shape[axis++];
      if (joined == 1)
        joined = size;
      else if (size != 1 && size != joined)
        return emitOptionalError(
            location, "cannot broadcast ", toString(before), " with ",
            toString(type.getShape()), ": axis ", axis - 1, " has sizes ",
            joined.str(), " and ", size.str(),
            Predicate::equal(size, joined).isFalse()
                ? ""
                : "; if they are equal, join them with 'argand.cast'");
    }
  }
  if (complex && !isa<Float16Type, Float32Type, Float64Type>(part))
    return emitOptionalError(location,
                             "complex numbers have f16, f32 or f64 parts, "
                             "not ",
                             part);
  if (kind == ResultKind::Bool)
    part = IntegerType::get(part.getContext(), 1);
  return appendTensorType(location, shape,
                          complex ? ComplexType::get(part) : part, types);
}

/// A folder may return only a value of the op's own type, and broadcasting can
/// give an operand another.
static OpFoldResult ifSameType(Value result, Value replacement) {
  return replacement.getType() == result.getType() ? replacement : Value();
}

OpFoldResult NegOp::fold(FoldAdaptor) {
  auto inner = getOperand().getDefiningOp<NegOp>();
  return inner ? inner.getOperand() : Value();
}

OpFoldResult ConjOp::fold(FoldAdaptor) {
  if (!getOperand().getType().isComplex())
    return getOperand();
  auto inner = getOperand().getDefiningOp<ConjOp>();
  return inner ? inner.getOperand() : Value();
}

OpFoldResult RealOp::fold(FoldAdaptor) {
  auto parts = getOperand().getDefiningOp<ComplexOp>();
  return ifSameType(getResult(), parts ? Value(parts.getLhs()) : getOperand());
}

OpFoldResult ImagOp::fold(FoldAdaptor) {
  auto parts = getOperand().getDefiningOp<ComplexOp>();
  return parts ? ifSameType(getResult(), parts.getRhs()) : Value();
}

OpFoldResult ComplexOp::fold(FoldAdaptor) {
  auto re = getLhs().getDefiningOp<RealOp>();
  auto im = getRhs().getDefiningOp<ImagOp>();
  return re && im && re.getOperand() == im.getOperand() ? re.getOperand()
                                                        : Value();
}

Number ConvertOp::compute(ArrayRef<Number> x) {
  return formulas::convert(x[0], getOperand().getType().getElementType(),
                           getType().getElementType());
}

OpFoldResult ConvertOp::fold(FoldAdaptor) {
  return ifSameType(getResult(), getOperand());
}

LogicalResult ConvertOp::verify() {
  if (getShape(getOperand()) != getType().getShape())
    return emitOpError("cannot change the shape from ")
           << toString(getShape(getOperand())) << " to "
           << toString(getType().getShape());
  return success();
}
