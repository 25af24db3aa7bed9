find_package(GTest REQUIRED)

# nekc_unit_test(<name> <source>... LINK <library>...)
# A GoogleTest program, built as build/test/bin/<name>.
function(nekc_unit_test name)
  if(NOT name MATCHES "-test$")
    message(FATAL_ERROR "lit would not run ${name}: its name must end in -test")
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" LINK)
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${ARG_LINK} GTest::gtest_main)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
endfunction()

add_subdirectory(element)
add_subdirectory(algebra)
add_subdirectory(forms)
add_subdirectory(builder)
add_subdirectory(grammar)
add_subdirectory(runtime)
add_subdirectory(simulator)
add_subdirectory(gpu)

option(NEKC_BUILD_FUZZER "Build the front end's libFuzzer target" OFF)
if(NEKC_BUILD_FUZZER)
  add_subdirectory(fuzz)
endif()
