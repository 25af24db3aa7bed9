find_package(Threads REQUIRED)

# Needs only libnek and a descriptor, so that it can run where LLVM is missing.
nekc_library(nekc-timing Roofline.cpp Stopwatch.cpp Timing.cpp
  LINK nekc-session Threads::Threads)
# These loops stand for the best that the core can do, in any build type.
set_source_files_properties(Roofline.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-ffp-contract=fast;-fno-sanitize=all")

nekc_library(nekc-bench Bench.cpp Domains.cpp Tune.cpp LINK nekc-check nekc-timing)
