//===- Compilation.h - From a function in the dialect to a plan -----------===//

#ifndef ARGAND_COMPILER_COMPILATION_H
#define ARGAND_COMPILER_COMPILATION_H

#include "argand/Runtime/Plan.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <array>

namespace argand {

enum class Stage : uint8_t { Input, Real, Fused };

/// The stages that all targets share, from which each target's code is made.
/// Failures are reported as diagnostics.
///
/// A target is "cpu" for the host, an x86-64 level such as "x86-64-v3", or a
/// GPU architecture such as "sm_90".
class Compilation {
public:
  /// The module must hold exactly one function.
  static mlir::FailureOr<Compilation> create(mlir::ModuleOp input);

  mlir::ModuleOp getStage(Stage stage) const {
    return *stages[static_cast<size_t>(stage)];
  }
  /// What calls are checked for, as Python expressions.
  std::vector<std::string> getConstraints() const;

  mlir::FailureOr<runtime::Plan> compile(llvm::StringRef target) const;
  /// The LLVM IR from which the target's code is generated.
  mlir::FailureOr<std::string> emitLLVM(llvm::StringRef target) const;

private:
  std::array<mlir::OwningOpRef<mlir::ModuleOp>, 3> stages;
};

inline bool isGPUTarget(llvm::StringRef target) {
  return target.starts_with("sm_");
}

} // namespace argand

#endif // ARGAND_COMPILER_COMPILATION_H
