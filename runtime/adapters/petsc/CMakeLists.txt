# Only headers: a program compiles them against its own PETSc.
nekc_install_files(runtime include nek_petsc.h)
nekc_install_files(runtime include/nek_petsc nek_petsc/aij.h nek_petsc/cells.h
  nek_petsc/coordinates.h nek_petsc/faces.h nek_petsc/mesh.h nek_petsc/operators.h
  nek_petsc/petscfe.h nek_petsc/sections.h nek_petsc/shell.h nek_petsc/state.h)
target_include_directories(nek INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
