//===- Manifest.h - All of a package but its weights' data, as bytes ------===//

#ifndef ARGAND_LIB_RUNTIME_FILE_MANIFEST_H
#define ARGAND_LIB_RUNTIME_FILE_MANIFEST_H

#include "argand/Runtime/Package.h"

#include <string_view>

namespace argand::runtime {

struct Manifest {
  Package package;
  /// Of each weight's data.
  std::vector<uint64_t> checksums;
};

std::string encode(const Package &package,
                   const std::vector<uint64_t> &checksums);
/// Nothing unless the bytes are exactly one manifest.
std::optional<Manifest> decode(std::string_view bytes);

/// What would make the runtime read out of bounds, or nothing. The kernels are
/// machine code, so they are beyond checking.
std::optional<std::string> findFault(const Package &package);

} // namespace argand::runtime

#endif // ARGAND_LIB_RUNTIME_FILE_MANIFEST_H
