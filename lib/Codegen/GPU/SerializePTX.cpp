//===- SerializePTX.cpp - From NVVM to PTX in a gpu.binary ----------------===//
//
// Upstream's serializer also links whatever toolkit the environment names, and
// fails if that is incomplete. This one depends on nothing outside Argand.
//
//===----------------------------------------------------------------------===//

#include "argand/Codegen/GPU/Chips.h"
#include "argand/Codegen/LLVMBackend.h"
#include "argand/Codegen/Passes.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Target/LLVM/NVVM/Target.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/Path.h"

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

static constexpr StringLiteral triple = "nvptx64-nvidia-cuda";

/// Links in the functions that the kernels call, as private to them.
static LogicalResult linkLibdevice(llvm::Module &module, Location location) {
  auto called = llvm::find_if(module, [](const llvm::Function &function) {
    return function.isDeclaration() && !function.isIntrinsic();
  });
  if (called == module.end())
    return success();
  StringRef bitcode(argandLibdeviceBegin,
                    argandLibdeviceEnd - argandLibdeviceBegin);
  if (bitcode.empty())
    return emitError(location)
           << called->getName()
           << " needs libdevice, which was not found when Argand was built";
  auto library =
      llvm::getLazyBitcodeModule({bitcode, "libdevice"}, module.getContext());
  if (!library)
    return emitError(location, "cannot read libdevice: ")
           << toString(library.takeError());
  (*library)->setTargetTriple(module.getTargetTriple());
  (*library)->setDataLayout(module.getDataLayout());
  if (llvm::Linker::linkModules(module, std::move(*library),
                                llvm::Linker::LinkOnlyNeeded))
    return emitError(location, "cannot link libdevice");
  for (llvm::Function &function : module)
    if (!function.isDeclaration() &&
        function.getCallingConv() != llvm::CallingConv::PTX_Kernel)
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  return success();
}

/// Only the file's own name, so that a saved program tells nothing of the
/// machine that compiled it. ptxas refuses all but ASCII, even in a comment.
static LLVM::DIFileAttr getFile(FileLineColLoc place) {
  std::string name = llvm::sys::path::filename(place.getFilename()).str();
  std::ranges::replace_if(
      name, [](char c) { return !llvm::isPrint(c) || c == '"' || c == '\\'; },
      '_');
  return LLVM::DIFileAttr::get(place.getContext(), name, "");
}

/// Restates the kernels' locations as those from which LLVM prints `.file` and
/// `.loc`. What is inlined into a kernel takes the line of its call.
static void markSourceLines(gpu::GPUModuleOp module) {
  MLIRContext *context = module.getContext();
  auto getId = [&] { return DistinctAttr::create(UnitAttr::get(context)); };
  LLVM::DICompileUnitAttr unit;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    auto start = function.getLoc()->findInstanceOf<FileLineColLoc>();
    if (!start ||
        !function->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName()))
      continue;
    LLVM::DIFileAttr file = getFile(start);
    if (!unit)
      unit = LLVM::DICompileUnitAttr::get(
          getId(), llvm::dwarf::DW_LANG_Python, file, /*producer=*/{},
          /*isOptimized=*/true, LLVM::DIEmissionKind::DebugDirectivesOnly);
    auto scope = LLVM::DISubprogramAttr::get(
        context, getId(), unit, file, function.getSymNameAttr(),
        /*linkageName=*/{}, file, start.getLine(), start.getLine(),
        LLVM::DISubprogramFlags::Definition,
        LLVM::DISubroutineTypeAttr::get(context, {}), /*retainedNodes=*/{},
        /*annotations=*/{});
    function.getBody().walk([&](Operation *op) {
      auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
      place = place ? place : start;
      op->setLoc(FusedLoc::get(
          {place}, LLVM::DILexicalBlockFileAttr::get(scope, getFile(place), 0),
          context));
    });
    function->setLoc(FusedLoc::get({start}, scope, context));
  }
}

namespace {
/// LLVM's strength reduction gives each access of an unrolled loop 64-bit
/// counters of its own, which can double a kernel's registers. ptxas does that
/// job itself.
struct NoStrengthReduction : llvm::OptPassGate {
  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef name, StringRef) const override {
    return name != "Loop Strength Reduction";
  }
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
      llvm::interleaveComma(chips, error,
                            [&](const Chip &c) { error << c.name; });
      return error;
    }

    std::string version = "+ptx" + std::to_string(found->ptx);
    auto target = NVVM::NVVMTargetAttr::get(&getContext(), /*optLevel=*/2,
                                            triple, found->name, version);
    LLVMBackend backend(triple, found->name, version);
    for (auto module :
         llvm::make_early_inc_range(root.getOps<gpu::GPUModuleOp>())) {
      markSourceLines(module);
      NoStrengthReduction gate;
      llvm::LLVMContext context;
      std::unique_ptr<llvm::Module> kernels =
          translateModuleToLLVMIR(module, context, module.getName());
      if (!kernels)
        return failure();
      backend.adopt(*kernels);
      if (failed(linkLibdevice(*kernels, module.getLoc())))
        return failure();
      // The simulator follows only direct branches.
      for (llvm::Function &function : *kernels)
        if (!function.isDeclaration())
          function.addFnAttr("no-jump-tables", "true");
      backend.optimize(*kernels, "default<O2>");
      context.setOptPassGate(gate);

      OpBuilder builder(module);
      Attribute object = gpu::ObjectAttr::get(
          target, gpu::CompilationTarget::Assembly,
          builder.getStringAttr(backend.emitAssembly(*kernels)));
      gpu::BinaryOp::create(builder, module.getLoc(), module.getName(),
                            /*offloadingHandler=*/Attribute(),
                            builder.getArrayAttr(object));
      module.erase();
    }
    return success();
  }
};
} // namespace
