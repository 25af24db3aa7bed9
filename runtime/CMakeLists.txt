find_package(OpenMP REQUIRED COMPONENTS C)

add_library(nek SHARED
  src/Access.cpp
  src/Accumulator.cpp
  src/Additions.cpp
  src/Api.cpp
  src/Application.cpp
  src/Buffer.cpp
  src/Cells.cpp
  src/Colouring.cpp
  src/Conformity.cpp
  src/Connectivity.cpp
  src/Constraints.cpp
  src/CpuDevice.cpp
  src/CudaContext.cpp
  src/CudaDevice.cpp
  src/CudaDriver.cpp
  src/Curve.cpp
  src/Device.cpp
  src/Fork.c
  src/Geometry.cpp
  src/Layout.cpp
  src/Mesh.cpp
  src/MeshApi.cpp
  src/Module.cpp
  src/Numbering.cpp
  src/Part.cpp
  src/Pattern.cpp
  src/Periodic.cpp
  src/Plan.cpp
  src/Positions.cpp
  src/Reduction.cpp
  src/Region.cpp
  src/Repeats.cpp
  src/Scatter.cpp
  src/Shares.cpp
  src/State.cpp
  src/Team.cpp
  src/Turns.cpp)
add_library(nekc::nek ALIAS nek)
target_include_directories(nek PUBLIC include)
target_link_libraries(nek PRIVATE OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
if(NEKC_SANITIZE STREQUAL thread)
  target_compile_definitions(nek PRIVATE NEK_THREAD_SANITIZER)
endif()

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/src/Exports.map)
target_link_options(nek PRIVATE "LINKER:--version-script=${exports}")
set_target_properties(nek PROPERTIES LINK_DEPENDS ${exports})

include(cmake/NekcAddLibrary.cmake)
