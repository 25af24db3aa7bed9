add_executable(threads-bench EXCLUDE_FROM_ALL Main.cpp)
target_include_directories(threads-bench PRIVATE ..)
target_link_libraries(threads-bench PRIVATE nekc-timing ${CMAKE_DL_LIBS})
set_target_properties(threads-bench PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
