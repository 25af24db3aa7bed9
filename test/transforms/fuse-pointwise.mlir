// RUN: nir-opt %s --nir-fuse-pointwise | FileCheck %s

!p = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x5x3x4xf64>
!jac = !nir.block<Fields: [jac], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x5x1x1xf64>
!d0 = tensor<3x3xf64>
!d1 = tensor<4x4xf64>

// A result that others use stays a result.
// CHECK-LABEL: func @chain
// CHECK-SAME: (%[[P:.*]]: !points)
// CHECK-NEXT: %[[R:.*]]:2 = nir.pointwise(%[[P]])
// CHECK-NEXT: ^bb0(%[[X:.*]]: f64):
// CHECK-NEXT:   %[[SIN:.*]] = math.sin %[[X]]
// CHECK-NEXT:   %[[COS:.*]] = math.cos %[[X]]
// CHECK-NEXT:   %[[EXP:.*]] = math.exp %[[COS]]
// CHECK-NEXT:   nir.yield %[[SIN]], %[[EXP]]
// CHECK-NEXT: }
// CHECK-NEXT: return %[[R]]#0, %[[R]]#1
func.func @chain(%p: !p) -> (!p, !p) {
  %a:2 = nir.pointwise(%p) : (!p) -> (!p, !p) {
  ^bb0(%x: f64):
    %sin = math.sin %x : f64
    %cos = math.cos %x : f64
    nir.yield %sin, %cos : f64, f64
  }
  %b = nir.pointwise(%a#1) : (!p) -> !p {
  ^bb0(%x: f64):
    %exp = math.exp %x : f64
    nir.yield %exp : f64
  }
  return %a#0, %b : !p, !p
}

// What is computed once an element is not computed again at each point.
// CHECK-LABEL: func @per_element
// CHECK:      %[[ROOT:.*]] = nir.pointwise
// CHECK:      nir.pointwise(%[[ROOT]],
func.func @per_element(%jac: !jac, %p: !p) -> !p {
  %root = nir.pointwise(%jac) : (!jac) -> !jac {
  ^bb0(%x: f64):
    %y = math.sqrt %x : f64
    nir.yield %y : f64
  }
  %r = nir.pointwise(%root, %p) : (!jac, !p) -> !p {
  ^bb0(%x: f64, %y: f64):
    %z = arith.mulf %x, %y : f64
    nir.yield %z : f64
  }
  return %r : !p
}

// One function cannot use the derivative of its own result.
// CHECK-LABEL: func @derivative_between
// CHECK:      %[[A:.*]] = nir.pointwise
// CHECK:      %[[G:.*]]:2 = nir.standard_deriv[Block: %[[A]]
// CHECK:      nir.pointwise(%[[A]], %[[G]]#0)
func.func @derivative_between(%p: !p, %d0: !d0, %d1: !d1) -> !p {
  %a = nir.pointwise(%p) : (!p) -> !p {
  ^bb0(%x: f64):
    %y = math.exp %x : f64
    nir.yield %y : f64
  }
  %g:2 = nir.standard_deriv [Block: %a : !p DMats: %d0, %d1 : !d0, !d1] -> !p, !p
  %r = nir.pointwise(%a, %g#0) : (!p, !p) -> !p {
  ^bb0(%x: f64, %y: f64):
    %z = arith.mulf %x, %y : f64
    nir.yield %z : f64
  }
  return %r : !p
}
