nekc_library(nekc-support
  Errors.cpp
  OutputFiles.cpp
  Workspace.cpp
  LINK nekc-program)
