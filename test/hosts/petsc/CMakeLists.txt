cmake_minimum_required(VERSION 3.25)
project(nekc-petsc-checks LANGUAGES C)

set(CMAKE_C_STANDARD 99)
add_compile_options(-Wall -Wextra -Wno-unused-parameter)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
find_package(nekc REQUIRED)
# So that the adapter's own warnings show.
set_target_properties(nekc::nek PROPERTIES SYSTEM OFF)
add_subdirectory(../../../examples/petsc examples)
# The generated headers have names of their own style.
set_target_properties(solid-kernels wave-kernels PROPERTIES SYSTEM ON)

add_library(common STATIC common.c)
target_link_libraries(common PUBLIC nekc::nek PkgConfig::PETSc m ${CMAKE_DL_LIBS})
foreach(name changes compare measures structure)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE common)
endforeach()
