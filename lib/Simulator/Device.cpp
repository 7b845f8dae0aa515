//===- Device.cpp - The simulator behind the driver's entry points --------===//

#include "argand/Simulator/Device.h"

#include "DeviceState.h"
#include "Grid.h"
#include "Libraries/StandIns.h"
#include "argand/Runtime/Message.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

using namespace argand::simulator;
using namespace argand::runtime::cuda;
using argand::runtime::concat;

// As in the real driver, a handle points at a struct that callers cannot see.
struct argand::runtime::cuda::FunctionState {
  const Program *program;
  const Kernel *kernel;
};

struct argand::runtime::cuda::ModuleState {
  Program program;
  std::map<std::string_view, FunctionState> functions;
};

struct argand::runtime::cuda::ContextState {};

struct argand::runtime::cuda::EventState {};

static thread_local Device::State *current = nullptr;
static thread_local std::vector<Context> contexts;
static ContextState primaryContext;

Device::State *argand::simulator::getCurrentDevice() { return current; }

bool argand::simulator::hasCurrentContext() { return !contexts.empty(); }

static bool canUseDevice() { return current && hasCurrentContext(); }

Device::Device(const Limits &limits) : state(std::make_unique<State>()) {
  state->limits = limits;
  state->outer = std::exchange(current, state.get());
}

Device::~Device() { current = state->outer; }

void Device::map(const void *start, size_t bytes, Contents contents) {
  state->memory.add(start, bytes, contents);
}

void Device::unmap(const void *start) { state->memory.remove(start); }

bool Device::isFilled(const void *start) const {
  const Region *region = state->memory.find(start);
  return region && region->isFilled();
}

void Device::requireStream(Stream stream) { state->stream = stream; }

std::span<const Traffic> Device::getTraffic() const { return state->traffic; }

const std::string &Device::getFault() const { return state->fault; }

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

static Result loadModule(Module *module, const void *image,
                         unsigned optionCount, JitOption *options,
                         void **values) {
  if (contexts.empty())
    return Result::InvalidContext;
  Expected<Program> program = parseProgram(static_cast<const char *>(image));
  if (program) {
    *module = new ModuleState{std::move(*program), {}};
    for (const auto &[name, kernel] : (*module)->program.kernels)
      (*module)->functions[name] = {&(*module)->program, &kernel};
    return Result::Success;
  }
  std::map<JitOption, void *> given;
  for (unsigned i = 0; i < optionCount; ++i)
    given[options[i]] = values[i];
  if (auto *log = static_cast<char *>(given[JitOption::ErrorLogBuffer]))
    std::snprintf(
        log, reinterpret_cast<uintptr_t>(given[JitOption::ErrorLogBufferSize]),
        "%s", program.takeError().message.c_str());
  return Result::InvalidPTX;
}

static Result getFunction(Function *function, Module module, const char *name) {
  auto found = module->functions.find(name);
  if (found == module->functions.end())
    return Result::NotFound;
  *function = &found->second;
  return Result::Success;
}

static Result unloadModule(Module module) {
  if (contexts.empty())
    return Result::InvalidContext;
  delete module;
  return Result::Success;
}

//===----------------------------------------------------------------------===//
// Launches
//===----------------------------------------------------------------------===//

/// Says which limit a launch passes, if any.
static std::string findExcess(const Grid &grid, size_t dynamicShared,
                              const Limits &limits) {
  std::string excess;
  auto check = [&](const std::string &what, uint64_t value, uint64_t least,
                   uint64_t most) {
    if (excess.empty() && (value < least || value > most))
      excess = concat(what, " is ", value, ", outside the limits of ", least,
                      " and ", most);
  };
  uint64_t threads = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    std::string name(1, "xyz"[axis]);
    check("the grid's size along " + name, grid.blocks[axis], 1,
          limits.grid[axis]);
    check("the block's size along " + name, grid.threads[axis], 1,
          limits.block[axis]);
    threads *= grid.threads[axis];
  }
  const Kernel &kernel = grid.kernel;
  check("the number of threads in a block", threads, 1,
        std::min<uint64_t>(limits.threads,
                           kernel.maxThreads ? kernel.maxThreads : UINT64_MAX));
  check("the size of shared memory", kernel.sharedBytes + dynamicShared, 0,
        limits.sharedBytes);
  check("the size of the parameters", kernel.parameterBytes, 0,
        limits.parameterBytes);
  check("the size of local memory", kernel.localBytes, 0, 512 << 10);
  return excess;
}

static Result launchKernel(Function function, unsigned gridX, unsigned gridY,
                           unsigned gridZ, unsigned blockX, unsigned blockY,
                           unsigned blockZ, unsigned sharedBytes, Stream,
                           void **parameters, void **extra) {
  if (!canUseDevice())
    return Result::InvalidContext;
  const Kernel &kernel = *function->kernel;
  if (extra || (!parameters && !kernel.parameters.empty()))
    return Result::InvalidValue;
  Grid grid{kernel,
            {gridX, gridY, gridZ},
            {blockX, blockY, blockZ},
            std::vector<std::byte>(kernel.parameterBytes)};
  if (std::string excess = findExcess(grid, sharedBytes, current->limits);
      !excess.empty()) {
    current->fault = concat("kernel '", kernel.name, "': ", excess);
    return Result::InvalidValue;
  }
  for (auto [offset, bytes] : kernel.parameters)
    std::memcpy(&grid.parameters[offset], *parameters++, bytes);

  GlobalMemory &memory = current->memory;
  for (const Program::Variable &variable : function->program->variables)
    memory.add(reinterpret_cast<void *>(variable.address), variable.bytes,
               Contents::Defined);
  std::optional<Fault> fault = runGrid(std::move(grid), current->limits, memory,
                                       current->traffic.emplace_back());
  for (const Program::Variable &variable : function->program->variables)
    memory.remove(reinterpret_cast<void *>(variable.address));
  if (std::string_view(kernel.name).starts_with(ownKernelPrefix))
    current->traffic.pop_back();
  if (!fault)
    return Result::Success;
  current->fault = fault->message;
  return fault->result;
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

static Result allocatePinned(void **host, size_t bytes, HostAllocation) {
  if (!canUseDevice())
    return Result::InvalidContext;
  *host = new std::byte[bytes];
  // The real driver does not clear it either.
  std::memset(*host, 0xBD, bytes);
  current->memory.add(*host, bytes, Contents::Pinned);
  return Result::Success;
}

static Result getPinnedAddress(DeviceAddress *address, void *host,
                               unsigned flags) {
  if (!canUseDevice())
    return Result::InvalidContext;
  if (flags || !current->memory.find(host))
    return Result::InvalidValue;
  *address = reinterpret_cast<uintptr_t>(host);
  return Result::Success;
}

static Result freePinned(void *host) {
  if (contexts.empty())
    return Result::InvalidContext;
  if (current)
    current->memory.remove(host);
  delete[] static_cast<std::byte *>(host);
  return Result::Success;
}

static Result allocateGlobal(DeviceAddress *address, size_t bytes, Stream) {
  if (!canUseDevice())
    return Result::InvalidContext;
  void *start = nullptr;
  if (posix_memalign(&start, 256, bytes) != 0)
    return Result::OutOfMemory;
  current->memory.add(start, bytes, Contents::Undefined);
  *address = reinterpret_cast<uintptr_t>(start);
  return Result::Success;
}

static Result freeGlobal(DeviceAddress address, Stream) {
  if (!canUseDevice())
    return Result::InvalidContext;
  auto *start = reinterpret_cast<void *>(address);
  if (!current->memory.find(start))
    return Result::InvalidValue;
  current->memory.remove(start);
  std::free(start);
  return Result::Success;
}

/// Whether a copy may read or write there. If not, records why.
static bool canCopy(DeviceAddress address, size_t bytes, AccessKind kind) {
  Reach found = current->memory.access(address, bytes, kind);
  if (!found.bytes)
    current->fault = concat("a copy of ", bytes, " bytes ",
                            kind == AccessKind::Read ? "from" : "to",
                            " global address ", address, " ", found.problem);
  return found.bytes != nullptr;
}

static Result copyToHost(void *host, DeviceAddress address, size_t bytes,
                         Stream) {
  if (!canUseDevice())
    return Result::InvalidContext;
  if (!canCopy(address, bytes, AccessKind::Read))
    return Result::InvalidValue;
  std::memcpy(host, reinterpret_cast<void *>(address), bytes);
  return Result::Success;
}

static Result copyToDevice(DeviceAddress address, const void *host,
                           size_t bytes, Stream) {
  if (!canUseDevice())
    return Result::InvalidContext;
  if (!canCopy(address, bytes, AccessKind::Write))
    return Result::InvalidValue;
  std::memcpy(reinterpret_cast<void *>(address), host, bytes);
  return Result::Success;
}

static Result copyOnDevice(DeviceAddress to, DeviceAddress from, size_t bytes,
                           Stream stream) {
  if (current && !canCopy(from, bytes, AccessKind::Read))
    return Result::InvalidValue;
  return copyToDevice(to, reinterpret_cast<void *>(from), bytes, stream);
}

static Result fill(DeviceAddress address, unsigned char value, size_t bytes,
                   Stream) {
  if (!canUseDevice())
    return Result::InvalidContext;
  if (!canCopy(address, bytes, AccessKind::Write))
    return Result::InvalidValue;
  std::memset(reinterpret_cast<void *>(address), value, bytes);
  return Result::Success;
}

//===----------------------------------------------------------------------===//
// The rest of the driver
//===----------------------------------------------------------------------===//

static Result getErrorName(Result result, const char **name) {
  static const std::map<Result, const char *> names = {
      {Result::InvalidValue, "CUDA_ERROR_INVALID_VALUE"},
      {Result::OutOfMemory, "CUDA_ERROR_OUT_OF_MEMORY"},
      {Result::InvalidDevice, "CUDA_ERROR_INVALID_DEVICE"},
      {Result::InvalidContext, "CUDA_ERROR_INVALID_CONTEXT"},
      {Result::InvalidPTX, "CUDA_ERROR_INVALID_PTX"},
      {Result::NotFound, "CUDA_ERROR_NOT_FOUND"},
      {Result::IllegalAddress, "CUDA_ERROR_ILLEGAL_ADDRESS"},
      {Result::MisalignedAddress, "CUDA_ERROR_MISALIGNED_ADDRESS"},
      {Result::LaunchFailed, "CUDA_ERROR_LAUNCH_FAILED"}};
  *name = names.contains(result) ? names.at(result) : nullptr;
  return *name ? Result::Success : Result::InvalidValue;
}

static Result getErrorString(Result, const char **text) {
  *text = "in the simulator";
  return Result::Success;
}

static Result getDevice(DeviceHandle *device, int ordinal) {
  *device = ordinal;
  return ordinal == 0 ? Result::Success : Result::InvalidDevice;
}

static Result getAttribute(int *value, Attribute attribute, DeviceHandle) {
  if (!current)
    return Result::InvalidValue;
  switch (attribute) {
  case Attribute::MaxGridDimX:
    *value = static_cast<int>(current->limits.grid[0]);
    return Result::Success;
  case Attribute::ComputeCapabilityMajor:
    *value = current->limits.capability / 10;
    return Result::Success;
  case Attribute::ComputeCapabilityMinor:
    *value = current->limits.capability % 10;
    return Result::Success;
  }
  return Result::InvalidValue;
}

static Result retainContext(Context *context, DeviceHandle) {
  *context = &primaryContext;
  return Result::Success;
}

static Result getContext(Context *context) {
  *context = contexts.empty() ? nullptr : contexts.back();
  return Result::Success;
}

static Result pushContext(Context context) {
  if (context != &primaryContext)
    return Result::InvalidContext;
  contexts.push_back(context);
  return Result::Success;
}

static Result popContext(Context *context) {
  if (contexts.empty())
    return Result::InvalidContext;
  *context = contexts.back();
  contexts.pop_back();
  return Result::Success;
}

static Result synchronize(Stream) {
  return contexts.empty() ? Result::InvalidContext : Result::Success;
}

static Result getCaptureStatus(Stream, CaptureStatus *status) {
  *status = CaptureStatus::None;
  return contexts.empty() ? Result::InvalidContext : Result::Success;
}

static Result createEvent(Event *event, EventFlags) {
  if (contexts.empty())
    return Result::InvalidContext;
  *event = new EventState();
  return Result::Success;
}

/// All work has finished, so every event has happened.
static Result useEvent(Event event) {
  return event ? synchronize(nullptr) : Result::InvalidValue;
}

static Result destroyEvent(Event event) {
  Result result = useEvent(event);
  delete event;
  return result;
}

template <auto getStandIn>
static Expected<decltype(getStandIn())> loadStandIn(const Driver &) {
  return getStandIn();
}

const Driver &Device::getDriver() {
  static const Driver driver = {
      .cuGetErrorName = getErrorName,
      .cuGetErrorString = getErrorString,
      .cuInit =
          [](unsigned flags) {
            return flags ? Result::InvalidValue : Result::Success;
          },
      .cuDriverGetVersion =
          [](int *version) {
            *version = 13000;
            return Result::Success;
          },
      .cuDeviceGet = getDevice,
      .cuDeviceGetAttribute = getAttribute,
      .cuDevicePrimaryCtxRetain = retainContext,
      .cuDevicePrimaryCtxRelease = [](DeviceHandle) { return Result::Success; },
      .cuCtxGetCurrent = getContext,
      .cuCtxPushCurrent = pushContext,
      .cuCtxPopCurrent = popContext,
      .cuCtxSynchronize = [] { return synchronize(nullptr); },
      .cuThreadExchangeStreamCaptureMode =
          [](CaptureMode *) { return Result::Success; },
      .cuModuleLoadDataEx = loadModule,
      .cuModuleGetFunction = getFunction,
      .cuModuleUnload = unloadModule,
      .cuLaunchKernel = launchKernel,
      .cuMemHostAlloc = allocatePinned,
      .cuMemHostGetDevicePointer = getPinnedAddress,
      .cuMemFreeHost = freePinned,
      .cuMemAllocAsync = allocateGlobal,
      .cuMemFreeAsync = freeGlobal,
      .cuMemcpyHtoDAsync = copyToDevice,
      .cuMemcpyDtoDAsync = copyOnDevice,
      .cuMemcpyDtoHAsync = copyToHost,
      .cuMemsetD8Async = fill,
      .cuStreamIsCapturing = getCaptureStatus,
      .cuStreamSynchronize = synchronize,
      .cuEventCreate = createEvent,
      .cuEventRecord = [](Event event, Stream) { return useEvent(event); },
      .cuEventQuery = useEvent,
      .cuEventSynchronize = useEvent,
      .cuEventDestroy = destroyEvent,
      .loadFFT = loadStandIn<getFFTStandIn>,
      .loadBLAS = loadStandIn<getBLASStandIn>,
      .loadSolver = loadStandIn<getSolverStandIn>,
  };
  return driver;
}
