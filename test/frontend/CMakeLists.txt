nekc_unit_test(frontend-test FrontendTest.cpp OneElement.cpp OperatorTest.cpp
  LINK nekc-frontend)
