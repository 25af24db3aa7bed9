nekc_library(nekc-algebra
  Calculus.cpp Centres.cpp Fingerprint.cpp Graph.cpp Kinks.cpp Op.cpp Series.cpp
  LINK nekc-llvm)
