// RUN: nir-opt %s --nir-choose-gpu-schedule --split-input-file --verify-diagnostics

// expected-error @below {{is no kernel with one loop over its range of elements}}
func.func @no_kernel(%x: !nir.array, %y: !nir.array) {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{is no kernel with one loop over its range of elements}}
func.func @other_argument(%x: !nir.array, %y: !nir.array, %k: f64)
    attributes {nir.kernel = {role = "apply"}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{is no kernel with one loop over its range of elements}}
func.func @no_loop(%x: !nir.array) attributes {nir.kernel = {role = "apply"}} {
  return
}

// -----

// expected-error @below {{is no kernel with one loop over its range of elements}}
func.func @other_begin(%x: !nir.array, %y: !nir.array)
    attributes {nir.kernel = {role = "apply"}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %one to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{this operator cannot take the GPU schedule `plane`}}
func.func @unknown(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_schedule = "plane", nir.kernel = {role = "apply"}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{takes 1 to 1024 elements per thread block, not 0}}
func.func @no_elements(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_elements = 0, nir.gpu_schedule = "element", nir.kernel = {role = "apply"}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{takes 1 to 512 elements per thread block, not 513}}
func.func @too_many_threads(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_elements = 513, nir.gpu_schedule = "line", nir.kernel = {role = "apply"}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 6> : !nir.array to tensor<3x2xf64>
    nir.store %u into %y[%e] <record = 6> : tensor<3x2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{takes 16 to 512 elements per thread block, in steps of 16, not 24}}
func.func @part_of_a_warp(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_elements = 24, nir.gpu_schedule = "dense", nir.kernel = {role = "apply"}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    %v = nir.pointwise(%u) : (tensor<2xf64>) -> tensor<2xf64> {
    ^bb0(%a: f64):
      %sine = math.sin %a : f64
      nir.yield %sine : f64
    }
    nir.store %v into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{this operator cannot take the GPU schedule `dense`: one pointwise function feeds another}}
func.func @two_functions(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_schedule = "dense", nir.kernel = {role = "apply"}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    %v = nir.pointwise(%u) : (tensor<2xf64>) -> tensor<2xf64> {
    ^bb0(%a: f64):
      %sine = math.sin %a : f64
      nir.yield %sine : f64
    }
    %w = nir.pointwise(%v) : (tensor<2xf64>) -> tensor<2xf64> {
    ^bb0(%a: f64):
      %sine = math.sin %a : f64
      nir.yield %sine : f64
    }
    nir.store %w into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{this operator cannot take the GPU schedule `dense`: one pointwise function feeds another}}
func.func @two_functions_apart(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_schedule = "dense", nir.kernel = {role = "apply"}} {
  %t = arith.constant dense<[[2., 3.], [5., 7.]]> : tensor<2x2xf64>
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    %v = nir.pointwise(%u) : (tensor<2xf64>) -> tensor<2xf64> {
    ^bb0(%a: f64):
      %sine = math.sin %a : f64
      nir.yield %sine : f64
    }
    %w = nir.sweep %t, %v along 0 : (tensor<2x2xf64>, tensor<2xf64>) -> tensor<2xf64>
    %z = nir.pointwise(%w) : (tensor<2xf64>) -> tensor<2xf64> {
    ^bb0(%a: f64):
      %sine = math.sin %a : f64
      nir.yield %sine : f64
    }
    nir.store %z into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{this operator cannot take the GPU schedule `dense`: a result passes no pointwise function}}
func.func @no_function(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_schedule = "dense", nir.kernel = {role = "apply"}} {
  %t = arith.constant dense<[[2., 3.], [5., 7.]]> : tensor<2x2xf64>
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    %v = nir.sweep %t, %u along 0 : (tensor<2x2xf64>, tensor<2xf64>) -> tensor<2xf64>
    nir.store %v into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{this operator cannot take the GPU schedule `dense`: a transform's result is repeated over the points}}
func.func @repeated(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_schedule = "dense", nir.kernel = {role = "apply"}} {
  %t = arith.constant dense<0.5> : tensor<1x2xf64>
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    %mean = nir.sweep %t, %u along 0 : (tensor<1x2xf64>, tensor<2xf64>) -> tensor<1xf64>
    %v = nir.pointwise(%mean) : (tensor<1xf64>) -> tensor<2xf64> {
    ^bb0(%a: f64):
      %sine = math.sin %a : f64
      nir.yield %sine : f64
    }
    nir.store %v into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}
