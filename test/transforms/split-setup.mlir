// RUN: nir-opt %s --nir-split-setup=cut=coefficients | FileCheck %s

!p = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Quadrature: (gll), Size: 1x?x3xf64>

// sin(exp(k) u) has no coefficients, so it is cut as written: at exp(k).
// CHECK-LABEL: func @nonlinear_setup
// CHECK-SAME: (%[[K:.*]]: !nir.array, %[[STORED:.*]]: !nir.array)
// CHECK-NEXT: %[[FIELD:.*]] = nir.gather %[[K]]
// CHECK-NEXT: %[[EXP:.*]] = nir.pointwise(%[[FIELD]])
// CHECK:        math.exp
// CHECK:      nir.scatter %[[EXP]] into %[[STORED]] <record = 3, interleave = 0>
// CHECK-NEXT: return

// CHECK-LABEL: func @nonlinear_apply
// CHECK-SAME: %{{.*}}: !nir.array, %[[STORED:[^:]*]]: !nir.array)
// CHECK-SAME: "as written, storing 1 a point and 0 an element, because the function is not linear in its input"
// CHECK:      nir.gather %[[STORED]] <record = 3, interleave = 0>
// CHECK-NOT:  math.exp
// CHECK:      math.sin
func.func @nonlinear_apply(%x: !nir.array, %y: !nir.array, %field: !nir.array)
    attributes {nir.kernel = {role = "apply", slots = [["input", 0], ["output", 1], ["field", 2]]}} {
  %u = nir.gather %x <record = 3> : !p
  %k = nir.gather %field <record = 3> : !p
  %r = nir.pointwise(%u, %k) : (!p, !p) -> !p {
  ^bb0(%a: f64, %b: f64):
    %exp = math.exp %b : f64
    %product = arith.mulf %exp, %a : f64
    %sin = math.sin %product : f64
    nir.yield %sin : f64
  }
  nir.scatter %r into %y <record = 3> : !p
  return
}
