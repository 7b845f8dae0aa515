//===- NoPolly.cpp - Stands in for an optimizer that Argand does not use --===//
//
// lld's link-time optimization refers to Polly if LLVM was built with it.
//
//===----------------------------------------------------------------------===//

#include "llvm/Plugins/PassPlugin.h"

llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder &) {}};
}
