add_executable(gpu-run
  Behaviour.cpp Benchmarks.cpp Checks.cpp Cuda.cpp Main.cpp Modules.cpp)
target_link_libraries(gpu-run PRIVATE nekc-timing ${CMAKE_DL_LIBS})
set_target_properties(gpu-run PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
