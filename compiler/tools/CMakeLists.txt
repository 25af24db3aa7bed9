nekc_library(nekc-command Command.cpp ManualPage.cpp LINK nekc-bench)
target_compile_definitions(nekc-command PRIVATE
  NEKC_VERSION="${PROJECT_VERSION}")

add_executable(nekc nekc.cpp)
target_link_libraries(nekc PRIVATE nekc-command)
nekc_install_target(compiler nekc nekc)

set(manual ${PROJECT_BINARY_DIR}/share/man/man1)
file(MAKE_DIRECTORY ${manual})
add_custom_command(TARGET nekc POST_BUILD
  COMMAND nekc --print-manual > ${manual}/nekc.1
  BYPRODUCTS ${manual}/nekc.1 VERBATIM)
if(NEKC_INSTALL)
  install(FILES ${manual}/nekc.1 DESTINATION share/man/man1 COMPONENT compiler)
endif()

add_executable(nir-opt nir-opt.cpp)
target_link_libraries(nir-opt PRIVATE nekc-pipeline)
nekc_install_target(compiler nir-opt nir-opt)
