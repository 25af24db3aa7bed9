// RUN: nir-opt %s --nir-share-coefficients | FileCheck %s

!u = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (lagrange), Size: 1x?x2xf64>
!p = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Quadrature: (gauss), Size: 1x?x2xf64>
#mass = #nir.term<test = <seg, lagrange, [1]>, trial = <seg, lagrange, [1]>>

// (a + b) a is a a + b a, and is not a a.
// CHECK-LABEL: func @equal
// CHECK:       %[[K:.*]]:3 = nir.pointwise
// CHECK:       nir.diagonal(%[[K]]#0, %[[K]]#0, %[[K]]#2)
func.func @equal(%f: !p, %g: !p) -> !u {
  %k:3 = nir.pointwise(%f, %g) : (!p, !p) -> (!p, !p, !p) {
  ^bb0(%a: f64, %b: f64):
    %sum = arith.addf %a, %b : f64
    %factored = arith.mulf %sum, %a : f64
    %aa = arith.mulf %a, %a : f64
    %ba = arith.mulf %b, %a : f64
    %expanded = arith.addf %aa, %ba : f64
    nir.yield %factored, %expanded, %aa : f64, f64, f64
  }
  %d = nir.diagonal(%k#0, %k#1, %k#2) [#mass, #mass, #mass] : (!p, !p, !p) -> !u
  return %d : !u
}

// CHECK-LABEL: func @no_coefficients
// CHECK:       return %[[K:.*]]#0, %[[K]]#1
func.func @no_coefficients(%f: !p) -> (!p, !p) {
  %k:2 = nir.pointwise(%f) : (!p) -> (!p, !p) {
  ^bb0(%a: f64):
    nir.yield %a, %a : f64, f64
  }
  return %k#0, %k#1 : !p, !p
}
