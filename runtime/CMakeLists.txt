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
  src/Determinant.cpp
  src/Device.cpp
  src/Digest.cpp
  src/Exchanges.cpp
  src/FaceSet.cpp
  src/Fork.c
  src/Geometry.cpp
  src/Layout.cpp
  src/Mesh.cpp
  src/MeshApi.cpp
  src/Module.cpp
  src/Motion.cpp
  src/NodeOrder.cpp
  src/Numbering.cpp
  src/Overlap.cpp
  src/Part.cpp
  src/Patches.cpp
  src/Pattern.cpp
  src/Periodic.cpp
  src/Plan.cpp
  src/Positions.cpp
  src/Probe.cpp
  src/Reduction.cpp
  src/Region.cpp
  src/Repeats.cpp
  src/Scatter.cpp
  src/Shares.cpp
  src/SignedSum.cpp
  src/Stages.cpp
  src/State.cpp
  src/Suitability.cpp
  src/Team.cpp
  src/Turns.cpp
  src/Watch.cpp)
target_include_directories(nek PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(nek PRIVATE OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
if(NEKC_SANITIZE STREQUAL thread)
  target_compile_definitions(nek PRIVATE NEK_THREAD_SANITIZER)
endif()

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/src/Exports.map)
target_link_options(nek PRIVATE "LINKER:--version-script=${exports}")
set_target_properties(nek PROPERTIES LINK_DEPENDS ${exports})

nekc_install_target(runtime nek nek)
nekc_install_files(runtime include include/nek.h include/nek_module.h make/nekc.mk)
nekc_install_files(runtime include adapters/mfem/nek_mfem.h
  adapters/mfem/nek_mfem_cells.h adapters/mfem/nek_mfem_jit.h adapters/mfem/nek_mfem_mesh.h)
nekc_install_files(runtime include
  adapters/nektar/nek_nektar.h adapters/nektar/nek_nektar_blocks.h
  adapters/nektar/nek_nektar_elements.h adapters/nektar/nek_nektar_operators.h)
nekc_install_pkg_config(runtime nek
  DESCRIPTION "Applies the operators that nekc compiles" LIBS -lnek -lm)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(nekc-config-version.cmake
  COMPATIBILITY SameMinorVersion)
nekc_install_files(runtime lib/cmake/nekc
  cmake/nekc-config.cmake cmake/NekcAddLibrary.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/nekc-config-version.cmake)

add_subdirectory(fortran)
add_subdirectory(adapters/petsc)
