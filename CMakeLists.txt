cmake_minimum_required(VERSION 3.25)

option(NEKC_BUILD_COMPILER "Build nekc, and not only libnek" ON)

# MLIR identifies types by their spelled names, so use the compiler that built it.
if(NEKC_BUILD_COMPILER AND CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR
   AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_CXX_COMPILER clang++-22)
endif()
project(nekc VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Compiler from weak forms to finite element kernels")

option(NEKC_BUILD_TESTS "Build the test programs" ${PROJECT_IS_TOP_LEVEL})
option(NEKC_INSTALL "Have install rules" ${PROJECT_IS_TOP_LEVEL})
option(NEKC_WERROR "Treat compiler warnings as errors" OFF)
set(NEKC_SANITIZE "" CACHE STRING
  "Sanitizers for all C++ code: address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  # The build type is the parent's to choose; libnek is fast even without one.
  add_compile_options("$<$<CONFIG:>:-O2;-DNDEBUG>")
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wno-unused-parameter>"
                    $<$<BOOL:${NEKC_WERROR}>:-Werror>)
if(PROJECT_IS_TOP_LEVEL AND NEKC_BUILD_COMPILER
   AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_link_options($<$<LINK_LANGUAGE:CXX>:-fuse-ld=lld-22>)
endif()

if(NEKC_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${NEKC_SANITIZE};\
-fno-sanitize-recover=all;-fno-omit-frame-pointer;-O1;-g1>")
  add_link_options("$<$<LINK_LANGUAGE:CXX>:-fsanitize=${NEKC_SANITIZE}>")
endif()

include(runtime/cmake/Install.cmake)
add_subdirectory(runtime)
include(${PROJECT_BINARY_DIR}/lib/cmake/nekc/NekcAddLibrary.cmake)

if(NEKC_BUILD_COMPILER AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(compiler)
  add_subdirectory(runtime/python ${PROJECT_BINARY_DIR}/python)
  add_subdirectory(docs)
  add_subdirectory(grammar)
  if(NEKC_BUILD_TESTS)
    add_subdirectory(test)
  endif()
elseif(NEKC_BUILD_COMPILER)
  include(runtime/cmake/NestedCompiler.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL AND NEKC_INSTALL)
  include(runtime/cmake/Packages.cmake)
endif()
