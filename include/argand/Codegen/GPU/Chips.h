//===- Chips.h - The GPU architectures that kernels are built for ---------===//

#ifndef ARGAND_CODEGEN_GPU_CHIPS_H
#define ARGAND_CODEGEN_GPU_CHIPS_H

#include "llvm/ADT/StringRef.h"

namespace argand {

struct Chip {
  llvm::StringRef name;
  /// The first PTX version that knows the chip, without its point. Declaring no
  /// later one lets the oldest drivers load the code.
  unsigned ptx;
};

/// Oldest first.
inline constexpr Chip chips[] = {
    {"sm_75", 63},  {"sm_80", 70},  {"sm_86", 71},  {"sm_87", 74},
    {"sm_89", 78},  {"sm_90", 78},  {"sm_100", 86}, {"sm_103", 88},
    {"sm_110", 90}, {"sm_120", 87}, {"sm_121", 88},
};

} // namespace argand

#endif // ARGAND_CODEGEN_GPU_CHIPS_H
