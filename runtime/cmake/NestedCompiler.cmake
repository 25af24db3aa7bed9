# Inside another project, the compiler is a build of its own. It needs the C++
# compiler that built MLIR, must run on this machine, and would fill the parent
# with LLVM's targets and settings. Its exported targets are imported here.

set(NEKC_NESTED_OPTIONS "" CACHE STRING "Options for the compiler's own CMake build")
set(nested ${PROJECT_BINARY_DIR}/build)
message(STATUS "Configuring the nekc compiler in ${nested}")
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env --unset=CXX --unset=CMAKE_TOOLCHAIN_FILE
          ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${nested}
          -G ${CMAKE_GENERATOR} -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
          -DCMAKE_BUILD_TYPE=Release -DCMAKE_CONFIGURATION_TYPES=Release
          "-DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}"
          -DNEKC_BUILD_TESTS=OFF ${NEKC_NESTED_OPTIONS}
  RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
if(failed)
  message(FATAL_ERROR "${log}\nFor libnek alone, set NEKC_BUILD_COMPILER to OFF.")
endif()

include(${nested}/lib/cmake/nekc/nekc-compiler-targets.cmake)
get_directory_property(targets IMPORTED_TARGETS)
list(FILTER targets INCLUDE REGEX "^nekc::")
set(files)
foreach(target IN LISTS targets)
  get_target_property(file ${target} IMPORTED_LOCATION_RELEASE)
  list(APPEND files ${file})
endforeach()

add_custom_target(nekc-compiler
  COMMAND ${CMAKE_COMMAND} --build ${nested} --config Release
  BYPRODUCTS ${files} USES_TERMINAL VERBATIM)
foreach(target IN LISTS targets)
  set_target_properties(${target} PROPERTIES IMPORTED_GLOBAL ON)
  add_dependencies(${target} nekc-compiler)
endforeach()
