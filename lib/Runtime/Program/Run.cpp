//===- Run.cpp - Calling a loaded program ---------------------------------===//

#include "argand/Runtime/Message.h"
#include "argand/Runtime/Program.h"

#include <algorithm>
#include <thread>

#include <sched.h>

using namespace argand::runtime;

/// More threads than processors gain nothing, and libgomp ends the process if
/// it cannot start them.
static unsigned chooseThreads(size_t wanted) {
  static const size_t all = std::max(std::thread::hardware_concurrency(), 1U);
  // A team inherits the affinity of the thread that starts it.
  static thread_local const size_t allowed = [] {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : all;
  }();
  return wanted == 0 ? allowed : std::min(wanted, all);
}

namespace {
/// Holds the buffers of one call.
class Buffers final : public Allocator {
public:
  Buffers(const Program &program, const Plan &plan, const CallOptions &options)
      : program(program), options(options), tensors(plan.buffers.size()),
        positions(plan.buffers.size()) {
    const std::vector<TensorDescription> &results =
        program.getDescription().results;
    // Each plan numbers its buffers in its own way.
    for (size_t i = 0, next = 0; i < results.size(); ++i)
      if (results[i].buffer)
        positions[plan.results[next++]] = i;
  }

  Expected<Tensor> create(DType dtype, std::span<const int64_t> shape,
                          std::optional<size_t> result) const {
    Tensor tensor{nullptr, dtype, {shape.begin(), shape.end()}};
    if (result)
      tensor.strides = getDenseStrides(shape);
    if (tensor.getView().isEmpty())
      return tensor;
    size_t bytes = *countBytes(dtype, shape);
    Expected<Block> block =
        options.allocate ? options.allocate({dtype, shape, bytes, result})
                         : program.getMemory().allocate(bytes, options.stream);
    if (!block) {
      Error error = block.takeError();
      return makeError(error.kind, "for a ", getName(dtype),
                       " tensor of shape ", printShape(shape), ", ",
                       error.message);
    }
    tensor.block = std::move(*block);
    tensor.data = tensor.block.get();
    return tensor;
  }

  std::optional<void *> allocate(BufferId buffer, DType dtype,
                                 std::span<const int64_t> shape) override {
    Expected<Tensor> tensor = create(dtype, shape, positions[buffer]);
    if (!tensor) {
      failure = tensor.takeError();
      return std::nullopt;
    }
    tensors[buffer] = std::move(*tensor);
    return tensors[buffer].data;
  }

  void release(BufferId buffer) override { tensors[buffer] = {}; }

  Tensor take(BufferId buffer) { return std::move(tensors[buffer]); }

  /// Says more than the error that it causes.
  MaybeError failure;

private:
  const Program &program;
  const CallOptions &options;
  std::vector<Tensor> tensors;
  std::vector<std::optional<size_t>> positions;
};
} // namespace

static TensorView locate(const AliasView &view, const TensorView &input) {
  TensorView tensor{input.data,   view.dtype,      view.shape,
                    view.strides, view.conjugated, view.negated};
  auto width = static_cast<int64_t>(getByteSize(view.dtype)) /
               (isComplex(view.dtype) ? 2 : 1);
  if (!tensor.isEmpty())
    tensor.data = static_cast<const char *>(input.data) + view.offset * width;
  return tensor;
}

MaybeError Program::checkInputCount(size_t count) const {
  size_t expected = description.inputs.size();
  if (count == expected)
    return std::nullopt;
  std::vector<std::string> names;
  names.reserve(expected);
  for (const TensorDescription &input : description.inputs)
    names.push_back(input.names.front());
  return makeError(Error::Kind::Argument, "the program takes ", expected,
                   expected == 1 ? " input" : " inputs",
                   citeSource(join(names)), ", but the call has ", count);
}

Expected<std::vector<Tensor>> Program::run(std::span<const TensorView> inputs,
                                           const CallOptions &options) {
  if (MaybeError error = checkInputCount(inputs.size()))
    return std::move(*error);
  const Plan &plan = executable->getPlan();
  std::vector<TensorView> operands(plan.inputCount);
  for (size_t i = 0; i < inputs.size(); ++i)
    operands[*description.inputs[i].buffer] = inputs[i];
  Buffers buffers(*this, plan, options);
  Weights::Hold hold = weights->bind(
      operands,
      std::ranges::any_of(description.weights, &TensorDescription::isWritten));

  std::vector<AliasView> views;
  if (MaybeError error =
          executable->run(operands, buffers,
                          {.threads = chooseThreads(options.threads),
                           .stream = options.stream,
                           .aliases = &views}))
    return buffers.failure.value_or(*error);

  std::vector<Tensor> results;
  results.reserve(description.results.size());
  size_t computed = 0, alias = 0;
  for (const TensorDescription &result : description.results) {
    if (result.buffer) {
      results.push_back(buffers.take(plan.results[computed++]));
      continue;
    }
    while (alias < views.size() && plan.aliases[alias].replaces)
      ++alias;
    if (alias == views.size())
      return makeError(Error::Kind::Program,
                       "the program's targets return different results");
    BufferId input = plan.aliases[alias].input;
    const AliasView &view = views[findLayout(plan, alias++)];
    TensorView source = locate(view, operands[input]);
    if (result.viewed && source.getSigns() == 0) {
      results.push_back({const_cast<void *>(source.data), view.dtype,
                         view.shape, view.strides});
      continue;
    }
    Expected<Tensor> copy =
        buffers.create(view.dtype, view.shape, results.size());
    if (!copy)
      return copy.takeError();
    if (MaybeError error =
            memory->copy(source, copy->data,
                         {plan.buffers[input].isScalar, false}, options.stream))
      return std::move(*error);
    results.push_back(std::move(*copy));
  }
  return results;
}
