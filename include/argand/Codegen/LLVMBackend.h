//===- LLVMBackend.h - LLVM's optimizer and code generator for a target ---===//

#ifndef ARGAND_CODEGEN_LLVMBACKEND_H
#define ARGAND_CODEGEN_LLVMBACKEND_H

#include "llvm/ADT/StringRef.h"

#include <memory>
#include <string>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace argand {

class LLVMBackend {
public:
  /// For x86-64 or NVPTX.
  LLVMBackend(llvm::StringRef triple, llvm::StringRef processor,
              llvm::StringRef features);
  ~LLVMBackend();

  /// Marks a freshly translated module as being for this target.
  void adopt(llvm::Module &module) const;
  /// `pipeline` is as `opt -passes` takes it.
  void optimize(llvm::Module &module, llvm::StringRef pipeline) const;
  std::string emitAssembly(llvm::Module &module) const;
  std::string emitObject(llvm::Module &module) const;

private:
  std::unique_ptr<llvm::TargetMachine> machine;
};

} // namespace argand

#endif // ARGAND_CODEGEN_LLVMBACKEND_H
