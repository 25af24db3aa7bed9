# Needs only libnek and a descriptor, so that it can run where LLVM is missing.
nekc_library(nekc-timing
  Mesh.cpp
  Roofline.cpp
  Session.cpp
  Stopwatch.cpp
  Timing.cpp
  LINK nek nekc-element)
# These loops stand for the best that the core can do, in any build type.
set_source_files_properties(Roofline.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-ffp-contract=fast;-fno-sanitize=all")

nekc_library(nekc-harness
  Bench.cpp
  Check.cpp
  Dense.cpp
  Jit.cpp
  Sampling.cpp
  Tune.cpp
  LINK nekc-driver nekc-timing)
