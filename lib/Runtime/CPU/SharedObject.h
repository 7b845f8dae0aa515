//===- SharedObject.h - A library loaded into this process ----------------===//

#ifndef ARGAND_LIB_RUNTIME_CPU_SHAREDOBJECT_H
#define ARGAND_LIB_RUNTIME_CPU_SHAREDOBJECT_H

#include "argand/Runtime/Error.h"

#include <memory>
#include <string>
#include <string_view>

namespace argand::runtime {

/// Owns a reference to a library, whose symbols stay out of the global scope.
class SharedObject {
public:
  /// An object with no symbols.
  SharedObject() = default;

  /// Loads a library by path, or by name from the system's search path.
  static Expected<SharedObject> open(const std::string &name);
  /// Loads a library from its bytes. It writes no file and holds no descriptor.
  static Expected<SharedObject> openImage(std::string_view image);

  /// The address of a symbol, or null.
  void *find(const std::string &name) const;

private:
  struct Closer {
    void operator()(void *handle) const;
  };
  std::unique_ptr<void, Closer> handle;
};

} // namespace argand::runtime

#endif // ARGAND_LIB_RUNTIME_CPU_SHAREDOBJECT_H
