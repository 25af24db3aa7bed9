// RUN: nir-opt %s --nir-lower-to-loops='width=4 single' --split-input-file --verify-diagnostics | FileCheck %s

// Apply has no doubles: not in its arrays, its params, its tables or its constants.
// CHECK-LABEL: func @apply
// CHECK-SAME:  bytes = 16 : i64
// CHECK-NOT:   f64
// CHECK:       math.sin %{{.*}} : vector<4xf32>
// CHECK-NOT:   f64
// CHECK:       return
func.func @apply(%x: !nir.array, %y: !nir.array, %params: !nir.array) attributes {nir.kernel = {role = "apply"}} {
  %t = arith.constant dense<[[2., 3.], [5., 7.]]> : tensor<2x2xf64>
  %k = nir.param %params[0]
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    %v = nir.sweep %t, %u along 0 : (tensor<2x2xf64>, tensor<2xf64>) -> tensor<2xf64>
    %w = nir.pointwise(%v, %k) : (tensor<2xf64>, f64) -> tensor<2xf64> {
    ^bb0(%a: f64, %b: f64):
      %tenth = arith.constant 0.1 : f64
      %scaled = arith.mulf %tenth, %a : f64
      %ratio = arith.divf %scaled, %b : f64
      %sine = math.sin %ratio : f64
      nir.yield %sine : f64
    }
    nir.store %w into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// Set-up reads two doubles and two floats, computes in f64, and rounds two results.
// CHECK-LABEL: func @setup
// CHECK-SAME:  bytes = 32 : i64
// CHECK:       arith.extf %{{.*}} : vector<4xf32> to vector<4xf64>
// CHECK:       %[[RATIO:.*]] = arith.divf %{{.*}} : vector<4xf64>
// CHECK:       arith.truncf %[[RATIO]] : vector<4xf64> to vector<4xf32>
func.func @setup(%x: !nir.array, %field: !nir.array, %stored: !nir.array)
    attributes {nir.kernel = {role = "setup", slots = [["coordinates", 0], ["field", 0], ["stored", 0]]}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    %k = nir.load %field[%e] <record = 2> : !nir.array to tensor<2xf64>
    %v = nir.pointwise(%u, %k) : (tensor<2xf64>, tensor<2xf64>) -> tensor<2xf64> {
    ^bb0(%a: f64, %b: f64):
      %ratio = arith.divf %a, %b : f64
      nir.yield %ratio : f64
    }
    nir.store %v into %stored[%e] <record = 2, interleave = 0> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// CHECK-LABEL: func @jacobian
// CHECK-SAME:  bytes = 32 : i64
// CHECK-NOT:   f32
// CHECK:       return
func.func @jacobian(%x: !nir.array, %y: !nir.array)
    attributes {nir.kernel = {role = "jacobian", slots = [["coordinates", 0], ["output", 0]]}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

func.func @coordinates_in_apply(%x: !nir.array, %y: !nir.array)
    attributes {nir.kernel = {role = "apply", slots = [["coordinates", 0], ["output", 0]]}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  // expected-error @below {{in f32 cannot read f64; split its set-up off first}}
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}
