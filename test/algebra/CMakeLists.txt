nekc_unit_test(algebra-test AlgebraTest.cpp LINK nekc-algebra)
