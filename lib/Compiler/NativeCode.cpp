//===- NativeCode.cpp - From LLVM IR to a shared object -------------------===//

#include "NativeCode.h"

#include "lld/Common/Driver.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <mutex>

LLD_HAS_DRIVER(elf)

using namespace argand;
using namespace llvm;

/// The kernels arrive vectorized and with their loops arranged. What is left is
/// to hoist and to tidy, in a fraction of the time that -O2 would take.
static constexpr StringLiteral pipeline =
    "function(early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
    "reassociate,loop-mssa(loop-rotate,licm),early-cse,"
    "instcombine<no-verify-fixpoint>,simplifycfg)";

NativeCompiler::NativeCompiler(const CPUTarget &target) : tuning(target.tuning) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  });
  Triple triple("x86_64-unknown-linux-gnu");
  std::string unused;
  machine.reset(TargetRegistry::lookupTarget(triple, unused)
                    ->createTargetMachine(triple, target.level, "",
                                          TargetOptions(), Reloc::PIC_));
}

NativeCompiler::~NativeCompiler() = default;

void NativeCompiler::optimize(Module &module) const {
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr("target-cpu", machine->getTargetCPU());
    function.addFnAttr("tune-cpu", tuning);
    function.setDoesNotThrow();
  }

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PassBuilder builder(machine.get());
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

static Error runLinker(const char *object, const char *library) {
  // lld keeps its state in globals.
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  std::string messages;
  raw_string_ostream stream(messages);
  lld::Result result = lld::lldMain(
      {"ld.lld", "-shared", "--threads=1", "-z", "now", object, "-o", library},
      stream, stream, {{lld::Gnu, &lld::elf::link}});
  if (result.retCode != 0)
    return createStringError("cannot link the kernels: " + messages);
  return Error::success();
}

Expected<std::string> NativeCompiler::link(Module &module) const {
  SmallString<0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr,
                               CodeGenFileType::ObjectFile);
  passes.run(module);

  SmallString<128> objectPath, libraryPath;
  std::error_code status = sys::fs::createTemporaryFile("argand", "o", objectPath);
  FileRemover removeObject(objectPath);
  if (!status)
    status = sys::fs::createTemporaryFile("argand", "so", libraryPath);
  FileRemover removeLibrary(libraryPath);
  if (status)
    return createStringError("cannot create a temporary file for the linker: " +
                             status.message());

  raw_fd_ostream file(objectPath, status);
  if (!status) {
    file << object;
    file.close();
    status = file.error();
    file.clear_error();
  }
  if (status)
    return createFileError(objectPath, status);
  if (Error error = runLinker(objectPath.c_str(), libraryPath.c_str()))
    return error;
  auto library = MemoryBuffer::getFile(libraryPath);
  if (!library)
    return createFileError(libraryPath, library.getError());
  return (*library)->getBuffer().str();
}
