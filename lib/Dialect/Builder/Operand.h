//===- Operand.h - Element-wise formulas on tensors, with operators -------===//

#ifndef ARGAND_LIB_DIALECT_BUILDER_OPERAND_H
#define ARGAND_LIB_DIALECT_BUILDER_OPERAND_H

#include "argand/Dialect/Builder/FunctionBuilder.h"

namespace argand {

/// A tensor on the left of an operator. The right side is a tensor, a size or a
/// number, and is converted to the left side's element type.
class Operand {
public:
  Operand(FunctionBuilder &builder, mlir::Value value)
      : builder(&builder), value(value) {}
  operator mlir::Value() const { return value; }

  Operand operator+(const auto &b) const { return apply("add", b); }
  Operand operator-(const auto &b) const { return apply("sub", b); }
  Operand operator*(const auto &b) const { return apply("mul", b); }
  Operand operator/(const auto &b) const { return apply("div", b); }
  Operand operator&(const auto &b) const { return apply("and", b); }
  Operand operator|(const auto &b) const { return apply("or", b); }
  Operand operator<(const auto &b) const { return compare("<", b); }
  Operand operator<=(const auto &b) const { return compare("<=", b); }
  Operand operator>(const auto &b) const { return compare(">", b); }
  Operand operator>=(const auto &b) const { return compare(">=", b); }
  Operand equals(const auto &b) const { return compare("==", b); }

  Operand apply(llvm::StringRef name, const auto &...others) const {
    llvm::SmallVector<mlir::Value> operands{value, lift(others)...};
    return {*builder, builder->elementwise(name, operands, getType())};
  }
  /// This where the condition holds, and `otherwise` elsewhere.
  Operand where(mlir::Value condition, const auto &otherwise) const {
    return {*builder,
            builder->where(condition, value, lift(otherwise), getType())};
  }

private:
  mlir::Type getType() const { return getTensorType(value).getElementType(); }
  Operand compare(llvm::StringRef relation, const auto &b) const {
    return {*builder, builder->compare(relation, value, lift(b), getType())};
  }
  template <typename T>
  mlir::Value lift(const T &x) const {
    if constexpr (std::is_floating_point_v<T>)
      return builder->number(x);
    else if constexpr (std::is_convertible_v<T, mlir::Value>)
      return x;
    else
      return builder->size(x);
  }

  FunctionBuilder *builder;
  mlir::Value value;
};

} // namespace argand

#endif // ARGAND_LIB_DIALECT_BUILDER_OPERAND_H
