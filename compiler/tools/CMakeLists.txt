nekc_library(nekc-command Command.cpp LINK nekc-driver nekc-harness)
target_compile_definitions(nekc-command PRIVATE
  NEKC_VERSION="${PROJECT_VERSION}")

add_executable(nekc nekc.cpp)
target_link_libraries(nekc PRIVATE nekc-command)
nekc_install_target(compiler nekc nekc)

add_executable(nir-opt nir-opt.cpp)
target_link_libraries(nir-opt PRIVATE nekc-pipeline)
nekc_install_target(compiler nir-opt nir-opt)
