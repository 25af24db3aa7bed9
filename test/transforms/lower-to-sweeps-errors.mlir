// RUN: nir-opt %s --nir-lower-to-sweeps --verify-diagnostics

!u = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (modified), Size: 1x5x2xf64>
!u1 = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (modified), Size: 1x1x2xf64>

func.func @every_other_element(%i: index, %n: index) {
  %empty = nir.empty_block() : !u
  %two = arith.constant 2 : index
  // expected-error @below {{over elements must count an index in steps of 1}}
  %r = scf.for %e = %i to %n step %two iter_args(%partial = %empty) -> !u {
    scf.yield %partial : !u
  }
  return
}

func.func @update(%x: !nir.array, %i: index, %n: index) {
  %one = arith.constant 1 : index
  %u = nir.gather %x <record = 2> : !u
  // expected-error @below {{over elements must start from nir.empty_block}}
  %r = scf.for %e = %i to %n step %one iter_args(%partial = %u) -> !u {
    scf.yield %partial : !u
  }
  return
}

func.func @other_block_yielded(%i: index, %n: index) {
  %one = arith.constant 1 : index
  %empty = nir.empty_block() : !u
  // expected-error @below {{must yield the blocks that it inserts into}}
  %r = scf.for %e = %i to %n step %one iter_args(%partial = %empty) -> !u {
    scf.yield %empty : !u
  }
  return
}

func.func @neighbour(%i: index, %n: index) {
  %one = arith.constant 1 : index
  %empty = nir.empty_block() : !u
  %r = scf.for %e = %i to %n step %one iter_args(%partial = %empty) -> !u {
    // expected-error @below {{'arith.addi' op cannot stand in a loop over elements}}
    %neighbour = arith.addi %e, %one : index
    scf.yield %partial : !u
  }
  return
}

func.func @side_effect(%i: index, %n: index, %flag: memref<index>) {
  %one = arith.constant 1 : index
  %empty = nir.empty_block() : !u
  %r = scf.for %e = %i to %n step %one iter_args(%partial = %empty) -> !u {
    // expected-error @below {{'memref.store' op cannot stand in a loop over elements}}
    memref.store %one, %flag[] : memref<index>
    scf.yield %partial : !u
  }
  return
}

func.func @outer_block(%i: index, %n: index, %outer: !u1) {
  %one = arith.constant 1 : index
  %empty = nir.empty_block() : !u
  %r = scf.for %e = %i to %n step %one iter_args(%partial = %empty) -> !u {
    // expected-error @below {{needs blocks that are made in its own loop}}
    %sum = nir.add [Blocks: %outer, %outer : !u1, !u1] -> !u1
    scf.yield %partial : !u
  }
  return
}

func.func @no_lowering(%i: index, %n: index) {
  %one = arith.constant 1 : index
  %empty = nir.empty_block() : !u
  %r = scf.for %e = %i to %n step %one iter_args(%partial = %empty) -> !u {
    // expected-error @below {{'nir.empty_block' op has no lowering to sweeps}}
    %inner = nir.empty_block() : !u1
    scf.yield %partial : !u
  }
  return
}

func.func @read_elsewhere(%x: !nir.array, %i: index, %n: index) {
  %one = arith.constant 1 : index
  %empty = nir.empty_block() : !u
  %u = nir.gather %x <record = 2> : !u
  %r = scf.for %e = %i to %n step %one iter_args(%partial = %empty) -> !u {
    // expected-error @below {{must take the element that its loop counts}}
    %ue = nir.extract_slice %u[0, %one, 0] [1, 1, 2] [1, 1, 1] : !u to !u1
    scf.yield %partial : !u
  }
  return
}

func.func @write_elsewhere(%x: !nir.array, %i: index, %n: index) {
  %one = arith.constant 1 : index
  %empty = nir.empty_block() : !u
  %u = nir.gather %x <record = 2> : !u
  %r = scf.for %e = %i to %n step %one iter_args(%partial = %empty) -> !u {
    %ue = nir.extract_slice %u[0, %e, 0] [1, 1, 2] [1, 1, 1] : !u to !u1
    // expected-error @below {{must take the element that its loop counts}}
    %next = nir.insert_slice %ue into %partial[0, %one, 0] [1, 1, 2] [1, 1, 1] : !u1 into !u
    scf.yield %next : !u
  }
  return
}

func.func @past_the_end(%x: !nir.array, %i: index) {
  %one = arith.constant 1 : index
  %empty = nir.empty_block() : !u
  %u = nir.gather %x <record = 2> : !u
  %six = arith.constant 6 : index
  %r = scf.for %e = %i to %six step %one iter_args(%partial = %empty) -> !u {
    // expected-error @below {{is in a loop that runs past the block's elements}}
    %ue = nir.extract_slice %u[0, %e, 0] [1, 1, 2] [1, 1, 1] : !u to !u1
    scf.yield %partial : !u
  }
  return
}

func.func @before_the_start(%x: !nir.array, %n: index) {
  %one = arith.constant 1 : index
  %empty = nir.empty_block() : !u
  %u = nir.gather %x <record = 2> : !u
  %negative = arith.constant -1 : index
  %r = scf.for %e = %negative to %n step %one iter_args(%partial = %empty) -> !u {
    // expected-error @below {{is in a loop that runs past the block's elements}}
    %ue = nir.extract_slice %u[0, %e, 0] [1, 1, 2] [1, 1, 1] : !u to !u1
    scf.yield %partial : !u
  }
  return
}

func.func @read_of_the_result(%i: index, %n: index) {
  %one = arith.constant 1 : index
  %empty = nir.empty_block() : !u
  %r = scf.for %e = %i to %n step %one iter_args(%partial = %empty) -> !u {
    // expected-error @below {{needs a block that comes straight from memory}}
    %ue = nir.extract_slice %partial[0, %e, 0] [1, 1, 2] [1, 1, 1] : !u to !u1
    scf.yield %partial : !u
  }
  return
}

func.func @returned(%i: index, %n: index) -> !u {
  %one = arith.constant 1 : index
  %empty = nir.empty_block() : !u
  %r = scf.for %e = %i to %n step %one iter_args(%partial = %empty) -> !u {
    scf.yield %partial : !u
  }
  // expected-error @below {{must write a loop's result to an argument}}
  return %r : !u
}

func.func @local_destination(%i: index, %n: index) {
  %one = arith.constant 1 : index
  %empty = nir.empty_block() : !u
  %r = scf.for %e = %i to %n step %one iter_args(%partial = %empty) -> !u {
    scf.yield %partial : !u
  }
  %y = memref.alloc() : memref<1x5x2xf64>
  // expected-error @below {{must write a loop's result to an argument}}
  nir.materialize_in_destination %r in restrict writable %y : (!u, memref<1x5x2xf64>) -> ()
  return
}

func.func @overwritten_data(%i: index, %n: index, %data: memref<1x5x2xf64>, %other: memref<1x5x2xf64>) {
  %one = arith.constant 1 : index
  %empty = nir.empty_block() : !u
  %u = nir.block_from_memref [Data: %data : memref<1x5x2xf64> Fields: [u] Shape: seg
      Basis: (modified) BlockSize: [2] Deformed: false] -> !u
  // expected-error @below {{'memref.copy' op may change a buffer whose block or table is still in use}}
  memref.copy %other, %data : memref<1x5x2xf64> to memref<1x5x2xf64>
  %r = scf.for %e = %i to %n step %one iter_args(%partial = %empty) -> !u {
    %ue = nir.extract_slice %u[0, %e, 0] [1, 1, 2] [1, 1, 1] : !u to !u1
    %next = nir.insert_slice %ue into %partial[0, %e, 0] [1, 1, 2] [1, 1, 1] : !u1 into !u
    scf.yield %next : !u
  }
  return
}

func.func @freed_table(%x: !nir.array, %i: index, %n: index, %table: memref<2x2xf64>) {
  %one = arith.constant 1 : index
  %empty = nir.empty_block() : !u
  %u = nir.gather %x <record = 2> : !u
  %t = bufferization.to_tensor %table restrict : memref<2x2xf64> to tensor<2x2xf64>
  // expected-error @below {{'memref.dealloc' op may change a buffer whose block or table is still in use}}
  memref.dealloc %table : memref<2x2xf64>
  %r = scf.for %e = %i to %n step %one iter_args(%partial = %empty) -> !u {
    %ue = nir.extract_slice %u[0, %e, 0] [1, 1, 2] [1, 1, 1] : !u to !u1
    %ve = nir.sweep %t, %ue along 0 : (tensor<2x2xf64>, !u1) -> !u1
    %next = nir.insert_slice %ve into %partial[0, %e, 0] [1, 1, 2] [1, 1, 1] : !u1 into !u
    scf.yield %next : !u
  }
  return
}
