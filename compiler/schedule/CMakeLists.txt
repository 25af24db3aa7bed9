nekc_mlir_library(nekc-schedule
  Arguments.cpp ElementLoop.cpp LaneBuilder.cpp LineEmitter.cpp LoopedSweep.cpp
  PointFunction.cpp Schedule.cpp Scratch.cpp Steps.cpp StraightLine.cpp
  SweepPlan.cpp ToLLVM.cpp
  LINK nekc-transforms)
target_include_directories(nekc-schedule PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include)
