# The examples of docs/petsc.md.
cmake_minimum_required(VERSION 3.25)
project(nekc-petsc-examples LANGUAGES C)

# The hint finds the checkout's own build.
find_package(nekc REQUIRED HINTS "${PROJECT_SOURCE_DIR}/../../build")
find_package(MPI REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PETSc REQUIRED IMPORTED_TARGET GLOBAL PETSc>=3.18)
target_link_libraries(PkgConfig::PETSc INTERFACE MPI::MPI_C)

foreach(name solid wave)
  nekc_add_library(${name}-kernels ${name}/${name}.nek)
  add_executable(${name} ${name}/${name}.c)
  target_link_libraries(${name} PRIVATE ${name}-kernels nekc::nek PkgConfig::PETSc)
endforeach()
