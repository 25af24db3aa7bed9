nekc_tablegen(generated Passes.td cpu/Passes.h.inc -gen-pass-decls -name Cpu)
nekc_tablegen(generated Passes.td docs/cpu.md -gen-pass-doc)

nekc_mlir_library(nekc-cpu
  ComponentLoop.cpp
  ConvertToLLVM.cpp LowerToLoops.cpp Prefetcher.cpp Transfer.cpp ${generated}
  LINK nekc-schedule)
