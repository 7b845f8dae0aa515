//===- argand-run.cpp - Runs a saved program on .npy files ----------------===//

#include "Npy.h"
#include "Options.h"
#include "argand/Runtime/Message.h"
#include "argand/Simulator/Device.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <set>

using namespace argand;
using namespace argand::run;
using namespace argand::runtime;
namespace fs = std::filesystem;

template <typename... Pieces>
static Error refuse(const Pieces &...pieces) {
  return makeError(Error::Kind::Argument, pieces...);
}

static MaybeError print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() &&
      std::fflush(stdout) == 0)
    return std::nullopt;
  return makeError(Error::Kind::System, "cannot write to the standard output");
}

/// A contiguous copy, on the device or else on the host.
static Expected<Tensor> transfer(const Tensor &tensor, const Memory &device,
                                 Route route) {
  size_t bytes = *countBytes(tensor.dtype, tensor.shape);
  Expected<Block> block =
      route.toHost ? Memory().allocate(bytes) : device.allocate(bytes);
  if (!block)
    return block.takeError();
  if (MaybeError error = device.copy(tensor.getView(), block->get(), route))
    return *error;
  return Tensor{block->get(), tensor.dtype, tensor.shape, {}, *block};
}

template <typename Number>
static std::optional<Tensor> parseScalar(std::string_view word, DType dtype) {
  std::optional<Number> value = parseNumber<Number>(word);
  if (!value)
    return std::nullopt;
  Block block = std::make_shared<Number>(*value);
  return Tensor{block.get(), dtype, {}, {}, block};
}

static Expected<Tensor> readInput(const Program &program,
                                  const TensorDescription &input,
                                  const std::string &word) {
  bool isInteger = input.dtype == DType::Int64;
  if (input.isScalar)
    if (auto scalar = isInteger ? parseScalar<int64_t>(word, input.dtype)
                                : parseScalar<double>(word, input.dtype))
      return *scalar;
  std::error_code unknown;
  if (!fs::exists(word, unknown) &&
      (input.isScalar || parseNumber<double>(word)))
    return refuse("argument '", input.names.front(), "' must be ",
                  !input.isScalar ? ""
                  : isInteger     ? "an int64 or "
                                  : "a float64 or ",
                  "a .npy file, but there is no file '", word, "'");
  Expected<Tensor> tensor = readNpy(word);
  if (!tensor || input.isScalar || program.getPlace().device == Device::CPU)
    return tensor;
  return transfer(*tensor, program.getMemory(), {.toHost = false});
}

static MaybeError writeOutput(const Program &program, const Tensor &tensor,
                              const std::string &path) {
  if (program.getPlace().device == Device::CPU &&
      tensor.getView().isDenseFrom(0))
    return writeNpy(tensor, path);
  Expected<Tensor> copy =
      transfer(tensor, program.getMemory(), {.fromHost = false});
  return copy ? writeNpy(*copy, path) : copy.takeError();
}

static std::optional<size_t> findWritten(const Description &description,
                                         const std::string &name) {
  for (size_t i = 0; i < description.inputs.size(); ++i)
    if (description.inputs[i].isWritten &&
        description.inputs[i].names.front() == name)
      return i;
  return std::nullopt;
}

static MaybeError checkOutputs(const Description &description,
                               const Options &options) {
  size_t count = description.results.size();
  if (options.outputs.size() != count &&
      !(options.benchmark && options.outputs.empty()))
    return refuse("the program has ", count,
                  count == 1 ? " result" : " results",
                  ", so it needs as many -o, not ", options.outputs.size());
  std::vector<std::string> paths = options.outputs;
  for (const auto &[name, path] : options.finals) {
    if (!findWritten(description, name))
      return refuse("--final names '", name,
                    "', which is not an input that the program writes");
    paths.push_back(path);
  }
  std::set<fs::path> seen;
  for (const std::string &path : paths) {
    // A device, such as /dev/null, may take several.
    std::error_code error;
    if (fs::is_other(path, error))
      continue;
    fs::path whole = fs::weakly_canonical(fs::absolute(path, error), error);
    if (!error && !seen.insert(whole).second)
      return refuse("'", path, "' is given for two outputs");
  }
  return std::nullopt;
}

/// Ends when the device has finished.
static Expected<std::vector<Tensor>> call(Program &program,
                                          std::span<const TensorView> inputs,
                                          const Options &options) {
  auto results = program.run(inputs, {.threads = options.threads});
  if (MaybeError error = results ? program.check() : std::nullopt)
    return *error;
  return results;
}

static MaybeError benchmark(Program &program,
                            std::span<const TensorView> inputs,
                            const Options &options) {
  using Clock = std::chrono::steady_clock;
  constexpr size_t fewest = 3;
  std::vector<std::chrono::duration<double, std::micro>> times;
  Clock::time_point end = Clock::now() + std::chrono::seconds(1);
  while (*options.benchmark != 0
             ? times.size() < *options.benchmark
             : times.size() < fewest || Clock::now() < end) {
    Clock::time_point start = Clock::now();
    if (auto results = call(program, inputs, options); !results)
      return results.takeError();
    times.emplace_back(Clock::now() - start);
  }
  std::ranges::sort(times);
  char figures[128];
  std::snprintf(figures, sizeof figures,
                "median %.2f us, fastest %.2f us, slowest %.2f us\n",
                times[times.size() / 2].count(), times.front().count(),
                times.back().count());
  return print(concat(times.size(), times.size() == 1 ? " call" : " calls",
                      " on ", program.getTarget(), ": ", figures));
}

static MaybeError runLoaded(Program &program, const Options &options) {
  const Description &description = program.getDescription();
  std::vector<Tensor> inputs;
  inputs.reserve(options.inputs.size());
  for (const std::string &word : options.inputs) {
    auto tensor = readInput(program, description.inputs[inputs.size()], word);
    if (!tensor)
      return tensor.takeError();
    inputs.push_back(std::move(*tensor));
  }
  std::vector<TensorView> views(inputs.size());
  std::ranges::transform(inputs, views.begin(), &Tensor::getView);

  Expected<std::vector<Tensor>> results = call(program, views, options);
  if (!results)
    return results.takeError();
  for (size_t i = 0; i < options.outputs.size(); ++i)
    if (MaybeError error =
            writeOutput(program, (*results)[i], options.outputs[i]))
      return error;
  for (const auto &[name, path] : options.finals)
    if (MaybeError error =
            writeOutput(program, inputs[*findWritten(description, name)], path))
      return error;
  results->clear();
  return options.benchmark ? benchmark(program, views, options) : std::nullopt;
}

static bool isGPU(const std::string &target) {
  return getCapability(target).has_value();
}

/// The program takes the same path as on a GPU, through the simulator's driver.
static MaybeError simulate(std::unique_ptr<Program> opened,
                           const Options &options) {
  const std::vector<std::string> &targets = opened->getDescription().targets;
  auto first = std::ranges::find_if(targets, isGPU);
  if (first == targets.end())
    return refuse("a program for ", join(targets),
                  " has no PTX to simulate; add a target such as sm_90");
  simulator::Device device({.capability = *getCapability(*first)});
  // It must go before the device does.
  std::unique_ptr<Program> program = std::move(opened);
  MaybeError error =
      program->load(Place{Device::CUDA}, &simulator::Device::getDriver());
  if (!error)
    error = runLoaded(*program, options);
  if (error && !device.getFault().empty())
    error->message += ": " + device.getFault();
  return error;
}

static MaybeError perform(const Options &options) {
  if (options.help)
    return print(getHelp());
  Expected<std::unique_ptr<Program>> opened = Program::open(options.program);
  if (!opened)
    return opened.takeError();
  Program &program = **opened;
  const Description &description = program.getDescription();
  if (options.describe)
    return print(description.print());
  if (MaybeError error = program.checkInputCount(options.inputs.size()))
    return error;
  if (MaybeError error = checkOutputs(description, options))
    return error;
  if (options.simulate)
    return simulate(std::move(*opened), options);
  if (MaybeError error = program.load(options.place)) {
    if (std::ranges::any_of(description.targets, isGPU))
      error->message += "; --simulate runs its PTX without a GPU";
    return error;
  }
  return runLoaded(program, options);
}

static int fail(const char *message, int status, const char *advice = "") {
  std::fprintf(stderr, "argand-run: error: %s%s\n", message, advice);
  return status;
}

int main(int argc, char **argv) {
  try {
    Expected<Options> options =
        parseOptions(std::span(argv, argc).subspan(std::min(argc, 1)));
    if (!options)
      return fail(options.takeError().message.c_str(), 2, "; see --help");
    MaybeError error = perform(*options);
    return error ? fail(error->message.c_str(), 1) : 0;
  } catch (const std::bad_alloc &) {
    return fail("out of memory", 1);
  }
}
