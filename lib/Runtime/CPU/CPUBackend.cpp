//===- CPUBackend.cpp - Running kernels on the host -----------------------===//

#include "CPU/CPUBackend.h"

#include "CPU/Features.h"
#include "CPU/SharedObject.h"
#include "CPU/Threads.h"
#include "argand/Runtime/CPU/Libraries.h"
#include "argand/Runtime/Message.h"

using namespace argand;
using namespace argand::runtime;

namespace {
class CPUBackend final : public Backend {
public:
  MaybeError load(const Code &code);

  Expected<EntryHandle> findEntry(const std::string &name) const override {
    if (void *entry = kernels.find(name))
      return entry;
    return makeError(Error::Kind::Program, "the program's code lacks '", name,
                     "'");
  }

  MaybeError launch(const Dispatch &dispatch) const override {
    using Kernel = void(const int64_t *parameters, int64_t begin, int64_t end);
    auto *kernel = reinterpret_cast<Kernel *>(dispatch.entry);
    Team(dispatch.threads, dispatch.cost)
        .spread(dispatch.work, [&](Team, int64_t begin, int64_t end) {
          kernel(dispatch.parameters.data(), begin, end);
        });
    return std::nullopt;
  }

  MaybeError prepare(Routine routine) override { return prepareOnCPU(routine); }

  MaybeError perform(const Work &work,
                     const Resources &resources) const override {
    return performOnCPU(work, resources);
  }

private:
  MaybeError fillImports(std::span<const std::string> names);

  SharedObject sleef;
  SharedObject kernels;
};
} // namespace

MaybeError CPUBackend::load(const Code &code) {
  if (code.image.empty())
    return std::nullopt;

  std::vector<std::string> missing;
  for (const std::string &feature : code.features)
    if (!hostHasFeature(feature))
      missing.push_back(feature);
  if (!missing.empty())
    return makeError(Error::Kind::Unsupported, "the program was compiled for ",
                     code.architecture, ", but this CPU lacks ", join(missing));

  Expected<SharedObject> object = SharedObject::openImage(code.image);
  if (!object)
    return object.takeError();
  kernels = std::move(*object);
  return fillImports(code.imports);
}

MaybeError CPUBackend::fillImports(std::span<const std::string> names) {
  if (names.empty())
    return std::nullopt;

  Expected<SharedObject> library = SharedObject::open("libsleef.so.3");
  if (!library)
    return makeError(Error::Kind::System,
                     "the program needs the SLEEF math library: ",
                     library.takeError().message);
  sleef = std::move(*library);

  for (const std::string &name : names) {
    void *function = sleef.find(name);
    if (!function)
      return makeError(Error::Kind::Unsupported,
                       "the installed SLEEF math library lacks '", name, "'");
    Expected<EntryHandle> pointer = findEntry("argand_import_" + name);
    if (!pointer)
      return pointer.takeError();
    *static_cast<void **>(*pointer) = function;
  }
  return std::nullopt;
}

Expected<std::unique_ptr<Backend>> runtime::loadCPUBackend(const Code &code) {
  auto backend = std::make_unique<CPUBackend>();
  if (MaybeError error = backend->load(code))
    return std::move(*error);
  return std::unique_ptr<Backend>(std::move(backend));
}
