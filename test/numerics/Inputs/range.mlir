// Transforms the elements between two bounds, field by field, and swaps the fields.

!modes = !nir.block<Fields: [u, v], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 2x?x5x3xf64>
!points = !nir.block<Fields: [v, u], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 2x?x6x4xf64>
!oneModes = !nir.block<Fields: [f], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x1x5x3xf64>
!onePoints = !nir.block<Fields: [f], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x1x6x4xf64>

func.func @swap_fields(%bounds: memref<2xindex>, %input: memref<2x?x15xf64>,
    %basis0: memref<6x5xf64>, %basis1: memref<4x3xf64>, %output: memref<2x?x24xf64>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %begin = memref.load %bounds[%c0] : memref<2xindex>
  %end = memref.load %bounds[%c1] : memref<2xindex>
  %B0 = bufferization.to_tensor %basis0 restrict : memref<6x5xf64> to tensor<6x5xf64>
  %B1 = bufferization.to_tensor %basis1 restrict : memref<4x3xf64> to tensor<4x3xf64>
  %both = nir.block_from_memref [Data: %input : memref<2x?x15xf64> Fields: [u, v] Shape: quad
      Basis: (modified, modified) BlockSize: [5, 3] Deformed: false] -> !modes
  %empty = nir.empty_block() : !points
  %result = scf.for %e = %begin to %end step %c1 iter_args(%partial = %empty) -> (!points) {
    %u = nir.extract_slice %both [0, %e, 0, 0] [1, 1, 5, 3] [1, 1, 1, 1] : !modes to !oneModes
    %v = nir.extract_slice %both [1, %e, 0, 0] [1, 1, 5, 3] [1, 1, 1, 1] : !modes to !oneModes
    %Bu = nir.elmnt_bwd [Block: %u : !oneModes Bases: %B0, %B1 : tensor<6x5xf64>, tensor<4x3xf64>] -> !onePoints
    %Bv = nir.elmnt_bwd [Block: %v : !oneModes Bases: %B0, %B1 : tensor<6x5xf64>, tensor<4x3xf64>] -> !onePoints
    %half = nir.insert_slice %Bu into %partial [1, %e, 0, 0] [1, 1, 6, 4] [1, 1, 1, 1] : !onePoints into !points
    %next = nir.insert_slice %Bv into %half [0, %e, 0, 0] [1, 1, 6, 4] [1, 1, 1, 1] : !onePoints into !points
    scf.yield %next : !points
  }
  nir.materialize_in_destination %result in restrict writable %output : (!points, memref<2x?x24xf64>) -> ()
  return
}
