// The operator of helmholtz.mlir as a loop over elements. It takes the liberties
// that the syntax allows: a space before a colon, no closing bracket, a typed Scale.

!modes = !nir.block<Fields: [u], SEShape: hex, Deformed: false, Basis: (modified, modified, modified),
    Size: 1x11x4x3x5xf64, Layout: (d0,d1,d2) -> (d0,d1,d2)>
!jac = !nir.block<Fields: [jac], SEShape: hex, Deformed: false, Quadrature: (gll, gll, gll),
    Size: 1x11x1x1x1xf64, Layout: (d0,d1,d2) -> (d0,d1,d2)>
!oneModes = !nir.block<Fields: [u], SEShape: hex, Deformed: false, Basis: (modified, modified, modified),
    Size: 1x1x4x3x5xf64, Layout: (d0,d1,d2) -> (d0,d1,d2)>
!onePoints = !nir.block<Fields: [u], SEShape: hex, Deformed: false, Quadrature: (gll, gll, gll),
    Size: 1x1x5x4x6xf64, Layout: (d0,d1,d2) -> (d0,d1,d2)>
!oneJac = !nir.block<Fields: [jac], SEShape: hex, Deformed: false, Quadrature: (gll, gll, gll),
    Size: 1x1x1x1x1xf64, Layout: (d0,d1,d2) -> (d0,d1,d2)>
#columns = affine_map<(d0,d1) -> (d1,d0)>

func.func @helmholtz(%input: memref<1x11x60xf64>,
    %basis0: memref<5x4xf64, #columns>, %basis1: memref<4x3xf64, #columns>, %basis2: memref<6x5xf64, #columns>,
    %dmat0: memref<5x5xf64, #columns>, %dmat1: memref<4x4xf64, #columns>, %dmat2: memref<6x6xf64, #columns>,
    %determinants: memref<1x11x1xf64>,
    %weights0: memref<5xf64>, %weights1: memref<4xf64>, %weights2: memref<6xf64>,
    %diffusion: memref<6xf64>, %factors: memref<9xf64>, %output: memref<1x11x60xf64>)
    attributes {llvm.emit_c_interface} {
  %B0 = bufferization.to_tensor %basis0 restrict : memref<5x4xf64, #columns> to tensor<5x4xf64>
  %B1 = bufferization.to_tensor %basis1 restrict : memref<4x3xf64, #columns> to tensor<4x3xf64>
  %B2 = bufferization.to_tensor %basis2 restrict : memref<6x5xf64, #columns> to tensor<6x5xf64>
  %D0 = bufferization.to_tensor %dmat0 restrict : memref<5x5xf64, #columns> to tensor<5x5xf64>
  %D1 = bufferization.to_tensor %dmat1 restrict : memref<4x4xf64, #columns> to tensor<4x4xf64>
  %D2 = bufferization.to_tensor %dmat2 restrict : memref<6x6xf64, #columns> to tensor<6x6xf64>
  %W0 = bufferization.to_tensor %weights0 restrict : memref<5xf64> to tensor<5xf64>
  %W1 = bufferization.to_tensor %weights1 restrict : memref<4xf64> to tensor<4xf64>
  %W2 = bufferization.to_tensor %weights2 restrict : memref<6xf64> to tensor<6xf64>
  %K = bufferization.to_tensor %diffusion restrict : memref<6xf64> to tensor<6xf64>
  %F = bufferization.to_tensor %factors restrict : memref<9xf64> to tensor<9xf64>

  %u = nir.block_from_memref [
    Data: %input : memref<1x11x60xf64>
    Fields: [u] Shape: hex Basis: (modified, modified, modified)
    BlockSize: [4,3,5] Deformed: false] -> !modes
  %jac = nir.block_from_memref [
    Data: %determinants : memref<1x11x1xf64>
    Fields: [jac] Shape: hex Quadrature: (gll, gll, gll)
    BlockSize: [1,1,1] Deformed: false] -> !jac

  %empty = nir.empty_block() : !modes
  %begin = arith.constant 0 : index
  %end = arith.constant 11 : index
  %step = arith.constant 1 : index
  %result = scf.for %e = %begin to %end step %step iter_args(%partial = %empty) -> (!modes) {
    %ue = nir.extract_slice %u [0, %e, 0, 0, 0] [1, 1, 4, 3, 5] [1, 1, 1, 1, 1] : !modes to !oneModes
    %je = nir.extract_slice %jac [0, %e, 0, 0, 0] [1, 1, 1, 1, 1] [1, 1, 1, 1, 1] : !jac to !oneJac

    %values = nir.elmnt_bwd[
      Block : %ue : !oneModes
      Bases : %B0, %B1, %B2 : tensor<5x4xf64>, tensor<4x3xf64>, tensor<6x5xf64>] -> !onePoints

    %gradient:3 = nir.elmnt_standard_deriv[
      Block : %values : !onePoints
      DMats : %D0, %D1, %D2 : tensor<5x5xf64>, tensor<4x4xf64>, tensor<6x6xf64>
      -> !onePoints, !onePoints, !onePoints

    %flux:3 = nir.elmnt_deriv_metric[
      Blocks : %gradient#0, %gradient#1, %gradient#2 : !onePoints, !onePoints, !onePoints
      Factors : %F : tensor<9xf64>
      DiffCoeffs : %K : tensor<6xf64>
      ] -> !onePoints, !onePoints, !onePoints

    %weighted:4 = nir.elmnt_apply_jw[
      Blocks : %values, %flux#0, %flux#1, %flux#2 : !onePoints, !onePoints, !onePoints, !onePoints
      Jac : %je : !oneJac
      Weights : %W0, %W1, %W2 : tensor<5xf64>, tensor<4xf64>, tensor<6xf64>
      -> !onePoints, !onePoints, !onePoints, !onePoints

    %mass = nir.elmnt_test[
      Block : %weighted#0 : !onePoints
      Bases : %B0, %B1, %B2 : tensor<5x4xf64>, tensor<4x3xf64>, tensor<6x5xf64>
      Scale : 2.0: f64] -> !oneModes

    %stiffness = nir.elmnt_test_grad[
      Blocks : %weighted#1, %weighted#2, %weighted#3 : !onePoints, !onePoints, !onePoints
      DMats : %D0, %D1, %D2 : tensor<5x5xf64>, tensor<4x4xf64>, tensor<6x6xf64>
      Bases : %B0, %B1, %B2 : tensor<5x4xf64>, tensor<4x3xf64>, tensor<6x5xf64>
      -> !oneModes

    %sum = nir.add[
      Blocks : %mass, %stiffness : !oneModes, !oneModes]
      -> !oneModes

    %next = nir.insert_slice %sum into %partial[0, %e, 0, 0, 0] [1, 1, 4, 3, 5] [1, 1, 1, 1, 1] : !oneModes into !modes
    scf.yield %next : !modes
  } {element_shape = #nir.element_shape<hex>}

  nir.materialize_in_destination %result in restrict writable %output: (!modes, memref<1x11x60xf64>) -> ()
  return
}
