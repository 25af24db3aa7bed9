// RUN: nir-opt %s --nir-convert-to-llvm --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=unrealized_conversion_cast

// CHECK-LABEL: llvm.func @loop
// CHECK:       llvm.cond_br
// CHECK:       llvm.load
// CHECK:       llvm.fmul %{{.*}} {fastmathFlags = #llvm.fastmath<contract>}
// CHECK:       llvm.store
// CHECK-LABEL: llvm.func @_mlir_ciface_loop
func.func @loop(%x: memref<?xf64>, %begin: index, %end: index, %step: index) attributes {llvm.emit_c_interface} {
  scf.for %i = %begin to %end step %step {
    %a = memref.load %x[%i] : memref<?xf64>
    %square = arith.mulf %a, %a fastmath<contract> : f64
    memref.store %square, %x[%i] : memref<?xf64>
  }
  return
}

// -----

// exp(x) - 1 and log(1 + x) would lose their digits near 0, so libm takes them lane by lane.
// CHECK-LABEL:   llvm.func @functions
// CHECK:         llvm.intr.sqrt({{.*}}) : (vector<2xf64>)
// CHECK-COUNT-2: llvm.call @expm1(
// CHECK-COUNT-2: llvm.call @log1p(
func.func @functions(%x: vector<2xf64>) -> vector<2xf64> {
  %a = math.sqrt %x : vector<2xf64>
  %b = math.expm1 %a : vector<2xf64>
  %c = math.log1p %b : vector<2xf64>
  return %c : vector<2xf64>
}

// -----

func.func @unscheduled() {
  // expected-error @below {{failed to legalize operation 'nir.element_range'}}
  %begin, %end = nir.element_range
  return
}
