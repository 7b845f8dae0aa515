//===- Description.h - A package as its callers see it --------------------===//

#ifndef ARGAND_RUNTIME_DESCRIPTION_H
#define ARGAND_RUNTIME_DESCRIPTION_H

#include "argand/Runtime/Package.h"

namespace argand::runtime {

/// An input, a result or a weight.
struct TensorDescription {
  /// One, unless it is a tied weight.
  std::vector<std::string> names;
  DType dtype = DType::Float32;
  /// For each axis, a Python expression over the symbols' names.
  std::vector<std::string> sizes = {};
  /// -1 where the size depends on the call.
  std::vector<int64_t> shape = {};
  /// The plans' buffer. A view and an unused weight have none.
  std::optional<BufferId> buffer = {};
  /// As in `Buffer`.
  bool isScalar = false;
  bool isWritten = false;
  bool isContiguous = false;
  /// For a result that lies within an input, that input's position.
  std::optional<size_t> viewed = {};
  Weight::Kind kind = Weight::Kind::Persistent;
};

struct Description {
  explicit Description(const Package &package);

  /// For people to read.
  std::string print() const;

  struct Rule {
    std::string text;
    /// May be empty.
    std::string source;
  };

  /// Those that callers pass, so without the weights.
  std::vector<TensorDescription> inputs;
  std::vector<TensorDescription> results;
  std::vector<TensorDescription> weights;
  std::vector<Rule> constraints;
  /// Architectures, by preference.
  std::vector<std::string> targets;
};

/// The position of the alias that gives this one's layout. An input that is
/// returned after `x.t_()` has the layout that replaces its own.
size_t findLayout(const Plan &plan, size_t alias);

} // namespace argand::runtime

#endif // ARGAND_RUNTIME_DESCRIPTION_H
