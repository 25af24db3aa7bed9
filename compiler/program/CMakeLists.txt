nekc_library(nekc-program Print.cpp Spelling.cpp LINK nekc-algebra nekc-element)
