//===- Sleef.cpp - Real functions from the vector math library ------------===//

#include "Sleef.h"

#include "argand/Codegen/Passes.h"
#include "argand/Math/Shortcuts.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <numbers>

using namespace argand;
using namespace mlir;

namespace {
struct SleefFunction {
  StringRef name;
  /// The bound on its error, in tenths of an ULP. An exact one has none.
  StringRef accuracy;
};
} // namespace

static std::optional<SleefFunction> findSleefFunction(Operation *op) {
  static constexpr StringLiteral namesakes[] = {
      "acos",  "acosh", "asin", "asinh",  "atan", "atan2", "atanh", "cbrt",
      "cos",   "cosh",  "erf",  "exp",    "exp2", "expm1", "log",   "log10",
      "log1p", "log2",  "sin",  "sincos", "sinh", "tan",   "tanh"};
  if (isa<arith::RemFOp>(op))
    return {{"fmod", ""}};
  if (isa<math::PowFOp>(op))
    return {{"pow", "u10"}};
  if (isa<math::ErfcOp>(op))
    return {{"erfc", "u15"}};
  StringRef name = op->getName().stripDialect();
  if (isa<math::MathDialect>(op->getDialect()) &&
      llvm::is_contained(namesakes, name))
    return {{name, "u10"}};
  return std::nullopt;
}

namespace {
/// Replaces a `math` op by calls on whole registers.
class SleefCall {
public:
  SleefCall(Operation *op, const SleefFunction &function,
            const CPUTarget &target, SymbolTable &symbols)
      : op(op), builder(op->getLoc(), op), symbols(symbols) {
    // No quotient of two f32 is too large for the remainder in f64.
    bool isDouble = getElementTypeOrSelf(op->getResult(0)).isF64() ||
                    isa<arith::RemFOp>(op);
    element = isDouble ? Type(builder.getF64Type()) : builder.getF32Type();
    width = target.vectorBits / element.getIntOrFloatBitWidth();
    name = ("Sleef_" + function.name + (isDouble ? "d" : "f") + Twine(width) +
            "_" + function.accuracy + target.sleefSuffix)
               .str();
  }

  void replace() {
    Type type = op->getResult(0).getType();
    auto vectorType = dyn_cast<VectorType>(type);
    int64_t lanes = vectorType ? vectorType.getNumElements() : 1;
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      if (!vectorType)
        operand = vector::BroadcastOp::create(builder, VectorType::get(1, type),
                                              operand);
      return convert(operand, element);
    });

    SmallVector<Value> results;
    for (int64_t first = 0; first < lanes; first += width) {
      // A register that the lanes do not fill repeats the last of them.
      SmallVector<int64_t> picks;
      for (int64_t lane = first; lane < first + width; ++lane)
        picks.push_back(std::min(lane, lanes - 1));
      SmallVector<Value> parts =
          call(llvm::map_to_vector(operands, [&](Value v) {
            return builder.createOrFold<vector::ShuffleOp>(v, v, picks);
          }));
      results.resize(parts.size());
      auto all = llvm::to_vector(llvm::seq(std::min(first + width, lanes)));
      for (auto [result, part] : llvm::zip_equal(results, parts))
        result = builder.createOrFold<vector::ShuffleOp>(result ? result : part,
                                                         part, all);
    }
    for (Value &result : results) {
      result = convert(result, getElementTypeOrSelf(type));
      if (!vectorType)
        result = vector::ExtractOp::create(builder, result, 0);
    }
    op->replaceAllUsesWith(results);
    op->erase();
  }

private:
  Value convert(Value vector, Type to) {
    auto from = cast<VectorType>(vector.getType());
    if (from.getElementType() == to)
      return vector;
    if (to == element)
      return arith::ExtFOp::create(builder, from.clone(to), vector);
    return arith::TruncFOp::create(builder, from.clone(to), vector);
  }

  Value loadFunctionPointer() {
    Type pointer = LLVM::LLVMPointerType::get(op->getContext());
    std::string symbol = (importPrefix + name).str();
    auto global = symbols.lookup<LLVM::GlobalOp>(symbol);
    if (!global) {
      OpBuilder detached(op->getContext());
      global = LLVM::GlobalOp::create(
          detached, op->getLoc(), pointer,
          /*isConstant=*/false, LLVM::Linkage::External, symbol, Attribute());
      detached.createBlock(&global.getInitializerRegion());
      LLVM::ReturnOp::create(
          detached, op->getLoc(),
          LLVM::ZeroOp::create(detached, op->getLoc(), pointer));
      symbols.insert(global);
    }
    return LLVM::LoadOp::create(builder, pointer,
                                LLVM::AddressOfOp::create(builder, global));
  }

  SmallVector<Value> call(SmallVector<Value> arguments) {
    Type registerType = arguments.front().getType(), resultType = registerType;
    // Two vectors come back in memory that the first argument points at.
    Value memory;
    if (op->getNumResults() == 2) {
      auto entry =
          OpBuilder::atBlockBegin(&op->getParentOfType<func::FuncOp>().front());
      Value two = LLVM::ConstantOp::create(entry, op->getLoc(),
                                           entry.getI32IntegerAttr(2));
      memory = LLVM::AllocaOp::create(
          entry, op->getLoc(), LLVM::LLVMPointerType::get(op->getContext()),
          registerType, two, /*alignment=*/64);
      arguments.insert(arguments.begin(), memory);
      resultType = LLVM::LLVMVoidType::get(op->getContext());
    }
    auto signature = LLVM::LLVMFunctionType::get(
        resultType, llvm::to_vector(TypeRange(ValueRange(arguments))));
    arguments.insert(arguments.begin(), loadFunctionPointer());
    auto call = LLVM::CallOp::create(builder, signature, arguments);
    if (!memory)
      return {call.getResult()};
    Value second = LLVM::GEPOp::create(builder, memory.getType(), registerType,
                                       memory, LLVM::GEPArg(1));
    return {LLVM::LoadOp::create(builder, registerType, memory),
            LLVM::LoadOp::create(builder, registerType, second)};
  }

  Operation *op;
  ImplicitLocOpBuilder builder;
  SymbolTable &symbols;
  Type element;
  int64_t width;
  std::string name;
};
} // namespace

/// SLEEF's remainder takes no quotient beyond 1e300, so large multiples of the
/// divisor go first.
static void stageRemainder(arith::RemFOp op) {
  if (!getElementTypeOrSelf(op.getType()).isF64())
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Real rest(builder, op.getLhs()), step = rest.constant(0x1p700);
  Real multiple = Real(builder, op.getRhs()) * step;
  for (const Real &divisor : {multiple * step, multiple})
    rest = rest.build<arith::RemFOp>(rest, divisor);
  op.getLhsMutable().assign(rest);
}

/// SLEEF's `log1p` overflows near the largest number, where it is a logarithm.
static void shrinkLog1pOperand(math::Log1pOp op) {
  Type element = getElementTypeOrSelf(op.getType());
  if (getWorkingType(element) != element)
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Real x(builder, op.getOperand());
  Real isHuge = x.constant(element.isF64() ? 0x1p1016 : 0x1p125) < x;
  Real logarithm =
      x.build<math::Log1pOp>(select(isHuge, x * x.constant(0x1p-8), x));
  op.getResult().replaceAllUsesWith(
      select(isHuge, logarithm + x.constant(8 * std::numbers::ln2), logarithm));
  op.erase();
}

/// SLEEF's `sinh` and `cosh` overflow with `exp`, where they are still finite.
/// There either is twice the square of its value at half the operand.
template <typename Op>
static void halveHyperbolicOperand(Op op) {
  Type element = getElementTypeOrSelf(op.getType());
  if (element.isF16())
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Real x(builder, op.getOperand());
  Real isHuge = x.constant(element.isF64() ? 709 : 88) < abs(x);
  Real y = x.build<Op>(select(isHuge, x * x.constant(0.5), x));
  op.getResult().replaceAllUsesWith(select(isHuge, (y + y) * abs(y), y));
  op.erase();
}

void argand::callSleef(ModuleOp module, const CPUTarget &target) {
  module.walk(stageRemainder);
  module.walk(shrinkLog1pOperand);
  module.walk(halveHyperbolicOperand<math::SinhOp>);
  module.walk(halveHyperbolicOperand<math::CoshOp>);

  SmallVector<std::pair<Operation *, SleefFunction>> calls;
  module.walk([&](Operation *op) {
    if (std::optional<SleefFunction> function = findSleefFunction(op))
      calls.emplace_back(op, *function);
  });
  SymbolTable symbols(module);
  for (const auto &[op, function] : calls)
    SleefCall(op, function, target, symbols).replace();
}
