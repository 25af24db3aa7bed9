nekc_library(nekc-mesh Mesh.cpp LINK nekc-element)

# The plain evaluation, which the front end's tests use too.
find_package(Eigen3 REQUIRED NO_MODULE)
nekc_library(nekc-dense Adjacency.cpp Dense.cpp LINK nekc-frontend nekc-mesh Eigen3::Eigen)

find_package(Threads REQUIRED)
# Needs only libnek and a descriptor, so that it can run where LLVM is missing.
nekc_library(nekc-timing
  Roofline.cpp
  Session.cpp
  Stopwatch.cpp
  Timing.cpp
  LINK nek nekc-mesh Threads::Threads)
# These loops stand for the best that the core can do, in any build type.
set_source_files_properties(Roofline.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-ffp-contract=fast;-fno-sanitize=all")

nekc_library(nekc-harness
  Bench.cpp
  Check.cpp
  Domains.cpp
  Jit.cpp
  Patch.cpp
  Sampling.cpp
  Tune.cpp
  LINK nekc-dense nekc-driver nekc-timing)
