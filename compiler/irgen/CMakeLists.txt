nekc_mlir_library(nekc-irgen BlockBuilder.cpp IRGen.cpp KernelBuilder.cpp
  Samples.cpp LINK nekc-dialect)
