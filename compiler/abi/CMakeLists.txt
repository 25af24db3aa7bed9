# nekc writes nek_module.h beside its objects, so it carries that text.
set(runtime_include ${PROJECT_SOURCE_DIR}/runtime/include)
set_property(DIRECTORY APPEND PROPERTY
  CMAKE_CONFIGURE_DEPENDS ${runtime_include}/nek_module.h)
file(READ ${runtime_include}/nek_module.h runtime_header)
file(CONFIGURE OUTPUT RuntimeHeader.inc
  CONTENT "R\"header(@runtime_header@)header\"\n" @ONLY)

nekc_library(nekc-abi
  Abi.cpp
  Descriptor.cpp
  Divisions.cpp
  Fortran.cpp
  Header.cpp
  Symmetry.cpp
  LINK nekc-backend nekc-irgen nekc-tuning)
target_include_directories(nekc-abi
  PUBLIC ${runtime_include} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
