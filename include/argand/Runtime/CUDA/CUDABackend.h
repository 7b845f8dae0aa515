//===- CUDABackend.h - Running kernels through a CUDA driver --------------===//

#ifndef ARGAND_RUNTIME_CUDA_CUDABACKEND_H
#define ARGAND_RUNTIME_CUDA_CUDABACKEND_H

#include "argand/Runtime/Backend.h"
#include "argand/Runtime/CUDA/Driver.h"

namespace argand::runtime {

/// Loads the PTX into the device's primary context, which PyTorch uses too. A
/// launch only joins the caller's stream, so it can be captured in a graph.
Expected<std::unique_ptr<Backend>>
loadCUDABackend(const Code &code, const cuda::Driver &driver, int ordinal);

} // namespace argand::runtime

#endif // ARGAND_RUNTIME_CUDA_CUDABACKEND_H
