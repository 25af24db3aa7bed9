// RUN: nir-opt %s --nir-expand-evaluations | FileCheck %s --implicit-check-not=nir.evaluate --implicit-check-not=nir.integrate

!seg = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (modified), Size: 1x5x2xf64>
!legendre = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (orthogonal), Size: 1x5x2xf64>
!three = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Quadrature: (gll), Size: 1x5x3xf64>
!one = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Quadrature: (gauss), Size: 1x5x1xf64>
!two = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Quadrature: (gll), Size: 1x5x2xf64>
!u = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x5x2x3xf64>
!p = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x5x3x4xf64>
!tri = !nir.block<Fields: [u], SEShape: tri, Deformed: false, Basis: (modified, modified), Size: 1x5x2x3xf64>
!triNodes = !nir.block<Fields: [u], SEShape: tri, Deformed: false, Basis: (lagrange), Size: 1x5x6xf64>
!triPoints = !nir.block<Fields: [u], SEShape: tri, Deformed: false, Quadrature: (gll, radau), Size: 1x5x3x4xf64>

// With more points than the degree, the collocation derivative is exact.
// CHECK-LABEL: func @derivative_at_points
// CHECK:      %[[B:.*]] = arith.constant dense<{{\[}}[1.000000e+00, 0.000000e+00], [5.000000e-01, 5.000000e-01], [0.000000e+00, 1.000000e+00]]>
// CHECK-NEXT: %[[VALUES:.*]] = nir.bwd[Block: {{.*}} Bases: %[[B]]
// CHECK-NEXT: %[[D:.*]] = arith.constant dense<{{\[}}[-1.500000e+00, 2.000000e+00, -5.000000e-01], [-5.000000e-01, 0.000000e+00, 5.000000e-01],
// CHECK-NEXT: %[[SLOPES:.*]] = nir.standard_deriv[Block: %[[VALUES]] {{.*}} DMats: %[[D]]
// CHECK-NEXT: return %[[VALUES]], %[[SLOPES]]
func.func @derivative_at_points(%u: !seg) -> (!three, !three) {
  %r:2 = nir.evaluate %u in <seg, modified, [1]> directions [-1, 0] : (!seg) -> (!three, !three)
  return %r#0, %r#1 : !three, !three
}

// With fewer, the basis is differentiated.
// CHECK-LABEL: func @derivative_of_basis
// CHECK-NEXT: %[[B:.*]] = arith.constant dense<{{\[}}[-5.000000e-01, 5.000000e-01]]>
// CHECK-NEXT: %[[SLOPES:.*]] = nir.bwd[Block: {{.*}} Bases: %[[B]]
// CHECK-NEXT: return %[[SLOPES]]
func.func @derivative_of_basis(%u: !seg) -> !one {
  %r = nir.evaluate %u in <seg, modified, [1]> directions [0] : (!seg) -> !one
  return %r : !one
}

// CHECK-LABEL: func @collocation_on_request
// CHECK:      %[[VALUES:.*]] = nir.bwd
// CHECK:      nir.standard_deriv[Block: %[[VALUES]]
func.func @collocation_on_request(%u: !seg) -> !one {
  %r = nir.evaluate %u in <seg, modified, [1]> directions [0] collocated : (!seg) -> !one
  return %r : !one
}

// CHECK-LABEL: func @values_at_points
// CHECK-SAME: (%[[F:.*]]: !points{{[0-9]*}})
// CHECK-NOT:  nir.bwd
// CHECK:      %[[SLOPES:.*]] = nir.standard_deriv[Block: %[[F]]
// CHECK-NEXT: return %[[F]], %[[SLOPES]]
func.func @values_at_points(%f: !three) -> (!three, !three) {
  %r:2 = nir.evaluate %f in <seg, points, [2]> directions [-1, 0] : (!three) -> (!three, !three)
  return %r#0, %r#1 : !three, !three
}

// CHECK-LABEL: func @transposes
// CHECK-SAME: (%[[F:.*]]: !points{{[0-9]*}}, %[[G:.*]]: !points{{[0-9]*}})
// CHECK:      %[[A:.*]] = nir.test[Block: %[[F]]
// CHECK:      %[[B:.*]] = nir.test_grad[Blocks: %[[G]] : {{.*}} {directions = array<i32: 1>}
// CHECK-NEXT: %[[SUM:.*]] = nir.add[Blocks: %[[A]], %[[B]]
// CHECK-NEXT: return %[[SUM]]
func.func @transposes(%f: !p, %g: !p) -> !u {
  %r = nir.integrate %f, %g in <quad, modified, [1, 2]> directions [-1, 1] : (!p, !p) -> !u
  return %r : !u
}

// On a triangle d/dxi_1 = 2 / (1 - eta_2) d/deta_1, and the first eta_2 is -1.
// CHECK-LABEL: func @chain_rule
// CHECK:      nir.bwd{{.*}} : tensor<3x2xf64>, tensor<4x5xf64>]
// CHECK:      %[[ETA:.*]]:2 = nir.standard_deriv
// CHECK-NEXT: %[[STRETCH:.*]] = arith.constant dense<[1.000000e+00, {{.*}} : tensor<4xf64>
// CHECK-NEXT: %[[TABLE:.*]] = nir.point_table %[[STRETCH]] : tensor<4xf64> to tensor<4x1xf64>
// CHECK-NEXT: nir.pointwise(%[[ETA]]#0, %[[TABLE]])
func.func @chain_rule(%u: !tri) -> !triPoints {
  %r = nir.evaluate %u in <tri, modified, [1, 2]> directions [0] : (!tri) -> !triPoints
  return %r : !triPoints
}

// Nodes on a triangle are no product basis, so they are first taken to one.
// CHECK-LABEL: func @nodes_to_modes
// CHECK:      nir.sweep
// CHECK:      nir.bwd
// CHECK:      nir.test
// CHECK:      nir.sweep transposed
func.func @nodes_to_modes(%u: !triNodes) -> !triNodes {
  %p = nir.evaluate %u in <tri, lagrange, [2, 2]> directions [-1] : (!triNodes) -> !triPoints
  %r = nir.integrate %p in <tri, lagrange, [2, 2]> directions [-1] : (!triPoints) -> !triNodes
  return %r : !triNodes
}

// Neither points nor weights remain.
// CHECK-LABEL: func @modes
// CHECK-NOT:  nir.point_table
// CHECK:      %[[MODES:.*]] = nir.bwd{{.*}} -> ![[TYPE:coefficients[0-9]*]]
// CHECK-NEXT: %[[D:.*]] = nir.pointwise(%[[MODES]]) : (![[TYPE]]) -> ![[TYPE]]
// CHECK:      nir.test[Block: %[[D]]
func.func @modes(%u: !legendre) -> !legendre {
  %ones = arith.constant dense<1.0> : tensor<2xf64>
  %weights = nir.point_table weights %ones : tensor<2xf64> to tensor<2xf64>
  %p = nir.evaluate %u in <seg, orthogonal, [1]> directions [0] : (!legendre) -> !two
  %d = nir.pointwise(%p, %weights) {algorithm = "modes"} : (!two, tensor<2xf64>) -> !two {
  ^bb0(%value: f64, %weight: f64):
    %product = arith.mulf %value, %weight : f64
    nir.yield %product : f64
  }
  %r = nir.integrate %d in <seg, orthogonal, [1]> directions [0] : (!two) -> !legendre
  return %r : !legendre
}
