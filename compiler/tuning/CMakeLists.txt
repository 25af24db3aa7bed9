nekc_library(nekc-tuning
  Knobs.cpp
  TuningFile.cpp
  TuningKey.cpp
  LINK nekc-support)
