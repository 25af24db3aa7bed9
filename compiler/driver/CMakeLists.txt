nekc_mlir_library(nekc-pipeline Pipeline.cpp LINK nekc-cpu nekc-gpu)

find_package(CLI11 REQUIRED CONFIG)
nekc_library(nekc-driver
  Authorship.cpp
  CommandLine.cpp
  Compile.cpp
  Depfile.cpp
  Explain.cpp
  KernelChoices.cpp
  Lowering.cpp
  Targets.cpp
  LINK nekc-abi nekc-forms nekc-pipeline CLI11::CLI11)
