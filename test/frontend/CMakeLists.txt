nekc_unit_test(frontend-test FrontendTest.cpp LINK nekc-frontend)
