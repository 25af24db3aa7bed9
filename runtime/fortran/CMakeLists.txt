# Each Fortran compiler has its own format for modules, so users get the source,
# as one file.
foreach(part Bindings Context Mesh Vectors)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part}.f90.in)
  file(READ ${part}.f90.in ${part})
endforeach()
foreach(real float double)
  set(bytes "int(c_sizeof(0.0_c_${real}), i64)")
  string(CONFIGURE "${Vectors}" ${real} @ONLY)
endforeach()
configure_file(Module.f90.in nek.f90 @ONLY)
nekc_install_files(runtime include ${CMAKE_CURRENT_BINARY_DIR}/nek.f90)

target_sources(nek PRIVATE Api.cpp Kernels.cpp)
