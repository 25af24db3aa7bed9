// RUN: nir-opt %s --nir-expand-evaluations --verify-diagnostics

!u = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (modified), Size: 1x5x2xf64>
!p = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Quadrature: (gll), Size: 1x5x2xf64>

func.func @varying_coefficient(%f: !p) -> !u {
  // expected-error @below {{cannot use modes, because its coefficients vary within an element}}
  %d = nir.pointwise(%f) {algorithm = "modes"} : (!p) -> !p {
  ^bb0(%value: f64):
    nir.yield %value : f64
  }
  %r = nir.integrate %d in <seg, modified, [1]> directions [-1] : (!p) -> !u
  return %r : !u
}

func.func @not_tested(%k: f64) -> !p {
  // expected-error @below {{cannot use modes, because it is no integral}}
  %d = nir.pointwise(%k) {algorithm = "modes"} : (f64) -> !p {
  ^bb0(%value: f64):
    nir.yield %value : f64
  }
  return %d : !p
}

func.func @tested_at_points(%k: f64) -> !p {
  // expected-error @below {{cannot use modes, because it works on values at points}}
  %d = nir.pointwise(%k) {algorithm = "modes"} : (f64) -> !p {
  ^bb0(%value: f64):
    nir.yield %value : f64
  }
  %r = nir.integrate %d in <seg, points, [1]> directions [-1] : (!p) -> !p
  return %r : !p
}

func.func @other_weights(%u: !u) -> !u {
  %numbers = arith.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %weights = nir.point_table weights %numbers : tensor<2xf64> to tensor<2xf64>
  %p = nir.evaluate %u in <seg, modified, [1]> directions [-1] : (!u) -> !p
  // expected-error @below {{cannot use modes, because it is no integral}}
  %d = nir.pointwise(%p, %weights) {algorithm = "modes"} : (!p, tensor<2xf64>) -> !p {
  ^bb0(%value: f64, %weight: f64):
    %product = arith.mulf %value, %weight : f64
    nir.yield %product : f64
  }
  %r = nir.integrate %d in <seg, modified, [1]> directions [-1] : (!p) -> !u
  return %r : !u
}

func.func @nonlinear(%u: !u) -> !u {
  %numbers = arith.constant dense<1.0> : tensor<2xf64>
  %weights = nir.point_table weights %numbers : tensor<2xf64> to tensor<2xf64>
  %p = nir.evaluate %u in <seg, modified, [1]> directions [-1] : (!u) -> !p
  // expected-error @below {{cannot use modes, because the cell is curved, a coefficient varies within it, or the form is not linear}}
  %d = nir.pointwise(%p, %weights) {algorithm = "modes"} : (!p, tensor<2xf64>) -> !p {
  ^bb0(%value: f64, %weight: f64):
    %sine = math.sin %value : f64
    %product = arith.mulf %sine, %weight : f64
    nir.yield %product : f64
  }
  %r = nir.integrate %d in <seg, modified, [1]> directions [-1] : (!p) -> !u
  return %r : !u
}
