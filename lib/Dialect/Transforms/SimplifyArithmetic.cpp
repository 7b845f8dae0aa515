//===- SimplifyArithmetic.cpp - Complex functions in their context --------===//

#include "argand/Dialect/IR/Ops.h"
#include "argand/Dialect/Transforms/Passes.h"
#include "argand/Math/Shortcuts.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace argand;
using namespace mlir;

namespace argand {
#define GEN_PASS_DEF_SIMPLIFYARITHMETICPASS
#include "argand/Dialect/Transforms/Passes.h.inc"
} // namespace argand

static bool isComplex(Value tensor) {
  return getTensorType(tensor).isComplex();
}

/// `abs(z) * abs(z)` as a sum of squares, or null.
static Value simplify(MulOp op, ImplicitLocOpBuilder &builder) {
  auto lhs = op.getLhs().getDefiningOp<AbsOp>();
  auto rhs = op.getRhs().getDefiningOp<AbsOp>();
  if (!lhs || !rhs || lhs.getOperand() != rhs.getOperand() ||
      !isComplex(lhs.getOperand()))
    return {};
  Value re = RealOp::create(builder, lhs.getOperand());
  Value im = ImagOp::create(builder, lhs.getOperand());
  auto map = MapOp::create(builder, op->getResultTypes(), ValueRange{re, im});
  Block *body = builder.createBlock(&map.getBody());
  auto addPart = [&] {
    return Real(builder,
                body->addArgument(op.getType().getScalarType(), op.getLoc()));
  };
  Real x = addPart(), y = addPart();
  YieldOp::create(builder, Value(getNorm(x, y)));
  return map.getResult(0);
}

/// Whether the real part is zero wherever the imaginary part is finite.
static bool isImaginary(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  // At each step the one complex operand leads on.
  while (isa_and_present<MulOp, DivOp, NegOp, ConjOp>(op)) {
    Value first = op->getOperand(0), last = op->getOperands().back();
    if (op->getNumOperands() == 2 && isComplex(last) &&
        (isComplex(first) || isa<DivOp>(op)))
      return false;
    op = (isComplex(first) ? first : last).getDefiningOp();
  }
  auto constant = dyn_cast_if_present<ConstantOp>(op);
  if (!constant || !isComplex(constant))
    return false;
  TypedAttr re =
      getScalarAttr(constant.getType().getScalarType(), constant.getParts()[0]);
  return cast<FloatAttr>(re).getValue().isZero();
}

/// The exponential of an imaginary number as a point of the unit circle, or
/// null.
static Value simplify(ExpOp op, ImplicitLocOpBuilder &builder) {
  if (!isImaginary(op.getOperand()))
    return {};
  Value one = ConstantOp::create(
      builder, SizedTensorType::get(Shape(), op.getType().getScalarType()),
      builder.getF64ArrayAttr({1.0}));
  Value angle = ImagOp::create(builder, op.getOperand());
  return PolarOp::create(builder, one, angle);
}

namespace {
struct SimplifyArithmeticPass
    : argand::impl::SimplifyArithmeticPassBase<SimplifyArithmeticPass> {
  void runOnOperation() override {
    simplifyEach<MulOp>();
    simplifyEach<ExpOp>();
  }

  template <typename Op>
  void simplifyEach() {
    getOperation().walk([](Op op) {
      ImplicitLocOpBuilder builder(op.getLoc(), op);
      if (Value simpler = simplify(op, builder)) {
        op.getResult().replaceAllUsesWith(simpler);
        op.erase();
      }
    });
  }
};
} // namespace
