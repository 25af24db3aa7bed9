nekc_tablegen(generated Passes.td transforms/Passes.h.inc
  -gen-pass-decls -name Transforms)
nekc_tablegen(generated Passes.td docs/transforms.md -gen-pass-doc)

nekc_mlir_library(nekc-transforms
  Assembly.cpp ChooseAlgorithm.cpp ExpandAssembly.cpp ShareCoefficients.cpp
  ExpandEvaluations.cpp ExpandInverseMass.cpp ExpandShorthand.cpp
  FoldSweeps.cpp
  FusePointwise.cpp LinePlan.cpp LowerToElements.cpp LowerToSweeps.cpp
  ModalForm.cpp SimplifySweeps.cpp SplitSetup.cpp StorageCut.cpp Utilities.cpp
  ${generated}
  LINK nekc-dialect)
