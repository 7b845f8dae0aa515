//===- FormulaPatterns.cpp - Named arithmetic as core ops -----------------===//
//
// An operand arrives as its parts: one tensor if it is real, two if complex.
//
//===----------------------------------------------------------------------===//

#include "argand/Dialect/IR/Ops.h"
#include "argand/Dialect/Transforms/Patterns.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cmath>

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
    auto addPart = [&](Value part) {
      Type type = getTensorType(part).getScalarType();
      return Real(inner, block->addArgument(type, location));
    };
    numbers.emplace_back(addPart(parts.front()));
    if (parts.size() == 2)
      numbers.back().im = addPart(parts.back());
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

static ValueRange convertParts(OpBuilder &builder, Location location,
                               ValueRange parts, Type from, Type to) {
  if (from == to)
    return parts;
  return buildMap(builder, location,
                  SizedTensorType::get(getShape(parts[0]), to), {parts},
                  [&](ImplicitLocOpBuilder &, ArrayRef<Number> x) {
                    return formulas::convert(x[0], from, to);
                  });
}

/// The type that a formula computes in. Formulas take integers to be signed.
static Type getFormulaType(Value tensor) {
  Type type = getTensorType(tensor).getElementType();
  return type.isUnsignedInteger() ? IntegerType::get(type.getContext(), 16)
                                  : getWorkingType(type);
}

/// Eager's running sums are rounded once, so an f32 total would fall behind.
static Type getCumulativeType(Type element) {
  if (!getPartType(element).isF32())
    return getWorkingType(element);
  Type f64 = Float64Type::get(element.getContext());
  return isa<ComplexType>(element) ? ComplexType::get(f64) : f64;
}

/// The least or greatest i64 stands for that value of the type.
static Attribute getIdentityAttr(Builder &builder, Type type, int64_t value) {
  bool isLimit = value == INT64_MIN || value == INT64_MAX;
  if (isa<IntegerType>(type))
    return builder.getI64IntegerAttr(
        isLimit ? value >> (64 - type.getIntOrFloatBitWidth()) : value);
  auto number = static_cast<double>(value);
  return builder.getF64FloatAttr(isLimit ? number * HUGE_VAL : number);
}

/// Each element's position on the axis.
static Value buildPositions(OpBuilder &builder, Location location,
                            ArrayRef<SizeExpr> shape, int64_t axis) {
  return IndexOp::create(builder, location,
                         SizedTensorType::get(shape, builder.getI64Type()),
                         IndexMap::get(shape, [&](ArrayRef<SizeExpr> at) {
                           return Shape{at[axis]};
                         }));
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
    auto compute = [&](ImplicitLocOpBuilder &, ArrayRef<Number> x) {
      if (isa<ConvertOp, WhereOp>(op))
        return op.compute(x);
      SmallVector<Number> wide;
      for (auto [number, operand] : llvm::zip_equal(x, op->getOperands()))
        wide.push_back(
            formulas::convert(number, getTensorType(operand).getElementType(),
                              getFormulaType(operand)));
      return formulas::convert(op.compute(wide),
                               getFormulaType(op->getResult(0)),
                               type.getElementType());
    };
    rewriter.replaceOpWithMultiple(
        op, {buildMap(rewriter, op.getLoc(), type, operands, compute)});
    return success();
  }
};

/// Both parts go through one combiner: the real part of a product is not the
/// product of the real parts.
template <typename Interface>
struct CombinationToCore : OpInterfaceConversionPattern<Interface> {
  using OpInterfaceConversionPattern<Interface>::OpInterfaceConversionPattern;

  LogicalResult
  matchAndRewrite(Interface op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    constexpr bool scans = std::is_same_v<Interface, CumulativeOpInterface>;
    Location location = op.getLoc();
    Type element = getTensorType(op->getResult(0)).getElementType();
    Type working =
        scans ? getCumulativeType(element) : getFormulaType(op->getResult(0));

    ValueRange parts =
        convertParts(rewriter, location, operands[0], element, working);
    SmallVector<Attribute> numbers(parts.size(),
                                   getIdentityAttr(rewriter, working, 0));
    numbers[0] = getIdentityAttr(rewriter, working, op.getIdentity());
    ArrayAttr identity = rewriter.getArrayAttr(numbers);
    Operation *core = nullptr;
    if constexpr (scans)
      core = ScanOp::create(rewriter, location, parts, op.getAxis(), identity);
    else
      core =
          ReduceOp::create(rewriter, location, parts, op.getAxes(), identity);
    buildScalarRegion(rewriter, location, core->getRegion(0), {parts, parts},
                      [&](ImplicitLocOpBuilder &, ArrayRef<Number> x) {
                        return op.combine(x[0], x[1]);
                      });
    rewriter.replaceOpWithMultiple(
        op, {convertParts(rewriter, location, core->getResults(), working,
                          element)});
    return success();
  }
};

/// An element and its position go through one combiner. Positions break ties,
/// so the order of combining does not matter.
template <typename Op>
struct SearchToCore : OpConversionPattern<Op> {
  using OpConversionPattern<Op>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(Op op, typename Op::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    constexpr bool scans = std::is_same_v<Op, CumExtremeOp>;
    Location location = op.getLoc();
    Value source = adaptor.getSource();
    int64_t axis = op.getAxis();
    Type element = getTensorType(source).getElementType();
    Type working = getFormulaType(source);
    Value values =
        convertParts(rewriter, location, source, element, working).front();
    Value positions =
        buildPositions(rewriter, location, getShape(source), axis);
    ArrayAttr identity = rewriter.getArrayAttr(
        {getIdentityAttr(rewriter, working,
                         op.getLeast() ? INT64_MAX : INT64_MIN),
         rewriter.getI64IntegerAttr(scans ? -1 : INT64_MAX)});

    SmallVector<Value> pair{values, positions};
    Operation *core = nullptr;
    if constexpr (scans)
      core = ScanOp::create(rewriter, location, pair, axis, identity);
    else
      core =
          ReduceOp::create(rewriter, location, pair, ArrayRef(axis), identity);
    buildScalarRegion(rewriter, location, core->getRegion(0),
                      {ValueRange(pair), ValueRange(pair)},
                      [&](ImplicitLocOpBuilder &, ArrayRef<Number> x) {
                        const Number &a = x[0], &b = x[1];
                        Real onTie = scans ? *b.im < *a.im : *a.im < *b.im;
                        return formulas::where(
                            formulas::beats(a.re, b.re, op.getLeast(), onTie),
                            a, b);
                      });
    Value found = core->getResult(0);
    rewriter.replaceOp(
        op, {convertParts(rewriter, location, found, working, element).front(),
             core->getResult(1)});
    return success();
  }
};

struct ArgsortToSort : OpConversionPattern<ArgsortOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(ArgsortOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Location location = op.getLoc();
    auto rank = static_cast<int64_t>(op.getType().getRank());
    auto axes = llvm::to_vector(llvm::seq(rank));
    std::swap(axes[op.getAxis()], axes.back());
    Value rows =
        TransposeOp::create(rewriter, location, adaptor.getSource(), axes);

    Type element = getTensorType(rows).getElementType();
    Type key =
        rewriter.getIntegerType(std::max(32U, element.getIntOrFloatBitWidth()));
    ValueRange keys = buildMap(
        rewriter, location, SizedTensorType::get(getShape(rows), key),
        {ValueRange(rows)}, [&](ImplicitLocOpBuilder &, ArrayRef<Number> x) {
          Real rising = formulas::orderKey(x[0].re, element);
          return op.getDescending() ? ~rising : rising;
        });
    Value positions =
        buildPositions(rewriter, location, getShape(rows), rank - 1);
    rewriter.replaceOpWithNewOp<TransposeOp>(
        op, SortOp::create(rewriter, location, positions, keys[0]), axes);
    return success();
  }
};
} // namespace

void argand::populateFormulaPatterns(const TypeConverter &converter,
                                     RewritePatternSet &patterns) {
  patterns.add<ConstantToMap, ElementwiseToMap, ArgsortToSort,
               SearchToCore<ExtremeOp>, SearchToCore<CumExtremeOp>,
               CombinationToCore<ReductionOpInterface>,
               CombinationToCore<CumulativeOpInterface>>(converter,
                                                         patterns.getContext());
}
