nekc_library(nekc-session Session.cpp LINK nek nekc-mesh)
nekc_library(nekc-harness Jit.cpp LINK nekc-driver nekc-session)
