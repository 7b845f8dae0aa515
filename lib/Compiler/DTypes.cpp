//===- DTypes.cpp - Element types in the dialect and in the runtime -------===//

#include "argand/Compiler/DTypes.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;
using argand::runtime::DType;

static std::array<std::pair<DType, Type>, 13> getTable(MLIRContext *context) {
  Builder b(context);
  return {{{DType::Bool, b.getI1Type()},
           {DType::UInt8, b.getIntegerType(8, /*isSigned=*/false)},
           {DType::Int8, b.getI8Type()},
           {DType::Int16, b.getI16Type()},
           {DType::Int32, b.getI32Type()},
           {DType::Int64, b.getI64Type()},
           {DType::Float16, b.getF16Type()},
           {DType::BFloat16, b.getBF16Type()},
           {DType::Float32, b.getF32Type()},
           {DType::Float64, b.getF64Type()},
           {DType::Complex32, ComplexType::get(b.getF16Type())},
           {DType::Complex64, ComplexType::get(b.getF32Type())},
           {DType::Complex128, ComplexType::get(b.getF64Type())}}};
}

Type argand::toElementType(DType dtype, MLIRContext *context) {
  for (auto [entry, type] : getTable(context))
    if (entry == dtype)
      return type;
  llvm_unreachable("every dtype has an element type");
}

DType argand::toDType(Type elementType) {
  for (auto [dtype, type] : getTable(elementType.getContext()))
    if (type == elementType)
      return dtype;
  llvm_unreachable("the tensor type admits no other elements");
}
