//===- Errors.h - Raising the classes of argand.errors --------------------===//

#ifndef ARGAND_PYTHON_BINDINGS_ERRORS_H
#define ARGAND_PYTHON_BINDINGS_ERRORS_H

#include "argand/Runtime/Error.h"

#include <string>

namespace argand::python {

/// Raises the class of `argand.errors` called `errorClass`, such as
/// "ShapeError", by throwing. The caller must hold the GIL.
[[noreturn]] void raise(const char *errorClass, const std::string &message);
/// Raises the class for the error's kind.
[[noreturn]] void raise(const runtime::Error &error);

} // namespace argand::python

#endif // ARGAND_PYTHON_BINDINGS_ERRORS_H
