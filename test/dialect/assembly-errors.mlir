// RUN: nir-opt %s --verify-diagnostics

!u = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (lagrange), Size: 1x5x2xf64>
!p = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Quadrature: (gauss), Size: 1x5x3xf64>
!fewer = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Quadrature: (gauss), Size: 1x4x3xf64>
!nodes = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Quadrature: (listed), Size: 1x5x3xf64>
#linear = #nir.element<seg, lagrange, [1]>
#quadratic = #nir.element<seg, lagrange, [2]>
#mass = #nir.term<test = #linear, trial = #linear>

func.func @no_terms() {
  // expected-error @below {{has no terms}}
  %d = nir.diagonal() [] : () -> !u
  return
}

func.func @two_elements(%k: !p) {
  // expected-error @below {{needs terms that all pair its result's element with itself}}
  %d = nir.diagonal(%k) [#nir.term<test = #linear, trial = #quadratic>] : (!p) -> !u
  return
}

func.func @other_element(%k: !p) {
  // expected-error @below {{needs terms that all pair its result's element with itself}}
  %d = nir.diagonal(%k) [#nir.term<test = #quadratic, trial = #quadratic>] : (!p) -> !u
  return
}

func.func @more_terms(%k: !p) {
  // expected-error @below {{expects 1 terms, not 2}}
  %d = nir.diagonal(%k) [#mass, #mass] : (!p) -> !u
  return
}

func.func @no_points(%k: !u) {
  // expected-error @below {{has a term that its coefficient's points cannot serve}}
  %d = nir.diagonal(%k) [#mass] : (!u) -> !u
  return
}

func.func @absent_direction(%k: !p, %y: !nir.array) {
  // expected-error @below {{has a term that its coefficient's points cannot serve}}
  nir.matrix(%k) [#nir.term<test = #linear, trial = #linear, trial_direction = 1>] into %y as 2 by 2 like !u : !p
  return
}

func.func @other_elements(%k: !fewer) {
  // expected-error @below {{needs blocks of one field, on the same elements}}
  %d = nir.diagonal(%k) [#mass] : (!fewer) -> !u
  return
}

func.func @empty_matrix(%y: !nir.array) {
  // expected-error @below {{needs 1 to 4194304 entries}}
  nir.matrix() [] into %y as 0 by 2 like !u
  return
}

func.func @large_matrix(%y: !nir.array) {
  // expected-error @below {{needs 1 to 4194304 entries}}
  nir.matrix() [] into %y as 2048 by 2049 like !u
  return
}

func.func @past_the_last_column(%k: !p, %y: !nir.array) {
  // expected-error @below {{has a term whose block does not fit its place}}
  nir.matrix(%k) [#nir.term<test = #linear, trial = #linear, column = 1>] into %y as 2 by 2 like !u : !p
  return
}

func.func @before_the_first_row(%k: !p, %y: !nir.array) {
  // expected-error @below {{has a term whose block does not fit its place}}
  nir.matrix(%k) [#nir.term<test = #linear, trial = #linear, row = -1>] into %y as 2 by 2 like !u : !p
  return
}

func.func @overlap(%k: !p, %y: !nir.array) {
  // expected-error @below {{has a term whose block does not fit its place}}
  nir.matrix(%k, %k) [#mass, #nir.term<test = #linear, trial = #linear, row = 1, column = 1>] into %y as 4 by 4 like !u : !p, !p
  return
}

func.func @collocated_at_nodes(%u: !u) {
  // expected-error @below {{has a direction or element that its points cannot serve}}
  %r = nir.evaluate %u in #linear directions [0] collocated at #quadratic : (!u) -> !nodes
  return
}

func.func @other_nodes(%u: !u) {
  // expected-error @below {{needs point values of one known rule}}
  %r = nir.evaluate %u in #linear directions [-1] at #linear : (!u) -> !nodes
  return
}

func.func @no_nodes(%u: !u) {
  // expected-error @below {{needs point values of one known rule}}
  %r = nir.evaluate %u in #linear directions [-1] at <seg, modified, [2]> : (!u) -> !nodes
  return
}

func.func @ordered_load(%x: !nir.array) {
  // expected-error @below {{takes an order only to store its record's values in an elementwise array}}
  %u = nir.gather %x <record = 2, order = [1, 0]> : !u
  return
}

func.func @order_past_the_record(%u: !u, %y: !nir.array) {
  // expected-error @below {{takes an order only to store its record's values in an elementwise array}}
  nir.scatter %u into %y <record = 2, order = [2, 0]> : !u
  return
}

func.func @interleaved_order(%u: !u, %y: !nir.array) {
  // expected-error @below {{takes an order only to store its record's values in an elementwise array}}
  nir.scatter %u into %y <record = 2, interleave = 4, order = [1, 0]> : !u
  return
}
