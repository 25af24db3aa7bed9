// Every operation reads back what it prints, in its own and in the generic form.
// RUN: nir-opt %s | nir-opt | FileCheck %s
// RUN: nir-opt %s --mlir-print-op-generic | nir-opt | FileCheck %s

!u = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x5x2x3xf64>
!p = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x5x3x4xf64>
!jac = !nir.block<Fields: [jac], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x5x1x1xf64>
!u1 = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x1x2x3xf64>
!p1 = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x1x3x4xf64>
!jac1 = !nir.block<Fields: [jac], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x1x1x1xf64>
!uv = !nir.block<Fields: [u, v], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 2x5x2x3xf64>
!factors = !nir.block<Fields: [a, b, c, d], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 4x5x3x4xf64>
!b0 = tensor<3x2xf64>
!b1 = tensor<4x3xf64>
!d0 = tensor<3x3xf64>
!d1 = tensor<4x4xf64>
!w0 = tensor<3xf64>
!w1 = tensor<4xf64>

// CHECK-LABEL: func @buffers
// CHECK-SAME: (%[[X:.*]]: memref<2x5x6xf64>, %[[Y:.*]]: memref<1x5x6xf64>)
// CHECK-NEXT: %[[UV:.*]] = nir.block_from_memref [Data: %[[X]] : memref<2x5x6xf64> Fields: [u, v] Shape: quad Basis: (modified, modified) BlockSize: [2, 3] Deformed: false] -> ![[TWO:.*]]
// CHECK-NEXT: %[[V:.*]] = nir.select_field %[[UV]][1] : ![[TWO]] to ![[ONE:.*]]
// CHECK-NEXT: nir.materialize_in_destination %[[V]] in restrict writable %[[Y]] : (![[ONE]], memref<1x5x6xf64>) -> ()
func.func @buffers(%x: memref<2x5x6xf64>, %y: memref<1x5x6xf64>) {
  %uv = nir.block_from_memref [Data: %x : memref<2x5x6xf64> Fields: [u, v] Shape: quad
      Basis: (modified, modified) BlockSize: [2, 3] Deformed: false] -> !uv
  %v = nir.select_field %uv[1] : !uv to !u
  nir.materialize_in_destination %v in restrict writable %y : (!u, memref<1x5x6xf64>) -> ()
  return
}

// CHECK-LABEL: func @arrays
// CHECK-SAME: (%[[A:.*]]: !nir.array)
// CHECK-NEXT: %[[U:.*]] = nir.gather %[[A]] <record = 6, mappable = true> : !coefficients
// CHECK-NEXT: nir.scatter %[[U]] into %[[A]] <record = 6, component = 1> : !coefficients
// CHECK-NEXT: nir.param %[[A]][2]
// CHECK-NEXT: %[[BEGIN:.*]], %[[END:.*]] = nir.element_range
// CHECK-NEXT: %[[T:.*]] = nir.load %[[A]][%[[BEGIN]]] <record = 8, offset = 1, stride = 2> : !nir.array to tensor<4xf64>
// CHECK-NEXT: nir.store %[[T]] into %[[A]][%[[END]]] <record = 4, addable = true> : tensor<4xf64> into !nir.array
func.func @arrays(%a: !nir.array) {
  %u = nir.gather %a <record = 6, mappable = true> : !u
  nir.scatter %u into %a <record = 6, component = 1> : !u
  %k = nir.param %a[2]
  %begin, %end = nir.element_range
  %t = nir.load %a[%begin] <record = 8, offset = 1, stride = 2> : !nir.array to tensor<4xf64>
  nir.store %t into %a[%end] <record = 4, addable = true> : tensor<4xf64> into !nir.array
  return
}

// CHECK-LABEL: func @slices
// CHECK-SAME: (%[[UV:.*]]: ![[TWO:.*]], %[[E:.*]]: index)
// CHECK-NEXT: %[[EMPTY:.*]] = nir.empty_block() : ![[ALL:.*]]
// CHECK-NEXT: %[[V:.*]] = nir.extract_slice %[[UV]] [1, %[[E]], 0, 0] [1, 1, 2, 3] [1, 1, 1, 1] : ![[TWO]] to ![[ONE:.*]]
// CHECK-NEXT: nir.insert_slice %[[V]] into %[[EMPTY]] [0, %[[E]], 0, 0] [1, 1, 2, 3] [1, 1, 1, 1] : ![[ONE]] into ![[ALL]]
func.func @slices(%uv: !uv, %e: index) {
  %empty = nir.empty_block() : !u
  %v = nir.extract_slice %uv [1, %e, 0, 0] [1, 1, 2, 3] [1, 1, 1, 1] : !uv to !u1
  %r = nir.insert_slice %v into %empty [0, %e, 0, 0] [1, 1, 2, 3] [1, 1, 1, 1] : !u1 into !u
  return
}

// CHECK-LABEL: func @forms
// CHECK-SAME: (%[[U:.*]]: ![[MODES:.*]], %[[W:.*]]: tensor<4xf64>, %[[K:.*]]: f64)
// CHECK-NEXT: %[[AT:.*]]:2 = nir.evaluate %[[U]] in <quad, modified, [1, 2]> directions [-1, 1] : (![[MODES]]) -> (!points, !points)
// CHECK-NEXT: %[[WEIGHTS:.*]] = nir.point_table weights %[[W]] : tensor<4xf64> to tensor<4x1xf64>
// CHECK-NEXT: nir.point_table %[[W]] : tensor<4xf64> to tensor<1x4xf64>
// CHECK-NEXT: %[[F:.*]] = nir.pointwise(%[[AT]]#1, %[[WEIGHTS]], %[[K]]) {algorithm = "points"} : (!points, tensor<4x1xf64>, f64) -> !points {
// CHECK-NEXT: ^bb0(%[[A:.*]]: f64, %[[B:.*]]: f64, %{{.*}}: f64):
// CHECK-NEXT:   %[[PRODUCT:.*]] = arith.mulf %[[A]], %[[B]]
// CHECK-NEXT:   nir.yield %[[PRODUCT]] : f64
// CHECK-NEXT: }
// CHECK-NEXT: nir.integrate %[[F]] in <quad, modified, [1, 2]> directions [0] collocated : (!points) -> ![[MODES]]
func.func @forms(%u: !u, %w: tensor<4xf64>, %k: f64) {
  %at:2 = nir.evaluate %u in #nir.element<quad, modified, [1, 2]> directions [-1, 1] : (!u) -> (!p, !p)
  %weights = nir.point_table weights %w : tensor<4xf64> to tensor<4x1xf64>
  %other = nir.point_table %w : tensor<4xf64> to tensor<1x4xf64>
  %f = nir.pointwise(%at#1, %weights, %k) {algorithm = "points"} : (!p, tensor<4x1xf64>, f64) -> !p {
  ^bb0(%a: f64, %b: f64, %c: f64):
    %product = arith.mulf %a, %b : f64
    nir.yield %product : f64
  }
  %r = nir.integrate %f in <quad, modified, [1, 2]> directions [0] collocated : (!p) -> !u
  return
}

// CHECK-LABEL: func @sweeps
// CHECK-SAME: (%[[T:.*]]: tensor<3x2xf64>, %[[U:.*]]: tensor<4x2xf64>)
// CHECK-NEXT: %[[V:.*]] = nir.sweep %[[T]], %[[U]] along 1 : (tensor<3x2xf64>, tensor<4x2xf64>) -> tensor<4x3xf64>
// CHECK-NEXT: %[[R:.*]] = nir.sweep transposed %[[T]], %[[V]] init %[[U]] along 1 : (tensor<3x2xf64>, tensor<4x3xf64>, tensor<4x2xf64>) -> tensor<4x2xf64>
// CHECK-NEXT: nir.sweep %[[T]], %[[U]] on [#nir.lines<columns = [1], in = [7], out = [0, 1, 2]>] : (tensor<3x2xf64>, tensor<4x2xf64>) -> tensor<3xf64>
// CHECK-NEXT: nir.add[Blocks: %[[U]], %[[R]] : tensor<4x2xf64>, tensor<4x2xf64>] -> tensor<4x2xf64>
func.func @sweeps(%t: !b0, %u: tensor<4x2xf64>) {
  %v = nir.sweep %t, %u along 1 : (!b0, tensor<4x2xf64>) -> tensor<4x3xf64>
  %r = nir.sweep transposed %t, %v init %u along 1 : (!b0, tensor<4x3xf64>, tensor<4x2xf64>) -> tensor<4x2xf64>
  %l = nir.sweep %t, %u on [#nir.lines<columns = [1], in = [7], out = [0, 1, 2]>] : (!b0, tensor<4x2xf64>) -> tensor<3xf64>
  %s = nir.add [Blocks: %u, %r : tensor<4x2xf64>, tensor<4x2xf64>] -> tensor<4x2xf64>
  return
}

// CHECK-LABEL: func @blocks
// CHECK-SAME: (%[[U:.*]]: ![[MODES:.*]], %[[B0:.*]]: tensor<3x2xf64>, %[[B1:.*]]: tensor<4x3xf64>, %[[D0:.*]]: tensor<3x3xf64>, %[[D1:.*]]: tensor<4x4xf64>)
// CHECK-NEXT: %[[P:.*]] = nir.bwd[Block: %[[U]] : ![[MODES]] [[BASES:Bases: .*]]] -> !points
// CHECK-NEXT: %[[G:.*]]:2 = nir.standard_deriv[Block: %[[P]] : !points [[DMATS:DMats: .*]]] -> !points, !points
// CHECK-NEXT: nir.test[Block: %[[P]] : !points Bases: %[[B0]], %[[B1]] : tensor<3x2xf64>, tensor<4x3xf64>] -> ![[MODES]]
// CHECK-NEXT: nir.test[Block: %[[P]] : !points [[BASES]] Scale: -2.500000e+00 : f64] {tag} -> ![[MODES]]
// CHECK-NEXT: nir.test_grad[Blocks: %[[G]]#0, %[[G]]#1 : !points, !points [[DMATS]] [[BASES]]] -> ![[MODES]]
// CHECK-NEXT: nir.test_grad[Blocks: %[[G]]#1 : !points DMats: %[[D0]], %[[D1]] : tensor<3x3xf64>, tensor<4x4xf64>] {directions = array<i32: 1>} -> !points
func.func @blocks(%u: !u, %b0: !b0, %b1: !b1, %d0: !d0, %d1: !d1) {
  %p = nir.bwd [Block: %u : !u Bases: %b0, %b1 : !b0, !b1] -> !p
  %g:2 = nir.standard_deriv [Block: %p : !p DMats: %d0, %d1 : !d0, !d1] -> !p, !p
  %0 = nir.test [Block: %p : !p Bases: %b0, %b1 : !b0, !b1] -> !u
  %1 = nir.test [Block: %p : !p Bases: %b0, %b1 : !b0, !b1 Scale: -2.5] {tag} -> !u
  %2 = nir.test_grad [Blocks: %g#0, %g#1 : !p, !p DMats: %d0, %d1 : !d0, !d1 Bases: %b0, %b1 : !b0, !b1] -> !u
  %3 = nir.test_grad [Blocks: %g#1 : !p DMats: %d0, %d1 : !d0, !d1] {directions = array<i32: 1>} -> !p
  return
}

// The closing bracket may be left out, and Scale may have a type.
// CHECK-LABEL: func @elements
// CHECK-NEXT: %[[P:.*]] = nir.elmnt_bwd[Block: %{{.*}} [[BASES:Bases: .*]]] -> ![[POINTS:.*]]
// CHECK-NEXT: %[[G:.*]]:2 = nir.elmnt_standard_deriv[Block: %[[P]] : ![[POINTS]] [[DMATS:DMats: .*]]] -> ![[POINTS]], ![[POINTS]]
// CHECK-NEXT: %[[F:.*]]:2 = nir.elmnt_deriv_metric[Blocks: %[[G]]#0, %[[G]]#1 : {{.*}} Factors: %{{.*}} : tensor<4xf64> DiffCoeffs: %{{.*}} : tensor<3xf64>] ->
// CHECK-NEXT: nir.elmnt_deriv_metric[Blocks: {{.*}} Factors: %{{.*}} : tensor<4xf64>] ->
// CHECK-NEXT: %[[W:.*]]:3 = nir.elmnt_apply_jw[Blocks: %[[P]], %[[F]]#0, %[[F]]#1 : {{.*}} Jac: %{{.*}} Weights: %{{.*}} : tensor<3xf64>, tensor<4xf64>] ->
// CHECK-NEXT: nir.elmnt_test[Block: %[[W]]#0 : ![[POINTS]] [[BASES]] Scale: 2.000000e+00 : f64] -> !coefficients
// CHECK-NEXT: nir.elmnt_test_grad[Blocks: %[[W]]#1, %[[W]]#2 : ![[POINTS]], ![[POINTS]] [[DMATS]] [[BASES]]] -> !coefficients
func.func @elements(%u: !u1, %jac: !jac1, %b0: !b0, %b1: !b1, %d0: !d0, %d1: !d1, %w0: !w0, %w1: !w1,
                    %f: tensor<4xf64>, %k: tensor<3xf64>) {
  %p = nir.elmnt_bwd[Block : %u : !u1 Bases : %b0, %b1 : !b0, !b1] -> !p1
  %g:2 = nir.elmnt_standard_deriv[Block : %p : !p1 DMats : %d0, %d1 : !d0, !d1 -> !p1, !p1
  %flux:2 = nir.elmnt_deriv_metric[Blocks : %g#0, %g#1 : !p1, !p1
      Factors : %f : tensor<4xf64> DiffCoeffs : %k : tensor<3xf64>] -> !p1, !p1
  %plain:2 = nir.elmnt_deriv_metric[Blocks : %g#0, %g#1 : !p1, !p1 Factors : %f : tensor<4xf64> -> !p1, !p1
  %w:3 = nir.elmnt_apply_jw[Blocks : %p, %flux#0, %flux#1 : !p1, !p1, !p1
      Jac : %jac : !jac1 Weights : %w0, %w1 : !w0, !w1 -> !p1, !p1, !p1
  %0 = nir.elmnt_test[Block : %w#0 : !p1 Bases : %b0, %b1 : !b0, !b1 Scale : 2.0: f64] -> !u1
  %1 = nir.elmnt_test_grad[Blocks : %w#1, %w#2 : !p1, !p1
      DMats : %d0, %d1 : !d0, !d1 Bases : %b0, %b1 : !b0, !b1 -> !u1
  return
}

// CHECK-LABEL: func @shorthand
// CHECK-NEXT: nir.helmholtz[[[U:Block: .*]] [[BASES:Bases: .*]] [[DMATS:DMats: .*]] [[MEASURE:Jac: .* Weights: .*]] DiffCoeffs: %{{.*}} : tensor<3xf64> Factors: %{{.*}} : tensor<4xf64> Scale: 2.000000e+00 : f64] -> ![[MODES:.*]]
// CHECK-NEXT: nir.helmholtz[[[U]] [[BASES]] [[DMATS]] [[MEASURE]] [[FACTORS:Factors: .* : !points[0-9]*]]] -> ![[MODES]]
// CHECK-NEXT: nir.mass[[[U]] [[BASES]] [[MEASURE]] Scale: 5.000000e-01 : f64] -> ![[MODES]]
// CHECK-NEXT: nir.iproduct[Block: %[[P:.*]] : !points [[BASES]] [[MEASURE]]] -> ![[MODES]]
// CHECK-NEXT: nir.iproduct_deriv[Blocks: %[[P]], %[[P]] : !points, !points [[BASES]] [[DMATS]] [[MEASURE]] [[FACTORS]]] -> ![[MODES]]
// CHECK-NEXT: nir.phys_deriv[Block: %[[P]] : !points [[DMATS]] [[FACTORS]]] -> !points, !points
func.func @shorthand(%u: !u, %p: !p, %jac: !jac, %factors: !factors, %b0: !b0, %b1: !b1,
                     %d0: !d0, %d1: !d1, %w0: !w0, %w1: !w1, %f: tensor<4xf64>, %k: tensor<3xf64>) {
  %0 = nir.helmholtz [Block: %u : !u Bases: %b0, %b1 : !b0, !b1 DMats: %d0, %d1 : !d0, !d1
      Jac: %jac : !jac Weights: %w0, %w1 : !w0, !w1
      DiffCoeffs: %k : tensor<3xf64> Factors: %f : tensor<4xf64> Scale: 2.0] -> !u
  %1 = nir.helmholtz [Block: %u : !u Bases: %b0, %b1 : !b0, !b1 DMats: %d0, %d1 : !d0, !d1
      Jac: %jac : !jac Weights: %w0, %w1 : !w0, !w1 Factors: %factors : !factors] -> !u
  %2 = nir.mass [Block: %u : !u Bases: %b0, %b1 : !b0, !b1
      Jac: %jac : !jac Weights: %w0, %w1 : !w0, !w1 Scale: 0.5] -> !u
  %3 = nir.iproduct [Block: %p : !p Bases: %b0, %b1 : !b0, !b1
      Jac: %jac : !jac Weights: %w0, %w1 : !w0, !w1] -> !u
  %4 = nir.iproduct_deriv [Blocks: %p, %p : !p, !p Bases: %b0, %b1 : !b0, !b1 DMats: %d0, %d1 : !d0, !d1
      Jac: %jac : !jac Weights: %w0, %w1 : !w0, !w1 Factors: %factors : !factors] -> !u
  %5:2 = nir.phys_deriv [Block: %p : !p DMats: %d0, %d1 : !d0, !d1 Factors: %factors : !factors] -> !p, !p
  return
}
