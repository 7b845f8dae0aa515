//===- Package.cpp - Python's view of an .argand file ---------------------===//

#include "argand/Runtime/Package.h"

#include "Errors.h"
#include "Runtime.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <exception>

namespace nb = nanobind;
using namespace argand;
using namespace argand::runtime;

/// A weight's kind, names, dtype, shape, input and address.
using WeightRow =
    std::tuple<uint8_t, std::vector<std::string>, std::string,
               std::vector<int64_t>, std::optional<BufferId>, uintptr_t>;

static std::string toString(const nb::bytes &bytes) {
  return {bytes.c_str(), bytes.size()};
}

[[noreturn]] static void raiseFileError(const Error &error) {
  if (error.kind == Error::Kind::System)
    python::raise("FileError", error.message);
  python::raise(error);
}

static void save(const nb::bytes &path, std::vector<Plan> plans,
                 const std::vector<WeightRow> &weights,
                 const std::vector<std::string> &constraints,
                 const std::map<std::string, nb::bytes> &attachments) {
  Package package{.plans = std::move(plans), .constraints = constraints};
  package.weights.reserve(weights.size());
  for (const auto &[kind, names, dtypeName, shape, input, address] : weights) {
    std::optional<DType> dtype = parseDType(dtypeName);
    if (!dtype)
      python::raise("UnsupportedError", "a weight has dtype " + dtypeName);
    package.weights.push_back({static_cast<Weight::Kind>(kind), names, *dtype,
                               shape, input,
                               reinterpret_cast<void *>(address)});
  }
  for (const auto &[name, text] : attachments)
    package.attachments[name] = toString(text);

  auto write = [&, file = toString(path)] {
    nb::gil_scoped_release unlocked;
    return savePackage(package, file);
  };
  if (MaybeError error = write())
    raiseFileError(*error);
}

static nb::tuple load(const nb::bytes &path, const nb::callable &allocate) {
  std::exception_ptr exception;
  auto allocateWeight = [&](const Weight &weight) -> void * {
    nb::gil_scoped_acquire locked;
    // An exception must not unwind through the runtime.
    try {
      return reinterpret_cast<void *>(nb::cast<uintptr_t>(
          allocate(weight.input, weight.shape, getName(weight.dtype))));
    } catch (...) {
      exception = std::current_exception();
      return nullptr;
    }
  };
  auto read = [&, file = toString(path)] {
    nb::gil_scoped_release unlocked;
    return loadPackage(file, allocateWeight);
  };
  Expected<Package> package = read();
  if (exception)
    std::rethrow_exception(exception);
  if (!package)
    raiseFileError(package.takeError());

  // Texts go as bytes, since nothing has checked that they are UTF-8.
  auto toBytes = [](const std::string &text) {
    return nb::bytes(text.data(), text.size());
  };
  auto toList = [&](const std::vector<std::string> &texts) {
    nb::list list;
    for (const std::string &text : texts)
      list.append(toBytes(text));
    return list;
  };
  nb::list weights;
  for (const Weight &weight : package->weights)
    weights.append(nb::make_tuple(static_cast<int>(weight.kind),
                                  toList(weight.names), getName(weight.dtype),
                                  weight.shape, weight.input));
  nb::dict attachments;
  for (const auto &[name, text] : package->attachments)
    attachments[toBytes(name)] = toBytes(text);
  return nb::make_tuple(std::move(package->plans), weights,
                        toList(package->constraints), attachments);
}

void python::bindPackage(nb::module_ &module) {
  module.def("save_package", save);
  module.def("load_package", load);
  module.def("has_dtype", [](std::string_view name) {
    return parseDType(name).has_value();
  });
}
