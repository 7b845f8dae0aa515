//===- Errors.cpp - Raising the classes of argand.errors ------------------===//

#include "Errors.h"

#include <nanobind/nanobind.h>

namespace nb = nanobind;

void argand::python::raise(const char *errorClass, const std::string &message) {
  nb::object type = nb::module_::import_("argand.errors").attr(errorClass);
  // Unlike `PyErr_SetString`, this accepts a message that is not valid UTF-8.
  PyErr_Format(type.ptr(), "%s", message.c_str());
  throw nb::python_error();
}

void argand::python::raise(const runtime::Error &error) {
  switch (error.kind) {
  case runtime::Error::Kind::Shape:
    raise("ShapeError", error.message);
  case runtime::Error::Kind::Unsupported:
    raise("UnsupportedError", error.message);
  case runtime::Error::Kind::Format:
    raise("FormatError", error.message);
  default:
    raise("Error", error.message);
  }
}
