//===- ConvertToLLVM.cpp - CPU kernels in the LLVM dialect ----------------===//

#include "../RarePaths.h"
#include "../ScalarLowering.h"
#include "Sleef.h"
#include "argand/Codegen/Passes.h"
#include "argand/Math/Shortcuts.h"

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

/// A call makes a loop save its registers, and a library must be ready for any
/// argument. So the common path has its functions inline.
static void inlineFunctions(ModuleOp module) {
  RareOps rare = findRareOps(*module.getBody());
  module.walk([&](Operation *op) {
    if (!isa<math::MathDialect>(op->getDialect()) || isExactInHardware(op) ||
        rare.contains(op))
      return;
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    auto wrap = [&](Value value) { return Real(builder, value); };
    ValueRange results = builder.clone(*op)->getResults();
    Number library = wrap(results.front());
    if (results.size() == 2)
      library.im = wrap(results.back());
    Number inlined = inlineFunction(
        op->getName().stripDialect(),
        llvm::map_to_vector<2>(op->getOperands(), wrap), library);
    op->getResult(0).replaceAllUsesWith(inlined.re);
    if (inlined.im)
      op->getResult(1).replaceAllUsesWith(*inlined.im);
    op->erase();
  });
}

/// Without the instruction a multiply-add is a call of the C library, and costs
/// more than a shortcut saves. Those in f64 stay, as some are more accurate
/// than their careful sides.
static void dropSingleShortcuts(ModuleOp module) {
  module.walk([](arith::SelectOp op) {
    if (isShortcut(op) && getElementTypeOrSelf(op.getType()).isF32())
      op.getResult().replaceAllUsesWith(op.getFalseValue());
  });
}

namespace {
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

    if (llvm::is_contained(target->features, "fma"))
      inlineFunctions(module);
    else
      dropSingleShortcuts(module);
    outlineRarePaths(module);
    callSleef(module, *target);

    LLVMTypeConverter converter(&getContext());
    RewritePatternSet patterns(&getContext());
    populateMathToLLVMConversionPatterns(converter, patterns);
    ConversionTarget legal(getContext());
    if (failed(lowerToLLVM(module, converter, legal, std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
