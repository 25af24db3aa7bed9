nekc_library(nekc-backend
  Machine.cpp
  RotateLoops.cpp
  cpu/Codegen.cpp
  cpu/Cpu.cpp
  cpu/Linker.cpp
  cpu/Loader.cpp
  cpu/MergeObjects.cpp
  cpu/RegisterUse.cpp
  cpu/SplitBlocks.cpp
  cpu/VectorMath.cpp
  cuda/Gpu.cpp
  cuda/GpuImage.cpp
  cuda/Ptx.cpp
  cuda/Toolkit.cpp
  LINK nekc-cpu nekc-support)
