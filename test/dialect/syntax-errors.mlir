// RUN: nir-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{unknown shape 'cube'}}
!block = !nir.block<Fields: [u], SEShape: cube, Deformed: false, Basis: (modified, modified), Size: 1x5x3x4xf64>

// -----

// expected-error @below {{expected one of false, true}}
!block = !nir.block<Fields: [u], SEShape: quad, Deformed: maybe, Basis: (modified, modified), Size: 1x5x3x4xf64>

// -----

// expected-error @below {{expected one of modified, orthogonal, lagrange, modes}}
!block = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, gll), Size: 1x5x3x4xf64>

// -----

// expected-error @below {{expected one of gll, gauss, radau}}
!block = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, modified), Size: 1x5x3x4xf64>

// -----

// expected-error @below {{expected 'Basis'}}
!block = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Bases: (modified, modified), Size: 1x5x3x4xf64>

// -----

// expected-error @below {{a block on this shape has 1 to 1 directions}}
!block = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (modified, modified), Size: 1x5x3x4xf64>

// -----

// expected-error @below {{a block on this shape has 1 to 2 directions}}
!block = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (), Size: 1x5xf64>

// -----

// expected-error @below {{Size must count the fields, the elements and 2 directions}}
!block = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 5x3x4xf64>

// -----

// expected-error @below {{Size must start with the number of Fields}}
!block = !nir.block<Fields: [u, v], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x5x3x4xf64>

// -----

// expected-error @below {{an element has a fixed size of 1 to 1048576 entries}}
!block = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x5x?x4xf64>

// -----

// expected-error @below {{an element has a fixed size of 1 to 1048576 entries}}
!block = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x5x0x4xf64>

// -----

// expected-error @below {{an element has a fixed size of 1 to 1048576 entries}}
!block = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x5x1024x1025xf64>

// -----

// expected-error @below {{a block holds f64}}
!block = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x5x3x4xf32>

// -----

// expected-error @below {{Layout must permute the directions}}
!block = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x5x3x4xf64, Layout: (i, j) -> (i, i)>

// -----

// expected-error @below {{Layout must permute the directions}}
!block = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x5x3x4xf64, Layout: (i) -> (i)>

// -----

// expected-error @below {{a collapsed shape has only one Layout}}
!block = !nir.block<Fields: [u], SEShape: tri, Deformed: false, Basis: (modified, modified), Size: 1x5x3x4xf64, Layout: (i, j) -> (j, i)>

// -----

// expected-error @below {{a collapsed shape has one Basis in all directions}}
!block = !nir.block<Fields: [u], SEShape: tri, Deformed: false, Basis: (modified, orthogonal), Size: 1x5x3x4xf64>

// -----

// expected-error @below {{on a `tri`, the first degree must not exceed the second}}
!block = !nir.block<Fields: [u], SEShape: tri, Deformed: false, Basis: (modified, modified), Size: 1x5x4x3xf64>

// -----

// expected-error @below {{expected one of modified, orthogonal, lagrange, points}}
#element = #nir.element<seg, bernstein, [3]>

// -----

// expected-error @below {{expected one of default, equispaced, gauss}}
#element = #nir.element<seg, lagrange, [3], chebyshev>

// -----

// expected-error @below {{expected one degree per direction}}
#element = #nir.element<hex, lagrange, [3]>

// -----

// expected-error @below {{the highest degree is 20, not 21}}
#element = #nir.element<seg, lagrange, [21]>

// -----

// expected-error @below {{unknown shape 'cube'}}
#shape = #nir.element_shape<cube>

// -----

!block = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (modified), Size: 1x5x3xf64>
func.func @f(%data: memref<1x5x3xf64>) {
  // expected-error @below {{Fields differs from the type's}}
  %u = nir.block_from_memref [Data: %data : memref<1x5x3xf64> Fields: [v] Shape: seg
      Basis: (modified) BlockSize: [3] Deformed: false] -> !block
  return
}

// -----

!block = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (modified), Size: 1x5x3xf64>
func.func @f(%data: memref<1x5x3xf64>) {
  // expected-error @below {{Shape differs from the type's}}
  %u = nir.block_from_memref [Data: %data : memref<1x5x3xf64> Fields: [u] Shape: quad
      Basis: (modified) BlockSize: [3] Deformed: false] -> !block
  return
}

// -----

!block = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (modified), Size: 1x5x3xf64>
func.func @f(%data: memref<1x5x3xf64>) {
  // expected-error @below {{Basis or Quadrature differs from the type's}}
  %u = nir.block_from_memref [Data: %data : memref<1x5x3xf64> Fields: [u] Shape: seg
      Quadrature: (gll) BlockSize: [3] Deformed: false] -> !block
  return
}

// -----

!block = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (modified), Size: 1x5x3xf64>
func.func @f(%data: memref<1x5x3xf64>) {
  // expected-error @below {{BlockSize differs from the type's}}
  %u = nir.block_from_memref [Data: %data : memref<1x5x3xf64> Fields: [u] Shape: seg
      Basis: (modified) BlockSize: [4] Deformed: false] -> !block
  return
}

// -----

!block = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (modified), Size: 1x5x3xf64>
func.func @f(%data: memref<1x5x3xf64>) {
  // expected-error @below {{Deformed differs from the type's}}
  %u = nir.block_from_memref [Data: %data : memref<1x5x3xf64> Fields: [u] Shape: seg
      Basis: (modified) BlockSize: [3] Deformed: true] -> !block
  return
}
