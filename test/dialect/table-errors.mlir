// RUN: nir-opt %s --verify-diagnostics

!u = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x5x2x3xf64>
!p = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x5x3x4xf64>
!jac = !nir.block<Fields: [jac], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x5x1x1xf64>
!u1 = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x1x2x3xf64>
!p1 = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x1x3x4xf64>
!jac1 = !nir.block<Fields: [jac], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x1x1x1xf64>
!uv = !nir.block<Fields: [u, v], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 2x5x2x3xf64>
!b0 = tensor<3x2xf64>
!b1 = tensor<4x3xf64>
!d0 = tensor<3x3xf64>
!d1 = tensor<4x4xf64>
!w0 = tensor<3xf64>
!w1 = tensor<4xf64>
!orthogonal = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (orthogonal, orthogonal), Size: 1x5x2x3xf64>
!tri = !nir.block<Fields: [u], SEShape: tri, Deformed: false, Basis: (modified, modified), Size: 1x5x2x3xf64>
!triNodes = !nir.block<Fields: [u], SEShape: tri, Deformed: false, Basis: (lagrange), Size: 1x5x6xf64>
!triPoints = !nir.block<Fields: [u], SEShape: tri, Deformed: false, Quadrature: (gll, radau), Size: 1x5x3x4xf64>

func.func @whole_block(%u: !u, %b0: !b0, %b1: !b1) {
  // expected-error @below {{works on blocks of one element}}
  %r = nir.elmnt_bwd [Block: %u : !u Bases: %b0, %b1 : !b0, !b1] -> !p
  return
}

func.func @one_basis(%u: !u, %b0: !b0) {
  // expected-error @below {{expects 2 Bases, not 1}}
  %r = nir.bwd [Block: %u : !u Bases: %b0 : !b0] -> !p
  return
}

func.func @transposed_basis(%u: !u1, %b0: !b0, %b1: tensor<3x4xf64>) {
  // expected-error @below {{expects Bases of type 'tensor<4x3xf64>' in direction 1}}
  %r = nir.elmnt_bwd [Block: %u : !u1 Bases: %b0, %b1 : !b0, tensor<3x4xf64>] -> !p1
  return
}

func.func @column_per_pair(%u: !tri, %b0: !b0, %b1: !b1) {
  // expected-error @below {{expects Bases of type 'tensor<4x5xf64>' in direction 1}}
  %r = nir.bwd [Block: %u : !tri Bases: %b0, %b1 : !b0, !b1] -> !triPoints
  return
}

func.func @single_precision(%u: !u, %b0: !b0, %b1: tensor<4x3xf32>) {
  // expected-error @below {{must be variadic of matrix of f64}}
  %r = nir.bwd [Block: %u : !u Bases: %b0, %b1 : !b0, tensor<4x3xf32>] -> !p
  return
}

func.func @transform_of_points(%p: !p, %d0: !d0, %d1: !d1) {
  // expected-error @below {{expects coefficients of a product basis}}
  %r = nir.bwd [Block: %p : !p Bases: %d0, %d1 : !d0, !d1] -> !p
  return
}

func.func @no_product_basis(%p: !triPoints, %b0: !b0, %b1: !b1) {
  // expected-error @below {{expects coefficients of a product basis}}
  %r = nir.test [Block: %p : !triPoints Bases: %b0, %b1 : !b0, !b1] -> !triNodes
  return
}

func.func @test_into_more_fields(%p: !p, %b0: !b0, %b1: !b1) {
  // expected-error @below {{has blocks that differ in their number of fields}}
  %r = nir.test [Block: %p : !p Bases: %b0, %b1 : !b0, !b1] -> !uv
  return
}

func.func @derivative_of_modes(%u: !u, %d0: tensor<2x2xf64>, %d1: !d0) {
  // expected-error @below {{expects point values in each direction}}
  %r:2 = nir.standard_deriv [Block: %u : !u DMats: %d0, %d1 : tensor<2x2xf64>, !d0] -> !u, !u
  return
}

func.func @swapped_dmats(%p: !p1, %d0: !d0, %d1: !d1) {
  // expected-error @below {{expects DMats of type 'tensor<3x3xf64>' in direction 0}}
  %r:2 = nir.elmnt_standard_deriv [Block: %p : !p1 DMats: %d1, %d0 : !d1, !d0] -> !p1, !p1
  return
}

func.func @one_derivative(%p: !p, %d0: !d0, %d1: !d1) {
  // expected-error @below {{expects 2 results, not 1}}
  %r = nir.standard_deriv [Block: %p : !p DMats: %d0, %d1 : !d0, !d1] -> !p
  return
}

func.func @no_blocks(%d0: !d0, %d1: !d1) {
  // expected-error @below {{has no Blocks}}
  %r = "nir.test_grad"(%d0, %d1) <{operandSegmentSizes = array<i32: 0, 2, 0>}> : (!d0, !d1) -> !p
  return
}

func.func @one_flux(%p: !p1, %d0: !d0, %d1: !d1) {
  // expected-error @below {{expects 2 Blocks, not 1}}
  %r = nir.elmnt_test_grad [Blocks: %p : !p1 DMats: %d0, %d1 : !d0, !d1] -> !p1
  return
}

func.func @absent_direction(%p: !p, %d0: !d0, %d1: !d1) {
  // expected-error @below {{lists a direction that the shape does not have}}
  %r = nir.test_grad [Blocks: %p : !p DMats: %d0, %d1 : !d0, !d1] {directions = array<i32: 2>} -> !p
  return
}

func.func @jac_per_mode(%u: !u, %b0: !b0, %b1: !b1, %w0: !w0, %w1: !w1) {
  // expected-error @below {{expects Jac to hold one value per element or point}}
  %r = nir.mass [Block: %u : !u Bases: %b0, %b1 : !b0, !b1 Jac: %u : !u Weights: %w0, %w1 : !w0, !w1] -> !u
  return
}

func.func @jac_of_other_elements(%p: !p, %jac: !jac1, %b0: !b0, %b1: !b1, %w0: !w0, %w1: !w1) {
  // expected-error @below {{has blocks that differ in shape or element count}}
  %r = nir.iproduct [Block: %p : !p Bases: %b0, %b1 : !b0, !b1
      Jac: %jac : !jac1 Weights: %w0, %w1 : !w0, !w1] -> !u
  return
}

func.func @short_weights(%p: !p1, %w0: !w0) {
  // expected-error @below {{expects Weights of type 'tensor<4xf64>' in direction 1}}
  %r = nir.elmnt_apply_jw [Blocks: %p : !p1 Jac: %p : !p1 Weights: %w0, %w0 : !w0, !w0] -> !p1
  return
}

func.func @change_of_basis(%u: !u, %jac: !jac, %b0: !b0, %b1: !b1, %w0: !w0, %w1: !w1) {
  // expected-error @below {{must give coefficients of the Basis that it takes}}
  %r = nir.mass [Block: %u : !u Bases: %b0, %b1 : !b0, !b1
      Jac: %jac : !jac Weights: %w0, %w1 : !w0, !w1] -> !orthogonal
  return
}

func.func @too_many_points(%u: !u, %jac: !jac, %b: tensor<2000x2xf64>, %w0: !w0, %w1: !w1) {
  // expected-error @below {{has Bases for more than 1048576 points}}
  %r = nir.mass [Block: %u : !u Bases: %b, %b : tensor<2000x2xf64>, tensor<2000x2xf64>
      Jac: %jac : !jac Weights: %w0, %w1 : !w0, !w1] -> !u
  return
}

func.func @factors_per_mode(%p: !p, %uv: !uv, %d0: !d0, %d1: !d1) {
  // expected-error @below {{expects Factors per element or per point}}
  %r:2 = nir.phys_deriv [Block: %p : !p DMats: %d0, %d1 : !d0, !d1 Factors: %uv : !uv] -> !p, !p
  return
}

func.func @shared_factors_on_a_triangle(%p: !triPoints, %f: tensor<4xf64>, %d0: !d0, %d1: !d1) {
  // expected-error @below {{needs Factors per point on a collapsed shape}}
  %r:2 = nir.phys_deriv [Block: %p : !triPoints DMats: %d0, %d1 : !d0, !d1
      Factors: %f : tensor<4xf64>] -> !triPoints, !triPoints
  return
}

func.func @one_factor(%p: !p, %b0: !b0, %b1: !b1, %d0: !d0, %d1: !d1, %w0: !w0, %w1: !w1) {
  // expected-error @below {{expects 4 Factors, not 1}}
  %r = nir.iproduct_deriv [Blocks: %p, %p : !p, !p Bases: %b0, %b1 : !b0, !b1 DMats: %d0, %d1 : !d0, !d1
      Jac: %p : !p Weights: %w0, %w1 : !w0, !w1 Factors: %p : !p] -> !u
  return
}

func.func @one_flux_result(%p: !p1, %f: tensor<4xf64>) {
  // expected-error @below {{expects 2 results, not 1}}
  %r = nir.elmnt_deriv_metric [Blocks: %p, %p : !p1, !p1 Factors: %f : tensor<4xf64>] -> !p1
  return
}

func.func @unpacked_diffusion(%u: !u, %jac: !jac, %f: tensor<4xf64>,
    %b0: !b0, %b1: !b1, %d0: !d0, %d1: !d1, %w0: !w0, %w1: !w1) {
  // expected-error @below {{expects 3 DiffCoeffs, not 4}}
  %r = nir.helmholtz [Block: %u : !u Bases: %b0, %b1 : !b0, !b1 DMats: %d0, %d1 : !d0, !d1
      Jac: %jac : !jac Weights: %w0, %w1 : !w0, !w1
      DiffCoeffs: %f : tensor<4xf64> Factors: %f : tensor<4xf64>] -> !u
  return
}
