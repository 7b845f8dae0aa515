//===- SerializePTX.cpp - From NVVM to PTX in a gpu.binary ----------------===//

#include "argand/Codegen/Passes.h"

#include "mlir/Dialect/GPU/IR/CompilationInterfaces.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Target/LLVM/NVVM/Target.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"

using namespace argand;
using namespace mlir;

namespace argand {
#define GEN_PASS_DEF_SERIALIZEPTXPASS
#include "argand/Codegen/Passes.h.inc"
} // namespace argand

#ifdef ARGAND_LIBDEVICE
#define ARGAND_LIBDEVICE_BYTES ".incbin \"" ARGAND_LIBDEVICE "\"\n"
#else
#define ARGAND_LIBDEVICE_BYTES ""
#endif

asm(".pushsection .rodata\n"
    ".balign 16\n"
    ".hidden argandLibdeviceBegin, argandLibdeviceEnd\n"
    "argandLibdeviceBegin:\n" ARGAND_LIBDEVICE_BYTES "argandLibdeviceEnd:\n"
    ".popsection");
extern "C" const char argandLibdeviceBegin[], argandLibdeviceEnd[];

namespace {
struct Chip {
  StringRef name;
  /// The first PTX version that knows the chip, without its point. Declaring no
  /// later one lets the oldest drivers load the code.
  unsigned ptx;
};

constexpr Chip chips[] = {
    {"sm_75", 63},  {"sm_80", 70},  {"sm_86", 71},  {"sm_87", 74},
    {"sm_89", 78},  {"sm_90", 78},  {"sm_100", 86}, {"sm_103", 88},
    {"sm_110", 90}, {"sm_120", 87}, {"sm_121", 88},
};

struct SerializePTXPass : argand::impl::SerializePTXPassBase<SerializePTXPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<gpu::GPUDialect, NVVM::NVVMDialect>();
    NVVM::registerNVVMTargetInterfaceExternalModels(registry);
    registerGPUDialectTranslation(registry);
    registerLLVMDialectTranslation(registry);
    registerNVVMDialectTranslation(registry);
  }

  void runOnOperation() override {
    if (failed(serialize(getOperation())))
      signalPassFailure();
  }

  LogicalResult serialize(ModuleOp root) {
    const Chip *found = llvm::find_if(
        chips, [&](const Chip &c) { return c.name == chip.getValue(); });
    if (found == std::end(chips)) {
      InFlightDiagnostic error = emitError(root.getLoc(), "unknown GPU '")
                                 << chip << "'; expected one of ";
      llvm::interleaveComma(chips, error, [&](const Chip &c) { error << c.name; });
      return error;
    }

    Builder builder(root);
    auto target = NVVM::NVVMTargetAttr::get(
        &getContext(), /*optLevel=*/2, "nvptx64-nvidia-cuda", found->name,
        "+ptx" + std::to_string(found->ptx));
    LLVM::LLVMFuncOp external;
    for (auto module : root.getOps<gpu::GPUModuleOp>()) {
      module.setTargetsAttr(builder.getArrayAttr(target));
      for (auto function : module.getOps<LLVM::LLVMFuncOp>())
        if (function.isExternal())
          external = function;
    }

    SmallVector<Attribute> libraries;
    if (external) {
      ArrayRef<char> bitcode(argandLibdeviceBegin, argandLibdeviceEnd);
      if (bitcode.empty())
        return emitError(external.getLoc())
               << external.getName()
               << " needs libdevice, which was not found when Argand was built";
      auto type = RankedTensorType::get(static_cast<int64_t>(bitcode.size()),
                                        builder.getI8Type());
      libraries.push_back(DenseResourceElementsAttr::get(
          type, "libdevice",
          UnmanagedAsmResourceBlob::allocateWithAlign(bitcode, 16)));
    }
    // Given no toolkit, the serializer would look for one in the environment and
    // link its libdevice as well.
    gpu::TargetOptions options(/*toolkitPath=*/"", libraries, /*cmdOptions=*/"",
                               /*elfSection=*/"", gpu::CompilationTarget::Assembly);
    return gpu::transformGpuModulesToBinaries(root, nullptr, options);
  }
};
} // namespace
