cmake_minimum_required(VERSION 3.25)
project(adaptive LANGUAGES C)

# The hint finds the checkout's own build.
find_package(nekc REQUIRED COMPONENTS compiler
  HINTS "${PROJECT_SOURCE_DIR}/../../build")

add_executable(adapt adapt.c)
target_link_libraries(adapt PRIVATE nekc::jit m)
