find_package(OpenMP REQUIRED COMPONENTS C)

add_library(nek SHARED
  src/base/Descriptor.cpp
  src/device/Buffer.cpp
  src/device/CpuDevice.cpp
  src/device/CudaContext.cpp
  src/device/CudaDevice.cpp
  src/device/CudaDriver.cpp
  src/device/Device.cpp
  src/device/Digest.cpp
  src/device/Fork.c
  src/device/Reduction.cpp
  src/device/SignedSum.cpp
  src/device/Team.cpp
  src/device/UnitEntries.cpp
  src/geometry/CellForm.cpp
  src/geometry/Determinant.cpp
  src/geometry/ElementChecks.cpp
  src/geometry/HilbertOrder.cpp
  src/geometry/NodeOrder.cpp
  src/mesh/Cells.cpp
  src/mesh/Conformity.cpp
  src/mesh/Connectivity.cpp
  src/mesh/Links.cpp
  src/mesh/Mesh.cpp
  src/mesh/Motion.cpp
  src/mesh/Patches.cpp
  src/mesh/Periodic.cpp
  src/mesh/Positions.cpp
  src/mesh/Turns.cpp
  src/state/Constraints.cpp
  src/state/FieldWatch.cpp
  src/state/Layout.cpp
  src/state/MeanWeights.cpp
  src/state/State.cpp
  src/dofs/Colouring.cpp
  src/dofs/ElementSet.cpp
  src/dofs/FaceSet.cpp
  src/dofs/FunctionIndexing.cpp
  src/dofs/MeshRequirements.cpp
  src/dofs/NodeCoordinates.cpp
  src/dofs/Numbering.cpp
  src/launch/Exchanges.cpp
  src/launch/GhostOverlap.cpp
  src/launch/PartLauncher.cpp
  src/launch/PartSequence.cpp
  src/assembly/Accumulator.cpp
  src/assembly/PatternTracker.cpp
  src/assembly/Scatter.cpp
  src/assembly/SparsityPattern.cpp
  src/assembly/UnmappedOperator.cpp
  src/stages/ConstraintStages.cpp
  src/stages/DiagonalCorrection.cpp
  src/stages/ElementMatrixStage.cpp
  src/stages/FunctionStage.cpp
  src/stages/KernelStage.cpp
  src/stages/NumberStages.cpp
  src/stages/SparseMatrixStage.cpp
  src/stages/StageGraph.cpp
  src/apply/PreparedOperator.cpp
  src/apply/Results.cpp
  src/api/Api.cpp
  src/api/MeshApi.cpp)
target_include_directories(nek PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(nek PRIVATE src)
target_link_libraries(nek PRIVATE OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
if(NEKC_SANITIZE STREQUAL thread)
  target_compile_definitions(nek PRIVATE NEK_THREAD_SANITIZER)
endif()

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/src/api/Exports.map)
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
