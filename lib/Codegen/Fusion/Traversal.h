//===- Traversal.h - How a kernel has to walk its points ------------------===//

#ifndef ARGAND_LIB_CODEGEN_FUSION_TRAVERSAL_H
#define ARGAND_LIB_CODEGEN_FUSION_TRAVERSAL_H

#include "argand/Dialect/IR/Ops.h"

namespace argand {

/// What a kernel does at each point, apart from the values that it stores.
struct Traversal {
  enum class Kind : uint8_t {
    Map,     ///< Nothing more.
    Scan,    ///< Carries values along `axes[0]`.
    Scatter, ///< Its outputs are scatters that keep `axes`.
    Sort,    ///< Its one output is a sort.
    Loan,    ///< Its one output is a caller's tensor that a call is to read.
    Call,    ///< It is no kernel: its outputs are the results of `call`.
  };
  Kind kind = Kind::Map;
  llvm::SmallVector<int64_t> axes = {};

  bool operator==(const Traversal &other) const = default;
};

/// How the kernel that stores the op's results has to run.
Traversal getTraversal(mlir::Operation *op);

/// The scan that the op is, or whose results alone it maps. Such a map rounds a
/// wide total, so it is the better of the two to store.
ScanOp findScan(mlir::Operation *op);

} // namespace argand

#endif // ARGAND_LIB_CODEGEN_FUSION_TRAVERSAL_H
