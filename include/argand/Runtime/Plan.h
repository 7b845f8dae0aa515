//===- Plan.h - What a compiled program does when it is called ------------===//
//
// Only kernels are machine code. The rest of a program is this plain data,
// which the compiler writes and the runtime interprets: bind sizes, check them,
// allocate, launch.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_RUNTIME_PLAN_H
#define ARGAND_RUNTIME_PLAN_H

#include "argand/Runtime/DType.h"

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace argand::runtime {

/// A position in `Plan::sizes`.
using SizeId = uint32_t;
/// A position in `Plan::buffers`.
using BufferId = uint32_t;

/// One step of size arithmetic. Operands precede their users, so one pass in
/// order evaluates them all. Division rounds as in Python, and a comparison
/// gives 0 or 1. A node that overflows or divides by zero has no value, nor has
/// one that uses it, except that `Or` with a true operand is true and `And`
/// with a false operand is false.
struct SizeNode {
  enum class Op : uint8_t {
    Constant,  ///< The value `lhs`.
    InputSize, ///< The size of input `lhs` on axis `rhs`.
    Add,
    Mul,
    FloorDiv,
    Mod,
    Min,
    Max,
    Equal,
    NotEqual,
    LessEqual,
    And,
    Or,
  };
  Op op = Op::Constant;
  int64_t lhs = 0;
  int64_t rhs = 0;
};

/// A dynamic size, and the input axis that sets it.
struct Symbol {
  std::string name;
  SizeId value = 0;
  BufferId input = 0;
  uint32_t axis = 0;
};

/// A size with what an error message needs to explain it.
struct Formula {
  SizeId value = 0;
  /// A Python expression over the symbols' names.
  std::string text;
  /// The symbols in `text`, as ascending positions in `Plan::symbols`.
  std::vector<uint32_t> symbols;
};

/// A tensor as its caller sees it: a complex one has no trailing axis of 2.
/// Buffers that the program allocates are contiguous.
struct Buffer {
  /// Set for inputs.
  std::string name;
  DType dtype = DType::Float32;
  std::vector<Formula> shape;
};

/// A condition on sizes that every call must meet.
struct Constraint {
  Formula rule;
  /// What caused it, as in `model.py:41: q * k`. May be empty.
  std::string source;
};

/// One 64-bit parameter of a kernel.
struct Parameter {
  enum class Kind : uint8_t {
    Address, ///< Of the first element of buffer `index`.
    Size,    ///< The value of size `index`.
    Stride,  ///< Of buffer `index` on `axis`, in real scalars.
    Signs,   ///< Of buffer `index`: bit 0 negates the real part, bit 1 the
             ///< imaginary part.
  };
  Kind kind = Kind::Size;
  uint32_t index = 0;
  uint32_t axis = 0;
};

/// What a kernel variant assumes about the layout of a buffer.
struct LayoutRule {
  BufferId buffer = 0;
  /// This axis and those after it are laid out as in a contiguous tensor. The
  /// stride of an axis of size 1 does not matter, nor any in an empty tensor.
  uint32_t denseFrom = 0;
  /// The address is a multiple of this many bytes.
  uint32_t alignment = 1;
  /// Whether the buffer may be lazily conjugated or negated.
  bool allowsSigns = false;
};

/// One compiled form of a kernel.
///
/// On the CPU `entry` is
/// `void(const int64_t *parameters, int64_t begin, int64_t end)`, and performs
/// that part of the range `[0, work)`. On a GPU `work` counts threads.
struct Variant {
  /// Such as "dense" or "strided".
  std::string name;
  std::string entry;
  std::vector<LayoutRule> layouts;
  /// Sizes that must all be true.
  std::vector<SizeId> conditions;
  std::vector<Parameter> parameters;
  SizeId work = 0;
  /// Threads in a block, on a GPU.
  uint32_t blockSize = 0;
};

struct Allocate {
  BufferId buffer = 0;
};

/// Ends the life of a buffer that is not a result.
struct Release {
  BufferId buffer = 0;
};

/// Runs the first variant that fits the call. The last one fits every call.
struct Launch {
  std::string kernel;
  std::vector<Variant> variants;
  /// Roughly how many simple scalar operations the launch performs.
  SizeId cost = 0;
};

using Step = std::variant<Allocate, Launch, Release>;

enum class Device : uint8_t { CPU, CUDA };

/// The kernels of a plan.
struct Code {
  Device device = Device::CPU;
  /// Such as "x86-64-v3" or "sm_90".
  std::string architecture;
  /// The x86 extensions that the kernels use, by LLVM's names, such as "avx2".
  std::vector<std::string> features;
  /// An ELF shared object, or PTX text. Empty if the plan launches nothing.
  std::string image;
  /// The SLEEF functions that CPU kernels call. For each name `f` the image
  /// exports a pointer `argand_import_f`, which the runtime fills.
  std::vector<std::string> imports;
};

struct Plan {
  std::vector<SizeNode> sizes;
  std::vector<Symbol> symbols;
  /// The inputs come first.
  std::vector<Buffer> buffers;
  uint32_t inputCount = 0;
  /// Distinct buffers, none of them an input.
  std::vector<BufferId> results;
  /// Checked in order, after the inputs' shapes and before any step.
  std::vector<Constraint> constraints;
  std::vector<Step> steps;
  Code code;
};

} // namespace argand::runtime

#endif // ARGAND_RUNTIME_PLAN_H
