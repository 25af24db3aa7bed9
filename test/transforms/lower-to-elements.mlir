// RUN: nir-opt %s --nir-lower-to-elements | FileCheck %s

!u = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (modified), Size: 1x5x2xf64>
!p = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Quadrature: (gll), Size: 1x5x3xf64>
!any = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (modified), Size: 1x?x2xf64>

// Operations that share blocks share a loop, however many results there are.
// CHECK-LABEL: func @one_loop
// CHECK-SAME: %[[Y:[^:]*]]: memref<1x5x3xf64>, %[[Z:[^:]*]]: memref<1x5x2xf64>
// CHECK-DAG:  %[[U:.*]] = nir.block_from_memref
// CHECK-DAG:  %[[BEGIN:.*]] = arith.constant 0 : index
// CHECK-DAG:  %[[END:.*]] = arith.constant 5 : index
// CHECK:      %[[R:.*]]:2 = scf.for %[[E:.*]] = %[[BEGIN]] to %[[END]] step %{{.*}} iter_args(%[[PS:.*]] = %{{.*}}, %[[TS:.*]] = %{{.*}}) ->
// CHECK-NEXT:   %[[ONE:.*]] = nir.extract_slice %[[U]] [0, %[[E]], 0] [1, 1, 2] [1, 1, 1]
// CHECK-NEXT:   %[[P:.*]] = nir.elmnt_bwd[Block: %[[ONE]]
// CHECK-NEXT:   %[[NEXT_PS:.*]] = nir.insert_slice %[[P]] into %[[PS]] [0, %[[E]], 0] [1, 1, 3]
// CHECK-NEXT:   %[[G:.*]] = nir.elmnt_standard_deriv[Block: %[[P]]
// CHECK-NEXT:   %[[A:.*]] = nir.elmnt_test[Block: %[[P]] {{.*}} Scale: 2.0
// CHECK-NEXT:   %[[B:.*]] = nir.elmnt_test_grad[Blocks: %[[G]]
// CHECK-NEXT:   %[[T:.*]] = nir.add[Blocks: %[[A]], %[[B]]
// CHECK-NEXT:   %[[NEXT_TS:.*]] = nir.insert_slice %[[T]] into %[[TS]] [0, %[[E]], 0] [1, 1, 2]
// CHECK-NEXT:   scf.yield %[[NEXT_PS]], %[[NEXT_TS]]
// CHECK-NEXT: } {element_shape = #nir.element_shape<seg>}
// CHECK-NEXT: nir.materialize_in_destination %[[R]]#0 in restrict writable %[[Y]]
// CHECK-NEXT: nir.materialize_in_destination %[[R]]#1 in restrict writable %[[Z]]
func.func @one_loop(%x: memref<1x5x2xf64>, %y: memref<1x5x3xf64>, %z: memref<1x5x2xf64>,
                    %b: tensor<3x2xf64>, %d: tensor<3x3xf64>) {
  %u = nir.block_from_memref [Data: %x : memref<1x5x2xf64> Fields: [u] Shape: seg
      Basis: (modified) BlockSize: [2] Deformed: false] -> !u
  %p = nir.bwd [Block: %u : !u Bases: %b : tensor<3x2xf64>] -> !p
  nir.materialize_in_destination %p in restrict writable %y : (!p, memref<1x5x3xf64>) -> ()
  %g = nir.standard_deriv [Block: %p : !p DMats: %d : tensor<3x3xf64>] -> !p
  %mass = nir.test [Block: %p : !p Bases: %b : tensor<3x2xf64> Scale: 2.0] -> !u
  %stiffness = nir.test_grad [Blocks: %g : !p DMats: %d : tensor<3x3xf64> Bases: %b : tensor<3x2xf64>] -> !u
  %sum = nir.add [Blocks: %mass, %stiffness : !u, !u] -> !u
  nir.materialize_in_destination %sum in restrict writable %z : (!u, memref<1x5x2xf64>) -> ()
  return
}

// Unrelated blocks may differ in their counts, which the destinations give.
// CHECK-LABEL: func @two_loops
// CHECK-SAME: %[[Y:[^:]*]]: memref<1x?x2xf64>, %[[Z:[^:]*]]: memref<1x?x2xf64>)
// CHECK:      %[[FIRST:.*]] = memref.dim %[[Y]]
// CHECK:      scf.for %{{.*}} to %[[FIRST]] step
// CHECK:      %[[SECOND:.*]] = memref.dim %[[Z]]
// CHECK:      scf.for %{{.*}} to %[[SECOND]] step
func.func @two_loops(%a: memref<1x?x2xf64>, %b: memref<1x?x2xf64>, %y: memref<1x?x2xf64>, %z: memref<1x?x2xf64>) {
  %u = nir.block_from_memref [Data: %a : memref<1x?x2xf64> Fields: [u] Shape: seg
      Basis: (modified) BlockSize: [2] Deformed: false] -> !any
  %v = nir.block_from_memref [Data: %b : memref<1x?x2xf64> Fields: [u] Shape: seg
      Basis: (modified) BlockSize: [2] Deformed: false] -> !any
  nir.materialize_in_destination %u in restrict writable %y : (!any, memref<1x?x2xf64>) -> ()
  nir.materialize_in_destination %v in restrict writable %z : (!any, memref<1x?x2xf64>) -> ()
  return
}

// A kernel has one range of elements, and so one loop.
// CHECK-LABEL: func @kernel
// CHECK:      %[[BEGIN:.*]], %[[END:.*]] = nir.element_range
// CHECK:      %[[R:.*]]:2 = scf.for %{{.*}} = %[[BEGIN]] to %[[END]] step
// CHECK-NOT:  scf.for
// CHECK:      nir.scatter %[[R]]#0
// CHECK-NEXT: nir.scatter %[[R]]#1
func.func @kernel(%x: !nir.array, %y: !nir.array) {
  %u = nir.gather %x <record = 2> : !any
  %v = nir.gather %x <record = 2, component = 1> : !any
  nir.scatter %u into %y <record = 2> : !any
  nir.scatter %v into %y <record = 2, component = 1> : !any
  return
}
