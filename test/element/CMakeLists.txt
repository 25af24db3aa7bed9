nekc_unit_test(element-test
  ElementTest.cpp
  EvaluationTest.cpp
  FaceTest.cpp
  FactorizationTest.cpp
  LagrangeTest.cpp
  ModesTest.cpp
  NektarTest.cpp
  NodeSetTest.cpp
  QuadratureTest.cpp
  Support.cpp
  LINK nekc-element nekc-llvm)
target_compile_definitions(element-test PRIVATE
  NEKC_TEST_DATA="${PROJECT_SOURCE_DIR}/test/data")
