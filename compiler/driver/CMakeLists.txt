nekc_mlir_library(nekc-pipeline Pipeline.cpp LINK nekc-cpu nekc-gpu)

# nekc writes nek_module.h beside its objects, so it carries that text.
set(runtime_include ${PROJECT_SOURCE_DIR}/runtime/include)
set_property(DIRECTORY APPEND PROPERTY
  CMAKE_CONFIGURE_DEPENDS ${runtime_include}/nek_module.h)
file(READ ${runtime_include}/nek_module.h runtime_header)
file(CONFIGURE OUTPUT RuntimeHeader.inc
  CONTENT "R\"header(@runtime_header@)header\"\n" @ONLY)

find_package(CLI11 REQUIRED CONFIG)

nekc_library(nekc-driver
  Abi.cpp
  Authorship.cpp
  Codegen.cpp
  CommandLine.cpp
  Compile.cpp
  Cpu.cpp
  Depfile.cpp
  Descriptor.cpp
  Divisions.cpp
  Errors.cpp
  Explain.cpp
  Fortran.cpp
  Gpu.cpp
  GpuImage.cpp
  Header.cpp
  KernelChoices.cpp
  Knobs.cpp
  Linker.cpp
  Loader.cpp
  Lowering.cpp
  Machine.cpp
  MergeObjects.cpp
  OutputFiles.cpp
  Ptx.cpp
  RegisterUse.cpp
  RotateLoops.cpp
  SplitBlocks.cpp
  Symmetry.cpp
  Targets.cpp
  Toolkit.cpp
  TuningFile.cpp
  TuningKey.cpp
  VectorMath.cpp
  Workspace.cpp
  LINK nekc-frontend nekc-irgen nekc-pipeline nekc-llvm CLI11::CLI11)
target_include_directories(nekc-driver PRIVATE
  ${runtime_include} ${CMAKE_CURRENT_BINARY_DIR})
