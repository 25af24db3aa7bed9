nekc_library(nekc-algebra
  Calculus.cpp Fingerprint.cpp Graph.cpp Kinks.cpp Op.cpp Series.cpp
  LINK nekc-llvm)
