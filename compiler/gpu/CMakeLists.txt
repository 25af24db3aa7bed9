nekc_tablegen(generated Passes.td gpu/Passes.h.inc -gen-pass-decls -name Gpu)
nekc_tablegen(generated Passes.td docs/gpu.md -gen-pass-doc)

nekc_mlir_library(nekc-gpu
  ChooseSchedule.cpp ConvertToNVVM.cpp DenseForm.cpp DenseSchedule.cpp Digest.cpp
  ElementSchedule.cpp Kernel.cpp LineSchedule.cpp LowerToGpu.cpp Mapping.cpp
  Phases.cpp SegmentSum.cpp Staging.cpp WarpProduct.cpp ${generated}
  LINK nekc-schedule)
