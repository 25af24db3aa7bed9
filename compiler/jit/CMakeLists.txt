add_library(nek_jit SHARED
  Api.cpp Cache.cpp ForkGuard.cpp Inputs.cpp Key.cpp Obtain.cpp Request.cpp)
target_include_directories(nek_jit PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>"
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>")
target_link_libraries(nek_jit PRIVATE nekc-driver INTERFACE nek)

# The cache's keys need the build ID. LLVM cannot be unloaded and loaded again.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_link_options(nek_jit PRIVATE "LINKER:--version-script=${exports}"
  LINKER:--build-id=sha1 LINKER:-z,nodelete)
set_target_properties(nek_jit PROPERTIES LINK_DEPENDS ${exports})

nekc_install_target(compiler nek_jit jit)
# The Python package takes the file as it is built.
set_target_properties(nek_jit PROPERTIES BUILD_WITH_INSTALL_RPATH ${NEKC_INSTALL})
nekc_install_files(compiler include nek_jit.h)
nekc_install_pkg_config(compiler nek_jit REQUIRES nek LIBS -lnek_jit
  DESCRIPTION "Compiles finite element kernels at run time")
