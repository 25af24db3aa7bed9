# The solvers of docs/examples.md.
cmake_minimum_required(VERSION 3.25)
project(nekc-examples LANGUAGES C CXX)

set(NEKC_FLAGS "" CACHE STRING "More options for nekc, such as -DP=5 or --target=cuda")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)

# The hint finds the checkout's own build.
find_package(nekc REQUIRED HINTS "${PROJECT_SOURCE_DIR}/../build")
find_package(CLI11 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_library(GMSH_LIBRARY gmsh REQUIRED)
find_path(GMSH_INCLUDE_DIR gmsh.h REQUIRED)

add_library(common STATIC
  common/ConjugateGradients.cpp common/Context.cpp common/Distort.cpp common/Mesh.cpp
  common/Options.cpp common/Picture.cpp common/Report.cpp common/Saved.cpp)
target_include_directories(common PUBLIC common PRIVATE "${GMSH_INCLUDE_DIR}")
target_link_libraries(common PUBLIC nekc::nek PRIVATE CLI11::CLI11 "${GMSH_LIBRARY}")
# Optimising CLI11 would take longer than building all the rest.
set_source_files_properties(common/Options.cpp PROPERTIES COMPILE_OPTIONS -O0)

# add_example(<program> <name> [<option of nekc>...])
# The folder <name> holds main.cpp, <name>.nek and the mesh, <name>.geo.
function(add_example program name)
  separate_arguments(flags UNIX_COMMAND "${NEKC_FLAGS}")
  nekc_add_library(${program}-kernels ${name}/${name}.nek OPTIONS ${flags} ${ARGN})
  add_executable(${program} ${name}/main.cpp)
  target_compile_definitions(${program} PRIVATE
    "MESH=\"${PROJECT_SOURCE_DIR}/${name}/${name}.geo\"")
  target_link_libraries(${program} PRIVATE ${program}-kernels common)
endfunction()

foreach(name pipe advection-diffusion navier-stokes wave maxwell euler interior-penalty)
  add_example(${name} ${name})
endforeach()
add_example(maxwell-f32 maxwell --precision=f32)
target_link_libraries(advection-diffusion PRIVATE OpenMP::OpenMP_CXX)
