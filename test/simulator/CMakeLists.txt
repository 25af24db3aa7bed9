find_package(Boost REQUIRED CONFIG COMPONENTS context)

# The stand-in driver, alone in its folder so that LD_LIBRARY_PATH can select it.
add_library(nekc-simulator SHARED
  Device.cpp Driver.cpp Instructions.cpp Launch.cpp Library.cpp Memory.cpp)
target_include_directories(nekc-simulator PUBLIC ${PROJECT_SOURCE_DIR}/runtime/src)
target_link_libraries(nekc-simulator PRIVATE Boost::context)
set_target_properties(nekc-simulator PROPERTIES
  OUTPUT_NAME cuda
  SOVERSION 1
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

nekc_library(nekc-host-image HostImage.cpp LINK nekc-driver)

add_executable(nekc-sim nekc-sim.cpp)
target_link_libraries(nekc-sim PRIVATE nekc-command nekc-host-image)
add_dependencies(nekc-sim nekc-simulator)
set_target_properties(nekc-sim PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

nekc_unit_test(simulator-test SimulatorTest.cpp
  LINK nekc-host-image nekc-simulator)
