//===- Opcodes.h - The instructions that the simulator knows --------------===//

#ifndef ARGAND_LIB_SIMULATOR_OPCODES_H
#define ARGAND_LIB_SIMULATOR_OPCODES_H

#include "Program.h"

#include <array>
#include <span>

namespace argand::simulator {

/// The operands of one lane, or of one half of a packed value.
using Bits = std::array<uint64_t, 4>;

/// One row of the table of instructions.
struct Opcode {
  /// Who carries the instruction out. The warp does all but the first three.
  enum class Action : uint8_t {
    Compute,   ///< `compute`, on each element of the operands.
    Whole,     ///< `compute`, on the operands as they are.
    WithCarry, ///< `Whole`, with the carry flag last, in and out.
    Move,
    Load,
    Store,
    Atomic,
    Shuffle,
    Branch,
    Barrier,
    WarpBarrier,
    Nothing,
    Trap,
  };
  enum class Types : uint8_t { None, Integer, Float, Any };

  std::string_view name;
  Types types;
  Action action;
  /// Without the result. Where the count varies, the least.
  unsigned operands;
  /// The other modifiers that it takes, between spaces.
  std::string_view flags = {};
  /// Words of which it needs exactly one, between spaces. "-" stands for none.
  std::string_view modes = {};
  uint64_t (*compute)(const Instruction &, Bits &) = nullptr;

  bool hasResult() const {
    return action <= Action::Shuffle && action != Action::Store &&
           name != "red";
  }
};

/// An `Opcode::compute`, from an expression over `in` and its operands `x`.
#define COMPUTE(expression)                                                    \
  [](const Instruction &in, Bits &x) -> uint64_t { return expression; }

/// Sets the instruction's opcode, types and modifiers from its name. Returns
/// false if the simulator lacks it.
bool decode(Instruction &instruction);

/// Whether the instruction has as many results and operands as it takes.
bool hasFittingOperands(const Instruction &instruction);

// The table, by family.
std::span<const Opcode> getIntegerOpcodes();
std::span<const Opcode> getFloatOpcodes();

/// What an `atom` or `red` leaves in memory, given the old value, then its
/// operands.
uint64_t computeAtomic(const Instruction &instruction, Bits &x);

} // namespace argand::simulator

#endif // ARGAND_LIB_SIMULATOR_OPCODES_H
