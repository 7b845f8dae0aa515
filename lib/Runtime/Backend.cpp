//===- Backend.cpp - Choosing the backend for a plan's code ---------------===//

#include "argand/Runtime/Backend.h"

#include "CPU/CPUBackend.h"
#include "Message.h"

using namespace argand;
using namespace argand::runtime;

Expected<std::unique_ptr<Backend>> runtime::loadBackend(const Code &code) {
  if (code.device == Device::CPU)
    return loadCPUBackend(code);
  return makeError(Error::Kind::Unsupported, "the program was compiled for ",
                   code.architecture,
                   ", but this version of Argand runs only CPU programs");
}
