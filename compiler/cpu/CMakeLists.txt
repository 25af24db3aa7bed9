nekc_tablegen(generated Passes.td cpu/Passes.h.inc -gen-pass-decls -name Cpu)
nekc_tablegen(generated Passes.td docs/cpu.md -gen-pass-doc)

nekc_mlir_library(nekc-cpu
  ConvertToLLVM.cpp
  LineEmitter.cpp LoopedSweep.cpp LowerToLoops.cpp Prefetcher.cpp Schedule.cpp
  Scratch.cpp SimdBuilder.cpp StraightLine.cpp SweepPlan.cpp Transfer.cpp
  ${generated}
  LINK nekc-transforms)
target_include_directories(nekc-cpu PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)

nekc_mlir_library(nekc-pipeline ../driver/Pipeline.cpp LINK nekc-cpu)
