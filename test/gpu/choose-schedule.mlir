// DEFINE: %{choose} = nir-opt %s --nir-choose-gpu-schedule

// Unasked, the few values of this kernel stay in one thread's registers.
// RUN: %{choose} | FileCheck %s -DSCHEDULE=element -DELEMENTS=64 -DINTERLEAVE=', interleave = 64' \
// RUN:   -DWHY='a thread per element, because `element` takes about'
// RUN: %{choose}=elements=5 | FileCheck %s -DSCHEDULE=element -DELEMENTS=5 -DINTERLEAVE=', interleave = 5' \
// RUN:   -DWHY='a thread per element'
// RUN: %{choose}=plain | FileCheck %s -DSCHEDULE=element -DELEMENTS=64 -DINTERLEAVE=', interleave = 64' \
// RUN:   -DWHY='a thread per element, because it was asked for'

// A block shrinks to fit in shared memory, but not below a warp.
// RUN: %{choose}='schedule=element shared-bytes=6000' | FileCheck %s -DSCHEDULE=element -DELEMENTS=32 \
// RUN:   -DINTERLEAVE=', interleave = 32' -DWHY='a thread per element'
// RUN: %{choose}='schedule=element shared-bytes=100' | FileCheck %s -DSCHEDULE=element -DELEMENTS=64 \
// RUN:   -DINTERLEAVE=', interleave = 64' -DWHY='a thread per element'

// The other schedules read one element's stored values together.
// RUN: %{choose}=schedule=line | FileCheck %s -DSCHEDULE=line -DELEMENTS=42 -DINTERLEAVE= \
// RUN:   -DWHY='a thread per line, 3 an element, in 2 phases, because it was asked for'
// RUN: %{choose}='schedule=dense tensor-cores' | FileCheck %s -DSCHEDULE=dense -DELEMENTS=64 -DINTERLEAVE= \
// RUN:   -DWHY='dense tables on FP64 tensor cores'
// RUN: %{choose}='schedule=dense elements=16' | FileCheck %s -DSCHEDULE=dense -DELEMENTS=16 -DINTERLEAVE= \
// RUN:   -DWHY='dense tables by multiply-adds'
// RUN: %{choose}='schedule=dense tensor-cores single' | FileCheck %s -DSCHEDULE=dense -DELEMENTS=64 -DINTERLEAVE= \
// RUN:   -DWHY='dense tables by multiply-adds'

!square = tensor<3x3xf64>

// Set-up writes the layout that apply reads.
// CHECK-LABEL: func @setup
// CHECK-SAME:  nir.gpu_elements = 64 : i64, nir.gpu_schedule = "element"
// CHECK:       nir.store {{.*}} <record = 9[[INTERLEAVE]]>
func.func @setup(%field: !nir.array, %stored: !nir.array)
    attributes {nir.gpu_elements = 64, nir.gpu_schedule = "element",
                nir.kernel = {role = "setup", slots = [["field", 2], ["stored", 0]]}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %k = nir.load %field[%e] <record = 9> : !nir.array to !square
    nir.store %k into %stored[%e] <record = 9, interleave = 0> : !square into !nir.array
  }
  return
}

// CHECK-LABEL: func @apply
// CHECK-SAME:  nir.gpu_elements = [[ELEMENTS]] : i64, nir.gpu_schedule = "[[SCHEDULE]]"
// CHECK-SAME:  "schedule", "[[WHY]]
// CHECK:       nir.load {{.*}} <record = 9> :
// CHECK-NEXT:  nir.load {{.*}} <record = 9[[INTERLEAVE]]> :
func.func @apply(%x: !nir.array, %y: !nir.array, %stored: !nir.array)
    attributes {nir.kernel = {role = "apply", slots = [["input", 0], ["output", 1], ["stored", 0]]}} {
  %t = arith.constant dense<[[2., 3., 5.], [7., 11., 13.], [17., 19., 23.]]> : !square
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 9> : !nir.array to !square
    %k = nir.load %stored[%e] <record = 9, interleave = 0> : !nir.array to !square
    %v = nir.sweep %t, %u along 1 : (!square, !square) -> !square
    %w = nir.pointwise(%v, %k) : (!square, !square) -> !square {
    ^bb0(%a: f64, %b: f64):
      %product = arith.mulf %a, %b : f64
      nir.yield %product : f64
    }
    nir.store %w into %y[%e] <record = 9> : !square into !nir.array
  }
  return
}

// What a kernel already has outranks the options.
// CHECK-LABEL: func @decided
// CHECK-SAME:  nir.gpu_elements = 7 : i64, nir.gpu_schedule = "line"
func.func @decided(%x: !nir.array, %y: !nir.array)
    attributes {nir.gpu_elements = 7, nir.gpu_schedule = "line", nir.kernel = {role = "apply", subject = 1}} {
  %begin, %end = nir.element_range
  %one = arith.constant 1 : index
  scf.for %e = %begin to %end step %one {
    %u = nir.load %x[%e] <record = 9> : !nir.array to !square
    nir.store %u into %y[%e] <record = 9> : !square into !nir.array
  }
  return
}
