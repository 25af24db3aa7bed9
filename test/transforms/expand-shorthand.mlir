// RUN: nir-opt %s --nir-expand-shorthand | FileCheck %s

!u = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x5x2x3xf64>
!p = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x5x3x4xf64>
!jac = !nir.block<Fields: [jac], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x5x1x1xf64>
!p1 = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x1x3x4xf64>
!jac1 = !nir.block<Fields: [jac], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x1x1x1xf64>
!factors = !nir.block<Fields: [a, b, c, d], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 4x5x3x4xf64>
!b0 = tensor<3x2xf64>
!b1 = tensor<4x3xf64>
!d0 = tensor<3x3xf64>
!d1 = tensor<4x4xf64>
!w0 = tensor<3xf64>
!w1 = tensor<4xf64>

// One transform, one pointwise function, and the two ways back.
// CHECK-LABEL: func @helmholtz
// CHECK-SAME: (%[[U:[^:]*]]: {{[^,]*}}, %[[JAC:[^:]*]]:
// CHECK:      %[[VALUES:.*]] = nir.bwd[Block: %[[U]]
// CHECK:      %[[GRAD:.*]]:2 = nir.standard_deriv[Block: %[[VALUES]]
// CHECK-COUNT-4: tensor.extract %{{.*}} : tensor<4xf64>
// CHECK-COUNT-3: tensor.extract %{{.*}} : tensor<3xf64>
// CHECK-NEXT: %[[D:.*]]:3 = nir.pointwise(%[[JAC]], {{.*}}%[[GRAD]]#0, %[[GRAD]]#1, {{.*}}%[[VALUES]])
// CHECK-NOT:  nir.pointwise
// CHECK:      %[[MASS:.*]] = nir.test[Block: %[[D]]#2 {{.*}} Scale: 2.0
// CHECK-NEXT: %[[STIFFNESS:.*]] = nir.test_grad[Blocks: %[[D]]#0, %[[D]]#1
// CHECK-NEXT: %[[SUM:.*]] = nir.add[Blocks: %[[MASS]], %[[STIFFNESS]]
// CHECK-NEXT: return %[[SUM]]
func.func @helmholtz(%u: !u, %jac: !jac, %b0: !b0, %b1: !b1, %d0: !d0, %d1: !d1, %w0: !w0, %w1: !w1,
                     %f: tensor<4xf64>, %k: tensor<3xf64>) -> !u {
  %r = nir.helmholtz [Block: %u : !u Bases: %b0, %b1 : !b0, !b1 DMats: %d0, %d1 : !d0, !d1
      Jac: %jac : !jac Weights: %w0, %w1 : !w0, !w1
      DiffCoeffs: %k : tensor<3xf64> Factors: %f : tensor<4xf64> Scale: 2.0] -> !u
  return %r : !u
}

// The first direction is the fastest, so its weights lie along the last axis.
// CHECK-LABEL: func @mass
// CHECK:      %[[VALUES:.*]] = nir.bwd
// CHECK-DAG:  %[[W0:.*]] = nir.point_table weights %{{.*}} : tensor<3xf64> to tensor<1x3xf64>
// CHECK-DAG:  %[[W1:.*]] = nir.point_table weights %{{.*}} : tensor<4xf64> to tensor<4x1xf64>
// CHECK:      %[[D:.*]] = nir.pointwise({{.*}}%[[W1]], %[[W0]]
// CHECK-COUNT-3: arith.mulf
// CHECK-NEXT: nir.yield
// CHECK:      %[[R:.*]] = nir.test[Block: %[[D]] {{.*}} Scale: 5.0
// CHECK-NEXT: return %[[R]]
func.func @mass(%u: !u, %jac: !jac, %b0: !b0, %b1: !b1, %w0: !w0, %w1: !w1) -> !u {
  %r = nir.mass [Block: %u : !u Bases: %b0, %b1 : !b0, !b1
      Jac: %jac : !jac Weights: %w0, %w1 : !w0, !w1 Scale: 5.0] -> !u
  return %r : !u
}

// CHECK-LABEL: func @iproduct
// CHECK-SAME: (%[[F:[^:]*]]:
// CHECK-NOT:  nir.bwd
// CHECK:      %[[D:.*]] = nir.pointwise({{.*}}%[[F]]
// CHECK:      %[[R:.*]] = nir.test[Block: %[[D]] {{.*}}f64>] ->
// CHECK-NEXT: return %[[R]]
func.func @iproduct(%f: !p, %jac: !jac, %b0: !b0, %b1: !b1, %w0: !w0, %w1: !w1) -> !u {
  %r = nir.iproduct [Block: %f : !p Bases: %b0, %b1 : !b0, !b1
      Jac: %jac : !jac Weights: %w0, %w1 : !w0, !w1] -> !u
  return %r : !u
}

// A block of factors is taken apart by field.
// CHECK-LABEL: func @iproduct_deriv
// CHECK-COUNT-4: nir.select_field
// CHECK:      %[[D:.*]]:2 = nir.pointwise
// CHECK:      %[[R:.*]] = nir.test_grad[Blocks: %[[D]]#0, %[[D]]#1 {{.*}} Bases:
// CHECK-NEXT: return %[[R]]
func.func @iproduct_deriv(%f: !p, %g: !p, %jac: !jac, %factors: !factors,
                          %b0: !b0, %b1: !b1, %d0: !d0, %d1: !d1, %w0: !w0, %w1: !w1) -> !u {
  %r = nir.iproduct_deriv [Blocks: %f, %g : !p, !p Bases: %b0, %b1 : !b0, !b1 DMats: %d0, %d1 : !d0, !d1
      Jac: %jac : !jac Weights: %w0, %w1 : !w0, !w1 Factors: %factors : !factors] -> !u
  return %r : !u
}

// CHECK-LABEL: func @phys_deriv
// CHECK:      nir.standard_deriv
// CHECK:      %[[D:.*]]:2 = nir.pointwise
// CHECK:      return %[[D]]#0, %[[D]]#1
func.func @phys_deriv(%f: !p, %factors: !factors, %d0: !d0, %d1: !d1) -> (!p, !p) {
  %r:2 = nir.phys_deriv [Block: %f : !p DMats: %d0, %d1 : !d0, !d1 Factors: %factors : !factors] -> !p, !p
  return %r#0, %r#1 : !p, !p
}

// CHECK-LABEL: func @on_one_element
// CHECK-NOT:  nir.elmnt_
// CHECK:      %[[FLUX:.*]]:2 = nir.pointwise
// CHECK-NOT:  nir.elmnt_
// CHECK:      %[[R:.*]]:2 = nir.pointwise({{.*}}%[[FLUX]]#0, %[[FLUX]]#1
// CHECK:      return %[[R]]#0, %[[R]]#1
func.func @on_one_element(%g0: !p1, %g1: !p1, %jac: !jac1, %f: tensor<4xf64>, %w0: !w0, %w1: !w1) -> (!p1, !p1) {
  %flux:2 = nir.elmnt_deriv_metric [Blocks: %g0, %g1 : !p1, !p1 Factors: %f : tensor<4xf64>] -> !p1, !p1
  %r:2 = nir.elmnt_apply_jw [Blocks: %flux#0, %flux#1 : !p1, !p1
      Jac: %jac : !jac1 Weights: %w0, %w1 : !w0, !w1] -> !p1, !p1
  return %r#0, %r#1 : !p1, !p1
}
