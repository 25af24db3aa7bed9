// RUN: nir-opt %s --nir-lower-to-elements --verify-diagnostics

!u = !nir.block<Fields: [u], SEShape: seg, Deformed: false, Basis: (modified), Size: 1x5x2xf64>

func.func @block_argument(%u: !u, %y: !nir.array) {
  // expected-error @below {{needs blocks that come from memory, or from other operations on whole blocks}}
  nir.scatter %u into %y <record = 2> : !u
  return
}

func.func @undefined_block(%y: !nir.array) {
  %u = nir.empty_block() : !u
  // expected-error @below {{needs blocks that come from memory, or from other operations on whole blocks}}
  nir.scatter %u into %y <record = 2> : !u
  return
}

func.func @block_result(%x: !nir.array) -> !u {
  %u = nir.gather %x <record = 2> : !u
  // expected-error @below {{'func.return' op cannot work on blocks here}}
  return %u : !u
}

func.func @in_a_region(%x: !nir.array, %y: !nir.array, %wanted: i1) {
  %u = nir.gather %x <record = 2> : !u
  scf.if %wanted {
    // expected-error @below {{works on whole blocks, so it must stand outside loops and branches}}
    nir.scatter %u into %y <record = 2> : !u
  }
  return
}

func.func @after_a_branch(%x: !nir.array, %y: !nir.array, %wanted: i1) {
  %u = nir.gather %x <record = 2> : !u
  cf.cond_br %wanted, ^write, ^done
^write:
  // expected-error @below {{works on whole blocks, so it must stand outside loops and branches}}
  nir.scatter %u into %y <record = 2> : !u
  return
^done:
  return
}
