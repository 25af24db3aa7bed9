// RUN: nir-opt %s --nir-lower-to-loops=width=2 | FileCheck %s -DWIDTH=2
// RUN: nir-opt %s --nir-lower-to-loops=width=8 | FileCheck %s -DWIDTH=8

// A kernel takes (arrays, scratch, begin, end), steps by the width, and says what it needs:
// two records of three doubles, and a division and a sine at each entry.
// CHECK-LABEL: func @kernel
// CHECK-SAME: (%[[ARRAYS:.*]]: !llvm.ptr, %{{.*}}: !llvm.ptr, %{{.*}}: i64, %{{.*}}: i64)
// CHECK-SAME: bytes = 48 : i64, flops = 6 : i64
// CHECK-SAME: "schedule", "an element in each SIMD lane; sweeps unrolled: 0, as loops over tables: 0; fused loop bodies: 1"
// CHECK-SAME: scratch_bytes = {{[0-9]+}} : i64
// CHECK-SAME: width = [[WIDTH]] : i64
// CHECK:      scf.for {{.*}} step %c[[WIDTH]]_i64
// CHECK:        llvm.load %[[ARRAYS]]
// CHECK:        %[[K:.*]] = vector.broadcast %{{.*}} : f64 to vector<[[WIDTH]]xf64>
// CHECK:        arith.divf %{{.*}}, %[[K]]
// CHECK:        math.sin %{{.*}} : vector<[[WIDTH]]xf64>
func.func @kernel(%x: !nir.array, %y: !nir.array, %params: !nir.array) attributes {nir.kernel = {role = "apply"}} {
  %k = nir.param %params[0]
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 3> : !nir.array to tensor<3xf64>
    %v = nir.pointwise(%u, %k) : (tensor<3xf64>, f64) -> tensor<3xf64> {
    ^bb0(%a: f64, %b: f64):
      %ratio = arith.divf %a, %b : f64
      %sine = math.sin %ratio : f64
      nir.yield %sine : f64
    }
    nir.store %v into %y[%e] <record = 3> : tensor<3xf64> into !nir.array
  }
  return
}

// Nodes are asked for once, so they get no SIMD.
// CHECK-LABEL: func @nodes
// CHECK-SAME: width = 1 : i64
func.func @nodes(%x: !nir.array, %y: !nir.array) attributes {nir.kernel = {role = "nodes"}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 3> : !nir.array to tensor<3xf64>
    nir.store %u into %y[%e] <record = 3> : tensor<3xf64> into !nir.array
  }
  return
}
