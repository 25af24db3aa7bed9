# find_package(nekc [COMPONENTS runtime compiler])
#
# Gives nekc::nek and nekc_add_library, and the targets of the compiler where
# that is installed.

foreach(_nekc_component runtime compiler)
  set(_nekc_file "${CMAKE_CURRENT_LIST_DIR}/nekc-${_nekc_component}-targets.cmake")
  if(EXISTS "${_nekc_file}")
    include("${_nekc_file}")
    set(nekc_${_nekc_component}_FOUND TRUE)
  endif()
endforeach()
unset(_nekc_file)

# From a build tree, the target has only the sources' folder, which lacks the adapters.
if(nekc_runtime_FOUND)
  set_property(TARGET nekc::nek APPEND PROPERTY
    INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}/../../../include")
endif()

foreach(_nekc_component IN LISTS nekc_FIND_COMPONENTS)
  if(nekc_FIND_REQUIRED_${_nekc_component} AND NOT nekc_${_nekc_component}_FOUND)
    set(nekc_FOUND FALSE)
    set(nekc_NOT_FOUND_MESSAGE "its component '${_nekc_component}' is not installed")
    return()
  endif()
endforeach()

include("${CMAKE_CURRENT_LIST_DIR}/NekcAddLibrary.cmake")
