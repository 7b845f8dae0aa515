//===- Real.h - Arithmetic on SSA values, written as arithmetic -----------===//

#ifndef ARGAND_MATH_REAL_H
#define ARGAND_MATH_REAL_H

#include "mlir/IR/Builders.h"

namespace argand {

/// A scalar float or integer. Each operation on it builds the `arith` or `math`
/// op of the same meaning, with no fast-math flag. All but `convert` also take
/// a vector.
class Real {
public:
  Real(mlir::ImplicitLocOpBuilder &builder, mlir::Value value)
      : builder(&builder), value(value) {}

  operator mlir::Value() const { return value; }
  mlir::Type getType() const { return value.getType(); }
  bool isFloat() const;

  /// Builds `Op` where this value's other ops go.
  template <typename Op, typename... Args>
  Real build(Args &&...args) const {
    return {*builder, Op::create(*builder, std::forward<Args>(args)...)};
  }
  /// Constants of this value's type.
  Real constant(double number) const;
  Real integer(int64_t number) const;
  /// Converts as PyTorch does. An integer type may be unsigned here, though the
  /// values are signless; `from` is this value's type in that sense.
  Real convert(mlir::Type from, mlir::Type to) const;
  /// Reinterprets a float as an integer of the same width, and back.
  Real getBits() const;
  Real fromBits(const Real &bits) const;

  /// The sine and cosine, which share their argument reduction.
  std::pair<Real, Real> getSinCos() const;

private:
  mlir::ImplicitLocOpBuilder *builder;
  mlir::Value value;
};

Real operator+(const Real &a, const Real &b);
Real operator-(const Real &a, const Real &b);
Real operator*(const Real &a, const Real &b);
Real operator-(const Real &a);
/// Integers are signed where it matters. A NaN is not equal, less or greater,
/// and is the minimum and maximum of any pair that it is in.
Real abs(const Real &a);
Real min(const Real &a, const Real &b);
Real max(const Real &a, const Real &b);
Real equals(const Real &a, const Real &b);
Real operator<(const Real &a, const Real &b);
Real operator<=(const Real &a, const Real &b);
/// For floats.
Real operator/(const Real &a, const Real &b);
Real copysign(const Real &magnitude, const Real &sign);
Real equals(const Real &a, double b);
/// For integers and booleans.
Real operator~(const Real &a);
Real operator^(const Real &a, const Real &b);
Real operator&(const Real &a, const Real &b);
Real operator|(const Real &a, const Real &b);
Real operator<<(const Real &a, int64_t count);
Real operator>>(const Real &a, int64_t count);

Real select(const Real &condition, const Real &a, const Real &b);

/// The type that arithmetic is done in: f32 for 16-bit floats, as in PyTorch.
mlir::Type getWorkingType(mlir::Type type);

/// Rounds a float or integer attribute to a constant of a scalar type.
mlir::TypedAttr getScalarAttr(mlir::Type type, mlir::Attribute number);

} // namespace argand

#endif // ARGAND_MATH_REAL_H
