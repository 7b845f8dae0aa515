//===- Opcodes.cpp - From an instruction's name to its row of the table ---===//

#include "Opcodes.h"

#include <algorithm>

using namespace argand::simulator;
using Action = Opcode::Action;
using Types = Opcode::Types;

static constexpr std::string_view atomicFlags =
    "global shared relaxed acquire release acq_rel cta cluster gpu sys noftz";
static constexpr std::string_view atomicModes =
    "add min max and or xor exch cas";

static uint64_t convertAddress(const Instruction &in, Bits &x) {
  uint64_t window = getWindow(in.modifiers.space);
  return in.modifiers.mode == 0 ? x[0] + window : x[0] - window;
}

static constexpr Opcode otherOpcodes[] = {
    {"mov", Types::Any, Action::Move, 1},
    {"selp", Types::Any, Action::Whole, 3, "", "",
     COMPUTE(x[2] & 1 ? x[0] : x[1])},
    {"cvta", Types::Integer, Action::Whole, 1, "global shared local", "- to",
     convertAddress},
    {"ld", Types::Any, Action::Load, 1,
     "global shared local param const nc v2 v4 volatile weak relaxed acquire "
     "mmio cta cluster gpu sys"},
    {"st", Types::Any, Action::Store, 2,
     "global shared local param v2 v4 volatile weak relaxed release mmio cta "
     "cluster gpu sys"},
    {"atom", Types::Any, Action::Atomic, 2, atomicFlags, atomicModes,
     computeAtomic},
    {"red", Types::Any, Action::Atomic, 2, atomicFlags, atomicModes,
     computeAtomic},
    {"shfl.sync", Types::Integer, Action::Shuffle, 4, "", "up down bfly idx"},
    {"bra", Types::None, Action::Branch, 0, "uni"},
    {"bar", Types::None, Action::Barrier, 1, "cta", "sync"},
    {"barrier", Types::None, Action::Barrier, 1, "cta aligned", "sync"},
    {"bar.warp.sync", Types::None, Action::WarpBarrier, 1},
    // One warp runs at a time, and its writes are seen at once.
    {"membar", Types::None, Action::Nothing, 0, "cta gl sys"},
    {"fence", Types::None, Action::Nothing, 0,
     "sc acq_rel acquire release cta cluster gpu sys"},
    {"trap", Types::None, Action::Trap, 0},
};

static std::vector<std::string_view> split(std::string_view text,
                                           char separator) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    size_t end = std::min(text.find(separator), text.size());
    words.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return words;
}

static std::optional<unsigned> find(std::string_view list,
                                    std::string_view word) {
  std::vector<std::string_view> words = split(list, ' ');
  auto found = std::ranges::find(words, word);
  if (found == words.end())
    return std::nullopt;
  return found - words.begin();
}

static void applyFlag(std::string_view word, Modifiers &modifiers) {
  if (std::optional<unsigned> mode =
          find("rn rz rm rp rni rzi rmi rpi", word)) {
    modifiers.rounding = static_cast<Rounding>(*mode % 4);
    modifiers.toInteger = *mode >= 4;
  } else if (auto space = find("const global shared local param", word)) {
    modifiers.space = static_cast<Space>(std::max(*space, 1U));
  } else if (word == "v2" || word == "v4") {
    modifiers.vector = word[1] - '0';
  }
  modifiers.flush |= word == "ftz";
  modifiers.saturate |= word == "sat";
  modifiers.approximate |= word == "approx" || word == "full";
  modifiers.carryOut |= word == "cc";
}

static bool match(const Opcode &opcode, std::span<const std::string_view> words,
                  Instruction &instruction) {
  std::vector<Type> types;
  std::optional<unsigned> mode;
  Modifiers modifiers;
  for (std::string_view word : words) {
    if (std::optional<Type> type = Type::parse(word))
      types.push_back(*type);
    else if (find(opcode.flags, word))
      applyFlag(word, modifiers);
    else if (!mode && find(opcode.modes, word))
      mode = find(opcode.modes, word);
    else
      return false;
  }
  if (!mode)
    mode = opcode.modes.empty() ? 0 : find(opcode.modes, "-");
  // As in `add.f32.bf16`, whose last operand and result are the wider.
  bool isMixed = opcode.types == Types::Float &&
                 find("add sub fma", opcode.name) && types.size() == 2 &&
                 types[0].bits == 32 && types[0].count == 1 &&
                 types[1].isFloat() && types[1].getBytes() == 2;
  size_t typeCount =
      opcode.name == "cvt" || isMixed ? 2 : opcode.types != Types::None;
  if (!mode || types.size() != typeCount)
    return false;
  if (!types.empty()) {
    if (opcode.types == (types[0].isFloat() ? Types::Integer : Types::Float))
      return false;
    instruction.type = types.front();
    instruction.sourceType = types.back();
  }
  modifiers.mode = *mode;
  instruction.modifiers = modifiers;
  instruction.opcode = &opcode;
  return true;
}

bool argand::simulator::decode(Instruction &instruction) {
  std::string_view name = instruction.name;
  for (std::span<const Opcode> family : {getIntegerOpcodes(), getFloatOpcodes(),
                                         std::span<const Opcode>(otherOpcodes)})
    for (const Opcode &opcode : family)
      if ((name == opcode.name || (name.starts_with(opcode.name) &&
                                   name[opcode.name.size()] == '.')) &&
          match(
              opcode,
              split(name.substr(std::min(opcode.name.size() + 1, name.size())),
                    '.'),
              instruction))
        return true;
  return false;
}

bool argand::simulator::hasFittingOperands(const Instruction &in) {
  size_t results = in.opcode->hasResult(), operands = in.opcode->operands;
  auto isParts = [&](size_t count) {
    return (count == 2 || count == 4) && in.type.getBytes() >= count;
  };
  switch (in.opcode->action) {
  case Action::Move:
    if (isParts(in.results.size()))
      results = in.results.size();
    else if (isParts(in.operands.size()))
      operands = in.operands.size();
    break;
  case Action::Load:
    results = in.modifiers.vector;
    break;
  case Action::Store:
    operands = 1 + in.modifiers.vector;
    break;
  case Action::Atomic:
    operands += in.modifiers.mode == find(atomicModes, "cas");
    break;
  case Action::Shuffle:
    results += in.results.size() == 2;
    break;
  default:
    operands += in.opcode->name == "cvt" && in.type.count == 2;
    results += in.opcode->name == "setp" && in.type.count == 2;
  }
  // Memory holds no predicates.
  bool hasFittingType = in.opcode->action < Action::Load ||
                        in.opcode->action > Action::Atomic ||
                        in.type.getBytes() > 0;
  return hasFittingType && in.results.size() == results &&
         in.operands.size() == operands;
}

uint64_t argand::simulator::computeAtomic(const Instruction &in, Bits &x) {
  Type type = in.type;
  uint64_t old = type.extend(x[0]), given = type.extend(x[1]);
  bool less = type.isSigned()
                  ? static_cast<int64_t>(given) < static_cast<int64_t>(old)
                  : given < old;
  uint64_t sum = old + given;
  if (type.isFloat()) {
    // In global memory an f32 sum flushes subnormals.
    bool flush = type.bits == 32 && in.modifiers.space != Space::Shared;
    Type element = type.getElement();
    sum = 0;
    for (unsigned shift = 0; shift < type.bits * type.count; shift += type.bits)
      sum |= encodeFloat(decodeFloat(old >> shift, element, flush) +
                             decodeFloat(given >> shift, element, flush),
                         element, Rounding::Nearest, flush)
             << shift;
  }
  // In the order of `atomicModes`.
  const uint64_t results[] = {sum,
                              less ? given : old,
                              less ? old : given,
                              old & given,
                              old | given,
                              old ^ given,
                              given,
                              old == given ? x[2] : old};
  return results[in.modifiers.mode];
}
