cmake_minimum_required(VERSION 3.25)
project(mfem-bench LANGUAGES CXX)

set(MFEM_PREFIX "" CACHE PATH "The conda environment that holds MFEM 4.8")

# The kernels go first, so that the linker keeps their optimised copies of inline functions.
add_executable(bench MassKernels.cpp DiffusionKernels.cpp Main.cpp)
set_target_properties(bench PROPERTIES CXX_STANDARD 17)
target_compile_options(bench PRIVATE -O3 -march=native)
target_include_directories(bench PRIVATE ..)
target_include_directories(bench SYSTEM PRIVATE ${MFEM_PREFIX}/include
                                                ${MFEM_PREFIX}/include/mfem)
target_link_directories(bench PRIVATE ${MFEM_PREFIX}/lib)
target_link_libraries(bench PRIVATE mfem HYPRE mpi)
