// RUN: nir-opt %s --verify-diagnostics

!u = !nir.block<Fields: [u], SEShape: seg, Deformed: true, Basis: (modified), Size: 1x5x3xf64>
!few = !nir.block<Fields: [u], SEShape: seg, Deformed: true, Quadrature: (gauss), Size: 1x5x2xf64>
!many = !nir.block<Fields: [u], SEShape: seg, Deformed: true, Quadrature: (gauss), Size: 1x5x5xf64>
!one = tensor<1xf64>
!two = tensor<2xf64>

func.func @singular(%u: !u, %volume: !few) {
  // expected-error @below {{needs a volume at the points of a rule that serves its element}}
  %r = nir.inverse_mass %u in <seg, modified, [2]> by %volume : !u, !few
  return
}

func.func @other_element(%u: !u, %volume: !many) {
  // expected-error @below {{needs one field of the element's DoFs}}
  %r = nir.inverse_mass %u in <seg, modified, [3]> by %volume : !u, !many
  return
}

func.func @other_arguments(%flag: !one) {
  // expected-error @below {{needs a region that takes its operands, and continues}}
  %r = nir.iterate(%flag) limit 3 : (!one) -> !one {
  ^bb0(%a: !two):
    nir.continue %a : !two
  }
  return
}

func.func @no_flag(%x: !two) {
  // expected-error @below {{needs single fields, of which the first has one entry}}
  %r = nir.iterate(%x) limit 3 : (!two) -> !two {
  ^bb0(%a: !two):
    nir.continue %a : !two
  }
  return
}

func.func @unchanged(%flag: !one) {
  // expected-error @below {{must compute each next value}}
  %r = nir.iterate(%flag) limit 3 : (!one) -> !one {
  ^bb0(%a: !one):
    nir.continue %a : !one
  }
  return
}

func.func @nested(%flag: !one) {
  // expected-error @below {{cannot hold another iteration}}
  %r = nir.iterate(%flag) limit 3 : (!one) -> !one {
  ^bb0(%a: !one):
    %inner = nir.iterate(%a) limit 3 : (!one) -> !one {
    ^bb0(%b: !one):
      %c = nir.add [Blocks: %b : !one] -> !one
      nir.continue %c : !one
    }
    nir.continue %inner : !one
  }
  return
}
