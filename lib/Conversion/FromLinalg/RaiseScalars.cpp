//===- RaiseScalars.cpp - Scalar ops as maps ------------------------------===//

#include "Raiser.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace argand;
using namespace mlir;

Type argand::getRaisedType(Type scalar) {
  return scalar.isIndex() ? IntegerType::get(scalar.getContext(), 64) : scalar;
}

TypedAttr argand::getRaisedNumber(TypedAttr number) {
  if (!number.getType().isIndex())
    return number;
  return IntegerAttr::get(getRaisedType(number.getType()),
                          cast<IntegerAttr>(number).getInt());
}

bool argand::isHeld(Type element) {
  bool isValid = true;
  auto deny = [&] {
    isValid = false;
    InFlightDiagnostic unheard =
        emitError(UnknownLoc::get(element.getContext()));
    unheard.abandon();
    return unheard;
  };
  (void)SizedTensorType::verify(deny, {}, element);
  return isValid;
}

bool argand::canRaise(Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type);
      tensor && !tensor.getEncoding())
    type = tensor.getElementType();
  return !isa<ComplexType>(type) && !type.isUnsignedInteger() &&
         isHeld(getRaisedType(type));
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

static bool isArithmetic(Operation *op) {
  auto isScalar = [](Type type) {
    type = getElementTypeOrSelf(type);
    return type.isSignlessInteger() ? type.getIntOrFloatBitWidth() <= 64
                                    : canRaise(type);
  };
  if (auto rounding = dyn_cast<arith::TruncFOp>(op);
      rounding && rounding.getRoundingmode().value_or(
                      arith::RoundingMode::to_nearest_even) !=
                      arith::RoundingMode::to_nearest_even)
    return false;
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         llvm::all_of(op->getOperandTypes(), isScalar) &&
         llvm::all_of(op->getResultTypes(), isScalar) &&
         llvm::none_of(op->getOperandTypes(), llvm::IsaPred<VectorType>) &&
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<VectorType>);
}

/// A kernel also computes lanes that it does not use, so no division may trap.
static Real getSafeDivisor(const Real &a, const Real &b, bool isSigned) {
  Real traps = equals(b, b.integer(0));
  if (isSigned) {
    int64_t least = INT64_MIN >> (64 - b.getType().getIntOrFloatBitWidth());
    traps = traps | (equals(b, b.integer(-1)) & equals(a, a.integer(least)));
  }
  return select(traps, b.integer(1), b);
}

/// The op in terms of others, if not every target has it.
static std::optional<Real> expand(Operation *op, ArrayRef<Real> x, Type type) {
  using Result = std::optional<Real>;
  return TypeSwitch<Operation *, Result>(op)
      .Case<arith::IndexCastOp, arith::IndexCastUIOp>([&](Operation *) {
        if (x[0].getType() == type)
          return x[0];
        if (x[0].getType().getIntOrFloatBitWidth() >
            type.getIntOrFloatBitWidth())
          return x[0].build<arith::TruncIOp>(type, x[0]);
        return isa<arith::IndexCastOp>(op)
                   ? x[0].build<arith::ExtSIOp>(type, x[0])
                   : x[0].build<arith::ExtUIOp>(type, x[0]);
      })
      .Case<arith::ExtFOp, arith::TruncFOp>(
          [&](Operation *) { return x[0].convert(x[0].getType(), type); })
      .Case<math::RsqrtOp>(
          [&](Operation *) { return formulas::rsqrt(x[0]).re; })
      .Case<math::IPowIOp>(
          [&](Operation *) { return formulas::integerPow(x[0], x[1]).re; })
      .Case<math::FPowIOp>([&](Operation *) {
        // An f32 would round a large exponent, and lose whether it is odd.
        Type f64 = Float64Type::get(op->getContext());
        auto widen = [&](const Real &a) { return a.convert(a.getType(), f64); };
        return formulas::pow(widen(x[0]), widen(x[1])).re.convert(f64, type);
      })
      .Case<math::RoundOp>([&](Operation *) {
        Real whole = formulas::trunc(x[0]).re;
        return select(x[0].constant(0.5) <= abs(x[0] - whole),
                      whole + copysign(x[0].constant(1), x[0]), whole);
      })
      .Case<math::IsInfOp>(
          [&](Operation *) { return equals(abs(x[0]), HUGE_VAL); })
      .Case<math::IsNormalOp>([&](Operation *) {
        auto own = cast<FloatType>(getElementTypeOrSelf(op->getOperand(0)));
        double least = APFloat::getSmallestNormalized(own.getFloatSemantics())
                           .convertToDouble();
        return (x[0].constant(least) <= abs(x[0])) &
               (abs(x[0]) < x[0].constant(HUGE_VAL));
      })
      .Case<math::ClampFOp>(
          [&](Operation *) { return max(min(x[0], x[2]), x[1]); })
      .Default(Result());
}

/// Builds what the op does to one element of each operand.
static Values buildArithmetic(ImplicitLocOpBuilder &builder, Operation *op,
                              ValueRange operands) {
  using namespace arith;
  builder.setLoc(op->getLoc());
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return {arith::ConstantOp::create(builder,
                                      getRaisedNumber(constant.getValue()))};

  // Kernels only move 16-bit floats, and convert them to and from f32.
  bool computes = !isa<BitcastOp, SelectOp>(op);
  auto getComputedType = [&](Type type) {
    type = getRaisedType(getElementTypeOrSelf(type));
    return computes ? getWorkingType(type) : type;
  };
  auto x = llvm::map_to_vector<3>(operands, [&](Value operand) {
    Type type = operand.getType();
    return Real(builder, operand).convert(type, getComputedType(type));
  });
  auto types = llvm::map_to_vector(op->getResultTypes(), getComputedType);
  bool isSigned = isa<DivSIOp, RemSIOp, FloorDivSIOp, CeilDivSIOp>(op);
  if (isSigned || isa<DivUIOp, RemUIOp, CeilDivUIOp>(op))
    x[1] = getSafeDivisor(x[0], x[1], isSigned);

  Values results;
  if (std::optional<Real> value = expand(op, x, types[0])) {
    results.push_back(*value);
  } else {
    OperationState state(op->getLoc(), op->getName(),
                         Values(x.begin(), x.end()), types,
                         op->getAttrDictionary().getValue());
    llvm::append_range(results, builder.OpBuilder::create(state)->getResults());
  }
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
    result = Real(builder, result)
                 .convert(result.getType(),
                          getRaisedType(getElementTypeOrSelf(type)));
  return results;
}

//===----------------------------------------------------------------------===//
// Maps
//===----------------------------------------------------------------------===//

/// The tensor for a scalar that no arithmetic makes.
Value Raiser::findElements(Value scalar, Space &space) {
  if (Value argument = raised.lookup(scalar))
    return tensors.reindex(argument, space.shape, {});
  auto extract = scalar.getDefiningOp<tensor::ExtractOp>();
  if (Value tensor = extract ? raised.lookup(extract.getTensor()) : Value()) {
    Shape from;
    for (Value index : extract.getIndices())
      if (std::optional<SizeExpr> size = findSize(index, Bind::Never))
        from.push_back(*size);
    // A gather checks each index, and an index map is checked only at its ends.
    bool isLinear = llvm::all_of(from, [&](const SizeExpr &size) {
      return llvm::all_of(
          IndexMap::getLoops(space.shape), [&](const Loop &loop) {
            std::optional<SizeExpr> slope = size.getSlope(loop.name);
            return slope && slope->getConstant();
          });
    });
    if (from.size() == extract.getIndices().size() && isLinear &&
        (from.empty() || !extract->hasAttr(guardedAttrName)))
      return tensors.reindex(tensor, space.shape, from);
    return tensors.gather(tensor, evaluate(extract.getIndices(), space));
  }

  Operation *op = scalar.getDefiningOp();
  if (std::optional<SizeExpr> size =
          findSize(scalar, op && isAffine(op) ? Bind::Signed : Bind::Never))
    return tensors.index(space.shape, *size);
  (void)tensors.refuse(
      op && (isAffine(op) || isa<tensor::DimOp>(op))
          ? "it is no expression of sizes and positions"
          : "a kernel computes only 'arith' and 'math' ops on "
            "integers of up to 64 bits and on floats of 16 to 64 bits, "
            "rounded to nearest",
      op);
  Builder builder(scalar.getContext());
  return tensors.fill(space.shape,
                      builder.getZeroAttr(canRaise(scalar.getType())
                                              ? getRaisedType(scalar.getType())
                                              : builder.getI64Type()));
}

Values Raiser::evaluate(ValueRange scalars, Space &space) {
  // Finds the arithmetic behind the scalars, each op after its operands'.
  SmallVector<Operation *> ops;
  Values leaves, inputs;
  DenseSet<Value> seen;
  SmallVector<std::pair<Value, bool>> pending;
  for (Value scalar : llvm::reverse(scalars))
    pending.emplace_back(scalar, false);
  while (!pending.empty()) {
    auto [value, isReady] = pending.pop_back_val();
    Operation *op = value.getDefiningOp();
    if (isReady) {
      ops.push_back(op);
    } else if (!seen.insert(value).second) {
      continue;
    } else if (op && isArithmetic(op)) {
      seen.insert_range(op->getResults());
      pending.emplace_back(value, true);
      for (Value operand : llvm::reverse(op->getOperands()))
        pending.emplace_back(operand, false);
    } else {
      Value tensor = space.elements.lookup(value);
      leaves.push_back(value);
      inputs.push_back(tensor ? tensor : findElements(value, space));
      space.elements[value] = inputs.back();
    }
  }

  Values results, computed;
  for (Value scalar : scalars) {
    results.push_back(space.elements.lookup(scalar));
    if (TypedAttr number; matchPattern(scalar, m_Constant(&number)) &&
                          isa<IntegerAttr, FloatAttr>(number))
      results.back() = tensors.fill(space.shape, getRaisedNumber(number));
    else if (!results.back())
      computed.push_back(scalar);
  }
  if (computed.empty())
    return results;
  Values made = tensors.map(
      space.shape, inputs, [&](ImplicitLocOpBuilder &builder, ValueRange x) {
        if (tensors.hasFailed())
          return llvm::map_to_vector(computed, [&](Value scalar) -> Value {
            return arith::ConstantOp::create(
                builder, builder.getZeroAttr(getRaisedType(scalar.getType())));
          });
        IRMapping copies;
        copies.map(leaves, x);
        auto lookUp = [&](Value value) { return copies.lookup(value); };
        for (Operation *op : ops)
          copies.map(
              op->getResults(),
              buildArithmetic(builder, op,
                              llvm::map_to_vector(op->getOperands(), lookUp)));
        return llvm::map_to_vector(computed, lookUp);
      });
  Value *next = made.begin();
  for (Value &result : results)
    if (!result)
      result = *next++;
  return results;
}

void Raiser::raiseElementwise(Operation *op) {
  if (!isArithmetic(op))
    return (void)tensors.refuse("the dialect has no such op");
  Space space;
  for (Value operand : llvm::reverse(op->getOperands()))
    if (isa<TensorType>(operand.getType()))
      space.shape = Shape(getShape(raised.at(operand)));
  auto inputs = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return isa<TensorType>(operand.getType())
               ? tensors.conform(raised.at(operand), space.shape)
               : evaluate(operand, space)[0];
  });
  Values results = tensors.map(
      space.shape, inputs, [&](ImplicitLocOpBuilder &builder, ValueRange x) {
        return buildArithmetic(builder, op, x);
      });
  for (auto [result, tensor] : llvm::zip_equal(op->getResults(), results))
    raised[result] = tensor;
}

void Raiser::raiseEffect(Operation *op, Space &space) {
  auto check = dyn_cast<cf::AssertOp>(op);
  if (!check) {
    if (op->getNumRegions() != 0 || !isMemoryEffectFree(op))
      (void)tensors.refuse("the dialect has no such op", op);
  } else if (op->getBlock() != &source || !requireCondition(check.getArg())) {
    tensors.assertAll(evaluate(check.getArg(), space)[0], check.getMsg());
  }
}
