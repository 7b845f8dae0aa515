//===- Package.h - What an .argand file holds -----------------------------===//
//
// docs/format.md specifies the bytes.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_RUNTIME_PACKAGE_H
#define ARGAND_RUNTIME_PACKAGE_H

#include "argand/Runtime/Error.h"
#include "argand/Runtime/Plan.h"

#include <functional>
#include <map>

namespace argand::runtime {

/// The version that is written, and the newest that is read.
inline constexpr uint32_t formatVersion = 1;

/// A tensor of the model's, which callers do not pass.
struct Weight {
  enum class Kind : uint8_t {
    Persistent, ///< A parameter or buffer, as a state dict has.
    Transient,  ///< One that only a module has.
    Literal,    ///< A constant in the model's code. No refit changes it.
  };
  Kind kind = Kind::Persistent;
  /// At least one. Weights that are tied are one weight with several names.
  std::vector<std::string> names = {};
  DType dtype = DType::Float32;
  std::vector<int64_t> shape = {};
  /// Which input of the plans it is. A weight that they do not use has none,
  /// and no data: it is listed so that a refit knows its names.
  std::optional<BufferId> input = {};
  /// Contiguous, in the host's memory, and owned by whoever supplied it.
  void *data = nullptr;

  /// The bytes of its data.
  uint64_t getSize() const;
};

struct Package {
  /// One for each target, by preference. All have the same inputs and results.
  std::vector<Plan> plans;
  std::vector<Weight> weights = {};
  /// What the model requires of sizes, as Python expressions.
  std::vector<std::string> constraints = {};
  /// Texts that the runtime only carries, such as the nesting of Python's
  /// arguments.
  std::map<std::string, std::string> attachments = {};
};

/// Whatever happens, `path` holds either the whole package or what it held.
[[nodiscard]] MaybeError savePackage(const Package &package,
                                     const std::string &path);

/// Gives the memory for a weight's data, or null if there is none to be had. It
/// is called in order for each weight that has an input, even an empty one.
using WeightAllocator = std::function<void *(const Weight &)>;

/// A file that is not a whole package of a known version gives an error of the
/// kind `Format`, and one that cannot be read `System`.
Expected<Package> loadPackage(const std::string &path,
                              const WeightAllocator &allocate);

} // namespace argand::runtime

#endif // ARGAND_RUNTIME_PACKAGE_H
