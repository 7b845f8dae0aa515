//===- Target.h - The x86-64 instruction sets that kernels are built for --===//

#ifndef ARGAND_CODEGEN_CPU_TARGET_H
#define ARGAND_CODEGEN_CPU_TARGET_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace argand {

struct CPUTarget {
  /// `name` is "host", or one of "x86-64" and "x86-64-v2" to "x86-64-v4". The
  /// host is the highest of those levels that it supports, tuned for itself.
  static llvm::Expected<CPUTarget> get(llvm::StringRef name);

  std::string level;
  /// LLVM's name for the processor to schedule for.
  std::string tuning;
  unsigned vectorBits = 0;
  /// Ends the names of SLEEF's functions for this level.
  std::string sleefSuffix;
  /// What a machine must have to run the code, by LLVM's names.
  std::vector<std::string> features;
};

} // namespace argand

#endif // ARGAND_CODEGEN_CPU_TARGET_H
