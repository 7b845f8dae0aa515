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
  /// The inputs must have every axis that the nodes mention. `reads` holds what
  /// the `ReadSize` steps so far have read, and later ones have no value.
  SizeValues(std::span<const SizeNode> nodes,
             std::span<const TensorView> inputs,
             std::span<const int64_t> reads = {});

  /// The value of a size, unless it has none, as after an overflow.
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
