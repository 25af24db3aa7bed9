# What goes into a prefix. The build tree gets the same bin, include, lib and
# share, so that it serves as one too.
#
# The component `runtime` needs no LLVM. The component `compiler` needs both.

# nekc_install_target(<component> <target> <name>)
# Installs a program or a shared library, which users know as nekc::<name>.
function(nekc_install_target component target name)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(nekc::${name} ALIAS ${target})
  else()
    add_library(nekc::${name} ALIAS ${target})
    # Before 1.0, each minor version may change the interface.
    set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION}
      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  if(NOT NEKC_INSTALL)
    return()
  endif()

  if(NOT component STREQUAL runtime)
    # The link path has LLVM's folder.
    set_target_properties(${target} PROPERTIES
      INSTALL_RPATH "$ORIGIN/../lib" INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
  install(TARGETS ${target} EXPORT nekc-${component}
    RUNTIME DESTINATION bin COMPONENT ${component}
    LIBRARY DESTINATION lib COMPONENT ${component}
    INCLUDES DESTINATION include)

  get_property(exported GLOBAL PROPERTY NEKC_EXPORTED_${component})
  if(NOT exported)
    set_property(GLOBAL PROPERTY NEKC_EXPORTED_${component} ON)
    set(file nekc-${component}-targets.cmake)
    install(EXPORT nekc-${component} NAMESPACE nekc:: FILE ${file}
      DESTINATION lib/cmake/nekc COMPONENT ${component})
    export(EXPORT nekc-${component} NAMESPACE nekc::
      FILE ${PROJECT_BINARY_DIR}/lib/cmake/nekc/${file})
  endif()
endfunction()

# nekc_install_files(<component> <folder in the prefix> <file>...)
function(nekc_install_files component folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${PROJECT_BINARY_DIR}/${folder}/${name} SYMBOLIC)
  endforeach()
  if(NEKC_INSTALL)
    install(FILES ${ARGN} DESTINATION ${folder} COMPONENT ${component})
  endif()
endfunction()

# nekc_install_pkg_config(<component> <name> DESCRIPTION <text> LIBS <flag>...
#                         [REQUIRES <name>])
function(nekc_install_pkg_config component name)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "DESCRIPTION;REQUIRES" LIBS)
  list(JOIN ARG_LIBS " " ARG_LIBS)
  # No link: pkg-config finds the prefix from where the file really is.
  set(file ${PROJECT_BINARY_DIR}/lib/pkgconfig/${name}.pc)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${file} @ONLY)
  if(NEKC_INSTALL)
    install(FILES ${file} DESTINATION lib/pkgconfig COMPONENT ${component})
  endif()
endfunction()
