//===- Axes.h - Lists of axes, counted from zero --------------------------===//

#ifndef ARGAND_LIB_DIALECT_BUILDER_AXES_H
#define ARGAND_LIB_DIALECT_BUILDER_AXES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace argand {

/// In rising order.
inline llvm::SmallVector<int64_t> getOtherAxes(llvm::ArrayRef<int64_t> axes,
                                               int64_t rank) {
  return llvm::filter_to_vector(llvm::seq(rank), [&](int64_t axis) {
    return !llvm::is_contained(axes, axis);
  });
}

/// The permutation that ends in these axes, and keeps the others in order.
inline llvm::SmallVector<int64_t> putLast(llvm::ArrayRef<int64_t> axes,
                                          int64_t rank) {
  llvm::SmallVector<int64_t> order = getOtherAxes(axes, rank);
  llvm::append_range(order, axes);
  return order;
}

} // namespace argand

#endif // ARGAND_LIB_DIALECT_BUILDER_AXES_H
