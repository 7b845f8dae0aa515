//===- Description.cpp - A package as its callers see it ------------------===//

#include "argand/Runtime/Description.h"

#include "argand/Runtime/Message.h"

#include <algorithm>

using namespace argand;
using namespace argand::runtime;

/// A plan has no text for some sizes of views. Sizes share their operands, so
/// the spelling of a deep one could be very long.
static constexpr int maxDepth = 8;

static std::string printSize(const Plan &plan, SizeId id, int depth = 0) {
  using Op = SizeNode::Op;
  const SizeNode &node = plan.sizes[id];
  if (node.op == Op::Constant)
    return concat(node.lhs);
  for (const Symbol &symbol : plan.symbols)
    if (symbol.value == id)
      return symbol.name;
  auto group = [&](const std::string &text) {
    return depth == 0 ? text : concat("(", text, ")");
  };
  for (const Buffer &buffer : plan.buffers)
    for (const Formula &formula : buffer.shape)
      if (formula.value == id)
        return group(formula.text);

  constexpr std::pair<Op, std::string_view> spellings[] = {
      {Op::Add, " + "}, {Op::Mul, "*"},   {Op::FloorDiv, " // "},
      {Op::Mod, " % "}, {Op::Min, "min"}, {Op::Max, "max"}};
  for (auto [op, spelling] : spellings) {
    if (op != node.op || depth == maxDepth)
      continue;
    std::string lhs = printSize(plan, node.lhs, depth + 1);
    std::string rhs = printSize(plan, node.rhs, depth + 1);
    if (op == Op::Min || op == Op::Max)
      return concat(spelling, "(", lhs, ", ", rhs, ")");
    return group(op == Op::Add && rhs.starts_with('-')
                     ? concat(lhs, " - ", rhs.substr(1))
                     : concat(lhs, spelling, rhs));
  }
  return "?";
}

static void addAxis(TensorDescription &tensor, const Plan &plan, SizeId id,
                    std::string text) {
  const SizeNode &node = plan.sizes[id];
  tensor.shape.push_back(node.op == SizeNode::Op::Constant ? node.lhs : -1);
  tensor.sizes.push_back(std::move(text));
}

static TensorDescription describe(const Plan &plan, BufferId id) {
  const Buffer &buffer = plan.buffers[id];
  TensorDescription tensor{.names = {buffer.name},
                           .dtype = buffer.dtype,
                           .buffer = id,
                           .isScalar = buffer.isScalar,
                           .isWritten = buffer.isWritten,
                           .isContiguous = buffer.isContiguous};
  for (const Formula &formula : buffer.shape)
    addAxis(tensor, plan, formula.value, formula.text);
  return tensor;
}

static TensorDescription describe(const Plan &plan, const Weight &weight) {
  TensorDescription tensor{.names = weight.names,
                           .dtype = weight.dtype,
                           .shape = weight.shape,
                           .buffer = weight.input,
                           .isWritten = weight.input &&
                                        plan.buffers[*weight.input].isWritten,
                           .kind = weight.kind};
  tensor.sizes.reserve(weight.shape.size());
  for (int64_t size : weight.shape)
    tensor.sizes.push_back(concat(size));
  return tensor;
}

static TensorDescription describe(const Plan &plan, const Alias &alias,
                                  std::span<const TensorDescription> inputs) {
  using Op = Alias::Step::Op;
  TensorDescription input = describe(plan, alias.input);
  TensorDescription view{{}, input.dtype, input.sizes, input.shape};
  bool conjugated = false, negated = false;
  for (const Alias::Step &step : alias.steps) {
    switch (step.op) {
    case Op::Reindex:
    case Op::Reshape:
      view = {{}, view.dtype};
      for (SizeId id : step.shape)
        addAxis(view, plan, id, printSize(plan, id));
      break;
    case Op::ViewAsReal:
      view.sizes.emplace_back("2");
      view.shape.push_back(2);
      [[fallthrough]];
    case Op::Real:
    case Op::Imag:
      view.dtype = isComplex(view.dtype) ? getPart(view.dtype) : view.dtype;
      negated ^= conjugated && step.op == Op::Imag;
      conjugated = false;
      break;
    case Op::ViewAsComplex:
      view.dtype = getComplex(view.dtype);
      view.shape.resize(std::max<size_t>(view.shape.size(), 1) - 1);
      view.sizes.resize(view.shape.size());
      break;
    case Op::Conj:
      conjugated ^= isComplex(view.dtype);
      break;
    case Op::Neg:
      negated = !negated;
      break;
    }
  }
  // Callers have no lazy signs, and must not reach a weight, so those are
  // copied.
  for (size_t i = 0; i < inputs.size() && !conjugated && !negated; ++i)
    if (inputs[i].buffer == alias.input && !inputs[i].isScalar)
      view.viewed = i;
  return view;
}

size_t runtime::findLayout(const Plan &plan, size_t alias) {
  const Alias &returned = plan.aliases[alias];
  for (size_t i = 0; i < plan.aliases.size() && returned.steps.empty(); ++i)
    if (plan.aliases[i].replaces && plan.aliases[i].input == returned.input)
      return i;
  return alias;
}

Description::Description(const Package &package) {
  const Plan &plan = package.plans.front();
  std::vector<bool> isWeight(plan.inputCount);
  for (const Weight &weight : package.weights) {
    weights.push_back(describe(plan, weight));
    if (weight.input)
      isWeight[*weight.input] = true;
  }
  for (BufferId id = 0; id < plan.inputCount; ++id)
    if (!isWeight[id])
      inputs.push_back(describe(plan, id));

  for (BufferId id : plan.results)
    results.push_back(describe(plan, id));
  for (size_t i = 0; i < plan.aliases.size(); ++i)
    if (const Alias &alias = plan.aliases[i]; !alias.replaces)
      results.insert(results.begin() +
                         std::min<int64_t>(alias.position, std::ssize(results)),
                     describe(plan, plan.aliases[findLayout(plan, i)], inputs));
  for (size_t i = 0; i < results.size(); ++i)
    results[i].names = {concat("result", i)};

  for (const std::string &text : package.constraints) {
    constraints.push_back({text, ""});
    for (const Constraint &constraint : plan.constraints)
      if (constraint.rule.text == text)
        constraints.back().source = constraint.source;
  }
  for (const Plan &each : package.plans)
    targets.push_back(each.code.architecture);
}

std::string Description::print() const {
  std::string text = concat("targets: ", join(targets), "\n");
  auto list = [&](std::string_view title,
                  const std::vector<TensorDescription> &tensors) {
    text += concat(title, tensors.empty() ? ": none\n" : ":\n");
    for (const TensorDescription &tensor : tensors) {
      const std::pair<bool, std::string_view> notes[] = {
          {tensor.isContiguous, ", contiguous"},
          {tensor.isWritten, ", written"},
          {tensor.kind == Weight::Kind::Transient, ", not persistent"},
          {tensor.kind == Weight::Kind::Literal, ", literal"},
          {&tensors == &weights && !tensor.buffer, ", unused"}};
      text += concat("  ", join(tensor.names), ": ", getName(tensor.dtype),
                     tensor.isScalar ? " number"
                                     : concat("[", join(tensor.sizes), "]"));
      for (auto [applies, note] : notes)
        text += applies ? note : "";
      if (tensor.viewed)
        text += concat(", a view of ", inputs[*tensor.viewed].names.front());
      text += "\n";
    }
  };
  list("inputs", inputs);
  list("results", results);
  list("weights", weights);
  text += constraints.empty() ? "constraints: none\n" : "constraints:\n";
  for (const Rule &rule : constraints)
    text += concat("  ", rule.text, citeSource(rule.source), "\n");
  return text;
}
