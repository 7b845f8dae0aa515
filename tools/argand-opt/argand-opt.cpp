//===- argand-opt.cpp - Runs Argand's passes on MLIR text -----------------===//

#include "argand/Compiler/Pipelines.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  argand::registerDialects(registry);
  mlir::registerTransformsPasses();
  argand::registerPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Argand's pass driver\n", registry));
}
