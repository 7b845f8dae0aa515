//===- FormulaPatterns.cpp - Named arithmetic as map and reduce -----------===//
//
// An operand arrives as its parts: one tensor if it is real, two if complex.
//
//===----------------------------------------------------------------------===//

#include "argand/Dialect/IR/Ops.h"
#include "argand/Dialect/Transforms/Patterns.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace argand;
using namespace mlir;

using ScalarFunction =
    function_ref<Number(ImplicitLocOpBuilder &, ArrayRef<Number>)>;

static SmallVector<Type> getPartTypes(SizedTensorType type) {
  return SmallVector<Type>(type.isComplex() ? 2 : 1, type.getPartType());
}

/// Fills a region that takes one scalar for each part of each operand.
static void buildScalarRegion(OpBuilder &builder, Location location,
                              Region &region, ArrayRef<ValueRange> operands,
                              ScalarFunction function) {
  ImplicitLocOpBuilder inner(location, builder);
  Block *block = inner.createBlock(&region);
  SmallVector<Number> numbers;
  for (ValueRange parts : operands) {
    auto addPart = [&] {
      Type type = getTensorType(parts.front()).getScalarType();
      return Real(inner, block->addArgument(type, location));
    };
    numbers.emplace_back(addPart());
    if (parts.size() == 2)
      numbers.back().im = addPart();
  }
  Number result = function(inner, numbers);
  SmallVector<Value> yielded = {result.re};
  if (result.im)
    yielded.push_back(*result.im);
  YieldOp::create(inner, yielded);
}

static Value broadcast(OpBuilder &builder, Location location, Value tensor,
                       ArrayRef<SizeExpr> shape) {
  if (getShape(tensor) == shape)
    return tensor;
  auto type =
      SizedTensorType::get(shape, getTensorType(tensor).getElementType());
  return ReindexOp::create(builder, location, type, tensor,
                           IndexMap::get(shape, [&](ArrayRef<SizeExpr> index) {
                             return getBroadcastIndex(getShape(tensor), index);
                           }));
}

static ValueRange buildMap(OpBuilder &builder, Location location,
                           SizedTensorType type, ArrayRef<ValueRange> operands,
                           ScalarFunction function) {
  SmallVector<Value> inputs;
  for (ValueRange parts : operands)
    for (Value part : parts)
      inputs.push_back(broadcast(builder, location, part, type.getShape()));
  auto map = MapOp::create(builder, location, getPartTypes(type), inputs);
  buildScalarRegion(builder, location, map.getBody(), operands, function);
  return map.getResults();
}

/// Arithmetic on 16-bit floats is done in f32, as in PyTorch.
static Type getWorkingType(Type type) {
  return type.isF16() || type.isBF16() ? Float32Type::get(type.getContext())
                                       : type;
}

namespace {
struct ConstantToMap : OpConversionPattern<ConstantOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(ConstantOp op, OneToNOpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto fill = [&](ImplicitLocOpBuilder &builder, ArrayRef<Number>) {
      auto getPart = [&](unsigned part) {
        TypedAttr value =
            getScalarAttr(op.getType().getScalarType(), op.getParts()[part]);
        return Real(builder, arith::ConstantOp::create(builder, value));
      };
      Number number = getPart(0);
      if (op.getType().isComplex())
        number.im = getPart(1);
      return number;
    };
    rewriter.replaceOpWithMultiple(
        op, {buildMap(rewriter, op.getLoc(), op.getType(), {}, fill)});
    return success();
  }
};

struct ElementwiseToMap : OpInterfaceConversionPattern<ElementwiseOpInterface> {
  using OpInterfaceConversionPattern::OpInterfaceConversionPattern;

  LogicalResult
  matchAndRewrite(ElementwiseOpInterface op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    // These only pick a part, so they need no map.
    if (isa<RealOp, ImagOp>(op)) {
      rewriter.replaceOp(op, operands[0][isa<ImagOp>(op) ? 1 : 0]);
      return success();
    }
    SizedTensorType type = getTensorType(op->getResult(0));
    Type element = type.getElementType(), working = getWorkingType(element);
    auto compute = [&](ImplicitLocOpBuilder &, ArrayRef<Number> x) {
      if (working == element || isa<ConvertOp>(op))
        return op.compute(x);
      auto wide = llvm::map_to_vector(x, [&](const Number &number) {
        return formulas::convert(number, element, working);
      });
      return formulas::convert(op.compute(wide), working, element);
    };
    rewriter.replaceOpWithMultiple(
        op, {buildMap(rewriter, op.getLoc(), type, operands, compute)});
    return success();
  }
};

/// Both parts go through one combiner: the real part of a product is not the
/// product of the real parts.
struct ReductionToReduce : OpInterfaceConversionPattern<ReductionOpInterface> {
  using OpInterfaceConversionPattern::OpInterfaceConversionPattern;

  LogicalResult
  matchAndRewrite(ReductionOpInterface op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    Type element = getTensorType(op->getResult(0)).getElementType();
    Type working = getWorkingType(element);
    auto convert = [&](ValueRange parts, Type from, Type to) {
      if (from == to)
        return parts;
      return buildMap(rewriter, op.getLoc(),
                      SizedTensorType::get(getShape(parts[0]), to), {parts},
                      [&](ImplicitLocOpBuilder &, ArrayRef<Number> x) {
                        return formulas::convert(x[0], from, to);
                      });
    };
    auto getNumber = [&](int64_t value) -> Attribute {
      if (isa<IntegerType>(element))
        return rewriter.getI64IntegerAttr(value);
      return rewriter.getF64FloatAttr(static_cast<double>(value));
    };

    ValueRange parts = convert(operands[0], element, working);
    SmallVector<Attribute> identity(parts.size(), getNumber(0));
    identity[0] = getNumber(op.getIdentity());
    auto reduce = ReduceOp::create(rewriter, op.getLoc(), parts, op.getAxes(),
                                   rewriter.getArrayAttr(identity));
    buildScalarRegion(rewriter, op.getLoc(), reduce.getCombiner(),
                      {parts, parts},
                      [&](ImplicitLocOpBuilder &, ArrayRef<Number> x) {
                        return op.combine(x[0], x[1]);
                      });
    rewriter.replaceOpWithMultiple(
        op, {convert(reduce.getResults(), working, element)});
    return success();
  }
};
} // namespace

void argand::populateFormulaPatterns(const TypeConverter &converter,
                                     RewritePatternSet &patterns) {
  patterns.add<ConstantToMap, ElementwiseToMap, ReductionToReduce>(
      converter, patterns.getContext());
}
