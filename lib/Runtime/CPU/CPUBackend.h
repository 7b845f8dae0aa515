//===- CPUBackend.h - Running kernels on the host -------------------------===//

#ifndef ARGAND_LIB_RUNTIME_CPU_CPUBACKEND_H
#define ARGAND_LIB_RUNTIME_CPU_CPUBACKEND_H

#include "argand/Runtime/Backend.h"

namespace argand::runtime {

/// Loads `code.image` into this process, if the CPU can run it.
Expected<std::unique_ptr<Backend>> loadCPUBackend(const Code &code);

} // namespace argand::runtime

#endif // ARGAND_LIB_RUNTIME_CPU_CPUBACKEND_H
