//===- Call.cpp - The interpreter of plans --------------------------------===//

#include "Call.h"

#include "Checks.h"
#include "argand/Runtime/Message.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include <sys/mman.h>

using namespace argand::runtime;

Executable::Call::Call(const Executable &executable,
                       std::span<const TensorView> inputs, SizeValues sizes,
                       const Status &status, Allocator &allocator,
                       const RunOptions &options)
    : executable(executable), plan(executable.plan), inputs(inputs),
      sizes(std::move(sizes)), status(status), allocator(allocator),
      options(options), slots(plan.buffers.size()) {
  for (size_t i = 0; i < inputs.size(); ++i)
    slots[i].tensor = inputs[i];
  size_t axes = 0;
  for (const Buffer &buffer : std::span(plan.buffers).subspan(inputs.size()))
    axes += buffer.shape.size();
  shapes.reserve(axes);
}

Executable::Call::~Call() {
  for (BufferId buffer = plan.inputCount; buffer < slots.size(); ++buffer)
    if (slots[buffer].owned)
      allocator.release(buffer);
}

MaybeError Executable::Call::run() {
  if (MaybeError error = resolveAliases())
    return error;
  for (const Step &step : plan.steps)
    if (MaybeError error = std::visit(
            [&](const auto &action) { return perform(action); }, step))
      return error;
  // Kernels do not run in the order of their assertions, and the first that is
  // broken may be the cause of the rest.
  if (MaybeError error = takeErrorInData())
    return error;
  for (BufferId result : plan.results)
    slots[result].owned = false;
  return std::nullopt;
}

MaybeError Executable::Call::resolveAliases() const {
  if (reads.size() < executable.readCount)
    return std::nullopt;
  if (options.aliases)
    options.aliases->clear();
  for (const Alias &alias : plan.aliases) {
    Expected<AliasView> view = resolve(alias, plan.buffers[alias.input].name,
                                       inputs[alias.input], sizes);
    if (!view)
      return view.takeError();
    if (options.aliases)
      options.aliases->push_back(std::move(*view));
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Buffers
//===----------------------------------------------------------------------===//

/// Fresh memory faults once for each page, which for small pages can take
/// several times as long as the kernel that fills them.
static void askForHugePages(const TensorView &tensor) {
  constexpr uintptr_t page = 2 << 20;
  uintptr_t bytes = getByteSize(tensor.dtype);
  for (int64_t size : tensor.shape)
    bytes *= size;
  auto address = reinterpret_cast<uintptr_t>(tensor.data);
  uintptr_t begin = (address + page - 1) & -page,
            end = (address + bytes) & -page;
  if (bytes >= 2 * page)
    madvise(reinterpret_cast<void *>(begin), end - begin, MADV_HUGEPAGE);
}

MaybeError Executable::Call::perform(const Allocate &step) {
  for (const Formula &formula : plan.buffers[step.buffer].shape)
    shapes.push_back(sizes[formula.value]);
  return allocate(step.buffer);
}

MaybeError Executable::Call::allocate(BufferId id) {
  const Buffer &buffer = plan.buffers[id];
  std::span<const int64_t> shape = std::span(shapes).last(buffer.shape.size());

  std::optional<void *> data = allocator.allocate(id, buffer.dtype, shape);
  Slot &slot = slots[id];
  slot.tensor = {data.value_or(nullptr), buffer.dtype, shape};
  slot.owned = data.has_value();
  if (slot.owned && (slot.tensor.data || slot.tensor.isEmpty())) {
    if (plan.code.device == Device::CPU)
      askForHugePages(slot.tensor);
    return std::nullopt;
  }
  return makeError(Error::Kind::System, "cannot allocate a ",
                   getName(buffer.dtype), " tensor of shape ",
                   printShape(shape));
}

MaybeError Executable::Call::perform(const Release &step) {
  if (slots[step.buffer].owned)
    allocator.release(step.buffer);
  else if (step.buffer < plan.inputCount)
    allocator.finishWith(step.buffer);
  slots[step.buffer] = {};
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Launches
//===----------------------------------------------------------------------===//

/// Stands in for an empty tensor, since a CPU kernel may read element 0 in
/// lanes that it discards. A GPU kernel never does.
alignas(64) static constexpr std::byte emptyBlock[256] = {};

static int64_t getAddress(const TensorView &tensor) {
  return reinterpret_cast<intptr_t>(tensor.isEmpty() ? emptyBlock
                                                     : tensor.data);
}

static bool obeys(const TensorView &tensor, const LayoutRule &rule) {
  return getAddress(tensor) % rule.alignment == 0 &&
         (rule.allowsSigns || tensor.getSigns() == 0) &&
         tensor.isDenseFrom(rule.denseFrom);
}

static int64_t getShift(int64_t divisor) {
  return divisor < 1 ? 0
                     : static_cast<int64_t>(
                           std::bit_width(static_cast<uint64_t>(divisor - 1)));
}

static int64_t getReciprocal(int64_t divisor) {
  __extension__ using Wide = unsigned __int128;
  if (divisor < 1)
    return 0;
  return static_cast<int64_t>((Wide{1} << (63 + getShift(divisor))) / divisor);
}

MaybeError Executable::Call::perform(const Launch &step) {
  if (MaybeError error = step.writesInput ? takeErrorInData() : std::nullopt)
    return error;
  const std::vector<EntryHandle> &entries = executable.entries[launchCount++];
  if (const std::optional<Loan> &loan = step.loan) {
    const TensorView &source = slots[loan->source.buffer].tensor;
    if (obeys(source, loan->source)) {
      slots[loan->copy] = {source, false, loan->source.buffer};
      return std::nullopt;
    }
    if (MaybeError error = perform(Allocate{loan->copy}))
      return error;
  }
  if (canFollowInputs(step))
    return launchInInputOrder(step, entries);
  if (!step.rounds)
    return launchVariant(step, entries);

  constexpr int64_t longest = std::numeric_limits<int64_t>::max();
  // It can lack a value only where there is no work.
  int64_t length = sizes.lookup(step.rounds->length).value_or(0);
  runLength = 1;
  for (bool traded = false; runLength < length || traded; traded = !traded) {
    if (MaybeError error = launchVariant(step, entries))
      return error;
    runLength = runLength > longest / 2 ? longest : 2 * runLength;
    for (auto [first, second] : step.rounds->pairs)
      std::swap(slots[first].tensor.data, slots[second].tensor.data);
  }
  return std::nullopt;
}

bool Executable::Call::canFollowInputs(const Launch &step) const {
  if (!options.followers || step.pointwise.empty())
    return false;
  const TensorView &first = slots[step.pointwise.front()].tensor;
  if (first.isDenseFrom(0) || !first.isDenseInSomeOrder())
    return false;
  return std::ranges::all_of(step.pointwise, [&](BufferId id) {
    if (!std::ranges::equal(slots[id].tensor.shape, first.shape))
      return false;
    for (size_t axis = 0; id < plan.inputCount && axis < first.shape.size();
         ++axis)
      if (first.shape[axis] != 1 &&
          (inputs[id].strides.empty() ||
           inputs[id].strides[axis] != first.strides[axis]))
        return false;
    return true;
  });
}

/// The kernel takes the inputs for contiguous, so its results lie as they do.
MaybeError
Executable::Call::launchInInputOrder(const Launch &step,
                                     std::span<const EntryHandle> entries) {
  for (BufferId id : step.pointwise)
    if (id < plan.inputCount)
      slots[id].tensor.strides = {};
    else
      options.followers->push_back({id, step.pointwise.front()});
  MaybeError error = launchVariant(step, entries);
  for (BufferId id : step.pointwise)
    if (id < plan.inputCount)
      slots[id].tensor = inputs[id];
  return error;
}

MaybeError
Executable::Call::launchVariant(const Launch &step,
                                std::span<const EntryHandle> entries) {
  const Variant *variant = chooseVariant(step);
  if (!variant)
    return makeError(Error::Kind::Program, "no variant of kernel '",
                     step.kernel, "' fits the call");
  if (sizes[variant->work] == 0)
    return std::nullopt;

  EntryHandle entry = entries[variant - step.variants.data()];
  const std::optional<Passes> &passes = variant->passes;
  pass = 0;
  if (!passes || !sizes.holds(plan.buffers[passes->scratch].shape[0].value))
    return launchPass(step, *variant, entry);
  MaybeError error = perform(Allocate{passes->scratch});
  for (; !error && pass < passes->count; ++pass)
    error = launchPass(step, *variant, entry);
  return error ? error : perform(Release{passes->scratch});
}

MaybeError Executable::Call::launchPass(const Launch &step,
                                        const Variant &variant,
                                        EntryHandle entry) {
  parameters.resize(variant.parameters.size());
  std::ranges::transform(
      variant.parameters, parameters.begin(),
      [&](const Parameter &parameter) { return evaluate(parameter); });
  // The cost is only a hint, so one that overflows is no error.
  int64_t cost =
      sizes.lookup(step.cost).value_or(std::numeric_limits<int64_t>::max());

  if (options.listener)
    options.listener->beforeLaunch(step, variant);
  MaybeError error = executable.backend->launch({.entry = entry,
                                                 .parameters = parameters,
                                                 .work = sizes[variant.work],
                                                 .cost = cost,
                                                 .threads = options.threads,
                                                 .blockSize = variant.blockSize,
                                                 .stream = options.stream});
  if (options.listener)
    options.listener->afterLaunch();
  return error;
}

bool Executable::Call::fits(const Variant &variant) const {
  return meetsConditions(variant, sizes) &&
         std::ranges::all_of(variant.layouts, [&](const LayoutRule &rule) {
           return obeys(slots[rule.buffer].tensor, rule);
         });
}

const Variant *Executable::Call::chooseVariant(const Launch &launch) const {
  if (!options.variant.empty())
    for (const Variant &variant : launch.variants)
      if (variant.name == options.variant && fits(variant))
        return &variant;
  for (const Variant &variant : launch.variants)
    if (fits(variant))
      return &variant;
  return nullptr;
}

int64_t Executable::Call::evaluate(const Parameter &parameter) const {
  switch (parameter.kind) {
  case Parameter::Kind::Address:
    return getAddress(slots[parameter.index].tensor);
  case Parameter::Kind::Size:
    return sizes[parameter.index];
  case Parameter::Kind::Stride:
    return slots[parameter.index].tensor.getScalarStride(parameter.axis);
  case Parameter::Kind::Signs:
    return slots[parameter.index].tensor.getSigns();
  case Parameter::Kind::Value:
    return inputs[parameter.index].getScalarBits();
  case Parameter::Kind::Status:
    return status.getAddress(parameter.index);
  case Parameter::Kind::Reciprocal:
    return getReciprocal(sizes[parameter.index]);
  case Parameter::Kind::Shift:
    return getShift(sizes[parameter.index]);
  case Parameter::Kind::RunLength:
    return runLength;
  case Parameter::Kind::Pass:
    return pass;
  }
  __builtin_unreachable();
}

//===----------------------------------------------------------------------===//
// Libraries, the caller, and sizes from data
//===----------------------------------------------------------------------===//

MaybeError Executable::Call::perform(const LibraryCall &step) {
  parameters.clear();
  for (SizeId id : step.sizes)
    parameters.push_back(sizes[id]);
  std::array<void *, 3> addresses = {};
  std::ranges::transform(step.buffers, addresses.begin(), [&](BufferId id) {
    return const_cast<void *>(slots[id].tensor.data);
  });
  std::optional<Work> work = getWork(
      step, parameters, std::span(addresses).first(step.buffers.size()));
  if (!work)
    return std::nullopt;

  // A caller gives up its locks while it waits, but its allocator needs them.
  auto setWaiting = [&](bool isWaiting) {
    if (LaunchListener *listener = options.listener)
      isWaiting ? listener->beforeWait() : listener->afterWait();
  };
  auto getWorkspace = [&](size_t bytes) -> Expected<void *> {
    shapes.push_back(static_cast<int64_t>(bytes));
    setWaiting(false);
    MaybeError error = allocate(step.workspace);
    setWaiting(true);
    if (error)
      return std::move(*error);
    return const_cast<void *>(slots[step.workspace].tensor.data);
  };
  if (options.listener)
    options.listener->beforeCall(step);
  setWaiting(true);
  MaybeError error = executable.backend->perform(
      *work, {options.threads, options.stream, getWorkspace});
  setWaiting(false);
  if (options.listener)
    options.listener->afterCall();
  return error ? error : perform(Release{step.workspace});
}

MaybeError Executable::Call::perform(const ExternalCall &step) {
  if (MaybeError error = takeErrorInData())
    return error;
  auto getValues = [&](std::span<const SizeId> ids) {
    std::vector<int64_t> values(ids.size());
    std::ranges::transform(ids, values.begin(),
                           [&](SizeId id) { return sizes[id]; });
    return values;
  };
  std::vector<Allocator::Operand> operands;
  operands.reserve(step.operands.size());
  for (const auto &[buffer, dtype, shape] : step.operands)
    operands.push_back(
        {slots[buffer].lender.value_or(buffer), dtype, getValues(shape)});
  Expected<std::vector<TensorView>> results =
      allocator.perform(step, getValues(step.sizes), operands);
  if (!results)
    return results.takeError();
  for (size_t i = 0; i < step.results.size(); ++i)
    slots[step.results[i]] = {(*results)[i], true};
  return checkResults(plan, step, *results, sizes);
}

MaybeError Executable::Call::perform(const ReadSize &step) {
  const TensorView &tensor = slots[step.buffer].tensor;
  LaunchListener *listener =
      executable.isAsynchronous ? options.listener : nullptr;
  if (listener)
    listener->beforeWait();
  Expected<int64_t> value =
      executable.backend->read(tensor.data, options.stream);
  if (listener)
    listener->afterWait();
  if (!value)
    return value.takeError();
  if (MaybeError error = status.take())
    return error;

  auto bits = static_cast<uint64_t>(*value);
  reads.push_back(static_cast<int64_t>(tensor.negated ? -bits : bits));
  Expected<SizeValues> known = checkCall(plan, inputs, reads);
  if (!known)
    return known.takeError();
  sizes = std::move(*known);
  return resolveAliases();
}
