//===- Weights.h - The weights that a loaded program owns -----------------===//

#ifndef ARGAND_RUNTIME_WEIGHTS_H
#define ARGAND_RUNTIME_WEIGHTS_H

#include "argand/Runtime/Memory.h"
#include "argand/Runtime/Package.h"

#include <mutex>
#include <shared_mutex>

namespace argand::runtime {

struct NewWeight {
  std::string_view name;
  TensorView tensor;
  /// Otherwise it is on the program's device.
  bool isOnHost = true;
};

class Weights {
public:
  /// `blocks` hold each weight's data, in `memory`.
  Weights(std::vector<Weight> weights, std::vector<Block> blocks,
          std::shared_ptr<const Memory> memory);

  /// Keeps the weights in place for as long as it lives.
  struct Hold {
    std::shared_lock<std::shared_mutex> reading;
    std::unique_lock<std::shared_mutex> writing;
  };
  /// Puts each weight at its position among a plan's inputs. A call that
  /// writes to weights has them to itself.
  Hold bind(std::span<TensorView> inputs, bool writes);

  /// Copies the tensors, and then puts them all in force at once, or none.
  /// Every persistent weight that is used must be among them, unless
  /// `isPartial`.
  [[nodiscard]] MaybeError refit(std::span<const NewWeight> given,
                                 bool isPartial);

private:
  Hold hold(bool writes);
  /// For each weight, its new value or null.
  Expected<std::vector<const NewWeight *>>
  match(std::span<const NewWeight> given) const;
  MaybeError checkTied(const NewWeight &a, const NewWeight &b) const;

  std::vector<Weight> weights;
  std::map<std::string_view, size_t> positions;
  std::shared_ptr<const Memory> memory;

  /// Held while waiting for `mutex`, or a flow of calls would starve a refit.
  std::mutex queue;
  std::shared_mutex mutex;
  std::vector<Block> blocks;
};

} // namespace argand::runtime

#endif // ARGAND_RUNTIME_WEIGHTS_H
