//===- Threads.h - Spreading a kernel's work over threads -----------------===//
//
// The threads are libgomp's, which PyTorch uses too. A second pool would
// compete for the cores with the first one's spinning threads.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_LIB_RUNTIME_CPU_THREADS_H
#define ARGAND_LIB_RUNTIME_CPU_THREADS_H

#include "argand/Runtime/Backend.h"

namespace argand::runtime {

/// Calls a CPU kernel on disjoint ranges that cover its work, and waits for
/// them. A cheap launch stays on the calling thread.
void runOnThreads(const Dispatch &dispatch);

} // namespace argand::runtime

#endif // ARGAND_LIB_RUNTIME_CPU_THREADS_H
