//===- Weights.cpp - The weights that a loaded program owns ---------------===//
//
// python/argand/refitting.py applies the same rules to PyTorch's tensors.
//
//===----------------------------------------------------------------------===//

#include "argand/Runtime/Weights.h"

#include "argand/Runtime/Message.h"

#include <algorithm>
#include <set>

using namespace argand::runtime;

template <typename... Pieces>
static Error refuse(const Pieces &...pieces) {
  return makeError(Error::Kind::Refit, pieces...);
}

Weights::Weights(std::vector<Weight> weights, std::vector<Block> blocks,
                 std::shared_ptr<const Memory> memory)
    : weights(std::move(weights)), memory(std::move(memory)),
      blocks(std::move(blocks)) {
  // A literal's name is made up, so it yields to one of the model's.
  for (bool literals : {false, true})
    for (size_t i = 0; i < this->weights.size(); ++i)
      if ((this->weights[i].kind == Weight::Kind::Literal) == literals)
        for (const std::string &name : this->weights[i].names)
          positions.emplace(name, i);
}

Weights::Hold Weights::hold(bool writes) {
  std::lock_guard turn(queue);
  if (writes)
    return {{}, std::unique_lock(mutex)};
  return {std::shared_lock(mutex), {}};
}

Weights::Hold Weights::bind(std::span<TensorView> inputs, bool writes) {
  Hold held = hold(writes);
  for (size_t i = 0; i < weights.size(); ++i)
    if (const Weight &weight = weights[i]; weight.input)
      inputs[*weight.input] = {blocks[i].get(), weight.dtype, weight.shape};
  return held;
}

MaybeError Weights::checkTied(const NewWeight &a, const NewWeight &b) const {
  if (a.tensor.data == b.tensor.data && a.isOnHost == b.isOnHost &&
      a.tensor.getSigns() == b.tensor.getSigns() &&
      std::ranges::equal(a.tensor.strides, b.tensor.strides))
    return std::nullopt;
  size_t bytes = *countBytes(a.tensor.dtype, a.tensor.shape);
  std::vector<char> first(bytes), second(bytes);
  if (MaybeError error = memory->copy(a.tensor, first.data(), {a.isOnHost}))
    return error;
  if (MaybeError error = memory->copy(b.tensor, second.data(), {b.isOnHost}))
    return error;
  if (first == second)
    return std::nullopt;
  return refuse("weights '", a.name, "' and '", b.name,
                "' are tied, but their new values differ");
}

Expected<std::vector<const NewWeight *>>
Weights::match(std::span<const NewWeight> given) const {
  std::vector<const NewWeight *> matches(weights.size());
  std::set<std::string_view> seen;
  for (const NewWeight &each : given) {
    auto found = positions.find(each.name);
    if (found == positions.end())
      return refuse("the program has no weight '", each.name, "'");
    if (!seen.insert(each.name).second)
      return refuse("weight '", each.name, "' is given twice");
    const Weight &weight = weights[found->second];
    if (weight.kind == Weight::Kind::Literal)
      return refuse("'", each.name,
                    "' is a literal in the model's code, which no refit "
                    "changes");
    if (each.tensor.dtype != weight.dtype)
      return refuse(
          "weight '", each.name, "' has dtype ", getName(each.tensor.dtype),
          ", but the program was compiled for ", getName(weight.dtype));
    if (!std::ranges::equal(each.tensor.shape, weight.shape))
      return refuse(
          "weight '", each.name, "' has shape ", printShape(each.tensor.shape),
          ", but the program was compiled for ", printShape(weight.shape));
    if (!weight.input)
      continue;
    const NewWeight *&tied = matches[found->second];
    if (MaybeError error = tied ? checkTied(*tied, each) : std::nullopt)
      return std::move(*error);
    tied = &each;
  }
  return matches;
}

MaybeError Weights::refit(std::span<const NewWeight> given, bool isPartial) {
  // Any stream may still be computing the new values.
  if (MaybeError error = memory->drain())
    return error;
  Expected<std::vector<const NewWeight *>> matched = match(given);
  if (!matched)
    return matched.takeError();
  const std::vector<const NewWeight *> &matches = *matched;

  std::vector<std::string> missing;
  for (size_t i = 0; i < weights.size() && !isPartial; ++i)
    if (!matches[i] && weights[i].input &&
        weights[i].kind == Weight::Kind::Persistent)
      missing.push_back(concat("'", weights[i].names.front(), "'"));
  if (!missing.empty())
    return refuse("the new weights lack ", join(missing));

  std::vector<Block> others(weights.size());
  for (size_t i = 0; i < weights.size(); ++i) {
    if (!matches[i])
      continue;
    Expected<Block> block = memory->allocate(weights[i].getSize());
    if (!block)
      return block.takeError();
    others[i] = std::move(*block);
    if (MaybeError error = memory->copy(matches[i]->tensor, others[i].get(),
                                        {matches[i]->isOnHost, false}))
      return error;
  }
  {
    Hold held = hold(/*writes=*/true);
    for (size_t i = 0; i < weights.size(); ++i)
      if (matches[i])
        std::swap(blocks[i], others[i]);
  }
  // Launches may still be reading the old ones. If they have failed, the next
  // call says so: the refit has happened.
  (void)memory->drain();
  return std::nullopt;
}
