nekc_mlir_library(nekc-irgen IRGen.cpp KernelBuilder.cpp LINK nekc-dialect)
