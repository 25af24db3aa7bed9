// The backward transform on 11 hexes of degrees 3, 2 and 4, with column-major
// tables as Nektar++ holds them.

!modes = !nir.block<Fields: [u], SEShape: hex, Deformed: false, Basis: (modified, modified, modified),
    Size:1x11x4x3x5xf64, Layout: (d0,d1, d2) -> (d0,d1,d2)>
!points = !nir.block<Fields: [u], SEShape: hex, Deformed: false, Quadrature: (gll, gll, gll),
    Size: 1x11x5x4x6xf64, Layout: (d0,d1,d2) -> (d0, d1 ,d2)>
#columns = affine_map<(d0,d1) -> (d1,d0)>

module{
  func.func @bwd(%input: memref<1x11x60xf64>, %basis0: memref<5x4xf64, #columns>,
      %basis1: memref<4x3xf64, #columns>, %basis2: memref<6x5xf64, #columns>,
      %output: memref<1x11x120xf64>)
  attributes {llvm.emit_c_interface}
  {
    %B0 = bufferization.to_tensor %basis0 restrict : memref<5x4xf64, #columns> to tensor<5x4xf64>
    %B1 = bufferization.to_tensor %basis1 restrict : memref<4x3xf64, #columns> to tensor<4x3xf64>
    %B2 = bufferization.to_tensor %basis2 restrict : memref<6x5xf64, #columns> to tensor<6x5xf64>

    %u = nir.block_from_memref [ // A comment may follow any clause.
      Data: %input : memref<1x11x60xf64>
      Fields: [u]
      Shape: hex
      Basis: (modified, modified, modified)
      BlockSize: [4,3,5]
      Deformed: false] -> !modes

    %values = nir.bwd [
      Block: %u : !modes
      Bases: %B0, %B1, %B2: tensor<5x4xf64>, tensor<4x3xf64>, tensor<6x5xf64>] -> !points

    nir.materialize_in_destination %values in restrict writable %output: (!points, memref<1x11x120xf64>) -> ()
    return
  }
}
