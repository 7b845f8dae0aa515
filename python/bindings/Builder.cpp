//===- Builder.cpp - Python's view of the function builder ----------------===//

#include "Compiler.h"
#include "Errors.h"
#include "argand/Compiler/DTypes.h"
#include "argand/Dialect/Transforms/FunctionBuilder.h"

#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace argand;
using namespace argand::python;
namespace nb = nanobind;
using namespace nb::literals;

namespace {
/// Holds its type apart from the IR, which may be gone before it is.
struct Tensor {
  Context context;
  mlir::Value value;
  SizedTensorType type;
};

using Tensors = std::vector<Tensor>;
using Sizes = std::vector<SizeExpr>;
using Axes = std::vector<int64_t>;
using Name = std::string;

class Builder {
public:
  FunctionBuilder &get() {
    if (finished)
      python::raise("Error", "the function is finished");
    return builder;
  }
  const Facts &getFacts() const { return builder.getFacts(); }
  mlir::Builder getAttributes() const { return mlir::Builder(context.get()); }

  /// Turns what Python passed into what `FunctionBuilder` takes.
  mlir::Value unwrap(const Tensor &tensor) const {
    if (tensor.context != context)
      python::raise("Error", "the value belongs to another builder");
    return tensor.value;
  }
  llvm::SmallVector<mlir::Value> unwrap(const Tensors &tensors) const {
    return llvm::map_to_vector(tensors,
                               [&](const Tensor &t) { return unwrap(t); });
  }
  static Shape unwrap(const Sizes &sizes) {
    return {sizes.begin(), sizes.end()};
  }
  template <typename T>
  static T unwrap(const T &plain) {
    return plain;
  }

  mlir::Type getElementType(const Name &dtype) const {
    std::optional<runtime::DType> known = runtime::parseDType(dtype);
    if (!known)
      python::raise("UnsupportedError",
                    "the dtype " + dtype + " is not supported");
    return toElementType(*known, context.get());
  }

  void raiseRefusal() {
    if (std::optional<Refusal> refusal = get().takeRefusal())
      python::raise(refusal->kind == Refusal::Kind::Shape ? "ShapeError"
                                                          : "UnsupportedError",
                    refusal->message);
  }

  Tensor wrap(mlir::Value value) {
    raiseRefusal();
    return {context, value, getTensorType(value)};
  }

  Module finish(const Tensors &results) {
    Module module{context, get().finish(unwrap(results))};
    finished = true;
    return module;
  }

private:
  Context context = createContext();
  FunctionBuilder builder{context.get(), "main"};
  bool finished = false;
};
} // namespace

/// Binds a method of `FunctionBuilder`, given the types that Python passes.
template <typename... Args, typename Method>
static auto forward(Method method) {
  return [method](Builder &b, const Args &...args) {
    return b.wrap((b.get().*method)(b.unwrap(args)...));
  };
}

/// The same for a method whose last argument is an element type.
template <typename... Args, typename Method>
static auto forwardWithDType(Method method) {
  return [method](Builder &b, const Args &...args, const Name &dtype) {
    return b.wrap(
        (b.get().*method)(b.unwrap(args)..., b.getElementType(dtype)));
  };
}

static Tensor constant(Builder &b, nb::handle value, const Name &dtype) {
  mlir::Builder attributes = b.getAttributes();
  llvm::SmallVector<mlir::Attribute> parts;
  if (PyComplex_Check(value.ptr())) {
    auto number = nb::cast<std::complex<double>>(value);
    parts = {attributes.getF64FloatAttr(number.real()),
             attributes.getF64FloatAttr(number.imag())};
  } else if (int64_t integer = value.is(Py_True);
             PyBool_Check(value.ptr()) ||
             (PyLong_Check(value.ptr()) && nb::try_cast(value, integer))) {
    parts = {attributes.getI64IntegerAttr(integer)};
  } else {
    parts = {attributes.getF64FloatAttr(nb::cast<double>(value))};
  }
  return b.wrap(b.get().constant(parts, b.getElementType(dtype)));
}

static void locate(Builder &b, const Name &file, unsigned line,
                   const Name &text) {
  mlir::Builder attributes = b.getAttributes();
  mlir::Location location = attributes.getUnknownLoc();
  if (!file.empty())
    location =
        mlir::FileLineColLoc::get(attributes.getStringAttr(file), line, 0);
  if (!text.empty())
    location = mlir::NameLoc::get(attributes.getStringAttr(text), location);
  b.get().setLocation(location);
}

void python::bindBuilder(nb::module_ &module) {
  nb::class_<Tensor>(module, "Value")
      .def_prop_ro("dtype",
                   [](const Tensor &t) {
                     return Name(
                         runtime::getName(toDType(t.type.getElementType())));
                   })
      .def_prop_ro("shape",
                   [](const Tensor &t) { return t.type.getShape().vec(); });

  using F = FunctionBuilder;
  using Bound = std::optional<SizeExpr>;
  using IntegerRange = mlir::Value (F::*)(const SizeExpr &, const SizeExpr &,
                                          int64_t, mlir::Type);
  using FloatRange = mlir::Value (F::*)(double, double, double, mlir::Type);
  nb::class_<Builder>(module, "Builder")
      .def(nb::init<>())
      .def("locate", locate)
      .def("argument",
           [](Builder &b, const Name &name, const Name &dtype,
              const Sizes &shape) {
             return b.wrap(
                 b.get().addArgument(name, shape, b.getElementType(dtype)));
           })
      .def("require",
           [](Builder &b, const Predicate &condition) {
             b.get().require(condition,
                             condition.str() +
                                 ", which its other constraints rule out");
             b.raiseRefusal();
           })
      .def("proves",
           [](Builder &b, const Predicate &condition) {
             return b.getFacts().proves(condition);
           })
      .def("constant", constant)
      .def("size_value", forward<SizeExpr>(&F::size))
      .def("arange", forwardWithDType<SizeExpr, SizeExpr, int64_t>(
                         static_cast<IntegerRange>(&F::arange)))
      .def("arange", forwardWithDType<double, double, double>(
                         static_cast<FloatRange>(&F::arange)))
      .def("convert", forwardWithDType<Tensor>(&F::convert))
      .def("elementwise", forwardWithDType<Name, Tensors>(&F::elementwise))
      .def("reduce", forwardWithDType<Name, Tensor, Axes, bool>(&F::reduce))
      .def("reshape", forward<Tensor, Sizes>(&F::reshape))
      .def("flatten", forward<Tensor, int64_t, int64_t>(&F::flatten))
      .def("unflatten", forward<Tensor, int64_t, Sizes>(&F::unflatten))
      .def("unsqueeze", forward<Tensor, int64_t>(&F::unsqueeze))
      .def("squeeze", forward<Tensor, Axes>(&F::squeeze))
      .def("expand", forward<Tensor, Sizes>(&F::expand))
      .def("permute", forward<Tensor, Axes>(&F::permute))
      .def("slice", forward<Tensor, int64_t, Bound, Bound, int64_t>(&F::slice),
           "x"_a, "axis"_a, "start"_a.none(), "end"_a.none(), "step"_a)
      .def("select", forward<Tensor, int64_t, SizeExpr>(&F::select))
      .def("concat", forwardWithDType<Tensors, int64_t>(&F::concat))
      .def("view_as_real", forward<Tensor>(&F::viewAsReal))
      .def("view_as_complex", forward<Tensor>(&F::viewAsComplex))
      .def("finish", &Builder::finish);
}
