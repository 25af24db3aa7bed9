nekc_unit_test(builder-test BuilderTest.cpp LINK nek_ir)
