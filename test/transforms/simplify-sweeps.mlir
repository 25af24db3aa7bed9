// RUN: nir-opt %s --nir-simplify-sweeps | FileCheck %s

!t = tensor<2x2xf64>

// CHECK-LABEL: func @identity
// CHECK-SAME: (%[[U:.*]]: tensor
// CHECK-NEXT: return %[[U]]
func.func @identity(%u: !t) -> !t {
  %identity = arith.constant dense<[[1.0, 0.0], [0.0, 1.0]]> : !t
  %r = nir.sweep %identity, %u along 1 : (!t, !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @almost_identities
// CHECK-COUNT-3: nir.sweep
func.func @almost_identities(%u: !t) -> (!t, !t, !t) {
  %identity = arith.constant dense<[[1.0, 0.0], [0.0, 1.0]]> : !t
  %swap = arith.constant dense<[[0.0, 1.0], [1.0, 0.0]]> : !t
  %swapped = nir.sweep %swap, %u along 1 : (!t, !t) -> !t
  %doubled = nir.sweep %identity, %u init %u along 1 : (!t, !t, !t) -> !t
  %moved = nir.sweep %identity, %u on [#nir.lines<columns = [0, 1], in = [0, 1], out = [2, 3]>] : (!t, !t) -> !t
  return %swapped, %doubled, %moved : !t, !t, !t
}

// B^T a + B^T b = B^T (a + b), through all directions.
// CHECK-LABEL: func @linearity
// CHECK-SAME: (%[[T:[^:]*]]: {{[^,]*}}, %[[A:[^:]*]]: {{[^,]*}}, %[[B:[^:]*]]:
// CHECK-NEXT: %[[SUM:.*]] = nir.add[Blocks: %[[A]], %[[B]]
// CHECK-NEXT: %[[HALF:.*]] = nir.sweep transposed %[[T]], %[[SUM]] along 0
// CHECK-NEXT: %[[R:.*]] = nir.sweep transposed %[[T]], %[[HALF]] along 1
// CHECK-NEXT: return %[[R]]
func.func @linearity(%t: !t, %a: !t, %b: !t) -> !t {
  %a0 = nir.sweep transposed %t, %a along 0 : (!t, !t) -> !t
  %a1 = nir.sweep transposed %t, %a0 along 1 : (!t, !t) -> !t
  %b0 = nir.sweep transposed %t, %b along 0 : (!t, !t) -> !t
  %b1 = nir.sweep transposed %t, %b0 along 1 : (!t, !t) -> !t
  %r = nir.add [Blocks: %a1, %b1 : !t, !t] -> !t
  return %r : !t
}

// Sweeps that differ, if only in axis or transposition, accumulate.
// CHECK-LABEL: func @accumulation
// CHECK-SAME: (%[[T:[^:]*]]: {{[^,]*}}, %[[U:[^:]*]]:
// CHECK-NEXT: %[[A:.*]] = nir.sweep %[[T]], %[[U]] init %[[U]] along 0
// CHECK-NEXT: %[[B:.*]] = nir.sweep %[[T]], %[[U]] init %[[A]] along 1
// CHECK-NEXT: %[[C:.*]] = nir.sweep transposed %[[T]], %[[U]] init %[[B]] along 1
// CHECK-NEXT: return %[[C]]
func.func @accumulation(%t: !t, %u: !t) -> !t {
  %a = nir.sweep %t, %u along 0 : (!t, !t) -> !t
  %b = nir.sweep %t, %u along 1 : (!t, !t) -> !t
  %c = nir.sweep transposed %t, %u along 1 : (!t, !t) -> !t
  %r = nir.add [Blocks: %a, %b, %c, %u : !t, !t, !t, !t] -> !t
  return %r : !t
}

// CHECK-LABEL: func @shared_term_is_computed_once
// CHECK-NEXT: %[[SHARED:.*]] = nir.sweep
// CHECK-NEXT: %[[R:.*]] = nir.sweep %{{.*}} init %[[SHARED]]
// CHECK-NEXT: return %[[SHARED]], %[[R]]
func.func @shared_term_is_computed_once(%t: !t, %a: !t, %b: !t) -> (!t, !t) {
  %ta = nir.sweep %t, %a along 0 : (!t, !t) -> !t
  %tb = nir.sweep %t, %b along 0 : (!t, !t) -> !t
  %r = nir.add [Blocks: %ta, %tb : !t, !t] -> !t
  return %ta, %r : !t, !t
}
