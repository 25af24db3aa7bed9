// RUN: nir-opt %s --nir-convert-to-nvvm=architecture=90 | FileCheck %s --check-prefixes=CHECK,HOPPER \
// RUN:   --implicit-check-not='{{ gpu\.}}' --implicit-check-not=unrealized_conversion_cast --implicit-check-not=nvvm.mma
// RUN: nir-opt %s --nir-convert-to-nvvm=architecture=80 | FileCheck %s --check-prefixes=CHECK,AMPERE \
// RUN:   --implicit-check-not=nvvm.mma

!four = !llvm.struct<(f64, f64, f64, f64)>

gpu.module @kernels {
  // The bound on threads keeps ptxas to the registers with which a block can launch.
  // CHECK-LABEL: llvm.func @kernel
  // CHECK-SAME:  nvvm.kernel, nvvm.maxntid = array<i32: 96, 1, 1>
  // CHECK:       nvvm.read.ptx.sreg.tid.x
  // CHECK:       nvvm.barrier0
  gpu.func @kernel(%y: !llvm.ptr<1>) kernel attributes {known_block_size = array<i32: 96, 1, 1>} {
    %thread = gpu.thread_id x
    %number = arith.index_cast %thread : index to i64
    gpu.barrier
    llvm.store %number, %y : i64, !llvm.ptr<1>
    gpu.return
  }

  // r + r (e + e^2) with e = 1 - x r; or r itself, where x is 0 or infinite and e is no number.
  // x is scaled towards 1, and the result likewise.
  // CHECK-LABEL: llvm.func @reciprocal
  // CHECK-SAME:  (%[[GIVEN:.*]]: f64)
  // CHECK:       %[[ONE:.*]] = llvm.mlir.constant(1.0
  // CHECK:       %[[SCALE:.*]] = llvm.select
  // CHECK-NEXT:  %[[X:.*]] = llvm.fmul %[[GIVEN]], %[[SCALE]]
  // CHECK-NEXT:  %[[R:.*]] = llvm.call_intrinsic "llvm.nvvm.rcp.approx.ftz.d"(%[[X]])
  // CHECK-NEXT:  %[[MINUS:.*]] = llvm.fneg %[[X]]
  // CHECK-NEXT:  %[[E:.*]] = llvm.intr.fma(%[[MINUS]], %[[R]], %[[ONE]])
  // CHECK-NEXT:  %[[STEP:.*]] = llvm.intr.fma(%[[E]], %[[E]], %[[E]])
  // CHECK-NEXT:  %[[REFINED:.*]] = llvm.intr.fma(%[[R]], %[[STEP]], %[[R]])
  // CHECK-NEXT:  %[[SIZE:.*]] = llvm.intr.fabs(%[[E]])
  // CHECK-NEXT:  %[[SMALL:.*]] = llvm.fcmp "olt" %[[SIZE]], %[[ONE]]
  // CHECK-NEXT:  %[[SCALED:.*]] = llvm.select %[[SMALL]], %[[REFINED]], %[[R]]
  // CHECK-NEXT:  %[[RESULT:.*]] = llvm.fmul %[[SCALED]], %[[SCALE]]
  // CHECK-NEXT:  llvm.return %[[RESULT]]
  func.func @reciprocal(%x: f64) -> f64 {
    %one = arith.constant 1.0 : f64
    %r = arith.divf %one, %x : f64
    return %r : f64
  }

  // CHECK-LABEL: llvm.func @other_divisions
  // CHECK-NOT:   rcp
  // CHECK:       llvm.fdiv {{.*}} : f64
  // CHECK-NEXT:  llvm.fdiv {{.*}} : f32
  func.func @other_divisions(%x: f64, %y: f32) -> (f64, f32) {
    %two = arith.constant 2.0 : f64
    %one = arith.constant 1.0 : f32
    %a = arith.divf %two, %x : f64
    %b = arith.divf %one, %y : f32
    return %a, %b : f64, f32
  }

  // CHECK-LABEL: llvm.func @functions
  // CHECK-NEXT:  llvm.intr.fabs
  // CHECK-NEXT:  llvm.call @__nv_sin(
  // CHECK-NEXT:  llvm.call @__nv_expm1f(
  func.func @functions(%x: f64, %y: f32) -> (f64, f32) {
    %size = math.absf %x : f64
    %a = math.sin %size : f64
    %b = math.expm1 %y : f32
    return %a, %b : f64, f32
  }

  // Before sm_90, each half of the rows takes the two halves of the inner index in turn.
  // CHECK-LABEL: llvm.func @product
  // CHECK-SAME:  (%[[A0:[^:]*]]: f64, %[[A1:[^:]*]]: f64, %[[A2:[^:]*]]: f64, %[[A3:[^:]*]]: f64, %[[B0:[^:]*]]: f64, %[[B1:[^:]*]]: f64,
  // CHECK-SAME:  %[[C0:[^:]*]]: f64, %[[C1:[^:]*]]: f64, %[[C2:[^:]*]]: f64, %[[C3:[^:]*]]: f64)
  // HOPPER-NEXT: "llvm.nvvm.mma.m16n8k8.row.col.f64"(%[[A0]], %[[A1]], %[[A2]], %[[A3]], %[[B0]], %[[B1]], %[[C0]], %[[C1]], %[[C2]], %[[C3]])
  // AMPERE-NEXT: "llvm.nvvm.mma.m8n8k4.row.col.f64"(%[[A0]], %[[B0]], %[[C0]], %[[C1]])
  // AMPERE-NEXT: %[[S0:.*]] = llvm.extractvalue %{{.*}}[0]
  // AMPERE-NEXT: %[[S1:.*]] = llvm.extractvalue %{{.*}}[1]
  // AMPERE-NEXT: "llvm.nvvm.mma.m8n8k4.row.col.f64"(%[[A2]], %[[B1]], %[[S0]], %[[S1]])
  // AMPERE-NEXT: %[[D0:.*]] = llvm.extractvalue %{{.*}}[0]
  // AMPERE-NEXT: %[[D1:.*]] = llvm.extractvalue %{{.*}}[1]
  // AMPERE-NEXT: "llvm.nvvm.mma.m8n8k4.row.col.f64"(%[[A1]], %[[B0]], %[[C2]], %[[C3]])
  // AMPERE-NEXT: %[[S2:.*]] = llvm.extractvalue %{{.*}}[0]
  // AMPERE-NEXT: %[[S3:.*]] = llvm.extractvalue %{{.*}}[1]
  // AMPERE-NEXT: "llvm.nvvm.mma.m8n8k4.row.col.f64"(%[[A3]], %[[B1]], %[[S2]], %[[S3]])
  // AMPERE-NEXT: %[[D2:.*]] = llvm.extractvalue %{{.*}}[0]
  // AMPERE-NEXT: %[[D3:.*]] = llvm.extractvalue %{{.*}}[1]
  // AMPERE:      llvm.insertvalue %[[D0]], %{{.*}}[0]
  // AMPERE-NEXT: llvm.insertvalue %[[D1]], %{{.*}}[1]
  // AMPERE-NEXT: llvm.insertvalue %[[D2]], %{{.*}}[2]
  // AMPERE-NEXT: llvm.insertvalue %[[D3]], %{{.*}}[3]
  func.func @product(%a0: f64, %a1: f64, %a2: f64, %a3: f64, %b0: f64, %b1: f64,
                     %c0: f64, %c1: f64, %c2: f64, %c3: f64) -> !four {
    %d = llvm.call_intrinsic "llvm.nvvm.mma.m16n8k8.row.col.f64"(%a0, %a1, %a2, %a3, %b0, %b1, %c0, %c1, %c2, %c3)
        : (f64, f64, f64, f64, f64, f64, f64, f64, f64, f64) -> !four
    return %d : !four
  }
}
