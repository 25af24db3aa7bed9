// RUN: nir-opt %s --nir-lower-to-loops --split-input-file --verify-diagnostics

// RUN: echo | not nir-opt --nir-lower-to-loops=width=3 2>&1 | FileCheck %s
// RUN: echo | not nir-opt --nir-lower-to-loops=width=128 2>&1 | FileCheck %s
// CHECK: error: the width must be a power of two, up to 64

!block = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (modified), Size: 1x1x2xf64>
func.func @blocks(%x: !nir.array, %y: !nir.array) {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  %block = nir.gather %x <record = 2> : !block
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
    // expected-error @below {{must be lowered to sweeps first}}
    nir.scatter %block into %y <record = 2> : !block
  }
  return
}

// -----

func.func @computed_table(%x: !nir.array, %y: !nir.array) {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  %k = nir.param %x[0]
  %t = tensor.splat %k : tensor<2x2xf64>
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    // expected-error @below {{needs tables that are constants or memrefs}}
    %v = nir.sweep %t, %u along 0 : (tensor<2x2xf64>, tensor<2xf64>) -> tensor<2xf64>
    nir.store %v into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

func.func @outer_tensor(%x: !nir.array, %y: !nir.array) {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  %u = arith.constant dense<1.0> : tensor<2xf64>
  scf.for %e = %begin to %end step %one {
    // expected-error @below {{needs tensors that are made in its own loop}}
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

func.func @step(%x: !nir.array, %y: !nir.array) {
  %begin, %end = nir.element_range
  %two = arith.constant 2 : index
  // expected-error @below {{over elements must count in steps of 1}}
  scf.for %e = %begin to %end step %two {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

func.func @other_element(%x: !nir.array, %y: !nir.array) {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    // expected-error @below {{'nir.load' op cannot stand in a loop over elements}}
    %u = nir.load %x[%begin] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

func.func @other_operation(%x: !nir.array, %y: !nir.array) {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    // expected-error @below {{'arith.negf' op cannot stand in a loop over elements}}
    %v = arith.negf %u : tensor<2xf64>
    nir.store %v into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

func.func @two_records(%x: !nir.array, %y: !nir.array) {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    // expected-error @below {{disagrees with another about its array's records}}
    %v = nir.load %x[%e] <record = 3> : !nir.array to tensor<2xf64>
    %sum = nir.add [Blocks: %u, %v : tensor<2xf64>, tensor<2xf64>] -> tensor<2xf64>
    nir.store %sum into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

func.func @two_orders(%x: !nir.array, %y: !nir.array) {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 1> : !nir.array to tensor<1xf64>
    nir.store %u into %y[%e] <record = 2, order = [1, 0]> : tensor<1xf64> into !nir.array
    // expected-error @below {{disagrees with another about its array's records}}
    nir.store %u into %y[%e] <record = 2, offset = 1, order = [0, 1]> : tensor<1xf64> into !nir.array
  }
  return
}

// -----

func.func @partial_record(%x: !nir.array, %y: !nir.array) {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    // expected-error @below {{must fill their record}}
    nir.store %u into %y[%e] <record = 3> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

func.func @no_loop(%x: !nir.array, %y: !nir.array) {
  %e = arith.constant 0 : index
  // expected-error @below {{has no lowering outside a loop over elements}}
  %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
  nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  return
}

// -----

// expected-error @below {{cannot mix !nir.array with other arguments}}
func.func @mixed_arguments(%x: !nir.array, %k: f64) {
  return
}

// -----

func.func @same_half_twice(%x: !nir.array, %y: !nir.array) {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    // expected-error @below {{must fill their record}}
    nir.store %u into %y[%e] <record = 4> : tensor<2xf64> into !nir.array
    nir.store %u into %y[%e] <record = 4> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

func.func @load_after_store(%x: !nir.array, %y: !nir.array, %z: !nir.array) {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
    // expected-error @below {{cannot read what its own loop has stored}}
    %v = nir.load %y[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %v into %z[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

func.func @past_the_end(%x: memref<1x5x2xf64>, %y: memref<1x5x2xf64>) {
  %six = arith.constant 6 : index
  %one = arith.constant 1 : index
  scf.for %e = %one to %six step %one {
    // expected-error @below {{is in a loop that runs past the buffer's elements}}
    %u = nir.load %x[%e] <record = 2> : memref<1x5x2xf64> to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into memref<1x5x2xf64>
  }
  return
}

// -----

func.func @before_the_start(%x: memref<1x5x2xf64>, %y: memref<1x5x2xf64>) {
  %before = arith.constant -1 : index
  %one = arith.constant 1 : index
  scf.for %e = %before to %one step %one {
    // expected-error @below {{is in a loop that runs past the buffer's elements}}
    %u = nir.load %x[%e] <record = 2> : memref<1x5x2xf64> to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into memref<1x5x2xf64>
  }
  return
}

// -----

func.func @chosen_array(%x: !nir.array, %y: !nir.array) {
  %begin, %end = nir.element_range
  %isEmpty = arith.cmpi eq, %begin, %end : index
  %either = arith.select %isEmpty, %x, %y : !nir.array
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    // expected-error @below {{needs an array that is an argument}}
    %u = nir.load %either[%e] <record = 2> : !nir.array to tensor<2xf64>
    nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into !nir.array
  }
  return
}

// -----

// expected-error @below {{cannot take or return 'tensor<2xf64>'; use a strided memref}}
func.func @tensor_argument(%t: tensor<2xf64>) {
  return
}

// -----

!block = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (modified), Size: 1x1x2xf64>
// expected-error @below {{cannot take or return '!nir.block<}}
func.func private @block_result() -> !block

// -----

#tiles = affine_map<(i, j) -> (i floordiv 2, j, i mod 2)>
// expected-error @below {{use a strided memref}}
func.func @tiled_argument(%t: memref<4x2xf64, #tiles>) {
  return
}
