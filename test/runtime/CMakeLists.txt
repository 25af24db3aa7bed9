find_package(OpenMP REQUIRED COMPONENTS C)

nekc_unit_test(runtime-test RuntimeTest.cpp LINK nek)

# It has parallel regions of its own, as a host might.
nekc_unit_test(threads-test ThreadsTest.cpp ${PROJECT_SOURCE_DIR}/runtime/src/device/Fork.c
  LINK nek OpenMP::OpenMP_C)
target_include_directories(threads-test PRIVATE ${PROJECT_SOURCE_DIR}/runtime/src)
