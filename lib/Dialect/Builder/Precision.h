//===- Precision.h - The types in which PyTorch computes ------------------===//

#ifndef ARGAND_LIB_DIALECT_BUILDER_PRECISION_H
#define ARGAND_LIB_DIALECT_BUILDER_PRECISION_H

#include "argand/Dialect/IR/Dialect.h"
#include "argand/Math/Formulas.h"

namespace argand {

/// Booleans are counted and ordered as integers.
inline mlir::Type getNumberType(mlir::Type type) {
  return type.isInteger(1) ? mlir::IntegerType::get(type.getContext(), 64)
                           : type;
}

/// The precision in which PyTorch computes a result of the given type.
inline mlir::Type getWorkingPart(mlir::Type result) {
  return getWorkingType(getNumberType(getPartType(result)));
}

/// The element type of `x` at another precision. No integer is complex.
inline mlir::Type atPrecision(mlir::Value x, mlir::Type part) {
  return getTensorType(x).isComplex() && llvm::isa<mlir::FloatType>(part)
             ? mlir::ComplexType::get(part)
             : part;
}

} // namespace argand

#endif // ARGAND_LIB_DIALECT_BUILDER_PRECISION_H
