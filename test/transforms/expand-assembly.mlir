// RUN: nir-opt %s --nir-expand-assembly=algorithm=modes \
// RUN:   | FileCheck %s --implicit-check-not=nir.matrix --implicit-check-not=nir.diagonal

!u = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (lagrange), Size: 1x?x2xf64>
!p = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Quadrature: (gauss), Size: 1x?x2xf64>
#linear = #nir.element<seg, lagrange, [1]>
#mass = #nir.term<test = #linear, trial = #linear>

// The mass matrix on [-1, 1] is [2 1; 1 2] / 3, of which half is kept. Value 0 of the record is a zero.
// CHECK-LABEL: func @constant
// CHECK:       dense<[0.666666666666666{{[0-9]*}}, 0.333333333333333{{[0-9]*}}, 0.666666666666666{{[0-9]*}}]>
// CHECK-NOT:   nir.sweep
// CHECK:       nir.scatter {{.*}} <record = 4, mappable = true, addable = true, order = [1, 2, 2, 3]>
// CHECK-NEXT:  nir.scatter {{.*}} <record = 4, offset = 1, mappable = true, addable = true, order = [1, 2, 2, 3]>
func.func @constant(%scale: f64, %y: !nir.array) {
  %ones = arith.constant dense<1.0> : tensor<2xf64>
  %weights = nir.point_table weights %ones : tensor<2xf64> to tensor<2xf64>
  %k = nir.pointwise(%scale, %weights) : (f64, tensor<2xf64>) -> !p {
  ^bb0(%factor: f64, %weight: f64):
    %product = arith.mulf %factor, %weight : f64
    nir.yield %product : f64
  }
  nir.matrix(%k) [#mass] into %y as 2 by 2 like !u : !p
  return
}

// Of [A 0 A; 0 A^T 0], only A is computed.
// CHECK-LABEL: func @blocks
// CHECK:       nir.sweep
// CHECK-NOT:   nir.sweep
// CHECK:       nir.scatter {{.*}} <record = 5, mappable = true, addable = true,
// CHECK-SAME:    order = [1, 2, 0, 0, 1, 2, 3, 4, 0, 0, 3, 4, 0, 0, 1, 3, 0, 0, 0, 0, 2, 4, 0, 0]>
func.func @blocks(%k: !p, %y: !nir.array) {
  nir.matrix(%k, %k, %k) [
      #nir.term<test = #linear, trial = #linear, trial_direction = 0>,
      #nir.term<test = #linear, trial = #linear, trial_direction = 0, column = 4>,
      #nir.term<test = #linear, trial = #linear, test_direction = 0, row = 2, column = 2>]
      into %y as 4 by 6 like !u : !p, !p, !p
  return
}

// CHECK-LABEL: func @zero
// CHECK:       arith.constant 0.0
// CHECK:       nir.scatter {{.*}} <record = 1, mappable = true, addable = true, order = [0, 0]>
func.func @zero(%y: !nir.array) {
  nir.matrix() [] into %y as 1 by 2 like !u
  return
}

// The table holds the squares of the basis: (1 +- 1 / sqrt(3))^2 / 4.
// CHECK-LABEL: func @diagonal
// CHECK-SAME:  (%[[K:.*]]: !points
// CHECK:       %[[SQUARES:.*]] = arith.constant dense<{{\[\[}}0.6220084679281{{[0-9]*}}, 0.04465819873852{{[0-9]*}}], [0.04465819873852{{[0-9]*}}, 0.6220084679281
// CHECK:       %[[D:.*]] = nir.sweep {{.*}}%[[SQUARES]], %[[K]]
// CHECK-NEXT:  return %[[D]]
func.func @diagonal(%k: !p) -> !u {
  %d = nir.diagonal(%k) [#mass] : (!p) -> !u
  return %d : !u
}
