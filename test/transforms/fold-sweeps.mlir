// RUN: nir-opt %s --nir-fold-sweeps | FileCheck %s

!t = tensor<2x2xf64>

// S A becomes one table, past a sweep along the other axis.
// CHECK-LABEL: func @folds
// CHECK-DAG: %[[SA:.*]] = arith.constant dense<{{\[}}[7.0{{0*}}e+00, 1.0{{0*}}e+01], [1.8{{0*}}e+01, 2.6{{0*}}e+01]]>
// CHECK: %[[U:.*]] = nir.load
// CHECK-NEXT: %[[FIRST:.*]] = nir.sweep %[[SA]], %[[U]] along 0
// CHECK-NEXT: %[[SECOND:.*]] = nir.sweep %{{.*}}, %[[FIRST]] along 1
// CHECK-NEXT: nir.store %[[SECOND]]
func.func @folds(%x: !nir.array, %y: !nir.array, %e: index) {
  %a = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !t
  %s = arith.constant dense<[[1.0, 2.0], [3.0, 5.0]]> : !t
  %u = nir.load %x[%e] <record = 4> : !nir.array to !t
  %0 = nir.sweep %a, %u along 0 : (!t, !t) -> !t
  %1 = nir.sweep %a, %0 along 1 : (!t, !t) -> !t
  %2 = nir.sweep %s, %1 along 0 : (!t, !t) -> !t
  nir.store %2 into %y[%e] <record = 4> : !t into !nir.array
  return
}

// What has another use would be computed twice.
// CHECK-LABEL: func @shared
// CHECK: %[[FIRST:.*]] = nir.sweep
// CHECK-NEXT: nir.sweep %{{.*}}, %[[FIRST]] along 0
func.func @shared(%x: !nir.array, %y: !nir.array, %e: index) -> !t {
  %a = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !t
  %u = nir.load %x[%e] <record = 4> : !nir.array to !t
  %0 = nir.sweep %a, %u along 0 : (!t, !t) -> !t
  %1 = nir.sweep %a, %0 along 0 : (!t, !t) -> !t
  nir.store %1 into %y[%e] <record = 4> : !t into !nir.array
  return %0 : !t
}
