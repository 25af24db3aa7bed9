// What all schedules share: the signature, the loop over batches, the copies and the workspace.

// RUN: nir-opt %s --nir-lower-to-gpu | FileCheck %s --implicit-check-not=func.func \
// RUN:   -DSPACE=3 -DT=f64 -DBYTES=shared_bytes -DSIZE=160 --implicit-check-not=scratch_bytes
// RUN: nir-opt %s --nir-lower-to-gpu=single | FileCheck %s --implicit-check-not=f64 \
// RUN:   -DSPACE=3 -DT=f32 -DBYTES=shared_bytes -DSIZE=80

// A workspace that just fits is shared. One that does not is in the caller's scratch, aligned.
// RUN: nir-opt %s --nir-lower-to-gpu=shared-bytes=160 | FileCheck %s -DSPACE=3 -DT=f64 -DBYTES=shared_bytes -DSIZE=160
// RUN: nir-opt %s --nir-lower-to-gpu=shared-bytes=159 | sed '/@nek_digest/,$d' \
// RUN:   | FileCheck %s --implicit-check-not='ptr<3>' \
// RUN:   -DSPACE=1 -DT=f64 -DBYTES=scratch_bytes -DSIZE=192 --implicit-check-not=shared_bytes

// CHECK:      gpu.module @kernels
// CHECK-NEXT: llvm.mlir.global external @nir_shared() {addr_space = 3 : i32, alignment = 16 : i64}

// CHECK:      gpu.func @apply(%[[X:[^:]*]]: [[ARRAY:!llvm.struct<\(ptr<1>, i64, ptr<1>, i64, ptr<1>, i64, ptr<1>, i64\)>]], %[[Y:[^:]*]]: [[ARRAY]],
// CHECK-SAME: %{{[^:]*}}: !llvm.ptr<1>, %{{[^:]*}}: i64, %[[END:[^:]*]]: i64) kernel
// CHECK-SAME: known_block_size = array<i32: 4, 1, 1>
// CHECK-SAME: [[BYTES]] = [[SIZE]] : i64
// CHECK-SAME: threads = 4 : i64, width = 4 : i64

// Blocks stride over the batches, so any grid is right.
// CHECK:      %[[GRID:.*]] = gpu.grid_dim x
// CHECK:      %[[BLOCKS:.*]] = arith.index_cast %[[GRID]]
// CHECK:      %[[STEP:.*]] = arith.muli %[[BLOCKS]], %c4_i64
// CHECK:      scf.for %{{.*}} = %{{.*}} to %[[END]] step %[[STEP]]

// The input comes through its map, or as it lies.
// CHECK:        llvm.extractvalue %[[X]][2]
// CHECK:        scf.if
// CHECK:          llvm.load %{{.*}} invariant {{.*}} : !llvm.ptr<1> -> i32
// CHECK:          llvm.load %{{.*}} invariant {{.*}} : !llvm.ptr<1> -> [[T]]
// CHECK:          llvm.store {{.*}} : [[T]], !llvm.ptr<[[SPACE]]>
// CHECK:        } else {
// CHECK-NOT:      i32
// CHECK:          llvm.store {{.*}} : [[T]], !llvm.ptr<[[SPACE]]>
// CHECK:        gpu.barrier
// CHECK:        math.sin %{{.*}} : [[T]]
// CHECK:        gpu.barrier

// Where the map's entry m is negative the result goes to overflow[~m]; elsewhere it is added atomically.
// CHECK:        llvm.extractvalue %[[Y]][4]
// CHECK:        arith.xori %{{.*}}, %c-1_i64
// CHECK:        llvm.store {{.*}} : [[T]], !llvm.ptr<1>
// CHECK-NEXT:   } else {
// CHECK:        llvm.atomicrmw fadd {{.*}} syncscope("device") monotonic : !llvm.ptr<1>, [[T]]

// The next batch must not overwrite results that are still to be copied.
// CHECK:        gpu.barrier
// CHECK-NEXT: }
// CHECK-NEXT: gpu.return
func.func @apply(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_elements = 4, nir.gpu_schedule = "element", nir.kernel = {role = "apply"}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 2, mappable = true> : !nir.array to tensor<2xf64>
    %v = nir.pointwise(%u) : (tensor<2xf64>) -> tensor<2xf64> {
    ^bb0(%a: f64):
      %sine = math.sin %a : f64
      nir.yield %sine : f64
    }
    nir.store %v into %y[%e] <record = 2, mappable = true, addable = true> : tensor<2xf64> into !nir.array
  }
  return
}

// CHECK:      gpu.func @nek_segment_sum({{.*}}known_block_size = array<i32: 256, 1, 1>
// CHECK-NOT:  atomicrmw
// CHECK:      arith.addf {{.*}} : [[T]]
