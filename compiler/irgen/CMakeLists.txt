nekc_mlir_library(nekc-irgen BlockBuilder.cpp IRGen.cpp KernelBuilder.cpp
  LINK nekc-dialect)
