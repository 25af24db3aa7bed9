cmake_minimum_required(VERSION 3.25)
project(nektar-bench LANGUAGES CXX)

set(NEKTAR_PREFIX "" CACHE PATH "The conda environment that holds Nektar++ 5.9")

set(CMAKE_CXX_STANDARD 17)
include_directories(..)
include_directories(SYSTEM ${NEKTAR_PREFIX}/include/nektar++ ${NEKTAR_PREFIX}/include)
add_compile_definitions(NDEBUG NEKTAR_RELEASE NEKTAR_USE_MPI NEKTAR_MEMORY_POOL_ENABLED
                        TIXML_USE_STL)

# These files share types with the package's scalar libraries, so they get no SIMD.
add_executable(bench Main.cpp Element.cpp)
target_compile_options(bench PRIVATE -O2)
target_link_directories(bench PRIVATE ${NEKTAR_PREFIX}/lib64 ${NEKTAR_PREFIX}/lib)
target_link_libraries(bench PRIVATE Collections MatrixFreeOps LocalRegions SpatialDomains
                                    StdRegions LibUtilities blas mpi pthread)

# Nektar++'s kernel headers pick their shape by macro, so each shape is a unit of its own.
# Of the instruction sets enabled here, they take the widest that the host has.
function(add_kernels shape dim)
  string(TOUPPER ${shape} upper)
  add_library(${shape} OBJECT Kernels.cpp)
  target_compile_options(${shape} PRIVATE -O3 -march=native)
  target_compile_definitions(${shape} PRIVATE
    PEER_SHAPE=${shape} SHAPE_TYPE_${upper} SHAPE_DIMENSION_${dim}D
    NEKTAR_ENABLE_SIMD_SSE2 NEKTAR_ENABLE_SIMD_AVX2 NEKTAR_ENABLE_SIMD_AVX512)
  target_link_libraries(bench PRIVATE ${shape})
endfunction()

add_kernels(Quad 2)
add_kernels(Tri 2)
add_kernels(Hex 3)
add_kernels(Tet 3)
add_kernels(Prism 3)
add_kernels(Pyr 3)
