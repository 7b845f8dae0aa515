//===- ArgandPlugin.cpp - Argand's dialect and passes, for mlir-opt -------===//

#include "argand/Compiler/Pipelines.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Config/llvm-config.h"

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Argand", LLVM_VERSION_STRING,
          [](mlir::DialectRegistry *registry) {
            argand::registerDialects(*registry);
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Argand", LLVM_VERSION_STRING,
          argand::registerPasses};
}
