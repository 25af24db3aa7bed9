add_library(nek SHARED
  src/Api.cpp
  src/Buffer.cpp
  src/CpuDevice.cpp
  src/CudaContext.cpp
  src/CudaDevice.cpp
  src/CudaDriver.cpp
  src/Device.cpp
  src/Geometry.cpp
  src/Module.cpp
  src/Plan.cpp
  src/Reduction.cpp
  src/Repeats.cpp
  src/Scatter.cpp
  src/Shares.cpp
  src/State.cpp)
add_library(nekc::nek ALIAS nek)
target_include_directories(nek PUBLIC include)
target_link_libraries(nek PRIVATE ${CMAKE_DL_LIBS})

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/src/Exports.map)
target_link_options(nek PRIVATE "LINKER:--version-script=${exports}")
set_target_properties(nek PROPERTIES LINK_DEPENDS ${exports})

include(cmake/NekcAddLibrary.cmake)
