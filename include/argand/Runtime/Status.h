//===- Status.h - Where kernels report errors in the data -----------------===//

#ifndef ARGAND_RUNTIME_STATUS_H
#define ARGAND_RUNTIME_STATUS_H

#include "argand/Runtime/Backend.h"

namespace argand::runtime {

/// The status of each assertion of a plan, in memory that the host reads
/// without waiting for the device.
class Status {
public:
  /// For a plan with no assertions.
  Status() = default;

  /// The assertions and the backend must outlive the result.
  static Expected<Status> create(std::span<const Assertion> assertions,
                                 const Backend &backend);

  /// Where kernels find the two words of an assertion.
  int64_t getAddress(uint32_t assertion) const;

  /// Returns the first assertion that is broken, and clears them all.
  [[nodiscard]] MaybeError take() const;

private:
  std::span<const Assertion> assertions;
  MappedWords words;
};

} // namespace argand::runtime

#endif // ARGAND_RUNTIME_STATUS_H
