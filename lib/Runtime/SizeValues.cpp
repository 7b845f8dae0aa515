//===- SizeValues.cpp - The sizes of a plan, evaluated for one call -------===//

#include "argand/Runtime/SizeValues.h"

#include <algorithm>
#include <bit>
#include <cmath>

using namespace argand::runtime;

using Op = SizeNode::Op;
using Value = std::optional<int64_t>;

static Value add(int64_t lhs, int64_t rhs) {
  int64_t sum;
  return __builtin_add_overflow(lhs, rhs, &sum) ? Value() : sum;
}

static Value multiply(int64_t lhs, int64_t rhs) {
  int64_t product;
  return __builtin_mul_overflow(lhs, rhs, &product) ? Value() : product;
}

static Value modulo(int64_t lhs, int64_t rhs) {
  if (rhs == 0)
    return std::nullopt;
  // `INT64_MIN % -1` traps.
  int64_t rest = rhs == -1 ? 0 : lhs % rhs;
  return rest != 0 && (rest < 0) != (rhs < 0) ? rest + rhs : rest;
}

static Value floorDivide(int64_t lhs, int64_t rhs) {
  if (rhs == 0)
    return std::nullopt;
  if (rhs == -1)
    return multiply(lhs, rhs);
  bool roundedUp = lhs % rhs != 0 && (lhs < 0) != (rhs < 0);
  return lhs / rhs - (roundedUp ? 1 : 0);
}

static double toFloat(int64_t bits) { return std::bit_cast<double>(bits); }
static int64_t toBits(double value) { return std::bit_cast<int64_t>(value); }

static Value applyToFloats(Op op, double lhs, double rhs) {
  switch (op) {
  case Op::FloatAdd:
    return toBits(lhs + rhs);
  case Op::FloatSub:
    return toBits(lhs - rhs);
  case Op::FloatMul:
    return toBits(lhs * rhs);
  case Op::FloatDiv:
    return toBits(lhs / rhs);
  case Op::FloatPow:
    return toBits(std::pow(lhs, rhs));
  case Op::FloatMin:
    return toBits(std::isnan(rhs) ? rhs : std::min(lhs, rhs));
  case Op::FloatMax:
    return toBits(std::isnan(rhs) ? rhs : std::max(lhs, rhs));
  case Op::FloatEqual:
    return lhs == rhs;
  case Op::FloatLess:
    return lhs < rhs;
  case Op::FloatLessEqual:
    return lhs <= rhs;
  default:
    return std::nullopt;
  }
}

static Value applyUnary(Op op, int64_t operand) {
  double x = toFloat(operand);
  switch (op) {
  case Op::ToFloat:
    return toBits(static_cast<double>(operand));
  case Op::ToInteger:
    return x >= -0x1p63 && x < 0x1p63 ? static_cast<int64_t>(x) : Value();
  case Op::Neg:
    return toBits(-x);
  case Op::Abs:
    return toBits(std::abs(x));
  case Op::Floor:
    return toBits(std::floor(x));
  case Op::Ceil:
    return toBits(std::ceil(x));
  case Op::Trunc:
    return toBits(std::trunc(x));
  case Op::RoundEven:
    return toBits(std::nearbyint(x));
  case Op::Sqrt:
    return toBits(std::sqrt(x));
  case Op::Exp:
    return toBits(std::exp(x));
  case Op::Log:
    return toBits(std::log(x));
  case Op::Log2:
    return toBits(std::log2(x));
  default:
    return std::nullopt;
  }
}

static Value applyBinary(Op op, Value lhs, Value rhs) {
  // One operand can decide a connective, as in `n == 0 or 8 % n == 0`.
  if (op == Op::Or && (lhs.value_or(0) != 0 || rhs.value_or(0) != 0))
    return 1;
  if (op == Op::And && (lhs == 0 || rhs == 0))
    return 0;
  if (!lhs || !rhs)
    return std::nullopt;

  switch (op) {
  case Op::Add:
    return add(*lhs, *rhs);
  case Op::Mul:
    return multiply(*lhs, *rhs);
  case Op::FloorDiv:
    return floorDivide(*lhs, *rhs);
  case Op::Mod:
    return modulo(*lhs, *rhs);
  case Op::Min:
    return std::min(*lhs, *rhs);
  case Op::Max:
    return std::max(*lhs, *rhs);
  case Op::Equal:
    return *lhs == *rhs;
  case Op::NotEqual:
    return *lhs != *rhs;
  case Op::LessEqual:
    return *lhs <= *rhs;
  case Op::And:
    return 1;
  case Op::Or:
    return 0;
  default:
    return applyToFloats(op, toFloat(*lhs), toFloat(*rhs));
  }
}

SizeValues::SizeValues(std::span<const SizeNode> nodes,
                       std::span<const TensorView> inputs,
                       std::span<const int64_t> reads) {
  auto evaluate = [&](const SizeNode &node) -> Value {
    const auto &[op, lhs, rhs, condition] = node;
    switch (op) {
    case Op::Constant:
      return lhs;
    case Op::InputSize:
      return inputs[lhs].shape[rhs];
    case Op::InputValue:
      return inputs[lhs].getScalarBits();
    case Op::Read:
      return lhs < std::ssize(reads) ? reads[lhs] : Value();
    case Op::Select:
      return values[condition] ? values[holds(condition) ? lhs : rhs] : Value();
    default:
      if (op < Op::ToFloat)
        return applyBinary(op, values[lhs], values[rhs]);
      return values[lhs] ? applyUnary(op, *values[lhs]) : Value();
    }
  };
  values.reserve(nodes.size());
  for (const SizeNode &node : nodes)
    values.push_back(evaluate(node));
}
