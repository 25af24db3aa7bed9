nekc_unit_test(runtime-test RuntimeTest.cpp LINK nek)
