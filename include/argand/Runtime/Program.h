//===- Program.h - A saved program, loaded with its weights ---------------===//
//
// What the C interface and argand-run are built on. Python uses `Executable`
// instead, since there PyTorch owns the weights.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_RUNTIME_PROGRAM_H
#define ARGAND_RUNTIME_PROGRAM_H

#include "argand/Runtime/CUDA/Driver.h"
#include "argand/Runtime/Description.h"
#include "argand/Runtime/Executable.h"
#include "argand/Runtime/Weights.h"

namespace argand::runtime {

struct Place {
  Device device = Device::CPU;
  int ordinal = 0;
};

/// 90 for "sm_90". Nothing for a CPU.
std::optional<int> getCapability(std::string_view architecture);

/// A contiguous tensor that a call needs. It is never empty.
struct Request {
  DType dtype;
  std::span<const int64_t> shape;
  size_t bytes;
  /// Its position among the results. An intermediate has none.
  std::optional<size_t> result;
};

struct CallOptions {
  /// The most CPU threads to use. 0 is one for each processor.
  size_t threads = 0;
  void *stream = nullptr;
  /// The default is the device's `Memory`.
  std::function<Expected<Block>(const Request &)> allocate = {};
};

struct Tensor {
  TensorView getView() const { return {data, dtype, shape, strides}; }

  void *data = nullptr;
  DType dtype = DType::Float32;
  std::vector<int64_t> shape = {};
  /// In elements.
  std::vector<int64_t> strides = {};
  /// Null if it is empty, or lies in someone else's memory.
  Block block = {};
};

/// Once it is loaded, any threads may run, check and refit it at once. Each
/// call sees the weights of one moment. If the program writes to a weight,
/// calls take turns.
class Program {
public:
  /// Reads the file. That is enough to describe it, on any machine.
  static Expected<std::unique_ptr<Program>> open(const std::string &path);
  Program(const Program &) = delete;
  Program &operator=(const Program &) = delete;
  /// Waits for the device.
  ~Program();

  /// Loads the first target that can run at the place, or with none, on this
  /// machine. Of several for a GPU, that is the newest. The default driver is
  /// NVIDIA's.
  [[nodiscard]] MaybeError load(std::optional<Place> wanted = std::nullopt,
                                const cuda::Driver *driver = nullptr);

  const Description &getDescription() const { return description; }
  /// Fails until `load` has succeeded. All that follows needs that.
  [[nodiscard]] MaybeError checkIsLoaded() const;

  Place getPlace() const { return place; }
  const std::string &getTarget() const {
    return executable->getPlan().code.architecture;
  }
  const Memory &getMemory() const { return *memory; }

  [[nodiscard]] MaybeError checkInputCount(size_t count) const;
  /// The inputs are the description's: scalars on the host, and the rest on the
  /// device.
  Expected<std::vector<Tensor>> run(std::span<const TensorView> inputs,
                                    const CallOptions &options = {});
  /// As `Executable::check`.
  [[nodiscard]] MaybeError check(void *stream = nullptr) const {
    return executable->check({.stream = stream});
  }
  /// As `Weights::refit`.
  [[nodiscard]] MaybeError refit(std::span<const NewWeight> given,
                                 bool isPartial = false) {
    return weights->refit(given, isPartial);
  }

private:
  Program(Package package, std::vector<Block> blocks)
      : description(package), package(std::move(package)),
        blocks(std::move(blocks)) {}

  MaybeError loadOnCPU(const Plan &plan);
  MaybeError loadOnGPU(int ordinal, const cuda::Driver *driver);

  Description description;
  /// What the file held, until it is loaded.
  Package package;
  std::vector<Block> blocks;

  Place place;
  std::shared_ptr<const Memory> memory;
  std::optional<Executable> executable;
  std::optional<Weights> weights;
};

} // namespace argand::runtime

#endif // ARGAND_RUNTIME_PROGRAM_H
