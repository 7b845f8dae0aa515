//===- Executable.cpp - Loading a plan, and admitting its calls -----------===//

#include "argand/Runtime/Executable.h"

#include "Call.h"
#include "Checks.h"
#include "Overlap.h"
#include "argand/Runtime/Message.h"

using namespace argand::runtime;

Expected<std::vector<TensorView>> Allocator::perform(const ExternalCall &call,
                                                     std::span<const int64_t>,
                                                     std::span<const Operand>) {
  return makeError(Error::Kind::Program, "the program leaves '", call.callee,
                   "' to its caller, which cannot do that");
}

Expected<Executable> Executable::load(Plan plan, int gpu) {
  Expected<std::unique_ptr<Backend>> backend = loadBackend(plan.code, gpu);
  if (!backend)
    return backend.takeError();
  return load(std::move(plan), std::move(*backend));
}

Expected<Executable> Executable::load(Plan plan,
                                      std::unique_ptr<Backend> backend) {
  Executable executable(std::move(plan), std::move(backend));
  for (const Step &step : executable.plan.steps) {
    executable.readCount += std::holds_alternative<ReadSize>(step);
    if (const auto *call = std::get_if<LibraryCall>(&step))
      if (MaybeError error = executable.backend->prepare(call->routine))
        return std::move(*error);
    const auto *launch = std::get_if<Launch>(&step);
    if (!launch)
      continue;
    std::vector<EntryHandle> &entries = executable.entries.emplace_back();
    for (const Variant &variant : launch->variants) {
      Expected<EntryHandle> entry =
          executable.backend->findEntry(variant.entry);
      if (!entry)
        return entry.takeError();
      entries.push_back(*entry);
    }
  }
  executable.restrictsLayouts = runtime::restrictsLayouts(executable.plan);
  executable.isAsynchronous = executable.backend->isAsynchronous();
  if (executable.isAsynchronous) {
    Expected<Status> status = executable.createStatus();
    if (!status)
      return status.takeError();
    executable.status = std::move(*status);
  }
  return executable;
}

MaybeError Executable::run(std::span<const TensorView> inputs,
                           Allocator &allocator,
                           const RunOptions &options) const {
  Expected<SizeValues> sizes = checkCall(plan, inputs);
  if (!sizes)
    return sizes.takeError();
  if (restrictsLayouts)
    if (MaybeError error = checkLayouts(plan, inputs))
      return error;
  if (readCount > 0)
    if (MaybeError error = backend->checkCanWait(options.stream))
      return makeError(error->kind,
                       "the program must wait for a size that comes from "
                       "data, but ",
                       error->message);

  auto call = [&](const Status &status) {
    return Call(*this, inputs, std::move(*sizes), status, allocator, options)
        .run();
  };
  if (plan.assertions.empty())
    return call(status);
  if (!isAsynchronous && !options.status) {
    Expected<Status> own = createStatus();
    return own ? call(*own) : own.takeError();
  }
  const Status &lasting = options.status ? *options.status : status;
  if (MaybeError error = lasting.take())
    return makeError(error->kind, "in an earlier call, ", error->message);
  return call(lasting);
}

MaybeError Executable::check(const RunOptions &options) const {
  if (MaybeError error = backend->checkCanWait(options.stream))
    return makeError(error->kind, "a check must wait for the GPU, but ",
                     error->message);
  if (MaybeError error = backend->wait(options.stream))
    return error;
  return (options.status ? *options.status : status).take();
}
