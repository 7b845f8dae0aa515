//===- Rules.h - Checks that several families of ops share ----------------===//

#ifndef ARGAND_LIB_DIALECT_IR_RULES_H
#define ARGAND_LIB_DIALECT_IR_RULES_H

#include "argand/Dialect/IR/Ops.h"

namespace argand {

/// Size rules run before the operands' types are verified, so they check that
/// they were given tensors.
mlir::LogicalResult expectTensors(std::optional<mlir::Location> location,
                                  mlir::TypeRange types);

/// Appends a tensor type, or reports why there is none.
mlir::LogicalResult appendTensorType(std::optional<mlir::Location> location,
                                     llvm::ArrayRef<SizeExpr> shape,
                                     mlir::Type elementType,
                                     llvm::SmallVectorImpl<mlir::Type> &types);

mlir::LogicalResult checkAxis(std::optional<mlir::Location> location,
                              int64_t axis, SizedTensorType type);

/// Checks that all the values have the shape of `model`.
mlir::LogicalResult checkShapes(std::optional<mlir::Location> location,
                                mlir::Value model, mlir::ValueRange values);

/// Checks that every target can merge scalars of this type so.
mlir::LogicalResult checkAccumulation(std::optional<mlir::Location> location,
                                      Accumulation kind, mlir::Type scalar);

inline bool isSortKey(mlir::Type type) {
  return type.isInteger(32) || type.isInteger(64);
}

/// Whether the function, kernel or region around the op binds the symbol.
bool isInScope(mlir::Operation *op, const Atom &symbol);

/// For an op whose result's shape is written out: no size is negative.
llvm::SmallVector<Condition> getShapeConditions(mlir::Value result);

/// Checks a region's arguments, and what its `argand.yield` yields.
mlir::LogicalResult verifyRegionTypes(mlir::Operation *op, mlir::Region &region,
                                      mlir::TypeRange arguments,
                                      mlir::TypeRange yielded);

/// Also checks that the region holds nothing but scalar arithmetic.
mlir::LogicalResult verifyScalarRegion(mlir::Operation *op,
                                       mlir::Region &region,
                                       mlir::TypeRange arguments,
                                       mlir::TypeRange yielded);

/// Whether this is an `arith` or `math` op on the scalars that tensors hold.
bool isScalarArithmetic(mlir::Operation *op);

/// Checks that there is a fitting number for each of the scalar types.
mlir::LogicalResult verifyNumbers(mlir::Operation *op, mlir::ArrayAttr numbers,
                                  mlir::TypeRange types);

/// Checks the identity and the combiner of a reduction over a tuple of `types`.
mlir::LogicalResult verifyCombiner(mlir::Operation *op, mlir::Region &combiner,
                                   mlir::ArrayAttr identity,
                                   mlir::TypeRange types);

} // namespace argand

#endif // ARGAND_LIB_DIALECT_IR_RULES_H
