//===- Torch.cpp - Reading and making PyTorch's tensors -------------------===//

#include "Torch.h"

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace nb::literals;
using namespace argand;
using namespace argand::python;
using runtime::DType;

static constexpr int dtypeCount = static_cast<int>(DType::Complex128) + 1;

static nb::object intern(std::string_view text) {
  return nb::module_::import_("sys").attr("intern")(text);
}

static nb::object take(PyObject *result) {
  if (!result)
    nb::raise_python_error();
  return nb::steal(result);
}

static nb::object get(nb::handle object, nb::handle name) {
  return take(PyObject_GetAttr(object.ptr(), name.ptr()));
}

static nb::object call(nb::handle object, nb::handle method) {
  return take(PyObject_CallMethodNoArgs(object.ptr(), method.ptr()));
}

static bool isTrue(const nb::object &flag) { return flag.ptr() == Py_True; }

static void readIntegers(const nb::object &object,
                         llvm::SmallVectorImpl<int64_t> &values) {
  // `torch.Size` is a subclass of tuple, which a conversion would copy.
  for (nb::handle item : nb::cast<nb::tuple>(object))
    values.push_back(nb::cast<int64_t>(item));
}

nb::tuple python::toTuple(std::span<const int64_t> values) {
  nb::list items;
  for (int64_t value : values)
    items.append(value);
  return nb::tuple(items);
}

Torch::Torch()
    : names{intern("data_ptr"),  intern("device"), intern("dtype"),
            intern("is_conj"),   intern("is_cpu"), intern("is_neg"),
            intern("is_nested"), intern("layout"), intern("requires_grad"),
            intern("shape"),     intern("stride")} {
  nb::module_ torch = nb::module_::import_("torch");
  for (int i = 0; i < dtypeCount; ++i) {
    nb::object name = intern(getName(static_cast<DType>(i)));
    dtypes.push_back({name, torch.attr(name)});
  }
  empty = torch.attr("empty");
  emptyKeywords = nb::make_tuple(names.dtype, names.device);
  strided = torch.attr("strided");
  tensorClass = torch.attr("Tensor");
  parameterClass = torch.attr("nn").attr("Parameter");
}

std::optional<DType> Torch::getDType(nb::handle tensor) const {
  nb::object type = get(tensor, names.dtype);
  for (size_t i = 0; i < dtypes.size(); ++i)
    if (dtypes[i].dtype.is(type))
      return static_cast<DType>(i);
  return std::nullopt;
}

void *Torch::getAddress(nb::handle tensor) const {
  return reinterpret_cast<void *>(
      nb::cast<uintptr_t>(call(tensor, names.dataPtr)));
}

runtime::TensorView Torch::read(nb::handle tensor, DType type,
                                Layout &layout) const {
  layout = {};
  readIntegers(get(tensor, names.shape), layout.shape);
  readIntegers(call(tensor, names.stride), layout.strides);
  return {.data = getAddress(tensor),
          .dtype = type,
          .shape = layout.shape,
          .strides = layout.strides,
          .conjugated = isComplex(type) && isTrue(call(tensor, names.isConj)),
          .negated = isTrue(call(tensor, names.isNeg))};
}

bool Torch::isOrdinary(nb::handle value, nb::handle device, bool isCPU,
                       bool mayNeedGradient) const {
  return (value.type().is(tensorClass) || value.type().is(parameterClass)) &&
         get(value, names.layout).is(strided) &&
         !isTrue(get(value, names.isNested)) &&
         (isCPU ? isTrue(get(value, names.isCPU))
                : get(value, names.device).equal(device)) &&
         (mayNeedGradient || !isTrue(get(value, names.requiresGrad)));
}

nb::object Torch::allocate(std::span<const int64_t> shape, DType type,
                           nb::handle device) const {
  // PyTorch parses separate sizes faster than a tuple.
  llvm::SmallVector<nb::object, 6> sizes;
  for (int64_t size : shape)
    sizes.push_back(nb::int_(size));
  if (shape.empty())
    sizes.push_back(nb::tuple());
  llvm::SmallVector<PyObject *, 8> arguments;
  for (const nb::object &size : sizes)
    arguments.push_back(size.ptr());
  arguments.append(
      {dtypes[static_cast<size_t>(type)].dtype.ptr(), device.ptr()});
  return take(PyObject_Vectorcall(empty.ptr(), arguments.data(), sizes.size(),
                                  emptyKeywords.ptr()));
}

void python::bindTensors(nb::module_ &module) {
  auto construct = [](TensorSource *self, const nb::object &device) {
    new (self) TensorSource{
        {}, device, nb::cast<std::string_view>(device.attr("type")) == "cpu"};
  };
  auto allocate = [](const TensorSource &self,
                     const std::vector<int64_t> &shape, std::string_view name) {
    if (std::optional<DType> type = runtime::parseDType(name))
      return self.torch.allocate(shape, *type, self.device);
    throw nb::value_error("unknown dtype");
  };
  auto areOrdinary = [](const TensorSource &self, const nb::tuple &values,
                        bool mayNeedGradients) {
    for (nb::handle value : values)
      if (!self.torch.isOrdinary(value, self.device, self.isCPU,
                                 mayNeedGradients))
        return false;
    return true;
  };
  nb::class_<TensorSource>(module, "Tensors")
      .def("__init__", construct, "device"_a)
      .def("__call__", allocate)
      .def("are_ordinary", areOrdinary);
}
