// What a constant matrix costs. Each function has one line, which any schedule unrolls.
// RUN: nir-opt %s --nir-lower-to-loops=width=4 | FileCheck %s --implicit-check-not=arith.mulf
// RUN: nir-opt %s --nir-lower-to-loops=plain | FileCheck %s --check-prefix=PLAIN --implicit-check-not=llvm.intr.prefetch

!line = tensor<4xf64>

// CHECK-LABEL: func @dense
// CHECK-COUNT-16: arith.mulf {{.*}} fastmath<contract> : vector<4xf64>

// The plain lowering loops over a table.
// PLAIN-LABEL: func @dense
// PLAIN:       arith.mulf {{.*}} : f64
// PLAIN-NOT:   arith.mulf
// PLAIN:       return
// PLAIN:       llvm.mlir.global private constant
func.func @dense(%x: !nir.array, %y: !nir.array) {
  %t = arith.constant dense<[[2., 3., 5., 7.], [11., 13., 17., 19.], [23., 29., 31., 37.], [41., 43., 47., 53.]]> : tensor<4x4xf64>
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 4> : !nir.array to !line
    %v = nir.sweep %t, %u along 0 : (tensor<4x4xf64>, !line) -> !line
    nir.store %v into %y[%e] <record = 4> : !line into !nir.array
  }
  return
}

// Even-odd symmetry halves the multiplications.
// CHECK-LABEL: func @even_odd
// CHECK-COUNT-18: arith.mulf
func.func @even_odd(%x: !nir.array, %y: !nir.array) {
  %t = arith.constant dense<[[ 2.,  3.,  5., 17., 29., 37.], [11., 13., 19., 43., 53., 71.], [23., 31., 41., 61., 83., 97.],
                             [97., 83., 61., 41., 31., 23.], [71., 53., 43., 19., 13., 11.], [37., 29., 17.,  5.,  3.,  2.]]> : tensor<6x6xf64>
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 6> : !nir.array to tensor<6xf64>
    %v = nir.sweep %t, %u along 0 : (tensor<6x6xf64>, tensor<6xf64>) -> tensor<6xf64>
    nir.store %v into %y[%e] <record = 6> : tensor<6xf64> into !nir.array
  }
  return
}

// CHECK-LABEL: func @zeros_and_ones
// CHECK-COUNT-2: arith.mulf
func.func @zeros_and_ones(%x: !nir.array, %y: !nir.array) {
  %t = arith.constant dense<[[1., 0., 0., 0.], [0., 1., 3., 0.], [0., 0., 0., 0.], [0., 5., 0., 1.]]> : tensor<4x4xf64>
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 4> : !nir.array to !line
    %v = nir.sweep %t, %u along 0 : (tensor<4x4xf64>, !line) -> !line
    nir.store %v into %y[%e] <record = 4> : !line into !nir.array
  }
  return
}
