cmake_minimum_required(VERSION 3.25)
project(setup-bench LANGUAGES CXX)

add_executable(bench Main.cpp)
set_target_properties(bench PROPERTIES CXX_STANDARD 20)
target_compile_options(bench PRIVATE -O2)
target_include_directories(bench PRIVATE .. ../../../runtime/include)
