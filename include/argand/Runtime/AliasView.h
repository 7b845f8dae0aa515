//===- AliasView.h - Where a result lies within an input ------------------===//

#ifndef ARGAND_RUNTIME_ALIASVIEW_H
#define ARGAND_RUNTIME_ALIASVIEW_H

#include "argand/Runtime/Error.h"
#include "argand/Runtime/SizeValues.h"

#include <string_view>

namespace argand::runtime {

/// As a `TensorView`, but relative to the input.
struct AliasView {
  DType dtype = DType::Float32;
  /// From the input's first element, in real scalars.
  int64_t offset = 0;
  std::vector<int64_t> shape = {};
  /// In elements.
  std::vector<int64_t> strides = {};
  bool conjugated = false;
  bool negated = false;
};

/// Fails where eager PyTorch does: if the input's layout allows no such view.
Expected<AliasView> resolve(const Alias &alias, std::string_view name,
                            const TensorView &input, const SizeValues &sizes);

} // namespace argand::runtime

#endif // ARGAND_RUNTIME_ALIASVIEW_H
