// RUN: nir-opt %s --nir-lower-to-elements --nir-lower-to-sweeps | FileCheck %s --implicit-check-not=nir.block

!u = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x5x2x3xf64>
!p = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x5x3x4xf64>
!u1 = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x1x2x3xf64>
!p1 = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x1x3x4xf64>
!uv = !nir.block<Fields: [u, v], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 2x5x2x3xf64>
!b0 = tensor<3x2xf64>
!b1 = tensor<4x3xf64>
!d0 = tensor<3x3xf64>
!d1 = tensor<4x4xf64>
!tri = !nir.block<Fields: [u], SEShape: tri, Deformed: false, Basis: (modified, modified), Size: 1x5x2x3xf64>
!triPoints = !nir.block<Fields: [u], SEShape: tri, Deformed: false, Quadrature: (gll, radau), Size: 1x5x3x4xf64>
!turned = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x5x2x3xf64, Layout: (i, j) -> (j, i)>
!turnedPoints = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x5x3x4xf64, Layout: (i, j) -> (j, i)>

// A sweep per direction, and back in the opposite order.
// CHECK-LABEL: func @transform
// CHECK-SAME: (%[[A:.*]]: !nir.array, %[[B0:.*]]: tensor<3x2xf64>, %[[B1:.*]]: tensor<4x3xf64>)
// CHECK:      scf.for %[[E:[^ ]*]] =
// CHECK-NEXT:   %[[U:.*]] = nir.load %[[A]][%[[E]]] <record = 6, mappable = true> : !nir.array to tensor<3x2xf64>
// CHECK-NEXT:   %[[HALF:.*]] = nir.sweep %[[B0]], %[[U]] along 1 : {{.*}} -> tensor<3x3xf64>
// CHECK-NEXT:   %[[P:.*]] = nir.sweep %[[B1]], %[[HALF]] along 0 : {{.*}} -> tensor<4x3xf64>
// CHECK-NEXT:   %[[SCALED:.*]] = nir.pointwise(%[[P]])
// CHECK:          arith.constant 2.5
// CHECK:        %[[BACK:.*]] = nir.sweep transposed %[[B1]], %[[SCALED]] along 0
// CHECK-NEXT:   %[[R:.*]] = nir.sweep transposed %[[B0]], %[[BACK]] along 1
// CHECK-NEXT:   nir.store %[[R]] into %[[A]][%[[E]]] <record = 6, component = 1, addable = true>
func.func @transform(%a: !nir.array, %b0: !b0, %b1: !b1) {
  %u = nir.gather %a <record = 6, mappable = true> : !u
  %p = nir.bwd [Block: %u : !u Bases: %b0, %b1 : !b0, !b1] -> !p
  %r = nir.test [Block: %p : !p Bases: %b0, %b1 : !b0, !b1 Scale: 2.5] -> !u
  nir.scatter %r into %a <record = 6, component = 1, addable = true> : !u
  return
}

// CHECK-LABEL: func @derivatives
// CHECK-SAME: %[[D0:[^:]*]]: tensor<3x3xf64>, %[[D1:.*]]: tensor<4x4xf64>)
// CHECK:      %[[P:.*]] = nir.load
// CHECK-DAG:  %[[G0:.*]] = nir.sweep %[[D0]], %[[P]] along 1
// CHECK-DAG:  %[[G1:.*]] = nir.sweep %[[D1]], %[[P]] along 0
// CHECK-DAG:  %[[T0:.*]] = nir.sweep transposed %[[D0]], %[[G1]] along 1
// CHECK-DAG:  %[[T1:.*]] = nir.sweep transposed %[[D1]], %[[G0]] along 0
// CHECK:      %[[SUM:.*]] = nir.add[Blocks: %[[T0]], %[[T1]]
// CHECK-NEXT: nir.store %[[SUM]]
func.func @derivatives(%a: !nir.array, %d0: !d0, %d1: !d1) {
  %p = nir.gather %a <record = 12> : !p
  %g:2 = nir.standard_deriv [Block: %p : !p DMats: %d0, %d1 : !d0, !d1] -> !p, !p
  %r = nir.test_grad [Blocks: %g#1, %g#0 : !p, !p DMats: %d0, %d1 : !d0, !d1] -> !p
  nir.scatter %r into %a <record = 12, component = 1> : !p
  return
}

// CHECK-LABEL: func @permuted_layout
// CHECK-SAME: %[[B0:[^:]*]]: tensor<3x2xf64>, %[[B1:.*]]: tensor<4x3xf64>)
// CHECK:      %[[U:.*]] = nir.load {{.*}} to tensor<2x3xf64>
// CHECK-NEXT: %[[HALF:.*]] = nir.sweep %[[B1]], %[[U]] along 1
// CHECK-NEXT: nir.sweep %[[B0]], %[[HALF]] along 0 : {{.*}} -> tensor<3x4xf64>
func.func @permuted_layout(%a: !nir.array, %b0: !b0, %b1: !b1) {
  %u = nir.gather %a <record = 6> : !turned
  %p = nir.bwd [Block: %u : !turned Bases: %b0, %b1 : !b0, !b1] -> !turnedPoints
  nir.scatter %p into %a <record = 12, component = 1> : !turnedPoints
  return
}

// A line for each p. Mode (0, 1) belongs to the collapsed vertex, and so to both.
// CHECK-LABEL: func @triangle
// CHECK:      %[[U:.*]] = nir.load {{.*}} to tensor<5xf64>
// CHECK-NEXT: %[[HALF:.*]] = nir.sweep %{{.*}}, %[[U]] on
// CHECK-SAME:   <columns = [0, 1, 2], in = [0, 1, 2], out = [0, 2, 4, 6]>
// CHECK-SAME:   <columns = [3, 4, 1], in = [3, 4, 1], out = [1, 3, 5, 7]>
// CHECK-NEXT: nir.sweep %{{.*}}, %[[HALF]] along 1 : {{.*}} -> tensor<4x3xf64>
func.func @triangle(%a: !nir.array, %b0: !b0, %b1: tensor<4x5xf64>) {
  %u = nir.gather %a <record = 5> : !tri
  %p = nir.bwd [Block: %u : !tri Bases: %b0, %b1 : !b0, tensor<4x5xf64>] -> !triPoints
  nir.scatter %p into %a <record = 12, component = 1> : !triPoints
  return
}

// Each field is a tensor of its own, and a block of one field serves them all.
// CHECK-LABEL: func @fields
// CHECK:      %[[U:.*]] = nir.load %{{.*}} <record = 6> : memref<2x5x6xf64>
// CHECK-NEXT: %[[V:.*]] = nir.load %{{.*}} <record = 6, component = 1> : memref<2x5x6xf64>
// CHECK-NEXT: %[[UV:.*]] = nir.pointwise(%[[U]], %[[V]])
// CHECK:      %[[VV:.*]] = nir.pointwise(%[[V]], %[[V]])
// CHECK:      nir.store %[[UV]] into %{{.*}} <record = 6> :
// CHECK-NEXT: nir.store %[[VV]] into %{{.*}} <record = 6, component = 1> :
func.func @fields(%x: memref<2x5x6xf64>, %y: memref<2x5x6xf64>) {
  %both = nir.block_from_memref [Data: %x : memref<2x5x6xf64> Fields: [u, v] Shape: quad
      Basis: (modified, modified) BlockSize: [2, 3] Deformed: false] -> !uv
  %v = nir.select_field %both[1] : !uv to !u
  %r = nir.pointwise(%both, %v) : (!uv, !u) -> !uv {
  ^bb0(%a: f64, %b: f64):
    %product = arith.mulf %a, %b : f64
    nir.yield %product : f64
  }
  nir.materialize_in_destination %r in restrict writable %y : (!uv, memref<2x5x6xf64>) -> ()
  return
}

// Views and constants leave the loop. A buffer is the caller's before and after its use.
// CHECK-LABEL: func @hoisting
// CHECK:      memref.store
// CHECK-NEXT: bufferization.to_tensor
// CHECK-NEXT: arith.constant dense
// CHECK-NEXT: scf.for
// CHECK-NEXT:   nir.load
// CHECK:      memref.dealloc
func.func @hoisting(%x: memref<1x5x6xf64>, %y: memref<1x5x12xf64>, %entry: f64, %begin: index, %end: index) {
  %one = arith.constant 1 : index
  %table = memref.alloc() : memref<3x2xf64>
  memref.store %entry, %table[%one, %one] : memref<3x2xf64>
  %empty = nir.empty_block() : !p
  %r = scf.for %e = %begin to %end step %one iter_args(%partial = %empty) -> !p {
    %b0 = bufferization.to_tensor %table restrict : memref<3x2xf64> to !b0
    %b1 = arith.constant dense<2.0> : !b1
    %u = nir.block_from_memref [Data: %x : memref<1x5x6xf64> Fields: [u] Shape: quad
        Basis: (modified, modified) BlockSize: [2, 3] Deformed: false] -> !u
    %ue = nir.extract_slice %u[0, %e, 0, 0] [1, 1, 2, 3] [1, 1, 1, 1] : !u to !u1
    %pe = nir.elmnt_bwd [Block: %ue : !u1 Bases: %b0, %b1 : !b0, !b1] -> !p1
    %next = nir.insert_slice %pe into %partial[0, %e, 0, 0] [1, 1, 3, 4] [1, 1, 1, 1] : !p1 into !p
    scf.yield %next : !p
  }
  nir.materialize_in_destination %r in restrict writable %y : (!p, memref<1x5x12xf64>) -> ()
  memref.dealloc %table : memref<3x2xf64>
  return
}
