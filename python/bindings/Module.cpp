//===- Module.cpp - The extension module argand._native -------------------===//

#include "Compiler.h"
#include "Runtime.h"

using namespace argand::python;

NB_MODULE(_native, module) {
  bindRuntime(module);
  bindSizes(module);
  bindCompiler(module);
  bindBuilder(module);
}
