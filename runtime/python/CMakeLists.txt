# The package, as the install component `python`, and as links in build/python.

add_library(nek_describe MODULE describe.c)
target_include_directories(nek_describe PRIVATE ../include)

set(package ${CMAKE_CURRENT_BINARY_DIR}/nekc)
file(MAKE_DIRECTORY ${package}/lib)
file(GLOB sources CONFIGURE_DEPENDS nekc/*.py nekc/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
install(FILES ${sources} DESTINATION nekc COMPONENT python EXCLUDE_FROM_ALL)

add_custom_target(nekc-python)
foreach(library nek nek_describe nek_jit)
  add_dependencies(nekc-python ${library})
  file(CREATE_LINK ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lib${library}.so
    ${package}/lib/lib${library}.so SYMBOLIC)
  # A wheel cannot hold the links that go with a versioned name.
  install(PROGRAMS $<TARGET_FILE:${library}> RENAME lib${library}.so
    DESTINATION nekc/lib COMPONENT python EXCLUDE_FROM_ALL)
endforeach()
