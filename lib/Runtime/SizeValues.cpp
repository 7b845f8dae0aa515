//===- SizeValues.cpp - The sizes of a plan, evaluated for one call -------===//

#include "argand/Runtime/SizeValues.h"

#include <algorithm>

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

static Value apply(Op op, Value lhs, Value rhs) {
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
  case Op::Constant:
  case Op::InputSize:
    break;
  }
  return std::nullopt;
}

SizeValues::SizeValues(std::span<const SizeNode> nodes,
                       std::span<const TensorView> inputs) {
  values.reserve(nodes.size());
  for (const auto &[op, lhs, rhs] : nodes) {
    if (op == Op::Constant)
      values.emplace_back(lhs);
    else if (op == Op::InputSize)
      values.emplace_back(inputs[lhs].shape[rhs]);
    else
      values.push_back(apply(op, values[lhs], values[rhs]));
  }
}
