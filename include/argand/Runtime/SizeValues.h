//===- SizeValues.h - The sizes of a plan, evaluated for one call ---------===//

#ifndef ARGAND_RUNTIME_SIZEVALUES_H
#define ARGAND_RUNTIME_SIZEVALUES_H

#include "argand/Runtime/Plan.h"
#include "argand/Runtime/TensorView.h"

#include <optional>
#include <span>
#include <vector>

namespace argand::runtime {

class SizeValues {
public:
  /// The inputs must have every axis that the nodes mention.
  SizeValues(std::span<const SizeNode> nodes,
             std::span<const TensorView> inputs);

  /// The value of a size, unless it overflows or divides by zero.
  std::optional<int64_t> lookup(SizeId id) const { return values[id]; }

  /// The value of a size that is known to have one.
  int64_t operator[](SizeId id) const { return *values[id]; }

  /// Whether a condition has a value, and that value is true.
  bool holds(SizeId id) const { return values[id].value_or(0) != 0; }

private:
  std::vector<std::optional<int64_t>> values;
};

} // namespace argand::runtime

#endif // ARGAND_RUNTIME_SIZEVALUES_H
