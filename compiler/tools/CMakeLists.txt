find_package(CLI11 REQUIRED CONFIG)

add_executable(nekc nekc.cpp)
target_compile_definitions(nekc PRIVATE NEKC_VERSION="${PROJECT_VERSION}")
target_link_libraries(nekc PRIVATE nekc-driver nekc-harness CLI11::CLI11)

add_executable(nir-opt nir-opt.cpp)
target_link_libraries(nir-opt PRIVATE nekc-pipeline)
