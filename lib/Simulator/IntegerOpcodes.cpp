//===- IntegerOpcodes.cpp - Integer, bit and predicate instructions -------===//

#include "Opcodes.h"

#include <algorithm>
#include <bit>

using namespace argand::simulator;
using Action = Opcode::Action;
using In = const Instruction &;

/// Holds any operand, signed or not, with its true value.
__extension__ using Integer = __int128;
__extension__ using Product = unsigned __int128;

static Integer get(In in, uint64_t raw) {
  uint64_t value = in.type.getElement().extend(raw);
  return in.type.isSigned() ? Integer{static_cast<int64_t>(value)}
                            : Integer{value};
}

static constexpr std::string_view halves = "lo hi wide";

static uint64_t multiply(In in, Bits &x) {
  Product product = static_cast<Product>(get(in, x[0])) * get(in, x[1]);
  return product >> (in.modifiers.mode == 1 ? in.type.bits : 0);
}

/// Leaves the carry or borrow in the last operand.
static uint64_t addWithCarry(In in, Bits &x, uint64_t a, uint64_t b, int sign) {
  bool readsCarry = in.opcode->name.ends_with('c');
  Integer sum = Integer{a & in.type.getMask()} +
                sign * (Integer{b & in.type.getMask()} + (readsCarry & x[3]));
  if (in.modifiers.carryOut)
    x[3] = (sum >> in.type.bits) & 1;
  return sum;
}

static uint64_t addCarrying(In in, Bits &x) {
  return addWithCarry(in, x, x[0], x[1], 1);
}
static uint64_t subCarrying(In in, Bits &x) {
  return addWithCarry(in, x, x[0], x[1], -1);
}
static uint64_t madCarrying(In in, Bits &x) {
  return addWithCarry(in, x, multiply(in, x), x[2], 1);
}

/// The manual leaves division by zero open, so it gives what no test expects.
template <bool Remainder>
static uint64_t divide(In in, Bits &x) {
  Integer a = get(in, x[0]), b = get(in, x[1]);
  if (b == 0)
    return 0xBAD0BAD0BAD0BAD0;
  return Remainder ? a % b : a / b;
}

/// A shift by more than the width acts as one by the width.
static unsigned getShift(In in, uint64_t raw) {
  return std::min(static_cast<uint32_t>(raw), in.type.bits);
}

template <bool Left>
static uint64_t shiftFunnel(In in, Bits &x) {
  unsigned count = in.modifiers.mode == 0 ? x[2] & 31 : getShift(in, x[2]);
  uint64_t both = x[1] << 32 | static_cast<uint32_t>(x[0]);
  return Left ? both << count >> 32 : both >> count;
}

static uint64_t extractField(In in, Bits &x) {
  unsigned start = std::min<unsigned>(x[1] & 255, in.type.bits);
  unsigned length = std::min<unsigned>(x[2] & 255, 64);
  if (length == 0)
    return 0;
  Type field{in.type.isSigned() ? Type::Kind::Signed : Type::Kind::Unsigned,
             length};
  return field.extend(get(in, x[0]) >> start);
}

static uint64_t insertField(In in, Bits &x) {
  unsigned start = x[2] & 255, length = std::min<unsigned>(x[3] & 255, 64);
  if (start >= 64)
    return x[1];
  uint64_t field = ((Integer{1} << length) - 1) << start;
  return (x[1] & ~field) | (x[0] << start & field);
}

static uint64_t permuteBytes(In, Bits &x) {
  uint64_t bytes = x[1] << 32 | static_cast<uint32_t>(x[0]), result = 0;
  for (unsigned position = 0; position < 4; ++position) {
    uint64_t selector = x[2] >> (4 * position);
    uint64_t byte = bytes >> (8 * (selector & 7)) & 255;
    // The selector's top bit asks for the byte's sign instead.
    result |= (selector & 8 ? (byte >> 7) * 255 : byte) << (8 * position);
  }
  return result;
}

static uint64_t reverseBits(In in, Bits &x) {
  uint64_t result = 0;
  for (unsigned bit = 0; bit < in.type.bits; ++bit)
    result = result << 1 | (x[0] >> bit & 1);
  return result;
}

static uint64_t compare(In in, Bits &x) {
  Integer a = get(in, x[0]), b = get(in, x[1]);
  const bool results[] = {a == b, a != b, (a < b), a <= b, (a > b), a >= b};
  unsigned mode = in.modifiers.mode;
  return results[mode < 6 ? mode : mode - 4];
}

static constexpr auto integer = Opcode::Types::Integer;

static constexpr Opcode opcodes[] = {
    {"add", integer, Action::Compute, 2, "", "", COMPUTE(x[0] + x[1])},
    {"sub", integer, Action::Compute, 2, "", "", COMPUTE(x[0] - x[1])},
    {"mul", integer, Action::Whole, 2, "", halves, multiply},
    {"mad", integer, Action::Whole, 3, "", halves,
     COMPUTE(multiply(in, x) + x[2])},
    {"add", integer, Action::WithCarry, 2, "cc", "", addCarrying},
    {"addc", integer, Action::WithCarry, 2, "cc", "", addCarrying},
    {"sub", integer, Action::WithCarry, 2, "cc", "", subCarrying},
    {"subc", integer, Action::WithCarry, 2, "cc", "", subCarrying},
    {"mad", integer, Action::WithCarry, 3, "cc", "lo hi", madCarrying},
    {"madc", integer, Action::WithCarry, 3, "cc", "lo hi", madCarrying},
    {"div", integer, Action::Whole, 2, "", "", divide<false>},
    {"rem", integer, Action::Whole, 2, "", "", divide<true>},
    {"neg", integer, Action::Whole, 1, "", "", COMPUTE(-x[0])},
    {"abs", integer, Action::Whole, 1, "", "",
     COMPUTE(get(in, x[0]) < 0 ? -x[0] : x[0])},
    {"min", integer, Action::Compute, 2, "", "",
     COMPUTE(std::min(get(in, x[0]), get(in, x[1])))},
    {"max", integer, Action::Compute, 2, "", "",
     COMPUTE(std::max(get(in, x[0]), get(in, x[1])))},
    {"and", integer, Action::Whole, 2, "", "", COMPUTE(x[0] & x[1])},
    {"or", integer, Action::Whole, 2, "", "", COMPUTE(x[0] | x[1])},
    {"xor", integer, Action::Whole, 2, "", "", COMPUTE(x[0] ^ x[1])},
    {"not", integer, Action::Whole, 1, "", "", COMPUTE(~x[0])},
    {"shl", integer, Action::Whole, 2, "", "",
     COMPUTE(Product{x[0]} << getShift(in, x[1]))},
    {"shr", integer, Action::Whole, 2, "", "",
     COMPUTE(get(in, x[0]) >> getShift(in, x[1]))},
    {"shf.l", integer, Action::Whole, 3, "", "wrap clamp", shiftFunnel<true>},
    {"shf.r", integer, Action::Whole, 3, "", "wrap clamp", shiftFunnel<false>},
    {"bfe", integer, Action::Whole, 3, "", "", extractField},
    {"bfi", integer, Action::Whole, 4, "", "", insertField},
    {"prmt", integer, Action::Whole, 3, "", "", permuteBytes},
    {"brev", integer, Action::Whole, 1, "", "", reverseBits},
    {"clz", integer, Action::Whole, 1, "", "",
     COMPUTE(in.type.bits - std::bit_width(x[0] & in.type.getMask()))},
    {"popc", integer, Action::Whole, 1, "", "",
     COMPUTE(std::popcount(x[0] & in.type.getMask()))},
    {"setp", integer, Action::Whole, 2, "", "eq ne lt le gt ge lo ls hi hs",
     compare},
};

std::span<const Opcode> argand::simulator::getIntegerOpcodes() {
  return opcodes;
}
