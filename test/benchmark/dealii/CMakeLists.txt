cmake_minimum_required(VERSION 3.25)
project(dealii-bench LANGUAGES CXX)

find_package(deal.II 9.4 REQUIRED CONFIG)

# The package is scalar. This copy of its configuration header, found first, has the host's width.
include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_FLAGS -march=native)
check_cxx_symbol_exists(__AVX512F__ "" HOST_HAS_AVX512)
if(HOST_HAS_AVX512)
  set(bits 512)
else()
  set(bits 256)
endif()
set(header deal.II/base/config.h)
find_file(PACKAGE_CONFIG ${header} HINTS ${DEAL_II_INCLUDE_DIRS} REQUIRED)
file(READ ${PACKAGE_CONFIG} config)
string(REGEX REPLACE "(#define DEAL_II_VECTORIZATION_WIDTH_IN_BITS) [0-9]+" "\\1 ${bits}"
       config "${config}")
file(GENERATE OUTPUT include/${header} CONTENT "${config}")

# The kernels go first, so that the linker keeps their optimised copies of inline functions.
add_executable(bench Main.cpp InteriorPenalty.cpp InstantiateCells.cpp InstantiateFaces.cpp)
set_source_files_properties(Main.cpp InteriorPenalty.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-funroll-loops")
set_source_files_properties(InstantiateCells.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_target_properties(bench PROPERTIES CXX_STANDARD 17)
target_compile_options(bench PRIVATE -march=native -fopenmp-simd)
target_compile_definitions(bench PRIVATE NDEBUG BOOST_NO_AUTO_PTR)
target_include_directories(bench PRIVATE ..)
target_include_directories(bench SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/include
                                                ${DEAL_II_INCLUDE_DIRS})
target_link_libraries(bench PRIVATE ${DEAL_II_LIBRARIES_RELEASE})
