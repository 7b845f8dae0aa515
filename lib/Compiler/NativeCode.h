//===- NativeCode.h - From LLVM IR to a shared object ---------------------===//

#ifndef ARGAND_LIB_COMPILER_NATIVECODE_H
#define ARGAND_LIB_COMPILER_NATIVECODE_H

#include "argand/Codegen/CPU/Target.h"

#include <memory>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace argand {

class NativeCompiler {
public:
  explicit NativeCompiler(const CPUTarget &target);
  ~NativeCompiler();

  void optimize(llvm::Module &module) const;
  /// Returns the bytes of an ELF shared object.
  llvm::Expected<std::string> link(llvm::Module &module) const;

private:
  std::string tuning;
  std::unique_ptr<llvm::TargetMachine> machine;
};

} // namespace argand

#endif // ARGAND_LIB_COMPILER_NATIVECODE_H
