cmake_minimum_required(VERSION 3.25)
project(helmholtz LANGUAGES C)

cmake_path(SET nekc NORMALIZE "${PROJECT_SOURCE_DIR}/../..")
set(NEKC_BUILD_DIR "${nekc}/build" CACHE PATH "A finished build of nekc")
set(P 4 CACHE STRING "The polynomial degree")
include("${nekc}/runtime/cmake/NekcAddLibrary.cmake")

nekc_add_library(kernels helmholtz.nek DEFINES P=${P})
add_executable(solve solve.c)
target_compile_definitions(solve PRIVATE P=${P})
target_link_libraries(solve PRIVATE kernels nekc::nek)
