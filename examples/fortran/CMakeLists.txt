cmake_minimum_required(VERSION 3.25)
project(poisson LANGUAGES Fortran)

# The hint finds the checkout's own build.
find_package(nekc REQUIRED HINTS "${PROJECT_SOURCE_DIR}/../../build")
find_package(OpenMP REQUIRED)

nekc_add_library(kernels poisson.nek FORTRAN OPTIONS --cut coefficients)
add_executable(solve solve.f90)
target_link_libraries(solve PRIVATE kernels OpenMP::OpenMP_Fortran)
