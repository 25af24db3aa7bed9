find_package(Eigen3 REQUIRED NO_MODULE)

nekc_library(nekc-element
  Basis.cpp
  Cell.cpp
  Collapse.cpp
  Element.cpp
  Evaluation.cpp
  Face.cpp
  Factorization.cpp
  Gmsh.cpp
  Lagrange.cpp
  Modes.cpp
  Nodes.cpp
  Orthonormal.cpp
  Polynomials.cpp
  Precise.cpp
  Projection.cpp
  Quadrature.cpp
  Sharing.cpp
  SimplexRules.cpp
  Sweep.cpp)
target_link_libraries(nekc-element PRIVATE Eigen3::Eigen)
