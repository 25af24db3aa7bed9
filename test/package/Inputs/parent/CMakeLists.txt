# Fetches nekc from the git URL in URL, and builds the Helmholtz example with it.
cmake_minimum_required(VERSION 3.25)
project(parent LANGUAGES C CXX)

include(FetchContent)
FetchContent_Declare(nekc GIT_REPOSITORY "${URL}" GIT_TAG main)
FetchContent_MakeAvailable(nekc)

if(CMAKE_BUILD_TYPE OR CMAKE_EXPORT_COMPILE_COMMANDS OR CMAKE_CXX_STANDARD
   OR CMAKE_RUNTIME_OUTPUT_DIRECTORY OR DEFINED MLIR_DIR OR DEFINED CPACK_GENERATOR)
  message(FATAL_ERROR "nekc has changed its parent's settings")
endif()
if(TARGET runtime-test OR TARGET nekc-syntax OR TARGET intrinsics_gen)
  message(FATAL_ERROR "nekc's tests or inner targets are in its parent")
endif()

set(example "${nekc_SOURCE_DIR}/examples/helmholtz")
nekc_add_library(kernels "${example}/helmholtz.nek" DEFINES P=2)
add_executable(solve "${example}/solve.c")
target_compile_definitions(solve PRIVATE P=2)
target_link_libraries(solve PRIVATE kernels nekc::nek)

add_executable(adapt "${nekc_SOURCE_DIR}/examples/adaptive/adapt.c")
target_link_libraries(adapt PRIVATE nekc::jit m)
