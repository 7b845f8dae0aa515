//===- Load.cpp - Choosing a program's target, and loading it -------------===//

#include "CUDA/CUDAMemory.h"
#include "argand/Runtime/CUDA/CUDABackend.h"
#include "argand/Runtime/Message.h"
#include "argand/Runtime/Program.h"

#include <charconv>

using namespace argand;
using namespace argand::runtime;

std::optional<int> runtime::getCapability(std::string_view architecture) {
  if (!architecture.starts_with("sm_"))
    return std::nullopt;
  int number = 0;
  std::from_chars(architecture.data() + 3,
                  architecture.data() + architecture.size(), number);
  return number;
}

Expected<std::unique_ptr<Program>> Program::open(const std::string &path) {
  std::vector<Block> read;
  Expected<Package> package = loadPackage(path, [&](const Weight &weight) {
    Expected<Block> block = Memory().allocate(weight.getSize());
    return read.emplace_back(block ? *block : Block()).get();
  });
  if (!package)
    return package.takeError();
  std::vector<Block> blocks(package->weights.size());
  for (size_t i = 0, next = 0; i < blocks.size(); ++i)
    if (package->weights[i].input)
      blocks[i] = std::move(read[next++]);
  return std::unique_ptr<Program>(
      new Program(std::move(*package), std::move(blocks)));
}

Program::~Program() {
  if (memory)
    (void)memory->drain();
}

MaybeError Program::loadOnCPU(const Plan &plan) {
  Expected<Executable> loaded = Executable::load(plan);
  if (!loaded)
    return loaded.takeError();
  executable.emplace(std::move(*loaded));
  memory = std::make_shared<Memory>();
  return std::nullopt;
}

MaybeError Program::loadOnGPU(int ordinal, const cuda::Driver *driver) {
  Expected<cuda::Driver> found = driver ? *driver : cuda::loadDriver();
  if (!found)
    return found.takeError();
  auto gpu = std::make_shared<CUDAMemory>(*found);
  if (MaybeError error = gpu->open(ordinal))
    return error;

  // PTX runs on the chip that it names, and on every later one.
  const Plan *newest = nullptr;
  std::optional<int> best;
  for (const Plan &plan : package.plans) {
    std::optional<int> needed = getCapability(plan.code.architecture);
    if (plan.code.device == Device::CUDA && needed > best &&
        needed <= gpu->getCapability()) {
      newest = &plan;
      best = needed;
    }
  }
  if (!newest)
    return makeError(Error::Kind::Unsupported, "the program was compiled for ",
                     join(description.targets), ", but GPU ", ordinal,
                     " is sm_", gpu->getCapability());
  auto backend = loadCUDABackend(newest->code, *found, ordinal);
  if (!backend)
    return backend.takeError();
  Expected<Executable> loaded = Executable::load(*newest, std::move(*backend));
  if (!loaded)
    return loaded.takeError();

  std::vector<Block> copies(blocks.size());
  for (size_t i = 0; i < blocks.size(); ++i) {
    const Weight &weight = package.weights[i];
    if (!blocks[i])
      continue;
    Expected<Block> block = gpu->allocate(weight.getSize(), /*stream=*/nullptr);
    if (!block)
      return block.takeError();
    copies[i] = std::move(*block);
    if (MaybeError error = gpu->copy({weight.data, weight.dtype, weight.shape},
                                     copies[i].get(), {.toHost = false}))
      return error;
  }
  blocks = std::move(copies);
  executable.emplace(std::move(*loaded));
  memory = std::move(gpu);
  place = {Device::CUDA, ordinal};
  return std::nullopt;
}

MaybeError Program::load(std::optional<Place> wanted,
                         const cuda::Driver *driver) {
  if (executable)
    return makeError(Error::Kind::Argument, "the program is loaded already");
  MaybeError failures;
  bool triedGPU = false;
  for (const Plan &plan : package.plans) {
    Device device = plan.code.device;
    if ((wanted && wanted->device != device) ||
        (device == Device::CUDA && std::exchange(triedGPU, true)))
      continue;
    MaybeError error = device == Device::CPU
                           ? loadOnCPU(plan)
                           : loadOnGPU(wanted ? wanted->ordinal : 0, driver);
    if (!error) {
      weights.emplace(std::move(package.weights), std::move(blocks), memory);
      package = {};
      return std::nullopt;
    }
    if (failures)
      failures->message += "; also, " + error->message;
    else
      failures = error;
  }
  if (failures)
    return failures;
  return makeError(Error::Kind::Unsupported, "the program was compiled for ",
                   join(description.targets), ", so it has no code for ",
                   wanted->device == Device::CPU ? "the CPU" : "a GPU");
}

MaybeError Program::checkIsLoaded() const {
  if (executable)
    return std::nullopt;
  return makeError(Error::Kind::Argument,
                   "the program was opened only to be described");
}
