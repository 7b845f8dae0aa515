//===- Call.h - The interpreter of plans ----------------------------------===//

#ifndef ARGAND_LIB_RUNTIME_CALL_H
#define ARGAND_LIB_RUNTIME_CALL_H

#include "argand/Runtime/Executable.h"

namespace argand::runtime {

/// Performs the steps of one call that has passed its checks. When destroyed,
/// it releases whatever it has not handed over as a result.
class Executable::Call {
public:
  Call(const Executable &executable, std::span<const TensorView> inputs,
       SizeValues sizes, const Status &status, Allocator &allocator,
       const RunOptions &options);
  Call(const Call &) = delete;
  Call &operator=(const Call &) = delete;
  ~Call();

  MaybeError run();

private:
  struct Slot {
    TensorView tensor;
    bool owned = false;
    /// The buffer whose memory it has borrowed, if any.
    std::optional<BufferId> lender = {};
  };

  MaybeError perform(const Allocate &step);
  MaybeError perform(const Launch &step);
  MaybeError perform(const Release &step);
  MaybeError perform(const ReadSize &step);
  MaybeError perform(const LibraryCall &step);
  MaybeError perform(const ExternalCall &step);

  /// Allocates a buffer whose shape has just been added to `shapes`.
  MaybeError allocate(BufferId id);
  bool canFollowInputs(const Launch &step) const;
  MaybeError launchInInputOrder(const Launch &step,
                                std::span<const EntryHandle> entries);
  MaybeError launchVariant(const Launch &step,
                           std::span<const EntryHandle> entries);
  MaybeError launchPass(const Launch &step, const Variant &variant,
                        EntryHandle entry);

  /// Does nothing until every size is known.
  MaybeError resolveAliases() const;
  /// Raises what kernels have found in the data, if that needs no wait.
  MaybeError takeErrorInData() const {
    return executable.isAsynchronous ? std::nullopt : status.take();
  }

  bool fits(const Variant &variant) const;
  const Variant *chooseVariant(const Launch &launch) const;
  int64_t evaluate(const Parameter &parameter) const;

  const Executable &executable;
  const Plan &plan;
  std::span<const TensorView> inputs;
  SizeValues sizes;
  const Status &status;
  Allocator &allocator;
  const RunOptions &options;

  /// One for each buffer of the plan.
  std::vector<Slot> slots;
  /// The shapes of allocated buffers, end to end. Slots point into it, so it
  /// never outgrows its first capacity.
  std::vector<int64_t> shapes;
  std::vector<int64_t> parameters;
  std::vector<int64_t> reads;
  size_t launchCount = 0;
  int64_t runLength = 1;
  uint32_t pass = 0;
};

} // namespace argand::runtime

#endif // ARGAND_LIB_RUNTIME_CALL_H
