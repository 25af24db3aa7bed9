cmake_minimum_required(VERSION 3.25)
project(helmholtz LANGUAGES C)

# The hint finds the checkout's own build.
find_package(nekc REQUIRED HINTS "${PROJECT_SOURCE_DIR}/../../build")
set(P 4 CACHE STRING "The polynomial degree")

nekc_add_library(kernels helmholtz.nek DEFINES P=${P})
add_executable(solve solve.c)
target_compile_definitions(solve PRIVATE P=${P})
target_link_libraries(solve PRIVATE kernels nekc::nek)
