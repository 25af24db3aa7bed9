# nekc_add_library(<target> <file.nek>... [DEFINES P=4 ...] [OPTIONS ...])
#
# A static library of the files' kernels. Whatever links it can include
# "<stem>.h" for each file. DEFINES become -D; OPTIONS go to nekc as they are,
# so the paths in them should be absolute. NEKC_EXECUTABLE, if it is set, is
# the compiler to run in place of nekc::nekc.

cmake_policy(VERSION 3.25)

function(nekc_add_library target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "DEFINES;OPTIONS")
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
  list(TRANSFORM ARG_DEFINES PREPEND -D)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.nekc")

  set(objects)
  foreach(source IN LISTS ARG_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM LAST_ONLY stem)
    set(output "${folder}/${stem}")
    if("${output}.o" IN_LIST objects)
      message(FATAL_ERROR
        "nekc_add_library(${target}) has two files called '${stem}', "
        "whose headers and symbols would clash")
    endif()
    add_custom_command(
      OUTPUT "${output}.o" "${output}.h"
      COMMAND ${CMAKE_COMMAND} -E make_directory "${folder}"
      COMMAND "${compiler}" "${source}" -o "${output}.o" -MD -MF "${output}.d"
              ${ARG_DEFINES} ${ARG_OPTIONS}
      DEPENDS "${source}" "${compiler}"
      DEPFILE "${output}.d"
      COMMENT "Compiling ${stem}.nek for ${target}"
      VERBATIM)
    list(APPEND objects "${output}.o")
  endforeach()

  add_library(${target} STATIC ${objects})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${target} INTERFACE m)
endfunction()
