//===- Real.cpp - Arithmetic on SSA values, written as arithmetic ---------===//

#include "argand/Math/Real.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace argand;
using namespace mlir;

Type argand::getWorkingType(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return ComplexType::get(getWorkingType(complex.getElementType()));
  return type.isF16() || type.isBF16() ? Float32Type::get(type.getContext())
                                       : type;
}

TypedAttr argand::getScalarAttr(Type type, Attribute number) {
  auto integer = dyn_cast<IntegerAttr>(number);
  int64_t whole = 0;
  if (integer)
    whole =
        integer.getType().isInteger(1) || integer.getType().isUnsignedInteger()
            ? static_cast<int64_t>(integer.getValue().getZExtValue())
            : integer.getValue().getSExtValue();
  if (isa<FloatType>(type))
    return FloatAttr::get(type,
                          integer ? static_cast<double>(whole)
                                  : cast<FloatAttr>(number).getValueAsDouble());
  if (type.isInteger(1))
    whole = whole != 0;
  return IntegerAttr::get(
      type, APInt(64, whole, true).trunc(type.getIntOrFloatBitWidth()));
}

bool Real::isFloat() const {
  return isa<FloatType>(getElementTypeOrSelf(getType()));
}

static Real buildConstant(const Real &like, Attribute number) {
  TypedAttr value = getScalarAttr(getElementTypeOrSelf(like.getType()), number);
  if (auto vector = dyn_cast<VectorType>(like.getType()))
    value = DenseElementsAttr::get(vector, Attribute(value));
  return like.build<arith::ConstantOp>(value);
}

Real Real::constant(double number) const {
  return buildConstant(*this, builder->getF64FloatAttr(number));
}

Real Real::integer(int64_t number) const {
  return buildConstant(*this, builder->getI64IntegerAttr(number));
}

Real Real::convert(Type from, Type to) const {
  if (from == to)
    return *this;
  unsigned fromWidth = from.getIntOrFloatBitWidth();
  unsigned toWidth = to.getIntOrFloatBitWidth();
  if (to.isInteger(1))
    return isFloat() ? build<arith::CmpFOp>(arith::CmpFPredicate::UNE, value,
                                            constant(0))
                     : build<arith::CmpIOp>(arith::CmpIPredicate::ne, value,
                                            integer(0));

  // PyTorch reaches and leaves the 16-bit floats through f32.
  Type f32 = builder->getF32Type(), i64 = builder->getI64Type();
  if ((getWorkingType(from) != from || getWorkingType(to) != to) &&
      from != f32 && to != f32)
    return convert(from, f32).convert(f32, to);

  bool isUnsigned = from.isUnsignedInteger() || from.isInteger(1);
  if (isa<FloatType>(to)) {
    if (isFloat())
      return toWidth > fromWidth ? build<arith::ExtFOp>(to, value)
                                 : build<arith::TruncFOp>(to, value);
    return isUnsigned ? build<arith::UIToFPOp>(to, value)
                      : build<arith::SIToFPOp>(to, value);
  }
  // A float beyond a narrow integer's range wraps around, as an integer does.
  if (isFloat())
    return build<arith::FPToSIOp>(i64, value).convert(i64, to);
  Type signless = builder->getIntegerType(toWidth);
  if (toWidth <= fromWidth)
    return toWidth == fromWidth ? *this
                                : build<arith::TruncIOp>(signless, value);
  return isUnsigned ? build<arith::ExtUIOp>(signless, value)
                    : build<arith::ExtSIOp>(signless, value);
}

Real Real::getBits() const {
  Type bits = builder->getIntegerType(
      getElementTypeOrSelf(getType()).getIntOrFloatBitWidth());
  auto vector = dyn_cast<VectorType>(getType());
  return build<arith::BitcastOp>(vector ? Type(vector.clone(bits)) : bits,
                                 value);
}

Real Real::fromBits(const Real &bits) const {
  return build<arith::BitcastOp>(getType(), bits);
}

std::pair<Real, Real> Real::getSinCos() const {
  auto both = math::SincosOp::create(*builder, value);
  return {{*builder, both.getSin()}, {*builder, both.getCos()}};
}

template <typename FloatOp, typename IntegerOp>
static Real buildEither(const Real &a, const Real &b) {
  return a.isFloat() ? a.build<FloatOp>(a, b) : a.build<IntegerOp>(a, b);
}

Real argand::operator+(const Real &a, const Real &b) {
  return buildEither<arith::AddFOp, arith::AddIOp>(a, b);
}
Real argand::operator-(const Real &a, const Real &b) {
  return buildEither<arith::SubFOp, arith::SubIOp>(a, b);
}
Real argand::operator*(const Real &a, const Real &b) {
  return buildEither<arith::MulFOp, arith::MulIOp>(a, b);
}
Real argand::operator-(const Real &a) {
  return a.isFloat() ? a.build<arith::NegFOp>(a) : a.integer(0) - a;
}
Real argand::operator/(const Real &a, const Real &b) {
  return a.build<arith::DivFOp>(a, b);
}
Real argand::abs(const Real &a) {
  return a.isFloat() ? a.build<math::AbsFOp>(a) : max(a, -a);
}
Real argand::copysign(const Real &magnitude, const Real &sign) {
  return sign.build<math::CopySignOp>(magnitude, sign);
}

static Real compare(const Real &a, const Real &b, arith::CmpFPredicate ofFloats,
                    arith::CmpIPredicate ofIntegers) {
  return a.isFloat() ? a.build<arith::CmpFOp>(ofFloats, a, b)
                     : a.build<arith::CmpIOp>(ofIntegers, a, b);
}

Real argand::equals(const Real &a, const Real &b) {
  return compare(a, b, arith::CmpFPredicate::OEQ, arith::CmpIPredicate::eq);
}
Real argand::equals(const Real &a, double b) {
  return equals(a, a.constant(b));
}
Real argand::operator<(const Real &a, const Real &b) {
  return compare(a, b, arith::CmpFPredicate::OLT, arith::CmpIPredicate::slt);
}
Real argand::operator<=(const Real &a, const Real &b) {
  return compare(a, b, arith::CmpFPredicate::OLE, arith::CmpIPredicate::sle);
}
Real argand::operator~(const Real &a) { return a ^ a.integer(-1); }
Real argand::operator^(const Real &a, const Real &b) {
  return a.build<arith::XOrIOp>(a, b);
}
Real argand::operator&(const Real &a, const Real &b) {
  return a.build<arith::AndIOp>(a, b);
}
Real argand::operator|(const Real &a, const Real &b) {
  return a.build<arith::OrIOp>(a, b);
}
Real argand::operator<<(const Real &a, int64_t count) {
  return a.build<arith::ShLIOp>(a, a.integer(count));
}
Real argand::operator>>(const Real &a, int64_t count) {
  return a.build<arith::ShRSIOp>(a, a.integer(count));
}
Real argand::min(const Real &a, const Real &b) {
  return buildEither<arith::MinimumFOp, arith::MinSIOp>(a, b);
}
Real argand::max(const Real &a, const Real &b) {
  return buildEither<arith::MaximumFOp, arith::MaxSIOp>(a, b);
}
Real argand::select(const Real &condition, const Real &a, const Real &b) {
  return a.build<arith::SelectOp>(condition, a, b);
}
