//===- Dialect.h - The argand dialect, its type and attributes ------------===//

#ifndef ARGAND_DIALECT_IR_DIALECT_H
#define ARGAND_DIALECT_IR_DIALECT_H

#include "argand/Shape/IndexMap.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/Value.h"

#include "argand/Dialect/IR/Dialect.h.inc"
#include "argand/Dialect/IR/Enums.h.inc"

#define GET_TYPEDEF_CLASSES
#include "argand/Dialect/IR/Types.h.inc"

#define GET_ATTRDEF_CLASSES
#include "argand/Dialect/IR/Attributes.h.inc"

namespace argand {

inline SizedTensorType getTensorType(mlir::Value tensor) {
  return llvm::cast<SizedTensorType>(tensor.getType());
}

inline llvm::ArrayRef<SizeExpr> getShape(mlir::Value tensor) {
  return getTensorType(tensor).getShape();
}

/// The axis of an argument that sets a symbol: its size is
/// `scale * symbol + offset`.
struct Binding {
  unsigned argument;
  unsigned axis;
  int64_t scale;
  int64_t offset;
};

/// Finds the first axis that sets `symbol`.
std::optional<Binding> findBinding(mlir::TypeRange arguments,
                                   llvm::StringRef symbol);

/// Visits the sizes in a type, or in one of the dialect's attributes.
void walkSizes(mlir::Type type, llvm::function_ref<void(const Atom &)> visit);
void walkSizes(mlir::Attribute attribute,
               llvm::function_ref<void(const Atom &)> visit);

} // namespace argand

#endif // ARGAND_DIALECT_IR_DIALECT_H
