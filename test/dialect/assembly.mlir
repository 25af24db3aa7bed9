// Matrices, diagonals, and points that are no product read back what they print.
// RUN: nir-opt %s | nir-opt | FileCheck %s
// RUN: nir-opt %s --mlir-print-op-generic | nir-opt | FileCheck %s

!u = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (lagrange), Size: 1x?x2xf64>
!p = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Quadrature: (gauss), Size: 1x?x3xf64>
!nodes = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Quadrature: (listed), Size: 1x?x3xf64>
!tri = !nir.block<Fields: [u], SEShape: tri, Deformed: false, Basis: (modified, modified), Size: 1x?x3x3xf64>
!symmetric = !nir.block<Fields: [u], SEShape: tri, Deformed: false, Quadrature: (listed), Size: 1x?x6xf64>
#linear = #nir.element<seg, lagrange, [1]>
#mass = #nir.term<test = #linear, trial = #linear>
#slope = #nir.term<test = #linear, trial = #linear, trial_direction = 0, row = 2, column = 1, collocated = true>

// CHECK-LABEL: func @assembly
// CHECK-SAME: (%[[K:[^:]*]]: [[POINTS:[^,]*]], %[[Y:[^:]*]]: !nir.array)
// CHECK-NEXT: nir.diagonal(%[[K]]) {{\[}}#nir.term<[[PAIR:test = <seg, lagrange, \[1\]>, trial = <seg, lagrange, \[1\]>]]>] : ([[POINTS]]) -> [[DOFS:.*]]
// CHECK-NEXT: nir.matrix(%[[K]], %[[K]]) {{\[}}#nir.term<[[PAIR]]>, #nir.term<[[PAIR]], trial_direction = 0, row = 2, column = 1, collocated = true>]
// CHECK-SAME:   into %[[Y]] as 4 by 3 like [[DOFS]] : [[POINTS]], [[POINTS]]
// CHECK-NEXT: nir.matrix() [] into %[[Y]] as 2 by 2 like [[DOFS]]
// CHECK-NEXT: nir.scatter {{.*}} <record = 2, order = [1, 0, 0]>
func.func @assembly(%k: !p, %y: !nir.array) {
  %d = nir.diagonal(%k) [#mass] : (!p) -> !u
  nir.matrix(%k, %k) [#mass, #slope] into %y as 4 by 3 like !u : !p, !p
  nir.matrix() [] into %y as 2 by 2 like !u
  nir.scatter %d into %y <record = 2, order = [1, 0, 0]> : !u
  return
}

// CHECK-LABEL: func @points
// CHECK-NEXT: directions [-1] at <seg, lagrange, [2], gmsh> :
// CHECK-NEXT: directions [-1] at <seg, lagrange, [2], listed {{\[\[}}-1.000000e+00], [1.000000e+00], [2.500000e-01]]> :
// CHECK-NEXT: nir.evaluate {{.*}} in <tri, modified, [2, 2]> directions [0, 3] :
// CHECK-NEXT: nir.point_table %{{.*}} : tensor<6xf64> to tensor<2x3xf64>
func.func @points(%u: !u, %t: !tri, %table: tensor<6xf64>) {
  %0 = nir.evaluate %u in #linear directions [-1] at <seg, lagrange, [2], gmsh> : (!u) -> !nodes
  %1 = nir.evaluate %u in #linear directions [-1] at <seg, lagrange, [2], listed [[-1.0], [1.0], [0.25]]> : (!u) -> !nodes
  %2:2 = nir.evaluate %t in <tri, modified, [2, 2]> directions [0, 3] : (!tri) -> (!symmetric, !symmetric)
  %3 = nir.point_table %table : tensor<6xf64> to tensor<2x3xf64>
  return
}
