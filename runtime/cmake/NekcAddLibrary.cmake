# nekc_add_library(<target> <file.nek>... [FORTRAN] [DEFINES P=4 ...] [OPTIONS ...])
#
# A static library of the files' kernels. Whatever links it can include
# "<stem>.h" for each file. DEFINES become -D; OPTIONS go to nekc as they are,
# so the paths in them should be absolute. NEKC_EXECUTABLE, if it is set, is
# the compiler to run in place of nekc::nekc.
#
# With FORTRAN, it can also use the modules <stem>_kernels and nek.

cmake_policy(VERSION 3.25)

# nekc::fortran is the module nek, which the project's own compiler builds.
function(_nekc_add_fortran_module)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(TARGET nekc::fortran OR NOT Fortran IN_LIST languages)
    return()
  endif()
  cmake_path(SET source NORMALIZE
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../include/nek.f90")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/nekc-fortran.modules")
  add_library(nekc-fortran STATIC EXCLUDE_FROM_ALL "${source}")
  add_library(nekc::fortran ALIAS nekc-fortran)
  set_target_properties(nekc-fortran PROPERTIES
    Fortran_MODULE_DIRECTORY "${folder}" POSITION_INDEPENDENT_CODE ON)
  target_include_directories(nekc-fortran INTERFACE "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(nekc-fortran PUBLIC nekc::nek)
endfunction()
_nekc_add_fortran_module()

function(nekc_add_library target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG FORTRAN "" "DEFINES;OPTIONS")
  if(NOT ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "nekc_add_library(${target}) needs a .nek file")
  endif()
  if(NEKC_EXECUTABLE)
    set(compiler "${NEKC_EXECUTABLE}")
  elseif(TARGET nekc::nekc)
    set(compiler nekc::nekc)
  else()
    message(FATAL_ERROR
      "nekc_add_library(${target}) needs the compiler, and only libnek is here. "
      "Install nekc too, or set NEKC_EXECUTABLE to its path.")
  endif()
  if(ARG_FORTRAN)
    _nekc_add_fortran_module()
    if(NOT TARGET nekc::fortran)
      message(FATAL_ERROR
        "nekc_add_library(${target} FORTRAN) needs Fortran among the project's languages")
    endif()
    list(APPEND ARG_OPTIONS --fortran)
  endif()
  list(TRANSFORM ARG_DEFINES PREPEND -D)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.nekc")

  set(sources)
  foreach(source IN LISTS ARG_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM LAST_ONLY stem)
    set(output "${folder}/${stem}")
    if("${output}.o" IN_LIST sources)
      message(FATAL_ERROR
        "nekc_add_library(${target}) has two files called '${stem}', "
        "whose headers and symbols would clash")
    endif()
    set(outputs "${output}.o" "${output}.h")
    if(ARG_FORTRAN)
      list(APPEND outputs "${output}_kernels.f90")
    endif()
    # The object's path is relative, so that the depfile's target has no odd characters.
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND ${CMAKE_COMMAND} -E make_directory "${folder}"
      COMMAND "${compiler}" "${source}" -o "${target}.nekc/${stem}.o"
              -MD -MF "${output}.d" ${ARG_DEFINES} ${ARG_OPTIONS}
      DEPENDS "${source}" "${compiler}"
      DEPFILE "${output}.d"
      COMMENT "Compiling ${stem}.nek for ${target}"
      VERBATIM)
    list(APPEND sources ${outputs})
  endforeach()

  add_library(${target} STATIC ${sources})
  if(ARG_FORTRAN)
    set_target_properties(${target} PROPERTIES
      Fortran_MODULE_DIRECTORY "${folder}" POSITION_INDEPENDENT_CODE ON)
    target_link_libraries(${target} PUBLIC nekc::fortran)
  else()
    # Any language can archive an object, and the project may lack C.
    get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
    list(FILTER languages INCLUDE REGEX "^(C|CXX|CUDA|Fortran)$")
    list(POP_FRONT languages language)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE "${language}")
  endif()
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${target} INTERFACE m)
endfunction()
