//===- DTypes.h - Element types in the dialect and in the runtime ---------===//

#ifndef ARGAND_COMPILER_DTYPES_H
#define ARGAND_COMPILER_DTYPES_H

#include "argand/Runtime/DType.h"
#include "mlir/IR/Types.h"

namespace argand {

mlir::Type toElementType(runtime::DType dtype, mlir::MLIRContext *context);

/// For a type that an `!argand.tensor` can hold.
runtime::DType toDType(mlir::Type elementType);

} // namespace argand

#endif // ARGAND_COMPILER_DTYPES_H
