nekc_library(nekc-algebra Calculus.cpp Fingerprint.cpp Graph.cpp Op.cpp
  LINK nekc-llvm)
