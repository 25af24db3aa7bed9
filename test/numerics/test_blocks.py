"""How libnek lays out several blocks, functions and components.

The expected values come from each block alone, compiled at -O0 and laid out by NumPy.
"""

import numpy as np
import pytest
from meshes import VERTICES, interleave, layout, skewed_cells
from nek import NOT_SET, Context, Error, assert_close
from simulator import target

SPACES = "const P = 2  space V = lagrange(P)  space Q = lagrange(1)"
FORMS = """
trial u : V[2]
trial p : Q
test v : V[2]
test q : Q
field k : Q[2]
let terms = k[0] * inner(grad(u), grad(v)) + p * div(v) + dot(k, u) * q
operator system = terms * dx
operator energy = (k[1] * dot(u, u) + p) * dx
"""
PARTIAL = "operator partial on tris = terms * dx  operator area on tris = 1 * dx"
# By block: shape, degree, elements, and the local DoFs of each space.
BLOCKS = {
    "quads": ("quad", 3, 7, {"V": 16, "Q": 4}),
    "tris": ("tri", 2, 5, {"V": 6, "Q": 3}),
}
MAPPED_DOFS = {"V": 41, "Q": 13}


def declare(block, width=1):
    shape, degree, *_ = BLOCKS[block]
    return f"""
    block {block} {{
      const P = {degree}
      shape = {shape}  geometry = lagrange(1)  quadrature = gauss(5)  layout = {layout(width)}
    }}
    """


def mixed_context(build, widths=(1, 1), device="cpu"):
    source = SPACES + "".join(map(declare, BLOCKS, widths)) + FORMS + PARTIAL
    return Context(build(source, *target(device)), device)


class Space:
    """Moves between a global function and its values by block, [component][element][dof]."""

    def __init__(self, rng, name, widths, mapped):
        self.indices = {}
        self.size = MAPPED_DOFS[name] if mapped else 0
        for (block, (*_, count, dofs)), width in zip(BLOCKS.items(), widths, strict=True):
            local = np.arange(count * dofs[name]).reshape(count, -1)
            if mapped:
                # An element may name a DoF twice, and no element names the last.
                self.indices[block] = rng.integers(self.size - 1, size=local.shape)
            else:
                stored = interleave([local], width, -1)
                places = np.argsort(stored)[stored.size - local.size :]
                self.indices[block] = self.size + places.reshape(local.shape)
                self.size += stored.size

    def random(self, rng, components):
        """NaN wherever no element reads."""
        values = np.full((components, self.size), np.nan)
        for indices in self.indices.values():
            values[:, indices] = rng.uniform(-1, 1, (components, *indices.shape))
        return values

    def gather(self, values, block):
        return values[:, self.indices[block]].ravel()

    def scatter(self, values, block):
        indices = self.indices[block].ravel()
        rows = values.reshape(-1, indices.size)
        return np.concatenate([np.bincount(indices, row, self.size) for row in rows])


@pytest.mark.parametrize("mapped", ["", "V", "Q", "VQ"])
@pytest.mark.parametrize("widths", [(1, 1), (4, 3)], ids=["elementwise", "interleaved"])
def test_two_blocks(build, rng, device, widths, mapped):
    context = mixed_context(build, widths, device)
    spaces = {name: Space(rng, name, widths, name in mapped) for name in "VQ"}
    vectors, scalars = spaces.values()
    u, p, k = vectors.random(rng, 2), scalars.random(rng, 1), scalars.random(rng, 2)

    system, energy = {}, 0
    for block, (shape, _, count, _) in BLOCKS.items():
        cells = skewed_cells(rng, shape, count, warp=0.1)
        context.set_block(cells, block)
        for name in mapped:
            context.set_map(spaces[name].indices[block], spaces[name].size, name, block)

        alone = Context(build(SPACES + declare(block) + FORMS, "-O0")).set_block(cells, block)
        alone.set_field("k", scalars.gather(k, block))
        x = np.concatenate([vectors.gather(u, block), scalars.gather(p, block)])
        v, q = np.split(alone.apply("system", x), [2 * alone.space_size("V")])
        system[block] = np.concatenate([vectors.scatter(v, block), scalars.scatter(q, block)])
        energy += alone.apply("energy", x)

    context.set_field("k", k)
    x = np.concatenate([u.ravel(), p.ravel()])
    expected = {"system": sum(system.values()), "partial": system["tris"], "energy": energy}
    assert [context.space_size(name) for name in spaces] == [vectors.size, scalars.size]
    for name, y in expected.items():
        start = rng.uniform(-1, 1, y.size)
        assert_close(context.apply(name, x), y, what=name)
        assert_close(context.apply(name, x, start), start + y, what=name)


@pytest.mark.parametrize("widths", [(1, 1), (4, 3)], ids=["elementwise", "interleaved"])
def test_nodes_follow_the_layout(build, rng, widths):
    context = mixed_context(build, widths)
    expected = []
    for (block, (shape, *_)), width in zip(BLOCKS.items(), widths, strict=True):
        cells = skewed_cells(rng, shape, 601, warp=0.1)
        context.set_block(cells, block)
        expected.append(interleave(cells.transpose(2, 0, 1), width, 0).reshape(2, -1).T)
    assert_close(context.nodes("Q"), np.concatenate(expected))


def test_nodes_follow_the_map(build, device):
    points = np.array([[1, 1], [0, 0], [2, 0.5], [1, 0], [0, 0], [0, 1.5]])
    context = mixed_context(build, (4, 3), device)
    for block, indices in [("quads", [[1, 3, 5, 0]]), ("tris", [[3, 2, 0]])]:
        context.set_block(points[indices], block)
        context.set_map(indices, len(points), "Q", block)
    assert_close(context.nodes("Q"), points)


def test_only_the_blocks_in_use_have_to_be_set(build):
    context = mixed_context(build).set_block([VERTICES["tri"]], "tris")
    assert_close(context.apply("area"), 0.5)
    with pytest.raises(Error, match="block `quads` is not set") as error:
        context.sizes("partial")
    assert error.value.status == NOT_SET


def test_a_space_has_maps_on_all_blocks_or_none(build):
    context = mixed_context(build)
    context.set_block([VERTICES["quad"]], "quads").set_block([VERTICES["tri"]], "tris")
    context.set_map([0, 1, 2, 3], 5, "Q", "quads")
    with pytest.raises(Error, match="space `Q` has no map on block `tris`"):
        context.sizes("system")
    with pytest.raises(Error, match="space `Q` has no map on block `tris`"):
        context.call("colour", "system", "tris", 1, np.zeros(1, np.int32), 1, np.zeros(1, np.int32))
    context.set_map([1, 4, 3], 6, "Q", "tris")
    with pytest.raises(Error, match="maps of space `Q` disagree: `n_dofs` is 6 on block `tris`"):
        context.sizes("system")
    context.set_map([1, 4, 3], 5, "Q", "tris")
    assert context.space_size("Q") == 5

    context.set_block([VERTICES["tri"]] * 2, "tris")
    with pytest.raises(Error, match="space `Q` has no map on block `tris`"):
        context.space_size("Q")
    context.set_block(np.empty((0, 3, 2)), "tris")
    assert context.space_size("Q") == 5


@pytest.mark.parametrize("mapped_dofs", [None, 0, 3])
def test_empty_blocks(build, device, mapped_dofs):
    context = mixed_context(build, (4, 3), device)
    for block, (shape, *_) in BLOCKS.items():
        context.set_block(np.empty((0, *VERTICES[shape].shape)), block)
        if mapped_dofs is not None:
            context.set_map([], mapped_dofs, "V", block)
    context.set_field("k", [])
    x = np.ones(2 * (mapped_dofs or 0))
    assert context.nodes("Q").size == 0
    assert context.apply("system", x).tolist() == [0] * x.size
    assert context.apply("system", x, x).tolist() == x.tolist()
    assert context.apply("energy", x).tolist() == [0]
    assert context.apply("energy", x, [7]).tolist() == [7]


@pytest.mark.parametrize("mapped", [False, True])
def test_one_empty_block(build, rng, mapped):
    cells, indices = skewed_cells(rng, "tri", 9), rng.integers(11, size=(9, 6))
    contexts = [mixed_context(build, (4, 3), device) for device in ["cpu", "cuda"]]
    for context in contexts:
        context.set_block(np.empty((0, 4, 2)), "quads").set_block(cells, "tris")
        if mapped:
            context.set_map(indices, 11, "V", "tris")
        context.set_field("k", np.linspace(1, 2, 2 * context.space_size("Q")))
    x = rng.uniform(-1, 1, context.sizes("system")[0])
    for name in ["system", "energy"]:
        expected, actual = (context.apply(name, x) for context in contexts)
        assert_close(actual, expected, what=name)


@pytest.mark.parametrize("count", [1, 32, 33, 1024, 1061])
def test_a_sum_takes_every_share_once(build, rng, device, count):
    """The sum is a tree, with 32 branches at each node."""
    heights = rng.uniform(1, 2, count)
    cells = VERTICES["tri"] * np.stack([np.ones(count), heights], axis=1)[:, None]
    context = mixed_context(build, (4, 3), device).set_block(cells, "tris")
    assert_close(context.apply("area"), heights.sum() / 2)
    assert_close(context.apply("area", add_to=[7]), 7 + heights.sum() / 2)


def test_a_long_sum_keeps_its_digits(build):
    """Added one after another, these shares would be wrong by 1e-11."""
    count = 10**6
    context = mixed_context(build).set_block([VERTICES["tri"] * [1, 0.2]], "tris")
    share = context.apply("area")
    context.set_block(np.tile(VERTICES["tri"] * [1, 0.2], (count, 1, 1)), "tris")
    assert_close(context.apply("area"), count * share, 1e-14)
