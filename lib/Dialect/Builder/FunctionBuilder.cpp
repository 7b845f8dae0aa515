//===- FunctionBuilder.cpp - The signature, symbols and constraints -------===//

#include "Operand.h"
#include "argand/Dialect/Transforms/Constraints.h"
#include "mlir/IR/Verifier.h"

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

namespace {
/// Keeps the first error that is reported while it lives.
struct FirstError : ScopedDiagnosticHandler {
  explicit FirstError(MLIRContext *context) : ScopedDiagnosticHandler(context) {
    setHandler([this](Diagnostic &error) {
      if (message.empty())
        message = error.str();
    });
  }
  std::string message;
};
} // namespace

static LogicalResult inferType(Operation *op) {
  auto rule = dyn_cast<InferTypeOpInterface>(op);
  if (!rule)
    return success();
  SmallVector<Type> types;
  if (failed(rule.inferReturnTypes(
          op->getContext(), op->getLoc(), op->getOperands(),
          op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
          op->getRegions(), types)))
    return failure();
  for (auto [result, type] : llvm::zip_equal(op->getResults(), types))
    result.setType(type);
  return success();
}

Value FunctionBuilder::admit(Operation *op, Refusal::Kind kind) {
  FirstError error(op->getContext());
  if (failed(inferType(op)) || failed(verify(op)) ||
      failed(requireConditions(op, facts))) {
    op->erase();
    throw Refusal(kind, error.message);
  }
  return op->getNumResults() == 0 ? Value() : op->getResult(0);
}

Type FunctionBuilder::getType(Sizes shape, Type elementType) {
  FirstError error(builder.getContext());
  Type type = SizedTensorType::getChecked([&] { return builder.emitError(); },
                                          shape, elementType);
  if (!type)
    refuse(error.message);
  return type;
}

//===----------------------------------------------------------------------===//
// Constraints and checks
//===----------------------------------------------------------------------===//

void FunctionBuilder::require(const Predicate &condition, const Twine &need) {
  if (failed(argand::require(builder, builder.getLoc(), facts, condition)))
    refuse("the program needs " + need);
}

void FunctionBuilder::requireAtLeast(const SizeExpr &size, int64_t least,
                                     const Twine &what) {
  require(Predicate::lessEqual(least, size),
          what + ", " + size.str() + ", to be at least " + Twine(least));
}

void FunctionBuilder::check(Value holds, StringRef message) {
  Value shown = fill(getShape(holds), 0, builder.getI64Type());
  checkUsed(convert(holds, builder.getI1Type()), shown, {}, message);
}

void FunctionBuilder::checkUsed(Value holds, Value shown, Sizes used,
                                const Twine &message) {
  Predicate isEmpty = Predicate::equal(product(getShape(holds)), 0);
  for (const SizeExpr &extent : used)
    if (!facts.proves(Predicate::any({Predicate::less(0, extent), isEmpty})))
      holds = Operand(*this, holds) | Operand(*this, size(extent)).equals(0);
  // Element-wise ops turn a size that must be 1 into the constant.
  shown = retype<CastOp>(shown, getShape(holds));
  admit(
      AssertOp::create(builder, holds, shown, builder.getStringAttr(message)));
}

//===----------------------------------------------------------------------===//
// Arguments and symbols
//===----------------------------------------------------------------------===//

Value FunctionBuilder::addArgument(StringRef name, Sizes shape,
                                   Type elementType) {
  Type type = getType(shape, elementType);
  DictionaryAttr attributes = builder.getDictionaryAttr(builder.getNamedAttr(
      ArgandDialect::nameAttrName, builder.getStringAttr(name)));
  if (failed(function.insertArgument(function.getNumArguments(), type,
                                     attributes, builder.getLoc())))
    unsupported("cannot add '" + name + "'");
  walkSizes(type, [&](const Atom &atom) {
    if (atom.isSymbol())
      symbols.insert(SizeExpr(atom).str());
  });
  return function.getArguments().back();
}

Value FunctionBuilder::addScalarArgument(StringRef name, Type elementType) {
  if (!elementType.isInteger(64) && !elementType.isF64())
    unsupported("the number '" + name + "' must be an int64 or a float64");
  Value argument = addArgument(name, {}, elementType);
  function.setArgAttr(function.getNumArguments() - 1,
                      ArgandDialect::scalarAttrName, builder.getUnitAttr());
  return argument;
}

SizeExpr FunctionBuilder::addSymbol(Value scalar, StringRef name, bool isSigned,
                                    StringRef meaning) {
  std::string unique = name.str();
  std::string stem = isSymbolName(name) ? unique + "_" : "u";
  for (unsigned n = 0; !isSymbolName(unique) || symbols.contains(unique); ++n)
    unique = stem + std::to_string(n);
  symbols.insert(unique);
  SizeExpr symbol =
      isSigned ? SizeExpr::signedSymbol(unique) : SizeExpr::symbol(unique);
  admit(BindOp::create(builder, symbol, scalar,
                       meaning.empty() ? StringAttr()
                                       : builder.getStringAttr(meaning)));
  return symbol;
}

SizeExpr FunctionBuilder::bind(Value x, StringRef name, bool isSigned,
                               StringRef meaning) {
  if (!isa<IntegerType>(getElementType(x)))
    unsupported("only an integer can be a size");
  require(Predicate::equal(product(getShape(x)), 1),
          "a tensor of shape " + toString(getShape(x)) +
              " to have one element");
  Value scalar = convert(reshape(x, {}), builder.getI64Type());
  SizeExpr symbol = addSymbol(scalar, name, isSigned, meaning);
  boundTensors[symbol] = scalar;
  return symbol;
}

/// The bind of an unsigned argument is what refuses a negative number.
static bool isNeeded(BindOp bind, const llvm::StringSet<> &mentioned) {
  Atom symbol = *bind.getSymbol().getAtom();
  return mentioned.contains(symbol.getName()) ||
         (!symbol.isSigned() && isScalarArgument(bind.getValue()));
}

static void eraseUnused(Block &body) {
  llvm::StringSet<> mentioned;
  auto note = [&](const Atom &atom) {
    if (atom.isSymbol())
      mentioned.insert(atom.getName());
  };
  for (Type type : body.getArgumentTypes())
    walkSizes(type, note);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body))) {
    auto bind = dyn_cast<BindOp>(op);
    if (bind ? !isNeeded(bind, mentioned) : isOpTriviallyDead(&op)) {
      op.erase();
      continue;
    }
    for (Type type : op.getResultTypes())
      walkSizes(type, note);
    for (NamedAttribute attribute : op.getAttrDictionary())
      walkSizes(attribute.getValue(), note);
  }
}

OwningOpRef<ModuleOp> FunctionBuilder::finish(ValueRange results) {
  emitReturn(results);
  eraseUnused(function.front());
  return std::move(module);
}
