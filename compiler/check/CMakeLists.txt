nekc_library(nekc-check Check.cpp LINK nekc-harness nekc-oracle)
