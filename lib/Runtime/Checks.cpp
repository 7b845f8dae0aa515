//===- Checks.cpp - Deciding whether a plan accepts a call ----------------===//

#include "Checks.h"

#include "argand/Runtime/Message.h"

#include <algorithm>

using namespace argand;
using namespace argand::runtime;

using Kind = Error::Kind;

/// Checks what must hold before any size can be read.
static MaybeError checkSignature(const Plan &plan,
                                 std::span<const TensorView> inputs) {
  if (inputs.size() != plan.inputCount)
    return makeError(Kind::Argument, "the program takes ", plan.inputCount,
                     plan.inputCount == 1 ? " tensor" : " tensors",
                     ", but the call has ", inputs.size());

  for (size_t i = 0; i < inputs.size(); ++i) {
    const TensorView &input = inputs[i];
    const Buffer &buffer = plan.buffers[i];
    if (input.dtype != buffer.dtype)
      return makeError(Kind::Argument, "argument '", buffer.name,
                       "' has dtype ", getName(input.dtype),
                       ", but the program was compiled for ",
                       getName(buffer.dtype));
    if (input.shape.size() != buffer.shape.size())
      return makeError(Kind::Shape, "argument '", buffer.name, "' has rank ",
                       input.shape.size(),
                       ", but the program was compiled for rank ",
                       buffer.shape.size());
    if (!input.data && !input.isEmpty())
      return makeError(Kind::Argument, "argument '", buffer.name,
                       "' has no data in memory");
  }
  return std::nullopt;
}

namespace {
/// Checks the sizes of a call, and explains a failure by its arguments.
class SizeChecker {
public:
  SizeChecker(const Plan &plan, std::span<const TensorView> inputs,
              const SizeValues &sizes)
      : plan(plan), inputs(inputs), sizes(sizes) {}

  /// Checks what has just become known, after this many `ReadSize` steps.
  MaybeError checkStage(size_t reads) const;

private:
  MaybeError checkSteps(size_t reads) const;
  MaybeError check(const Symbol &symbol) const;
  MaybeError checkAxis(BufferId input, size_t axis) const;
  MaybeError check(const Constraint &constraint) const;
  MaybeError check(const Allocate &step) const;
  MaybeError check(const Launch &step) const;
  MaybeError check(const LibraryCall &step) const;
  MaybeError check(const ExternalCall &step) const;
  MaybeError check(const Release &) const { return std::nullopt; }
  MaybeError check(const ReadSize &) const { return std::nullopt; }

  /// As in `argument 'k' has size 7 on axis 1`.
  std::string describeAxis(BufferId input, size_t axis) const;
  /// As in `argument 'n' is 7`, for a symbol that an argument sets.
  std::string describeArgument(const Symbol &symbol) const;
  /// As in `'q' set S = 8 on axis 1`.
  std::string describeOrigin(const Symbol &symbol) const;
  /// As in `, where 'q' set B = 2 on axis 0 and 'q' set S = 8 on axis 1`.
  std::string describeOrigins(std::span<const uint32_t> symbols) const;
  /// As in `shape [B, 2*S], where 'q' set ...`.
  std::string describeShape(const Buffer &buffer) const;

  const Plan &plan;
  std::span<const TensorView> inputs;
  const SizeValues &sizes;
};
} // namespace

/// The symbols from which a computed one is derived.
static std::vector<uint32_t> findOperands(const Plan &plan,
                                          const Symbol &symbol) {
  using Op = SizeNode::Op;
  std::vector<bool> used(plan.sizes.size());
  used[symbol.value] = true;
  for (SizeId id = symbol.value + 1; id-- > 0;) {
    const SizeNode &node = plan.sizes[id];
    if (!used[id] || node.op <= Op::Read)
      continue;
    used[node.lhs] = true;
    if (node.op < Op::ToFloat)
      used[node.rhs] = true;
    if (node.op == Op::Select)
      used[node.condition] = true;
  }
  std::vector<uint32_t> operands;
  for (uint32_t i = 0; i < plan.symbols.size(); ++i)
    if (plan.symbols[i].value != symbol.value && used[plan.symbols[i].value])
      operands.push_back(i);
  return operands;
}

MaybeError SizeChecker::checkStage(size_t reads) const {
  if (reads == 0) {
    // Symbols come first, since every other message cites their values.
    for (const Symbol &symbol : plan.symbols)
      if (symbol.origin != Symbol::Origin::Computed)
        if (MaybeError error = check(symbol))
          return error;
    for (BufferId input = 0; input < plan.inputCount; ++input)
      for (size_t axis = 0; axis < inputs[input].shape.size(); ++axis)
        if (MaybeError error = checkAxis(input, axis))
          return error;
  }
  for (const Constraint &constraint : plan.constraints)
    if (constraint.reads == reads)
      if (MaybeError error = check(constraint))
        return error;
  // A constraint such as `step != 0` says better why one of these has no value.
  for (const Symbol &symbol : plan.symbols)
    if (symbol.origin == Symbol::Origin::Computed && symbol.reads == reads)
      if (MaybeError error = check(symbol))
        return error;
  return checkSteps(reads);
}

MaybeError SizeChecker::checkSteps(size_t reads) const {
  size_t passed = 0;
  for (const Step &step : plan.steps) {
    passed += std::holds_alternative<ReadSize>(step);
    if (passed != reads)
      continue;
    if (MaybeError error =
            std::visit([&](const auto &action) { return check(action); }, step))
      return error;
  }
  return std::nullopt;
}

MaybeError SizeChecker::check(const Symbol &symbol) const {
  std::optional<int64_t> value = sizes.lookup(symbol.value);
  bool isValid = value && (symbol.isSigned || *value >= 0);
  const char *bound = symbol.isSigned ? "" : " >= 0";
  if (symbol.origin == Symbol::Origin::Axis) {
    const Formula &formula = plan.buffers[symbol.input].shape[symbol.axis];
    if (isValid &&
        sizes.lookup(formula.value) == inputs[symbol.input].shape[symbol.axis])
      return std::nullopt;
    return makeError(Kind::Shape, describeArgument(symbol), ", but it must be ",
                     formula.text, " for an integer ", symbol.name, bound);
  }
  if (isValid)
    return std::nullopt;
  if (symbol.origin == Symbol::Origin::Argument)
    return makeError(Kind::Shape, describeArgument(symbol),
                     ", but the program requires ", symbol.name, bound);
  return makeError(Kind::Shape, "the size ", symbol.name,
                   value ? concat(" = ", *value, " is negative")
                         : " is not a number that fits 64 bits",
                   describeOrigins(findOperands(plan, symbol)),
                   citeSource(symbol.source));
}

MaybeError SizeChecker::checkAxis(BufferId input, size_t axis) const {
  const Formula &formula = plan.buffers[input].shape[axis];
  std::optional<int64_t> expected = sizes.lookup(formula.value);
  if (expected == inputs[input].shape[axis])
    return std::nullopt;

  std::string subject = describeAxis(input, axis);
  if (formula.symbols.empty())
    return makeError(Kind::Shape, subject,
                     ", but the program was compiled for size ", formula.text);
  const Symbol &symbol = plan.symbols[formula.symbols.front()];
  if (formula.text == symbol.name)
    return makeError(Kind::Shape, subject, ", but ", describeOrigin(symbol));
  return makeError(Kind::Shape, subject, ", but it must be ", formula.text,
                   expected ? concat(" = ", *expected) : "",
                   describeOrigins(formula.symbols));
}

MaybeError SizeChecker::check(const Constraint &constraint) const {
  const Formula &rule = constraint.rule;
  if (sizes.holds(rule.value))
    return std::nullopt;

  for (uint32_t symbol : rule.symbols)
    if (!sizes.lookup(plan.symbols[symbol].value))
      return check(plan.symbols[symbol]);

  // As for a repeated symbol, the later argument is the one said to be wrong.
  std::string subject;
  std::span<const uint32_t> others = rule.symbols;
  if (!others.empty() &&
      plan.symbols[others.back()].origin != Symbol::Origin::Computed) {
    const Symbol &last = plan.symbols[others.back()];
    others = others.first(others.size() - 1);
    subject = describeArgument(last);
    if (last.origin == Symbol::Origin::Axis ||
        last.name != plan.buffers[last.input].name)
      subject += concat(", so ", last.name, " = ", sizes[last.value]);
    subject += ", but ";
  }
  return makeError(
      Kind::Shape, subject, "the program requires ", rule.text,
      sizes.lookup(rule.value) ? "" : ", which overflows or divides by zero",
      describeOrigins(others), citeSource(constraint.source));
}

MaybeError SizeChecker::check(const Allocate &step) const {
  const Buffer &buffer = plan.buffers[step.buffer];
  auto bytes = static_cast<int64_t>(getByteSize(buffer.dtype));
  bool overflows = false;
  for (const Formula &formula : buffer.shape) {
    std::optional<int64_t> size = sizes.lookup(formula.value);
    if (!size || *size < 0)
      return makeError(Kind::Shape, "the size ", formula.text,
                       size ? " is negative" : " overflows or divides by zero",
                       describeOrigins(formula.symbols));
    overflows |= __builtin_mul_overflow(bytes, *size, &bytes);
    // A tensor with no elements is small, whatever its other sizes.
    overflows &= *size != 0;
  }
  if (overflows)
    return makeError(Kind::Shape, "no memory can hold a ",
                     getName(buffer.dtype), " tensor of ",
                     describeShape(buffer));
  return std::nullopt;
}

MaybeError SizeChecker::check(const LibraryCall &step) const {
  if (std::ranges::all_of(step.sizes,
                          [&](SizeId id) { return sizes.lookup(id) >= 0; }))
    return std::nullopt;
  return makeError(Kind::Shape, "a size in a call of a library overflows");
}

MaybeError SizeChecker::check(const ExternalCall &step) const {
  auto haveValues = [&](const std::vector<SizeId> &ids) {
    return std::ranges::all_of(
        ids, [&](SizeId id) { return sizes.lookup(id).has_value(); });
  };
  if (!haveValues(step.sizes) ||
      !std::ranges::all_of(step.operands, haveValues,
                           &ExternalCall::Operand::shape))
    return makeError(Kind::Shape, "a size for '", step.callee,
                     "' overflows or divides by zero");
  for (BufferId result : step.results)
    if (MaybeError error = check(Allocate{result}))
      return error;
  return std::nullopt;
}

MaybeError SizeChecker::check(const Launch &step) const {
  if (step.loan)
    if (MaybeError error = check(Allocate{step.loan->copy}))
      return error;
  auto hasValue = [&](const Parameter &parameter) {
    using enum Parameter::Kind;
    bool isSize = parameter.kind == Size || parameter.kind == Reciprocal ||
                  parameter.kind == Shift;
    return !isSize || sizes.lookup(parameter.index).has_value();
  };
  bool hasRounds = !step.rounds || sizes.lookup(step.rounds->length);
  // The choice of variant waits for addresses, so check every candidate.
  for (const Variant &variant : step.variants) {
    std::optional<int64_t> work = sizes.lookup(variant.work);
    if (work == 0 || !meetsConditions(variant, sizes))
      continue;
    if (!work || *work < 0 || !hasRounds ||
        !std::ranges::all_of(variant.parameters, hasValue))
      return makeError(Kind::Shape, "a size in kernel '", step.kernel,
                       "' overflows or divides by zero");
  }
  return std::nullopt;
}

std::string SizeChecker::describeAxis(BufferId input, size_t axis) const {
  return concat("argument '", plan.buffers[input].name, "' has size ",
                inputs[input].shape[axis], " on axis ", axis);
}

std::string SizeChecker::describeArgument(const Symbol &symbol) const {
  if (symbol.origin == Symbol::Origin::Axis)
    return describeAxis(symbol.input, symbol.axis);
  return concat("argument '", plan.buffers[symbol.input].name, "' is ",
                inputs[symbol.input].getScalarBits());
}

std::string SizeChecker::describeOrigin(const Symbol &symbol) const {
  std::optional<int64_t> value = sizes.lookup(symbol.value);
  std::string text =
      concat(symbol.name, value ? concat(" = ", *value) : " has no value");
  if (symbol.origin == Symbol::Origin::Computed)
    return text + citeSource(symbol.source);
  return concat("'", plan.buffers[symbol.input].name, "' set ", text,
                symbol.origin == Symbol::Origin::Axis
                    ? concat(" on axis ", symbol.axis)
                    : "");
}

std::string
SizeChecker::describeOrigins(std::span<const uint32_t> symbols) const {
  std::vector<uint32_t> cited(symbols.begin(), symbols.end());
  for (uint32_t symbol : symbols)
    if (plan.symbols[symbol].origin == Symbol::Origin::Computed)
      for (uint32_t operand : findOperands(plan, plan.symbols[symbol]))
        if (std::ranges::find(cited, operand) == cited.end())
          cited.push_back(operand);
  std::string text;
  for (uint32_t symbol : cited)
    text += concat(text.empty() ? ", where " : " and ",
                   describeOrigin(plan.symbols[symbol]));
  return text;
}

std::string SizeChecker::describeShape(const Buffer &buffer) const {
  std::vector<std::string> axes;
  std::vector<uint32_t> symbols;
  for (const Formula &formula : buffer.shape) {
    axes.push_back(formula.text);
    for (uint32_t symbol : formula.symbols)
      if (std::ranges::find(symbols, symbol) == symbols.end())
        symbols.push_back(symbol);
  }
  return concat("shape [", join(axes), "]", describeOrigins(symbols));
}

Expected<SizeValues> runtime::checkCall(const Plan &plan,
                                        std::span<const TensorView> inputs,
                                        std::span<const int64_t> reads) {
  if (MaybeError error = checkSignature(plan, inputs))
    return std::move(*error);
  SizeValues sizes(plan.sizes, inputs, reads);
  if (MaybeError error =
          SizeChecker(plan, inputs, sizes).checkStage(reads.size()))
    return std::move(*error);
  return sizes;
}

MaybeError runtime::checkResults(const Plan &plan, const ExternalCall &call,
                                 std::span<const TensorView> results,
                                 const SizeValues &sizes) {
  auto describe = [](DType dtype, std::span<const int64_t> shape) {
    return concat(getName(dtype), " ", printShape(shape));
  };
  for (size_t i = 0; i < results.size(); ++i) {
    const TensorView &result = results[i];
    const Buffer &buffer = plan.buffers[call.results[i]];
    std::vector<int64_t> shape(buffer.shape.size());
    std::ranges::transform(buffer.shape, shape.begin(),
                           [&](const Formula &f) { return sizes[f.value]; });
    if (result.dtype != buffer.dtype ||
        !std::ranges::equal(result.shape, shape))
      return makeError(
          Kind::Shape, "result ", i, " of '", call.callee, "' is ",
          describe(result.dtype, result.shape),
          ", but the program was compiled for ", describe(buffer.dtype, shape),
          citeSource(call.origins.empty() ? "" : call.origins[0].source));
    if (!result.data && !result.isEmpty())
      return makeError(Kind::Argument, "result ", i, " of '", call.callee,
                       "' has no data in memory");
  }
  return std::nullopt;
}

bool runtime::meetsConditions(const Variant &variant, const SizeValues &sizes) {
  return std::ranges::all_of(variant.conditions,
                             [&](SizeId id) { return sizes.holds(id); });
}
