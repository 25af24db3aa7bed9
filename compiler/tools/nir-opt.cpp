// Runs any of nekc's passes on NektarIR.

#include "driver/Pipeline.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  nekc::registerDialects(registry);
  nekc::registerPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "NektarIR optimiser\n", registry));
}
