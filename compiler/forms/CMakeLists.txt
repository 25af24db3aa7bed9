nekc_library(nekc-forms
  BuildProgram.cpp
  Flux.cpp
  InteriorFaces.cpp
  Parts.cpp
  PullBack.cpp
  ReadProgram.cpp
  Splitting.cpp
  Traces.cpp
  VertexCover.cpp
  LINK nekc-sema)
