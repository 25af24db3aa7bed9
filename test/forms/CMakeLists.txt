nekc_unit_test(forms-test
  CellTest.cpp
  FaceTest.cpp
  Interpreter.cpp
  OneElement.cpp
  OperatorTest.cpp
  TwoElements.cpp
  LINK nekc-forms nekc-oracle)
set_source_files_properties(FaceTest.cpp PROPERTIES
  COMPILE_DEFINITIONS "NEKC_TEST_DATA=\"${PROJECT_SOURCE_DIR}/test/data\"")
