// RUN: nir-opt %s --verify-diagnostics

!u = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x5x2x3xf64>
!p = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x5x3x4xf64>
!u1 = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x1x2x3xf64>
!uv = !nir.block<Fields: [u, v], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 2x5x2x3xf64>
!fewer = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x4x2x3xf64>
!tri = !nir.block<Fields: [u], SEShape: tri, Deformed: false, Basis: (modified, modified), Size: 1x5x2x3xf64>

func.func @buffer_size(%x: memref<1x5x7xf64>) {
  // expected-error @below {{expects a buffer of type 'memref<1x5x6xf64>'}}
  %u = nir.block_from_memref [Data: %x : memref<1x5x7xf64> Fields: [u] Shape: quad
      Basis: (modified, modified) BlockSize: [2, 3] Deformed: false] -> !u
  return
}

func.func @strided_buffer(%x: memref<1x5x6xf64, strided<[40, 8, 1]>>) {
  // expected-error @below {{expects a buffer of type 'memref<1x5x6xf64>'}}
  %u = nir.block_from_memref [Data: %x : memref<1x5x6xf64, strided<[40, 8, 1]>> Fields: [u] Shape: quad
      Basis: (modified, modified) BlockSize: [2, 3] Deformed: false] -> !u
  return
}

func.func @single_precision(%x: memref<1x5x6xf32>) {
  // expected-error @below {{must be 3D memref of f64}}
  %u = nir.block_from_memref [Data: %x : memref<1x5x6xf32> Fields: [u] Shape: quad
      Basis: (modified, modified) BlockSize: [2, 3] Deformed: false] -> !u
  return
}

func.func @collapsed_buffer_holds_the_modes(%u: !tri, %y: memref<1x5x6xf64>) {
  // expected-error @below {{expects a buffer of type 'memref<1x5x5xf64>'}}
  nir.materialize_in_destination %u in restrict writable %y : (!tri, memref<1x5x6xf64>) -> ()
  return
}

func.func @in_place(%x: memref<1x5x6xf64>) {
  %u = nir.block_from_memref [Data: %x : memref<1x5x6xf64> Fields: [u] Shape: quad
      Basis: (modified, modified) BlockSize: [2, 3] Deformed: false] -> !u
  // expected-error @below {{must be the only use of its restrict destination}}
  nir.materialize_in_destination %u in restrict writable %x : (!u, memref<1x5x6xf64>) -> ()
  return
}

func.func @past_the_record(%a: !nir.array) {
  // expected-error @below {{reaches outside the element's record}}
  %u = nir.gather %a <record = 11, offset = 1, stride = 2> : !u
  return
}

func.func @before_the_record(%a: !nir.array, %e: index) {
  // expected-error @below {{reaches outside the element's record}}
  %t = nir.load %a[%e] <record = 4, offset = -1> : !nir.array to tensor<2xf64>
  return
}

func.func @two_fields(%uv: !uv, %a: !nir.array) {
  // expected-error @below {{moves one field}}
  nir.scatter %uv into %a <record = 6> : !uv
  return
}

func.func @mapped_buffer(%x: memref<1x5x4xf64>, %e: index) {
  // expected-error @below {{needs a plain [field][element][entry] buffer}}
  %t = nir.load %x[%e] <record = 4, mappable = true> : memref<1x5x4xf64> to tensor<4xf64>
  return
}

func.func @absent_component(%t: tensor<4xf64>, %y: memref<1x5x4xf64>, %e: index) {
  // expected-error @below {{needs a plain [field][element][entry] buffer}}
  nir.store %t into %y[%e] <record = 4, component = 1> : tensor<4xf64> into memref<1x5x4xf64>
  return
}

func.func @absent_field(%uv: !uv) {
  // expected-error @below {{selects a field that the block does not have}}
  %r = nir.select_field %uv[2] : !uv to !u
  return
}

func.func @field_of_other_extents(%uv: !uv) {
  // expected-error @below {{expects the extents of}}
  %r = nir.select_field %uv[0] : !uv to !p
  return
}

func.func @short_offsets(%u: !u, %e: index) {
  // expected-error @below {{needs offsets, sizes and strides that follow Size}}
  %r = nir.extract_slice %u [0, %e] [1, 1, 2, 3] [1, 1, 1, 1] : !u to !u1
  return
}

func.func @other_sizes(%u: !u, %e: index) {
  // expected-error @below {{needs offsets, sizes and strides that follow Size}}
  %r = nir.extract_slice %u [0, %e, 0, 0] [1, 1, 3, 2] [1, 1, 1, 1] : !u to !u1
  return
}

func.func @part_of_an_element(%u: !u, %e: index) {
  // expected-error @below {{must cover one whole element}}
  %r = nir.extract_slice %u [0, %e, 1, 0] [1, 1, 2, 3] [1, 1, 1, 1] : !u to !u1
  return
}

func.func @strided_slice(%u: !u, %e: index) {
  // expected-error @below {{must cover one whole element}}
  %r = nir.extract_slice %u [0, %e, 0, 0] [1, 1, 2, 3] [1, 1, 2, 1] : !u to !u1
  return
}

func.func @several_elements(%u: !u, %e: index) {
  // expected-error @below {{must cover one whole element}}
  %r = nir.extract_slice %u [0, %e, 0, 0] [1, 4, 2, 3] [1, 1, 1, 1] : !u to !fewer
  return
}

func.func @fixed_element(%u: !u) {
  // expected-error @below {{takes the element, and only that, as a value}}
  %r = nir.extract_slice %u [0, 2, 0, 0] [1, 1, 2, 3] [1, 1, 1, 1] : !u to !u1
  return
}

func.func @variable_field(%u: !u, %e: index) {
  // expected-error @below {{takes the element, and only that, as a value}}
  %r = nir.extract_slice %u [%e, %e, 0, 0] [1, 1, 2, 3] [1, 1, 1, 1] : !u to !u1
  return
}

func.func @slice_of_absent_field(%one: !u1, %u: !u, %e: index) {
  // expected-error @below {{covers fields that the block does not have}}
  %r = nir.insert_slice %one into %u[1, %e, 0, 0] [1, 1, 2, 3] [1, 1, 1, 1] : !u1 into !u
  return
}
