add_executable(list-names ListNames.cpp)
target_link_libraries(list-names PRIVATE nekc-sema)
set_target_properties(list-names PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
