// RUN: nir-opt %s --nir-lower-to-gpu --split-input-file --verify-diagnostics

// expected-error @below {{is no kernel with one loop over its range of elements}}
func.func @no_kernel(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_elements = 1, nir.gpu_schedule = "line"} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{needs a known nir.gpu_schedule, and nir.gpu_elements}}
func.func @no_schedule(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_elements = 1, nir.kernel = {role = "apply"}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{needs a known nir.gpu_schedule, and nir.gpu_elements}}
func.func @unknown(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_elements = 1, nir.gpu_schedule = "plane", nir.kernel = {role = "apply"}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{needs a known nir.gpu_schedule, and nir.gpu_elements}}
func.func @no_elements(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_schedule = "line", nir.kernel = {role = "apply"}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{cannot take its schedule, because a result passes no pointwise function}}
func.func @obstacle(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_elements = 16, nir.gpu_schedule = "dense", nir.kernel = {role = "apply"}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{takes 1 to 1024 elements per thread block, not 1025}}
func.func @too_many_threads(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_elements = 1025, nir.gpu_schedule = "element", nir.kernel = {role = "apply"}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}
