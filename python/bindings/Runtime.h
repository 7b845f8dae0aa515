//===- Runtime.h - Python's view of the runtime ---------------------------===//

#ifndef ARGAND_PYTHON_BINDINGS_RUNTIME_H
#define ARGAND_PYTHON_BINDINGS_RUNTIME_H

#include <nanobind/nanobind.h>

namespace argand::python {

/// Defines the classes `Plan`, `Executable` and `Simulation`.
void bindRuntime(nanobind::module_ &module);

} // namespace argand::python

#endif // ARGAND_PYTHON_BINDINGS_RUNTIME_H
