// Functions on memrefs keep their arguments, and find their own scratch.
// RUN: nir-opt %s --nir-lower-to-loops=width=4 | FileCheck %s --implicit-check-not=memref.alloc

#columns = affine_map<(i, j) -> (j, i)>

// A table's permutation becomes strides, and its entries are loaded.
// CHECK-LABEL: func @small
// CHECK-SAME: (%{{.*}}: memref<1x5x2xf64>, %[[TABLE:.*]]: memref<3x2xf64, strided<[1, 3]>>, %{{.*}}: memref<1x5x3xf64>)
// CHECK:      memref.alloca
// CHECK:      memref.load %[[TABLE]]
func.func @small(%x: memref<1x5x2xf64>, %table: memref<3x2xf64, #columns>, %y: memref<1x5x3xf64>) {
  %t = bufferization.to_tensor %table restrict : memref<3x2xf64, #columns> to tensor<3x2xf64>
  %one = arith.constant 1 : index
  %five = arith.constant 5 : index
  scf.for %e = %one to %five step %one {
    %u = nir.load %x[%e] <record = 2> : memref<1x5x2xf64> to tensor<2xf64>
    %v = nir.sweep %t, %u along 0 : (tensor<3x2xf64>, tensor<2xf64>) -> tensor<3xf64>
    nir.store %v into %y[%e] <record = 3> : tensor<3xf64> into memref<1x5x3xf64>
  }
  return
}

// CHECK-LABEL: func @large
// CHECK:      %[[SCRATCH:.*]] = memref.alloc()
// CHECK:      scf.for
// CHECK:      memref.dealloc %[[SCRATCH]]
// CHECK-NEXT: return
func.func @large(%x: memref<1x5x9000xf64>, %y: memref<1x5x9000xf64>) {
  %one = arith.constant 1 : index
  %five = arith.constant 5 : index
  scf.for %e = %one to %five step %one {
    %u = nir.load %x[%e] <record = 9000> : memref<1x5x9000xf64> to tensor<9000xf64>
    nir.store %u into %y[%e] <record = 9000> : tensor<9000xf64> into memref<1x5x9000xf64>
  }
  return
}

// In the outer loop, each trip would take more of the stack.
// CHECK-LABEL: func @time_loop
// CHECK-NOT:  scf.for
// CHECK:      memref.alloca
// CHECK:      scf.for
func.func @time_loop(%x: memref<1x5x2xf64>, %y: memref<1x5x2xf64>, %steps: index) {
  %one = arith.constant 1 : index
  %five = arith.constant 5 : index
  scf.for %step = %one to %steps step %one {
    scf.for %e = %one to %five step %one {
      %u = nir.load %x[%e] <record = 2> : memref<1x5x2xf64> to tensor<2xf64>
      nir.store %u into %y[%e] <record = 2> : tensor<2xf64> into memref<1x5x2xf64>
    }
  }
  return
}
