// RUN: nir-opt %s --nir-expand-assembly --verify-diagnostics

!u = !nir.block<Fields: [u], SEShape: tet, Deformed: true, Basis: (modes), Size: 1x?x1xf64>
!p = !nir.block<Fields: [u], SEShape: tet, Deformed: true, Quadrature: (gauss, gauss, gauss), Size: 1x?x16x16x16xf64>
#element = #nir.element<tet, orthogonal, [10, 10, 10]>

func.func @large_tables(%k: !p, %y: !nir.array) {
  // expected-error @below {{this element matrix needs tables of more than 1048576 entries; lower the degree, or use fewer points}}
  nir.matrix(%k) [#nir.term<test = #element, trial = #element>] into %y as 286 by 286 like !u : !p
  return
}
