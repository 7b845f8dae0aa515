//===- Backend.cpp - Choosing the backend for a plan's code ---------------===//

#include "argand/Runtime/Backend.h"

#include "CPU/CPUBackend.h"
#include "argand/Runtime/CUDA/CUDABackend.h"

using namespace argand;
using namespace argand::runtime;

Expected<std::unique_ptr<Backend>> runtime::loadBackend(const Code &code,
                                                        int gpu) {
  if (code.device == Device::CPU)
    return loadCPUBackend(code);
  Expected<cuda::Driver> driver = cuda::loadDriver();
  if (!driver)
    return driver.takeError();
  return loadCUDABackend(code, *driver, gpu);
}
