# gpu-run takes its meshes from here, and must not need LLVM.
nekc_library(nekc-mesh Mesh.cpp LINK nekc-element)

find_package(Eigen3 REQUIRED NO_MODULE)
nekc_library(nekc-oracle Adjacency.cpp Dense.cpp Patch.cpp Sampling.cpp
  LINK nekc-mesh nekc-program Eigen3::Eigen)
target_include_directories(nekc-oracle PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
