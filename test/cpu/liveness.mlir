// Scratch is planned by liveness, so six tensors of 2048 bytes fit in the room of two or three.
// RUN: nir-opt %s --nir-lower-to-loops='width=4 plain' | FileCheck %s

!t = tensor<8x8xf64>

// CHECK: func @chain{{.*}} scratch_bytes = {{4096|6144}} :
func.func @chain(%x: !nir.array, %y: !nir.array) attributes {nir.kernel = {role = "apply"}} {
  %t = arith.constant dense<2.0> : !t
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %0 = nir.load %x[%e] <record = 64> : !nir.array to !t
    %1 = nir.sweep %t, %0 along 0 : (!t, !t) -> !t
    %2 = nir.sweep %t, %1 along 1 : (!t, !t) -> !t
    %3 = nir.sweep %t, %2 along 0 : (!t, !t) -> !t
    %4 = nir.sweep %t, %3 along 1 : (!t, !t) -> !t
    %5 = nir.sweep %t, %4 along 0 : (!t, !t) -> !t
    nir.store %5 into %y[%e] <record = 64> : !t into !nir.array
  }
  return
}
