cmake_minimum_required(VERSION 3.25)
project(nekc-in-mfem LANGUAGES C CXX)

set(MFEM_PREFIX "" CACHE PATH "The conda environment that holds MFEM 4.8")
find_package(nekc REQUIRED)

set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall -Wextra)
include_directories(SYSTEM ${MFEM_PREFIX}/include ${MFEM_PREFIX}/include/mfem)
# Not as system headers, so that the adapter's warnings show.
include_directories(../../../runtime/adapters/mfem)
link_directories(${MFEM_PREFIX}/lib)
link_libraries(nekc::nek nekc::jit mfem HYPRE mpi)

set(operators robin,robin_diagonal,mass,walled,cubic,elasticity)
nekc_add_library(linked linked.nek OPTIONS --only ${operators})
add_executable(checks Checks.cpp)
target_link_libraries(checks linked)

add_executable(example Example.cpp)

# The kernels go first, so that the linker keeps their optimised copies of inline functions.
set(peer ../../benchmark/mfem)
add_executable(benchmark EXCLUDE_FROM_ALL ${peer}/DiffusionKernels.cpp Benchmark.cpp)
target_include_directories(benchmark PRIVATE ${peer})
target_compile_options(benchmark PRIVATE -O3 -march=native)
target_compile_definitions(benchmark PRIVATE MFEM_USE_SIMD NDEBUG)
