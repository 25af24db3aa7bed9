// RUN: nir-opt %s | nir-opt --mlir-print-local-scope | FileCheck %s
// RUN: nir-opt %s | FileCheck %s --check-prefix=ALIAS

// CHECK-LABEL: @coefficients
// CHECK-SAME: !nir.block<Fields: [u], SEShape: hex, Deformed: false, Basis: (modified, orthogonal, lagrange), Size: 1x104x3x4x5xf64, Layout: (d0, d1, d2) -> (d0, d1, d2)>
// ALIAS: !coefficients = !nir.block<{{.*}}Size: 1x104x3x4x5xf64
func.func private @coefficients(!nir.block<Fields: [u], SEShape: hex, Deformed: false,
    Basis: (modified, orthogonal, lagrange), Size:1x104x3x4x5xf64, Layout: (d0,d1, d2) -> (d0,d1 ,d2)>)

// CHECK-LABEL: @points
// CHECK-SAME: !nir.block<Fields: [u, "2 v"], SEShape: prism, Deformed: true, Quadrature: (gll, gauss, radau), Size: 2x?x4x5x6xf64, Layout: (d0, d1, d2) -> (d0, d1, d2)>
// ALIAS: !points = !nir.block<{{.*}}Size: 2x?x4x5x6xf64
func.func private @points(!nir.block<Fields: [u, "2 v"], SEShape: prism, Deformed: true,
    Quadrature: (gll, gauss, radau), Size: 2x?x4x5x6xf64>)

// CHECK-LABEL: @permuted
// CHECK-SAME: SEShape: quad, Deformed: false, Basis: (modes, modes), Size: 1x0x2x3xf64, Layout: (d0, d1) -> (d1, d0)>
func.func private @permuted(!nir.block<Fields: [u], SEShape: quad, Deformed: false,
    Basis: (modes, modes), Size: 1x0x2x3xf64, Layout: (i, j) -> (j, i)>)

// CHECK-LABEL: @flat
// CHECK-SAME: SEShape: tet, Deformed: false, Basis: (lagrange), Size: 1x7x10xf64, Layout: (d0) -> (d0)>
func.func private @flat(!nir.block<Fields: [u], SEShape: tet, Deformed: false,
    Basis: (lagrange), Size: 1x7x10xf64>)

// CHECK-LABEL: @array
// CHECK-SAME: (!nir.array)
func.func private @array(!nir.array)

// CHECK-LABEL: @elements
// CHECK-SAME: a = #nir.element<seg, modified, [3]>
// CHECK-SAME: b = #nir.element<tri, orthogonal, [2, 4]>
// CHECK-SAME: c = #nir.element<pyr, lagrange, [3, 3, 3], equispaced>
// CHECK-SAME: d = #nir.element<quad, lagrange, [1, 2], gauss>
// CHECK-SAME: e = #nir.element<hex, points, [4, 4, 4]>
// CHECK-SAME: f = #nir.element_shape<prism>
func.func private @elements() attributes {
  a = #nir.element<seg, modified, [3]>,
  b = #nir.element<tri, orthogonal, [2, 4]>,
  c = #nir.element<pyr, lagrange, [3, 3, 3], equispaced>,
  d = #nir.element<quad, lagrange, [1, 2], gauss>,
  e = #nir.element<hex, points, [4, 4, 4]>,
  f = #nir.element_shape<prism>}

// Defaults are left out.
// CHECK-LABEL: @structs
// CHECK-SAME: a = #nir.access<record = 8>
// CHECK-SAME: b = #nir.access<record = 8, component = 2, offset = 1, stride = 3, interleave = 0, mappable = true, addable = true>
// CHECK-SAME: c = #nir.lines<columns = [0], in = [1], out = [2, 3]>
// CHECK-SAME: d = #nir.lines<columns = [0], in = [1], out = [2, 3], count = 2, in_step = 4, out_step = 5>
func.func private @structs() attributes {
  a = #nir.access<record = 8, stride = 1, mappable = false>,
  b = #nir.access<record = 8, component = 2, offset = 1, stride = 3, interleave = 0, mappable = true, addable = true>,
  c = #nir.lines<columns = [0], in = [1], out = [2, 3], count = 1>,
  d = #nir.lines<columns = [0], in = [1], out = [2, 3], count = 2, in_step = 4, out_step = 5>}
