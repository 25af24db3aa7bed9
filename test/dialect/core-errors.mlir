// RUN: nir-opt %s --verify-diagnostics

!u = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x5x2x3xf64>
!p = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x5x3x4xf64>
!uv = !nir.block<Fields: [u, v], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 2x5x2x3xf64>
!b0 = tensor<3x2xf64>
!fewer = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modified, modified), Size: 1x4x2x3xf64>
!gauss = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gauss, gauss), Size: 1x5x3x4xf64>
!mixed = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, gauss), Size: 1x5x3x4xf64>
!swapped = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Quadrature: (gll, gll), Size: 1x5x4x3xf64, Layout: (i, j) -> (j, i)>
!flat = !nir.block<Fields: [u], SEShape: quad, Deformed: false, Basis: (modes), Size: 1x5x1xf64>
!triPoints = !nir.block<Fields: [u], SEShape: tri, Deformed: false, Quadrature: (gll, radau), Size: 1x5x3x4xf64>

func.func @fewer_directions(%u: !u) {
  // expected-error @below {{needs one direction per block of point values, ascending from -1}}
  %r:2 = nir.evaluate %u in <quad, modified, [1, 2]> directions [0] : (!u) -> (!p, !p)
  return
}

func.func @repeated_direction(%u: !u) {
  // expected-error @below {{needs one direction per block of point values, ascending from -1}}
  %r:2 = nir.evaluate %u in <quad, modified, [1, 2]> directions [0, 0] : (!u) -> (!p, !p)
  return
}

func.func @absent_direction(%u: !u) {
  // expected-error @below {{has a direction or element that its points cannot serve}}
  %r = nir.evaluate %u in <quad, modified, [1, 2]> directions [2] : (!u) -> !p
  return
}

func.func @unknown_direction(%u: !u) {
  // expected-error @below {{needs one direction per block of point values, ascending from -1}}
  %r = nir.evaluate %u in <quad, modified, [1, 2]> directions [10] : (!u) -> !p
  return
}

func.func @unknown_rule(%u: !u) {
  // expected-error @below {{needs point values of one known rule}}
  %r = nir.evaluate %u in <quad, modified, [1, 2]> directions [-1] : (!u) -> !mixed
  return
}

func.func @two_rules(%u: !u) {
  // expected-error @below {{needs point values of one known rule}}
  %r:2 = nir.evaluate %u in <quad, modified, [1, 2]> directions [0, 1] : (!u) -> (!p, !gauss)
  return
}

func.func @other_element(%p: !p) {
  // expected-error @below {{has a block that does not hold the element's DoFs}}
  %r = nir.integrate %p in <quad, modified, [2, 1]> directions [-1] : (!p) -> !u
  return
}

func.func @no_results(%p: !p) {
  // expected-error @below {{has no results}}
  nir.pointwise(%p) : (!p) -> () {
  ^bb0(%a: f64):
    nir.yield %a : f64
  }
  return
}

func.func @other_extents(%u: !u) {
  // expected-error @below {{cannot repeat}}
  %r = nir.pointwise(%u) : (!u) -> !p {
  ^bb0(%a: f64):
    nir.yield %a : f64
  }
  return
}

func.func @more_fields(%uv: !uv) {
  // expected-error @below {{cannot repeat}}
  %r = nir.pointwise(%uv) : (!uv) -> !u {
  ^bb0(%a: f64):
    nir.yield %a : f64
  }
  return
}

func.func @bare_tensor(%t: tensor<4x1xf64>) {
  // expected-error @below {{mixes blocks and tensors that are no point tables}}
  %r = nir.pointwise(%t) : (tensor<4x1xf64>) -> !p {
  ^bb0(%a: f64):
    nir.yield %a : f64
  }
  return
}

func.func @block_to_tensor(%p: !p) {
  // expected-error @below {{mixes blocks and tensors that are no point tables}}
  %r = nir.pointwise(%p) : (!p) -> tensor<4x3xf64> {
  ^bb0(%a: f64):
    nir.yield %a : f64
  }
  return
}

func.func @unknown_algorithm(%p: !p) {
  // expected-error @below {{knows the algorithms "points" and "modes"}}
  %r = nir.pointwise(%p) {algorithm = "dense"} : (!p) -> !p {
  ^bb0(%a: f64):
    nir.yield %a : f64
  }
  return
}

func.func @layouts_after_a_flat_block(%flat: !flat, %swapped: !swapped) {
  // expected-error @below {{has blocks that differ in Layout}}
  %r = nir.pointwise(%flat, %swapped) : (!flat, !swapped) -> !p {
  ^bb0(%a: f64, %b: f64):
    nir.yield %b : f64
  }
  return
}

func.func @arguments(%p: !p) {
  // expected-error @below {{needs one f64 argument per operand}}
  %r = nir.pointwise(%p, %p) : (!p, !p) -> !p {
  ^bb0(%a: f64):
    nir.yield %a : f64
  }
  return
}

func.func @yield(%p: !p) {
  // expected-error @below {{must yield one value per result}}
  %r = nir.pointwise(%p) : (!p) -> !p {
  ^bb0(%a: f64):
    nir.yield %a, %a : f64, f64
  }
  return
}

func.func @scalar_operation(%p: !p) {
  %r = nir.pointwise(%p) : (!p) -> !p {
  ^bb0(%a: f64):
    // expected-error @below {{'arith.remf' op is not allowed in a pointwise function}}
    %b = arith.remf %a, %a : f64
    nir.yield %b : f64
  }
  return
}

func.func @short_table(%w: tensor<4xf64>) {
  // expected-error @below {{must fill its result with its entries}}
  %r = nir.point_table %w : tensor<4xf64> to tensor<2x3xf64>
  return
}

func.func @empty_sum() {
  // expected-error @below {{has no operands}}
  %r = "nir.add"() : () -> !p
  return
}

func.func @sum_of_other_extents(%u: !u, %p: !p) {
  // expected-error @below {{expects the extents of}}
  %r = nir.add [Blocks: %u, %p : !u, !p] -> !u
  return
}

func.func @sum_with_a_tensor(%p: !p, %t: tensor<4x3xf64>) {
  // expected-error @below {{mixes blocks and tensors}}
  %r = nir.add [Blocks: %p, %t : !p, tensor<4x3xf64>] -> !p
  return
}

func.func @sum_of_other_fields(%u: !u, %uv: !uv) {
  // expected-error @below {{has blocks that differ in their number of fields}}
  %r = nir.add [Blocks: %u, %uv : !u, !uv] -> !u
  return
}

func.func @sum_of_other_elements(%u: !u, %fewer: !fewer) {
  // expected-error @below {{has blocks that differ in shape or element count}}
  %r = nir.add [Blocks: %u, %fewer : !u, !fewer] -> !u
  return
}

func.func @sum_of_other_shapes(%p: !p, %tri: !triPoints) {
  // expected-error @below {{has blocks that differ in shape or element count}}
  %r = nir.add [Blocks: %p, %tri : !p, !triPoints] -> !p
  return
}

func.func @sum_of_other_layouts(%p: !p, %swapped: !swapped) {
  // expected-error @below {{has blocks that differ in Layout}}
  %r = nir.add [Blocks: %p, %swapped : !p, !swapped] -> !p
  return
}

func.func @empty_tensor(%t: tensor<0xf64>) {
  // expected-error @below {{needs tensors of 1 to 16777216 entries, not 'tensor<0xf64>'}}
  %r = nir.add [Blocks: %t : tensor<0xf64>] -> tensor<0xf64>
  return
}

func.func @huge_table(%t: tensor<5000x5000xf64>, %u: tensor<5000xf64>) {
  // expected-error @below {{needs tensors of 1 to 16777216 entries}}
  %r = nir.sweep %t, %u along 0 : (tensor<5000x5000xf64>, tensor<5000xf64>) -> tensor<5000xf64>
  return
}

func.func @no_axis(%t: !b0, %u: tensor<4x2xf64>) {
  // expected-error @below {{needs either an axis or a list of lines}}
  %r = nir.sweep %t, %u : (!b0, tensor<4x2xf64>) -> tensor<4x3xf64>
  return
}

func.func @absent_axis(%t: !b0, %u: tensor<4x2xf64>) {
  // expected-error @below {{has extents that do not fit its table and axis}}
  %r = nir.sweep %t, %u along 2 : (!b0, tensor<4x2xf64>) -> tensor<4x3xf64>
  return
}

func.func @other_axis(%t: !b0, %u: tensor<4x2xf64>) {
  // expected-error @below {{has extents that do not fit its table and axis}}
  %r = nir.sweep %t, %u along 0 : (!b0, tensor<4x2xf64>) -> tensor<3x2xf64>
  return
}

func.func @wrongly_transposed(%t: !b0, %u: tensor<4x2xf64>) {
  // expected-error @below {{has extents that do not fit its table and axis}}
  %r = nir.sweep transposed %t, %u along 1 : (!b0, tensor<4x2xf64>) -> tensor<4x3xf64>
  return
}

func.func @init(%t: !b0, %u: tensor<4x2xf64>) {
  // expected-error @below {{expects the extents of}}
  %r = nir.sweep %t, %u init %u along 1 : (!b0, tensor<4x2xf64>, tensor<4x2xf64>) -> tensor<4x3xf64>
  return
}

func.func @absent_column(%t: !b0, %u: tensor<4x2xf64>) {
  // expected-error @below {{has lines that do not fit its table and extents}}
  %r = nir.sweep %t, %u on [#nir.lines<columns = [2], in = [0], out = [0, 1, 2]>]
      : (!b0, tensor<4x2xf64>) -> tensor<6xf64>
  return
}

func.func @no_columns(%t: !b0, %u: tensor<4x2xf64>) {
  // expected-error @below {{has lines that do not fit its table and extents}}
  %r = nir.sweep %t, %u on [#nir.lines<columns = [], in = [], out = [0, 1, 2]>]
      : (!b0, tensor<4x2xf64>) -> tensor<6xf64>
  return
}

func.func @fewer_rows(%t: !b0, %u: tensor<4x2xf64>) {
  // expected-error @below {{has lines that do not fit its table and extents}}
  %r = nir.sweep %t, %u on [#nir.lines<columns = [0], in = [0], out = [0, 1]>]
      : (!b0, tensor<4x2xf64>) -> tensor<6xf64>
  return
}

func.func @last_line_outside(%t: !b0, %u: tensor<4x2xf64>) {
  // expected-error @below {{has lines that do not fit its table and extents}}
  %r = nir.sweep %t, %u on [#nir.lines<columns = [0], in = [0], out = [0, 1, 2], count = 3, out_step = 3>]
      : (!b0, tensor<4x2xf64>) -> tensor<6xf64>
  return
}

func.func @overlapping_lines(%t: !b0, %u: tensor<4x2xf64>) {
  // expected-error @below {{has a group of lines that write the same entry}}
  %r = nir.sweep %t, %u on [#nir.lines<columns = [0], in = [0], out = [0, 1, 2], count = 2, out_step = 2>]
      : (!b0, tensor<4x2xf64>) -> tensor<6xf64>
  return
}

func.func @overlapping_transposed_lines(%t: !b0, %u: tensor<4x2xf64>) {
  // expected-error @below {{has a group of lines that write the same entry}}
  %r = nir.sweep transposed %t, %u on [#nir.lines<columns = [0], in = [0], out = [0, 1, 2], count = 2, out_step = 3>]
      : (!b0, tensor<4x2xf64>) -> tensor<6xf64>
  return
}
