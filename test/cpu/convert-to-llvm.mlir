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

// A caller may pass a flat array, or a table within a larger one.
// CHECK-LABEL: llvm.func @views
// CHECK-COUNT-2: llvm.load
func.func @views(%flat: memref<20xf64>, %table: memref<8x8xf64>, %i: index) -> (f64, f64) {
  %rows = memref.expand_shape %flat [[0, 1]] output_shape [5, 4] : memref<20xf64> into memref<5x4xf64>
  %part = memref.subview %table[%i, 1] [3, 2] [1, 1] : memref<8x8xf64> to memref<3x2xf64, strided<[8, 1], offset: ?>>
  %a = memref.load %rows[%i, %i] : memref<5x4xf64>
  %b = memref.load %part[%i, %i] : memref<3x2xf64, strided<[8, 1], offset: ?>>
  return %a, %b : f64, f64
}

// -----

func.func @unscheduled() {
  // expected-error @below {{failed to legalize operation 'nir.element_range'}}
  %begin, %end = nir.element_range
  return
}
