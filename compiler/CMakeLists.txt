find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)

# nekc_library(<name> <source>... [LINK <library>...])
# A static library whose headers are included as "<folder>/<Header>.h".
function(nekc_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" LINK)
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/compiler)
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
  # It also goes into the shared libraries.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

add_library(nekc-llvm INTERFACE)
target_include_directories(nekc-llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(nekc-llvm INTERFACE LLVM)

# Each folder depends only on those above it.
add_subdirectory(element)
add_subdirectory(algebra)
add_subdirectory(frontend)
add_subdirectory(dialect)
add_subdirectory(transforms)
add_subdirectory(irgen)
add_subdirectory(schedule)
add_subdirectory(cpu)
add_subdirectory(gpu)
add_subdirectory(driver)
add_subdirectory(jit)
add_subdirectory(builder)
add_subdirectory(harness)
add_subdirectory(tools)
