nekc_mlir_library(nekc-builder Draft.cpp IRGenerator.cpp Kernel.cpp Scalar.cpp
  LINK nekc-irgen nek_jit)

# All of the element library is there, since its headers are part of this one's.
add_library(nek_ir SHARED
  $<TARGET_OBJECTS:nekc-builder> $<TARGET_OBJECTS:nekc-element>)
target_include_directories(nek_ir INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/compiler>"
  $<INSTALL_INTERFACE:include/nekc>)
target_compile_features(nek_ir INTERFACE cxx_std_20)
target_link_libraries(nek_ir PRIVATE nekc-irgen nek_jit)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_link_options(nek_ir PRIVATE "LINKER:--version-script=${exports}"
  LINKER:-Bsymbolic)
set_target_properties(nek_ir PROPERTIES LINK_DEPENDS ${exports})

nekc_install_target(compiler nek_ir ir)
nekc_install_files(compiler include/nekc/builder IRGenerator.h Scalar.h)
nekc_install_files(compiler include/nekc/element
  ../element/Cell.h ../element/Element.h ../element/Quadrature.h
  ../element/Sweep.h)
