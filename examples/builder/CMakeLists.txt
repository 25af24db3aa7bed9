cmake_minimum_required(VERSION 3.25)
project(builder LANGUAGES CXX)

# The hint finds the checkout's own build.
find_package(nekc REQUIRED COMPONENTS compiler
  HINTS "${PROJECT_SOURCE_DIR}/../../build")

add_executable(build-kernel build_kernel.cpp)
target_link_libraries(build-kernel PRIVATE nekc::ir)
