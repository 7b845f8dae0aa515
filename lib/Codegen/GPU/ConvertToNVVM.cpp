//===- ConvertToNVVM.cpp - GPU kernels in the NVVM and LLVM dialects ------===//

#include "../RarePaths.h"
#include "../ScalarLowering.h"
#include "argand/Codegen/Passes.h"

#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace argand;
using namespace mlir;

namespace argand {
#define GEN_PASS_DEF_CONVERTGPUKERNELSTONVVMPASS
#include "argand/Codegen/Passes.h.inc"
} // namespace argand

namespace {
struct ConvertGPUKernelsToNVVMPass
    : argand::impl::ConvertGPUKernelsToNVVMPassBase<
          ConvertGPUKernelsToNVVMPass> {
  void runOnOperation() override {
    outlineRarePaths(getOperation());
    LLVMTypeConverter converter(&getContext());
    configureGpuToNVVMTypeConverter(converter);
    RewritePatternSet patterns(&getContext());
    // libdevice's remainder is exact, and LLVM's is not.
    populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/2);
    ConversionTarget target(getContext());
    target.addLegalDialect<NVVM::NVVMDialect>();
    if (failed(lowerToLLVM(getOperation(), converter, target,
                           std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
