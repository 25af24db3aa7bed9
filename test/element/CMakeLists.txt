nekc_unit_test(element-test
  ElementTest.cpp
  FactorizationTest.cpp
  LagrangeTest.cpp
  ModesTest.cpp
  NektarTest.cpp
  QuadratureTest.cpp
  Support.cpp
  LINK nekc-element nekc-llvm)
target_compile_definitions(element-test PRIVATE
  NEKC_NEKTAR_DATA="${PROJECT_SOURCE_DIR}/test/data/nektar")
