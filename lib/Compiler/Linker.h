//===- Linker.h - From an object file to a shared object ------------------===//

#ifndef ARGAND_LIB_COMPILER_LINKER_H
#define ARGAND_LIB_COMPILER_LINKER_H

#include "llvm/Support/Error.h"

namespace argand {

/// Links with lld, in this process. Both files are ELF, given as their bytes.
llvm::Expected<std::string> linkSharedObject(llvm::StringRef object);

} // namespace argand

#endif // ARGAND_LIB_COMPILER_LINKER_H
