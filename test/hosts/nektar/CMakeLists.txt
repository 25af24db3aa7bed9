cmake_minimum_required(VERSION 3.25)
project(nektar-host LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
find_package(nekc REQUIRED)

# Nektar++'s kernels, compiled with SIMD. This also declares NEKTAR_PREFIX.
set(peer ${CMAKE_CURRENT_SOURCE_DIR}/../../benchmark/nektar)
add_subdirectory(${peer} peer EXCLUDE_FROM_ALL)

add_library(host INTERFACE)
target_include_directories(host SYSTEM INTERFACE
  ${NEKTAR_PREFIX}/include/nektar++ ${NEKTAR_PREFIX}/include)
target_compile_definitions(host INTERFACE
  NDEBUG NEKTAR_RELEASE NEKTAR_USE_MPI NEKTAR_MEMORY_POOL_ENABLED TIXML_USE_STL)
target_compile_options(host INTERFACE -Wall -Wextra)
target_link_directories(host INTERFACE ${NEKTAR_PREFIX}/lib64 ${NEKTAR_PREFIX}/lib)
target_link_libraries(host INTERFACE nekc::nek ${CMAKE_DL_LIBS} MultiRegions Collections
  MatrixFreeOps LocalRegions SpatialDomains StdRegions LibUtilities blas lapack mpi pthread)

add_executable(compare Compare.cpp)
target_link_libraries(compare PRIVATE host)

add_executable(benchmark EXCLUDE_FROM_ALL Benchmark.cpp)
target_include_directories(benchmark PRIVATE ${peer})
target_compile_options(benchmark PRIVATE -O2)
target_link_libraries(benchmark PRIVATE host Hex Prism Pyr Tet)
