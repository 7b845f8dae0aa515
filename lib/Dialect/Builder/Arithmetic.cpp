//===- Arithmetic.cpp - Element-wise ops, reductions and running totals ---===//

#include "Operand.h"
#include "Precision.h"

using namespace argand;
using namespace mlir;

Value FunctionBuilder::convert(Value x, Type elementType) {
  if (getElementType(x) == elementType)
    return x;
  // A Python scalar is held exactly, so it can be restated in another type.
  Type part = getPartType(getElementType(x));
  if (auto number = x.getDefiningOp<ConstantOp>();
      number && getShape(x).empty() && (part.isF64() || part.isInteger(64)) &&
      (isa<ComplexType>(elementType) ||
       (isa<FloatType>(elementType) && !getTensorType(x).isComplex())))
    return constant(number.getParts().getValue(), elementType);
  return admit(
      ConvertOp::create(builder, getType(getShape(x), elementType), x));
}

/// The state of the op with the given mnemonic, which must have the interface.
template <typename Interface>
static OperationState findOp(ImplicitLocOpBuilder &builder, StringRef mnemonic,
                             StringRef family) {
  auto name = RegisteredOperationName::lookup(("argand." + mnemonic).str(),
                                              builder.getContext());
  if (!name || !name->template hasInterface<Interface>() ||
      !name->template hasInterface<InferTypeOpInterface>())
    throw Refusal(Refusal::Kind::Unsupported,
                  "there is no " + family + " '" + mnemonic + "'");
  OperationState state(builder.getLoc(), *name);
  state.addTypes(builder.getNoneType());
  return state;
}

//===----------------------------------------------------------------------===//
// Element-wise ops
//===----------------------------------------------------------------------===//

Value FunctionBuilder::apply(StringRef name, Values operands) {
  OperationState state =
      findOp<ElementwiseOpInterface>(builder, name, "element-wise op");
  Shape shape = broadcastShapes(operands);
  for (Value &operand : operands)
    operand = align(operand, shape);
  state.addOperands(operands);
  return admit(builder.create(state), Refusal::Kind::Unsupported);
}

/// Whether `x` is a number or a size that is not zero as an integer of `type`.
static bool isNeverZero(Value x, Type type, const Facts &facts) {
  if (auto extent = x.getDefiningOp<SizeOp>())
    return type.isInteger(64) &&
           facts.proves(!Predicate::equal(extent.getValue(), 0));
  auto number = x.getDefiningOp<ConstantOp>();
  auto value = number ? dyn_cast<IntegerAttr>(number.getParts()[0]) : nullptr;
  return value && value.getValue().countr_zero() < type.getIntOrFloatBitWidth();
}

Value FunctionBuilder::elementwise(StringRef name, ValueRange operands,
                                   Type elementType) {
  auto isOneOf = [&](std::initializer_list<StringRef> names) {
    return llvm::is_contained(names, name);
  };
  bool isInteger = isa<IntegerType>(elementType);
  if (isInteger && operands.size() == 1 &&
      isOneOf({"floor", "ceil", "trunc", "round"}))
    return convert(operands[0], elementType);

  Type part = isOneOf({"and", "or", "xor", "not"})
                  ? elementType
                  : getWorkingPart(elementType);
  Values converted;
  for (Value operand : operands) {
    // A tensor of integers is rounded to a 16-bit float, but a number is not.
    if (isa<IntegerType>(getElementType(operand)) && getRank(operand) > 0 &&
        isa<FloatType>(elementType))
      operand = convert(operand, elementType);
    converted.push_back(convert(operand, atPrecision(operand, part)));
  }
  if (isInteger && name == "pow")
    name = "integer_pow";
  if (isInteger && operands.size() == 2 &&
      isOneOf({"floor_divide", "remainder", "fmod"})) {
    for (Value &operand : converted)
      operand = convert(operand, builder.getI64Type());
    if (!isNeverZero(operands[1], elementType, facts))
      checkUsed(convert(converted[1], builder.getI1Type()), converted[1],
                broadcastShapes(converted), "an integer is divided by zero");
  }
  return convert(apply(name, converted), elementType);
}

Value FunctionBuilder::compare(StringRef relation, Value a, Value b,
                               Type common) {
  struct Row {
    StringLiteral relation, name;
    bool swaps;
  };
  static constexpr Row rows[] = {{"==", "eq", false}, {"!=", "ne", false},
                                 {"<", "lt", false},  {"<=", "le", false},
                                 {">", "lt", true},   {">=", "le", true}};
  const Row *row =
      llvm::find_if(rows, [&](const Row &r) { return r.relation == relation; });
  if (row == std::end(rows))
    unsupported("there is no comparison '" + relation + "'");
  Values operands{a, b};
  for (Value &operand : operands)
    operand = convert(convert(operand, common), getNumberType(common));
  if (row->swaps)
    std::swap(operands[0], operands[1]);
  return apply(row->name, operands);
}

Value FunctionBuilder::where(Value condition, Value a, Value b,
                             Type elementType) {
  return apply("where", {convert(condition, builder.getI1Type()),
                         convert(a, elementType), convert(b, elementType)});
}

Value FunctionBuilder::diff(Value x, int64_t order, int64_t axis,
                            std::optional<Value> prepend,
                            std::optional<Value> append, Type elementType) {
  axis = resolveAxis(axis, getRank(x));
  requireAtLeast(order, 0, "the order of the difference");
  Values pieces;
  for (std::optional<Value> piece : {prepend, std::optional(x), append}) {
    if (!piece)
      continue;
    if (getRank(*piece) != getRank(x))
      refuse("the tensors to join differ in their number of axes");
    Shape shape = splice(x, axis, 1, getShape(*piece)[axis]);
    pieces.push_back(retype<CastOp>(*piece, shape));
  }
  if (order > 0 && pieces.size() > 1)
    x = concat(pieces, axis, elementType);

  SizeExpr whole = getShape(x)[axis];
  for (int64_t done = 1; done <= order; ++done) {
    SizeExpr length = atLeast(whole - done, 0);
    Values ends{cut(x, axis, getShape(x)[axis] - length, length),
                cut(x, axis, 0, length)};
    x = elementwise(elementType.isInteger(1) ? "xor" : "sub", ends,
                    elementType);
  }
  return convert(x, elementType);
}

Value FunctionBuilder::triangle(Value x, const SizeExpr &diagonal, bool upper) {
  if (getRank(x) < 2)
    refuse("a triangle needs at least two axes");
  Operand offset(*this, tabulate(getShape(x).take_back(2),
                                 [](Sizes at) { return at[1] - at[0]; }));
  return Operand(*this, x).where(
      upper ? offset >= diagonal : offset <= diagonal, 0);
}

//===----------------------------------------------------------------------===//
// Along axes
//===----------------------------------------------------------------------===//

Value FunctionBuilder::reduce(StringRef name, Value x, Axes axes, bool keepAxes,
                              Type elementType) {
  OperationState state =
      findOp<ReductionOpInterface>(builder, name, "reduction");
  SmallVector<int64_t> resolved = resolveAxes(axes, getRank(x));
  Shape kept(getShape(x));
  for (int64_t axis : resolved)
    kept[axis] = 1;

  // The elements are converted before they are combined, but a real tensor need
  // not gain zeros for that.
  x = convert(x, isa<ComplexType>(elementType)
                     ? atPrecision(x, getPartType(elementType))
                     : elementType);
  state.addOperands(convert(x, atPrecision(x, getWorkingPart(elementType))));
  state.addAttribute("axes", builder.getDenseI64ArrayAttr(resolved));
  Value result = convert(admit(builder.create(state)), elementType);
  return keepAxes ? retype<ReshapeOp>(result, kept) : result;
}

Value FunctionBuilder::mean(Value x, Axes axes, bool keepAxes,
                            Type elementType) {
  SizeExpr count = 1;
  for (int64_t axis : resolveAxes(axes, getRank(x)))
    count = count * getShape(x)[axis];
  // A sum may overflow a 16-bit float where the mean does not.
  Operand sum(*this, reduce("sum", convert(x, elementType), axes, keepAxes,
                            getWorkingType(elementType)));
  return convert(sum / count, elementType);
}

Value FunctionBuilder::cumulative(StringRef name, Value x, int64_t axis,
                                  Type elementType) {
  OperationState state =
      findOp<CumulativeOpInterface>(builder, name, "cumulative op");
  SmallVector<int64_t> resolved = resolveAxes(axis, getRank(x));
  x = convert(x, elementType);
  if (resolved.empty())
    return x;
  state.addOperands(convert(x, getNumberType(elementType)));
  state.addAttribute("axis", builder.getI64IntegerAttr(resolved.front()));
  return convert(admit(builder.create(state)), elementType);
}

template <typename Op>
FunctionBuilder::Values FunctionBuilder::search(Value x, int64_t axis,
                                                bool least) {
  Type element = getElementType(x), none = builder.getNoneType();
  SmallVector<int64_t> resolved = resolveAxes(axis, getRank(x));
  if (resolved.empty())
    return {x, fill({}, 0, builder.getI64Type())};
  if (isa<ComplexType>(element))
    unsupported("complex numbers have no order");
  OperationState state(builder.getLoc(), Op::getOperationName());
  state.addOperands(convert(x, getNumberType(element)));
  state.addAttribute("axis", builder.getI64IntegerAttr(resolved.front()));
  if (least)
    state.addAttribute("least", builder.getUnitAttr());
  state.addTypes({none, none});
  Operation *op = builder.create(state);
  Value values = admit(op);
  return {convert(values, element), op->getResult(1)};
}

FunctionBuilder::Values FunctionBuilder::extreme(Value x, int64_t axis,
                                                 bool least, bool keepAxis) {
  Values results = search<ExtremeOp>(x, axis, least);
  if (keepAxis && getRank(x) > 0)
    for (Value &result : results)
      result = unsqueeze(result, resolveAxis(axis, getRank(x)));
  return results;
}

FunctionBuilder::Values
FunctionBuilder::cumulativeExtreme(Value x, int64_t axis, bool least) {
  return search<CumExtremeOp>(x, axis, least);
}
