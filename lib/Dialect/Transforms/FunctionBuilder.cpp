//===- FunctionBuilder.cpp - The signature, sources and arithmetic --------===//

#include "argand/Dialect/Transforms/FunctionBuilder.h"

#include "argand/Dialect/Transforms/Constraints.h"
#include "mlir/IR/Verifier.h"

#include <cmath>

using namespace argand;
using namespace mlir;

FunctionBuilder::FunctionBuilder(MLIRContext *context, StringRef name)
    : builder(UnknownLoc::get(context), context),
      module(ModuleOp::create(builder.getLoc())) {
  context->loadDialect<ArgandDialect, func::FuncDialect>();
  builder.setInsertionPointToEnd(module->getBody());
  function =
      func::FuncOp::create(builder, name, builder.getFunctionType({}, {}));
  builder.setInsertionPointToEnd(function.addEntryBlock());
}

Value FunctionBuilder::refuse(Refusal::Kind kind, const Twine &message) {
  if (!refusal)
    refusal = Refusal{kind, message.str()};
  return {};
}

Value FunctionBuilder::admit(Operation *op, Refusal::Kind kind) {
  ScopedDiagnosticHandler handler(
      op->getContext(), [&](Diagnostic &error) { refuse(kind, error.str()); });
  if (auto rule = dyn_cast<InferTypeOpInterface>(op)) {
    SmallVector<Type> types;
    if (failed(rule.inferReturnTypes(
            op->getContext(), op->getLoc(), op->getOperands(),
            op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
            op->getRegions(), types))) {
      op->erase();
      return {};
    }
    op->getResult(0).setType(types.front());
  }
  if (failed(verify(op)) || failed(requireConditions(op, facts))) {
    op->erase();
    return {};
  }
  return op->getResult(0);
}

Type FunctionBuilder::getType(ArrayRef<SizeExpr> shape, Type elementType) {
  ScopedDiagnosticHandler handler(builder.getContext(), [&](Diagnostic &error) {
    refuse(Refusal::Kind::Shape, error.str());
  });
  return SizedTensorType::getChecked([&] { return builder.emitError(); }, shape,
                                     elementType);
}

bool FunctionBuilder::require(const Predicate &condition, const Twine &need) {
  if (succeeded(argand::require(builder, builder.getLoc(), facts, condition)))
    return true;
  refuse(Refusal::Kind::Shape, "the program needs " + need);
  return false;
}

Value FunctionBuilder::addArgument(StringRef name, ArrayRef<SizeExpr> shape,
                                   Type elementType) {
  Type type = getType(shape, elementType);
  if (!type)
    return {};
  DictionaryAttr attributes = builder.getDictionaryAttr(builder.getNamedAttr(
      ArgandDialect::nameAttrName, builder.getStringAttr(name)));
  if (failed(function.insertArgument(function.getNumArguments(), type,
                                     attributes, builder.getLoc())))
    return refuse(Refusal::Kind::Unsupported, "cannot add '" + name + "'");
  return function.getArguments().back();
}

OwningOpRef<ModuleOp> FunctionBuilder::finish(ValueRange results) {
  func::ReturnOp::create(builder, results);
  function.setType(
      builder.getFunctionType(function.getArgumentTypes(), results.getTypes()));
  return std::move(module);
}

//===----------------------------------------------------------------------===//
// Sources
//===----------------------------------------------------------------------===//

Value FunctionBuilder::constant(ArrayRef<Attribute> parts, Type elementType) {
  SmallVector<Attribute> numbers(parts);
  if (isa<ComplexType>(elementType))
    numbers.resize(2, builder.getF64FloatAttr(0));
  bool fits = isa<ComplexType>(elementType) ||
              (parts.size() == 1 &&
               (isa<FloatType>(elementType) || isa<IntegerAttr>(parts[0])));
  if (!fits) {
    Type f64 = builder.getF64Type();
    return convert(
        constant(parts, parts.size() == 2 ? ComplexType::get(f64) : f64),
        elementType);
  }
  return admit(ConstantOp::create(builder, getType({}, elementType),
                                  builder.getArrayAttr(numbers)));
}

Value FunctionBuilder::size(const SizeExpr &size) {
  if (!size.isValid())
    return refuse(Refusal::Kind::Shape,
                  "a size overflows 64 bits or divides by zero");
  return infer<SizeOp>(size);
}

Value FunctionBuilder::arange(const SizeExpr &start, const SizeExpr &end,
                              int64_t step, Type elementType) {
  return convert(infer<ArangeOp>(start, end, step), elementType);
}

/// As in PyTorch, both the length and the values are computed in f64.
Value FunctionBuilder::arange(double start, double end, double step,
                              Type elementType) {
  double length = std::ceil((end - start) / step);
  if (!(length >= 0 && length < 0x1p62) || (end - start) * step < 0)
    return refuse(Refusal::Kind::Shape,
                  "arange needs finite bounds, and a step that is not zero and "
                  "leads toward the end");
  Type f64 = builder.getF64Type();
  Value count = arange(0, SizeExpr(static_cast<int64_t>(length)), 1, f64);
  Value offset = elementwise(
      "mul", {count, constant(builder.getF64FloatAttr(step), f64)}, f64);
  Value value = elementwise(
      "add", {offset, constant(builder.getF64FloatAttr(start), f64)}, f64);
  return convert(value, elementType);
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

Value FunctionBuilder::convert(Value x, Type elementType) {
  if (!x || getTensorType(x).getElementType() == elementType)
    return x;
  // A Python scalar is held exactly, so it can be restated in another type.
  Type part = getPartType(getTensorType(x).getElementType());
  if (auto number = x.getDefiningOp<ConstantOp>();
      number && getShape(x).empty() && (part.isF64() || part.isInteger(64)) &&
      (isa<ComplexType>(elementType) ||
       (isa<FloatType>(elementType) && !getTensorType(x).isComplex())))
    return constant(number.getParts().getValue(), elementType);
  return admit(
      ConvertOp::create(builder, getType(getShape(x), elementType), x));
}

/// The precision in which PyTorch computes a result of the given type.
static Type getWorkingPart(Type result) {
  Type part = getPartType(result);
  if (part.isF16() || part.isBF16())
    return Float32Type::get(part.getContext());
  return part.isInteger(1) ? IntegerType::get(part.getContext(), 64) : part;
}

static Type withPart(Value x, Type part) {
  return getTensorType(x).isComplex() && isa<FloatType>(part)
             ? ComplexType::get(part)
             : part;
}

/// The state of an op with the given mnemonic, if it has the interface.
template <typename Interface>
static std::optional<OperationState> findOp(ImplicitLocOpBuilder &builder,
                                            StringRef mnemonic) {
  auto name = RegisteredOperationName::lookup(("argand." + mnemonic).str(),
                                              builder.getContext());
  if (!name || !name->template hasInterface<Interface>() ||
      !name->template hasInterface<InferTypeOpInterface>())
    return std::nullopt;
  OperationState state(builder.getLoc(), *name);
  state.addTypes(builder.getNoneType());
  return state;
}

Value FunctionBuilder::align(Value x, ArrayRef<SizeExpr> shape) {
  if (!x)
    return x;
  Shape aligned(shape.take_back(getShape(x).size()));
  for (auto [size, own] : llvm::zip_equal(aligned, getShape(x)))
    if (own == 1 || (size != own && facts.simplify(own) == 1))
      size = 1;
  return retype<CastOp>(x, aligned);
}

Value FunctionBuilder::elementwise(StringRef name, ValueRange operands,
                                   Type elementType) {
  std::optional<OperationState> state =
      findOp<ElementwiseOpInterface>(builder, name);
  if (!state || operands.empty())
    return refuse(Refusal::Kind::Unsupported,
                  "there is no element-wise op '" + name + "'");

  // Of two sizes that must be equal, a constant one says more.
  Shape shape;
  for (Value operand : operands) {
    ArrayRef<SizeExpr> own = getShape(operand);
    if (own.size() > shape.size())
      shape.insert(shape.begin(), own.size() - shape.size(), 1);
    for (auto [joined, size] :
         llvm::zip_equal(MutableArrayRef(shape).take_back(own.size()), own))
      if (facts.simplify(size) != 1 && (joined == 1 || size.getConstant()))
        joined = size;
  }
  for (Value operand : operands) {
    Type working = withPart(operand, getWorkingPart(elementType));
    state->addOperands(align(convert(operand, working), shape));
    if (!state->operands.back())
      return {};
  }
  return convert(admit(builder.create(*state), Refusal::Kind::Unsupported),
                 elementType);
}

Value FunctionBuilder::reduce(StringRef name, Value x, ArrayRef<int64_t> axes,
                              bool keepAxes, Type elementType) {
  std::optional<OperationState> state =
      findOp<ReductionOpInterface>(builder, name);
  if (!state)
    return refuse(Refusal::Kind::Unsupported,
                  "there is no reduction '" + name + "'");
  auto resolved = resolveAxes(axes, getShape(x).size());
  if (!resolved)
    return {};
  Shape kept(getShape(x));
  for (int64_t axis : *resolved)
    kept[axis] = 1;

  // The elements are converted before they are combined, but a real tensor need
  // not gain zeros for that.
  x = convert(x, isa<ComplexType>(elementType)
                     ? withPart(x, getPartType(elementType))
                     : elementType);
  state->addOperands(convert(x, withPart(x, getWorkingPart(elementType))));
  state->addAttribute("axes", builder.getDenseI64ArrayAttr(*resolved));
  Value result = convert(admit(builder.create(*state)), elementType);
  return keepAxes ? retype<ReshapeOp>(result, kept) : result;
}
