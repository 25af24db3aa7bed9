// One operator, B^T D B on 3 x 3 points, under each schedule.

// DEFINE: %{options} =
// DEFINE: %{schedule} =
// DEFINE: %{lower} = nir-opt %s --nir-choose-gpu-schedule='%{options} schedule=%{schedule} elements=16' \
// DEFINE:   --nir-lower-to-gpu='%{options}' | sed '/@nek_digest/,$d' | FileCheck %s --implicit-check-not=gpu.barrier

// A thread keeps its element in registers. Its stored values lie 16 apart, between its neighbours'.
// REDEFINE: %{schedule} = element
// RUN: %{lower} --check-prefix=ELEMENT
// ELEMENT:      gpu.func @apply({{.*}} threads = 16 : i64, width = 16 : i64
// ELEMENT:      gpu.barrier
// ELEMENT:      scf.if
// ELEMENT-NOT:    scf.
// ELEMENT:        llvm.load %[[FIRST:[0-9]+]] invariant
// ELEMENT-NOT:    scf.
// ELEMENT:        %[[NEXT:[0-9]+]] = llvm.getelementptr %[[FIRST]][%c16_i64]
// ELEMENT-NEXT:   llvm.load %[[NEXT]] invariant
// ELEMENT-NOT:    scf.
// ELEMENT-COUNT-2: gpu.barrier

// Three threads share an element. A barrier stands wherever the lines turn, and nowhere else: the sweeps
// along the slowest axis and the function between them are one phase.
// REDEFINE: %{schedule} = line
// RUN: %{lower} --check-prefix=LINE
// LINE:          gpu.func @apply({{.*}} in 3 phases{{.*}} threads = 48 : i64, width = 16 : i64
// LINE:          gpu.barrier
// LINE:          scf.if
// LINE-COUNT-9:    arith.mulf {{.*}} : f64
// LINE-NOT:        arith.mulf {{.*}} : f64
// LINE:          gpu.barrier
// LINE:          scf.if
// LINE-COUNT-21:   arith.mulf {{.*}} : f64
// LINE-NOT:        arith.mulf {{.*}} : f64
// LINE:          gpu.barrier
// LINE:          scf.if
// LINE-COUNT-9:    arith.mulf {{.*}} : f64
// LINE-NOT:        arith.mulf {{.*}} : f64
// LINE-COUNT-2:  gpu.barrier

// A warp loops over two tiles of points, with two products each way. All its lanes must reach them, so they
// stand under no condition. The results wait for a barrier, as they take the inputs' place.
// REDEFINE: %{schedule} = dense
// REDEFINE: %{options} = tensor-cores
// RUN: %{lower} --check-prefix=TENSOR --implicit-check-not=gpu.shuffle --implicit-check-not=nvvm.mma
// TENSOR:         gpu.func @apply({{.*}} threads = 32 : i64, width = 16 : i64
// TENSOR:         gpu.barrier
// TENSOR-NOT:     scf.if
// TENSOR:         scf.for %{{.*}} = %c0_i64 to %c2_i64
// TENSOR-NOT:       scf.if
// TENSOR-COUNT-4:   llvm.call_intrinsic "llvm.nvvm.mma.m16n8k8.row.col.f64"
// TENSOR:         loop_annotation
// TENSOR-NEXT:    gpu.barrier
// TENSOR:         llvm.store {{.*}} !llvm.ptr<3>
// TENSOR-COUNT-2: gpu.barrier

// Without tensor cores for the precision, lanes exchange their operands: a double in two halves.
// REDEFINE: %{options} =
// RUN: %{lower} --check-prefix=SHUFFLE -DWORD=i32 --implicit-check-not=nvvm.mma
// REDEFINE: %{options} = tensor-cores single
// RUN: %{lower} --check-prefix=SHUFFLE -DWORD=f32 --implicit-check-not=nvvm.mma --implicit-check-not=f64
// SHUFFLE:          gpu.func @apply({{.*}} threads = 32 : i64, width = 16 : i64
// SHUFFLE:          gpu.barrier
// SHUFFLE-NOT:      scf.if
// SHUFFLE-COUNT-32: gpu.shuffle idx {{.*}} : [[WORD]]
// SHUFFLE-NOT:      scf.if
// SHUFFLE-COUNT-3:  gpu.barrier

!square = tensor<3x3xf64>

func.func @apply(%x: !nir.array, %y: !nir.array, %stored: !nir.array)
    attributes {nir.kernel = {role = "apply", slots = [["input", 0], ["output", 1], ["stored", 0]]}} {
  %b = arith.constant dense<[[2., 3., 5.], [7., 11., 13.], [17., 19., 23.]]> : !square
  %bt = arith.constant dense<[[2., 7., 17.], [3., 11., 19.], [5., 13., 23.]]> : !square
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 9> : !nir.array to !square
    %k = nir.load %stored[%e] <record = 9, interleave = 0> : !nir.array to !square
    %rows = nir.sweep %b, %u along 1 : (!square, !square) -> !square
    %values = nir.sweep %b, %rows along 0 : (!square, !square) -> !square
    %scaled = nir.pointwise(%values, %k) : (!square, !square) -> !square {
    ^bb0(%value: f64, %factor: f64):
      %product = arith.mulf %value, %factor : f64
      nir.yield %product : f64
    }
    %columns = nir.sweep %bt, %scaled along 0 : (!square, !square) -> !square
    %v = nir.sweep %bt, %columns along 1 : (!square, !square) -> !square
    nir.store %v into %y[%e] <record = 9> : !square into !nir.array
  }
  return
}
