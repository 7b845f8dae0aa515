//===- OverflowChecks.h - Refusing sizes at which an index wraps ----------===//

#ifndef ARGAND_LIB_COMPILER_OVERFLOWCHECKS_H
#define ARGAND_LIB_COMPILER_OVERFLOWCHECKS_H

#include "SizeWriter.h"

namespace argand {

/// A kernel's arithmetic wraps around, so the host tries the part of each index
/// that is the same at every point. A divisor may rightly be zero in an empty
/// launch, so divisions by sizes are left out.
class OverflowChecks {
public:
  OverflowChecks(runtime::Plan &plan, SizeWriter &sizes)
      : plan(plan), sizes(sizes) {}

  /// Adds the constraints for a launch that gives the kernel's symbols these
  /// values.
  void add(KernelOp kernel, const Substitution &values);

private:
  void add(const SizeExpr &index, const Substitution &values,
           mlir::Location location);

  runtime::Plan &plan;
  SizeWriter &sizes;
  std::set<SizeExpr> tried;
};

} // namespace argand

#endif // ARGAND_LIB_COMPILER_OVERFLOWCHECKS_H
