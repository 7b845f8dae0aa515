//===- Program.h - PTX, parsed and ready to run ---------------------------===//

#ifndef ARGAND_LIB_SIMULATOR_PROGRAM_H
#define ARGAND_LIB_SIMULATOR_PROGRAM_H

#include "Numerics.h"
#include "argand/Runtime/Error.h"

#include <map>
#include <string>
#include <vector>

namespace argand::simulator {

using runtime::Expected;
using runtime::MaybeError;

inline constexpr unsigned warpSize = 32;

/// A row of a warp's register file, which holds a value for each lane. Special
/// registers and immediates have rows too, so every operand is one.
using Row = uint32_t;

/// The rows that every kernel has.
enum FixedRow : Row {
  Sink,
  Carry,
  LaneId,
  ThreadId,
  BlockSize = ThreadId + 3,
  BlockId = BlockSize + 3,
  GridSize = BlockId + 3,
  FixedRowCount = GridSize + 3,
};

enum class Space : uint8_t { Generic, Global, Shared, Local, Parameter };

/// What is added to an address in the space to make it a generic one. No host
/// address reaches this high.
inline uint64_t getWindow(Space space) {
  return space <= Space::Global ? 0 : static_cast<uint64_t>(space) << 60;
}

/// What the dotted words of an opcode say, beside its types.
struct Modifiers {
  Rounding rounding = Rounding::Nearest;
  /// Set by `.rni` and its kin.
  bool toInteger = false;
  bool flush = false;
  bool saturate = false;
  bool approximate = false;
  bool carryOut = false;
  Space space = Space::Generic;
  unsigned vector = 1;
  /// A word such as "lt", "hi" or "bfly", as its position in `Opcode::modes`.
  unsigned mode = 0;
};

struct Opcode;

struct Instruction {
  const Opcode *opcode = nullptr;
  /// As written, such as "ld.global.f32".
  std::string name;
  unsigned line = 0;
  Type type;
  /// Differs from `type` for `cvt`, and where precisions are mixed.
  Type sourceType;
  Modifiers modifiers;

  /// Runs in the lanes where this row is true, or is false if `negated`.
  std::optional<Row> guard;
  bool negated = false;
  std::vector<Row> results;
  /// An address, if there is one, comes first, and `offset` is added to it.
  std::vector<Row> operands;
  int64_t offset = 0;

  /// For a branch: where it goes, and where the lanes that part here next meet.
  size_t target = 0;
  size_t reconvergence = 0;
};

struct Kernel {
  struct Parameter {
    size_t offset;
    size_t bytes;
  };

  std::string name;
  /// With every call inlined. Running off the end ends a thread.
  std::vector<Instruction> code;
  std::vector<Parameter> parameters;
  std::map<uint64_t, Row> immediates;
  Row rowCount = FixedRowCount;
  size_t parameterBytes = 0;
  size_t localBytes = 0;
  size_t sharedBytes = 0;
  /// From `.maxntid`, or 0.
  uint64_t maxThreads = 0;
};

struct Program {
  /// As in 78 for PTX 7.8, and 90 for sm_90.
  unsigned version = 0;
  unsigned architecture = 0;
  std::map<std::string, Kernel, std::less<>> kernels;
  /// A variable in global memory, which lies within its words.
  struct Variable {
    std::vector<uint64_t> words;
    uint64_t address;
    size_t bytes;
  };
  std::vector<Variable> variables;
};

/// Refuses, by name and line, whatever the simulator cannot run.
Expected<Program> parseProgram(std::string_view ptx);

/// Sets each branch's `reconvergence` to its immediate post-dominator.
void findReconvergence(Kernel &kernel);

} // namespace argand::simulator

#endif // ARGAND_LIB_SIMULATOR_PROGRAM_H
