//===- ConvertToLLVM.cpp - CPU kernels in the LLVM dialect ----------------===//

#include "../ScalarLowering.h"
#include "argand/Codegen/CPU/Target.h"
#include "argand/Codegen/Passes.h"

#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace argand;
using namespace mlir;

namespace argand {
#define GEN_PASS_DEF_CONVERTCPUKERNELSTOLLVMPASS
#include "argand/Codegen/Passes.h.inc"
} // namespace argand

/// The `math` ops that SLEEF has to within 1 ULP, under the same name but for
/// `powf`.
static constexpr StringLiteral sleefFunctions[] = {
    "acos",  "acosh", "asin", "asinh", "atan",   "atan2", "atanh", "cbrt",
    "cos",   "cosh",  "erf",  "exp",   "exp2",   "expm1", "log",   "log10",
    "log1p", "log2",  "powf", "sin",   "sincos", "sinh",  "tan",   "tanh"};

namespace {
/// Replaces a `math` op by calls on whole registers.
class SleefCall {
public:
  SleefCall(Operation *op, const CPUTarget &target, SymbolTable &symbols)
      : op(op), builder(op->getLoc(), op), symbols(symbols) {
    Type given = getElementTypeOrSelf(op->getResult(0));
    element = given.isF64() ? given : builder.getF32Type();
    width = target.vectorBits / element.getIntOrFloatBitWidth();
    StringRef function = op->getName().stripDialect();
    name = ("Sleef_" + (function == "powf" ? "pow" : function) +
            (element.isF64() ? "d" : "f") + Twine(width) + "_u10" +
            target.sleefSuffix)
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

struct ConvertCPUKernelsToLLVMPass
    : argand::impl::ConvertCPUKernelsToLLVMPassBase<
          ConvertCPUKernelsToLLVMPass> {
  using Base::Base;

  void runOnOperation() override {
    auto module = getOperation().lookupSymbol<ModuleOp>(cpuModuleName);
    llvm::Expected<CPUTarget> target = CPUTarget::get(cpu);
    if (!target) {
      emitError(getOperation().getLoc(), toString(target.takeError()));
      return signalPassFailure();
    }
    if (!module)
      return;

    SmallVector<Operation *> calls;
    module.walk([&](Operation *op) {
      if (isa<math::MathDialect>(op->getDialect()) &&
          llvm::is_contained(sleefFunctions, op->getName().stripDialect()))
        calls.push_back(op);
    });
    SymbolTable symbols(module);
    for (Operation *op : calls)
      SleefCall(op, *target, symbols).replace();

    LLVMTypeConverter converter(&getContext());
    RewritePatternSet patterns(&getContext());
    populateFuncToLLVMConversionPatterns(converter, patterns);
    populateMathToLLVMConversionPatterns(converter, patterns);
    ConversionTarget legal(getContext());
    if (failed(lowerToLLVM(module, converter, legal, std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
