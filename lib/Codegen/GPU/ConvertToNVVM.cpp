//===- ConvertToNVVM.cpp - GPU kernels in the NVVM and LLVM dialects ------===//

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
    LLVMTypeConverter converter(&getContext());
    configureGpuToNVVMTypeConverter(converter);
    RewritePatternSet patterns(&getContext());
    populateGpuToNVVMConversionPatterns(converter, patterns);
    ConversionTarget target(getContext());
    target.addLegalDialect<NVVM::NVVMDialect>();
    if (failed(lowerToLLVM(getOperation(), converter, target,
                           std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
