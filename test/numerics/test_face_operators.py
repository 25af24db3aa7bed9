"""Face terms with the rest of libnek: derived operators, maps, setters, threads and ghosts."""

import numpy as np
import pytest
from conforming import MIXED, Mesh
from nek import ARGUMENT, LONG, NOT_SET, Context, Vector, assert_close, assert_fails
from simulator import Stream, in_both_orders, primary_context, target

# The triangles have the finer rule, so the quadrilaterals beside them are a selection.
SOURCE = """
const P = 1
const RULE = auto
space V = lagrange(P)
block quads { shape = quad  geometry = affine  quadrature = RULE  layout = interleaved(3) }
block tris { shape = tri  geometry = affine  quadrature = RULE  const P = 2 }
trial u : V[2]
test v : V[2]
test q : points
field w : V[2]
field k : V
param c = 1.5
def flux(f) = k * dot(grad(f), n)
operator a = inner(grad(u), grad(v)) * dx + c * k * (u[0] + x[1] * u[1]) * v[0] * ds(wall)
  + (avg(c * k / h) * dot(jump(u), jump(v)) + jump(flux(u[0])) * jump(flux(v[0]))
     - avg(u[1]) * jump(flux(v[1]))) * dS
operator diag = diagonal(a)
operator transposed = adjoint(a)
operator acted = action(a, w)
operator energy = jump(w[0])^2 * avg(w[1]) * dS + w[0]^3 * ds(wall)
operator gradient = derivative(energy, w, v)
operator mixed = u[0] * q * dx + u[1] * v[0] * ds
operator solved = inverse_mass(jump(u[0]) * jump(v[0]) * dS)
"""
LOCAL = {"quad": 4, "tri": 6}


class Problem:
    def __init__(self, build, rng, device, only="a", counts=(3, 2), periodic=(), **defines):
        self.module = build(SOURCE, "--only", only, *target(device), **defines)
        self.rng, self.device = rng, device
        self.mesh = Mesh(rng, MIXED[2], counts, periodic=periodic)
        self.context = self.fresh()
        self.fields = {}
        self.draw_fields()

    def fresh(self):
        context = self.mesh.set(Context(self.module, self.device))
        context.set_tag("wall", [] if 0 in self.mesh.periodic else self.mesh.side(0, 0))
        return context

    def draw(self, components=2):
        return self.rng.uniform(0.5, 1.5, components * self.context.space_size())

    def draw_fields(self):
        self.fields = {"k": self.draw(1), "w": self.draw()}
        for name, values in self.fields.items():
            self.context.set_field(name, values)

    def set_random_map(self, size):
        """Neighbours share DoFs, and elements repeat them. Gives one component's gather matrix."""
        rows = []
        for shape, local in LOCAL.items():
            dofs = self.rng.integers(size, size=(len(self.mesh.grid[shape]), local))
            signs = self.rng.choice([-1, 0, 1, 1], dofs.shape).astype(np.int8)
            self.context.set_map(dofs, size, block=f"{shape}s")
            self.context.call("set_signs", f"{shape}s", "V", signs, signs.size)
            gather = np.eye(size)[dofs] * signs[..., None]
            if shape == "quad":
                gather = np.pad(gather, [(0, -len(dofs) % 3), (0, 0), (0, 0)])
                gather = gather.reshape(-1, 3, local, size).transpose(0, 2, 1, 3)
            rows.append(gather.reshape(-1, size))
        self.draw_fields()
        return np.vstack(rows)

    def set_ghosts(self, count):
        for shape in LOCAL:
            self.context.call("set_ghosts", f"{shape}s", count)

    def entries_of_ghosts(self, count):
        """Of a vector without a map."""
        quads, tris = (len(self.mesh.grid[shape]) for shape in LOCAL)
        element = np.arange(quads + -quads % 3).reshape(-1, 1, 3).repeat(4, axis=1).ravel()
        ghosts = (element >= quads - count) & (element < quads)
        return np.tile(np.r_[ghosts, np.repeat(np.arange(tris) >= tris - count, 6)], 2)

    def apply_in_halves(self, x, unknown, add_to=None):
        """Gives y after each half. The first sees NaN at the unknown entries of x."""
        given = Vector(self.context, np.where(unknown, np.nan, x))
        y = Vector(self.context, np.full(len(x), np.inf) if add_to is None else add_to)
        self.context.call("apply_begin", "a", given.address, y.address, add_to is not None)
        early = y.read()
        given.write(x)
        self.context.call("apply_end", "a")
        return early, y.read()


def test_action_and_adjoint(build, rng):
    problem = Problem(build, rng, "cpu", "a,transposed,acted")
    matrix = problem.context.matrix("a")
    assert np.abs(matrix - matrix.T).max() > 0.1
    assert_close(problem.context.matrix("transposed"), matrix.T)
    assert_close(problem.context.apply("acted"), matrix @ problem.fields["w"])


def test_derivative(build, rng):
    """The five-point difference is exact for a cubic."""
    problem = Problem(build, rng, "cpu", "energy,gradient")
    context, direction = problem.context, problem.draw()
    slope, energies = context.apply("gradient") @ direction, []
    for step in [-2, -1, 1, 2]:
        context.set_field("w", problem.fields["w"] + step * direction)
        energies.append(context.apply("energy").item())
    assert_close(slope, np.dot(energies, [1, -8, 8, -1]) / 12, 1e-11)


@pytest.mark.parametrize(
    ("counts", "periodic"), [((3, 2), ()), ((1, 1), (0, 1)), ((1, 3), (0,)), ((2, 2), (0, 1))]
)
def test_diagonal(build, rng, device, counts, periodic):
    """With one element across, it is its own neighbour."""
    problem = Problem(build, rng, device, "a,diag", counts, periodic)
    context = problem.context
    assert_close(context.apply("diag"), np.diag(context.matrix("a")))
    problem.set_random_map(9)
    assert_close(context.apply("diag"), np.diag(context.matrix("a")))
    problem.set_ghosts(min(len(grid) for grid in problem.mesh.grid.values()) // 2)
    context.constrain("a", [2, 11])
    assert_close(context.apply("diag"), np.diag(context.matrix("a")))


def test_maps_signs_orderings_and_constraints(build, rng, device):
    problem = Problem(build, rng, device, "a,diag")
    context, plain = problem.context, problem.fresh()
    gather = problem.set_random_map(20)
    plain.set_field("k", gather @ problem.fields["k"])
    x = problem.draw().reshape(2, -1)

    def expected(x):
        return plain.apply("a", x @ gather.T).reshape(2, -1) @ gather

    forward, reverse = in_both_orders(context.apply, "a", x)
    assert forward.tolist() == reverse.tolist()
    assert_close(forward, expected(x))
    context.call("set_ordering", "V", 1)
    assert_close(context.apply("a", x.T), expected(x).T)
    free = rng.uniform(size=x.shape) < 0.7
    context.constrain("a", np.flatnonzero(~free.T))
    assert_close(context.apply("a", x.T, x.T), (x + np.where(free, expected(x * free), x)).T)


def test_an_output_in_points(build, rng, device):
    problem = Problem(build, rng, device, "mixed", RULE="gauss(2)")
    context, size = problem.context, problem.context.space_size()
    x = np.repeat([1.0, 2.0], size)
    y = context.apply("mixed", x)
    sides = np.linalg.norm(problem.mesh.shear, axis=1)
    assert_close([y[:size].sum(), y[2 * size :].sum()], [4 * sides.sum(), 1])
    assert_close(context.apply("mixed", x, y), 2 * y)


def test_results_follow_every_setter(build, rng, device):
    problem = Problem(build, rng, device, "a,diag")
    context, mesh, x = problem.context, problem.mesh, problem.draw()
    cracked = mesh.numbers["tri"].copy()
    cracked[np.flatnonzero(mesh.grid["tri"][..., 0].min(axis=1) > 0)[0]] = [1, 2, 3]
    k = problem.draw(1)
    changes = [
        lambda c: c.set_field("k", k),
        lambda c: c.set_param("c", 4),
        lambda c: [c.set_block(2 * mesh.coordinates[s], f"{s}s") for s in mesh.shapes],
        lambda c: c.set_tag("wall", mesh.side(0, 0)[:1]),
        lambda c: c.set_tag("wall", mesh.side(0, 0)[1:]),
        lambda c: c.set_vertices(cracked, "tris"),
        lambda c: c.call("set_ghosts", "quads", 1),
    ]
    before = context.apply("a", x).tolist()
    for i, change in enumerate(changes):
        change(context)
        fresh = problem.fresh()
        fresh.set_field("k", problem.fields["k"])
        for earlier in changes[: i + 1]:
            earlier(fresh)
        after = context.apply("a", x).tolist()
        assert before != after == fresh.apply("a", x).tolist(), i
        before = after


def test_a_graph_follows_the_setters(build, rng):
    with primary_context():
        stream, problem = Stream(), Problem(build, rng, "cuda", "a,diag", periodic=[1])
        context, plain, x = problem.context, problem.fresh(), problem.draw()
        given, y, k = Vector(context, x), Vector(context, x), problem.draw(1)
        context.call("set_stream", stream.handle)
        context.call("prepare", "a")
        with stream.capture() as graph:
            context.call("apply_begin", "a", given.address, y.address, 0)
            context.call("apply_end", "a")
        for change in [
            lambda c: c.set_field("k", k),
            lambda c: c.set_param("c", 4),
            lambda c: [c.set_block(2 * v, f"{s}s") for s, v in problem.mesh.coordinates.items()],
        ]:
            change(context)
            change(plain)
            stream.launch(graph)
            assert y.read().tolist() == plain.apply("a", x).tolist()


def test_ghosts_give_the_rows_of_the_undivided_mesh(build, rng, device):
    """The flux is one-sided, so the elements are in the order that ghosts give the sides."""
    problem = Problem(build, rng, device, "a,diag", (6, 5))
    mesh = problem.mesh
    for shape in mesh.shapes:
        order = np.argsort(mesh.coordinates[shape].mean(axis=1) @ [1, 2 ** (1 / 3)])
        for arrays in (mesh.numbers, mesh.coordinates):
            arrays[shape] = arrays[shape][order]
    mesh.set(problem.context)
    context, x, ghosts = problem.context, problem.draw(), problem.entries_of_ghosts(4)
    whole = context.apply("a", x)
    problem.set_ghosts(4)
    assert context.apply("a", x).tolist() == np.where(ghosts, 0, whole).tolist()
    added = context.apply("a", x, x)
    assert_close(added, x + np.where(ghosts, 0, whole))
    assert added[ghosts].tolist() == x[ghosts].tolist()


def test_ranks_sum_to_the_undivided_number(build, rng):
    mesh = Mesh(rng, ["quad"], [4, 3])
    source = mesh.blocks() + "trial u : element  operator total = jump(u)^2 * dS + u * ds + u * dx"
    u = rng.uniform(-1, 1, 12)

    def total(order, ghosts):
        context = Context(build(source)).set_block(mesh.coordinates["quad"][order], "quads")
        context.set_vertices(mesh.numbers["quad"][order], "quads")
        context.call("set_ghosts", "quads", ghosts)
        return context.apply("total", u[order]).item()

    order = np.arange(12)
    assert_close(total(order, 5) + total(np.roll(order, 5), 7), total(order, 0))


@pytest.mark.parametrize(("device", "counts"), [("cpu", (40, 40)), ("cuda", (24, 20))])
@pytest.mark.parametrize("is_mapped", [False, True])
def test_halves_and_threads_give_the_same_bits(build, rng, device, counts, is_mapped):
    problem = Problem(build, rng, device, "a,diag", counts)
    context, unknown = problem.context, problem.entries_of_ghosts(1)
    if is_mapped:
        size, unknown = 40 * np.prod(counts), []
        for shape, local in LOCAL.items():
            dofs = rng.integers(size, size=(len(problem.mesh.grid[shape]), local))
            context.set_map(dofs, size, block=f"{shape}s")
            unknown.extend(dofs[-1])
        unknown = np.tile(np.isin(np.arange(size), unknown), 2)
        problem.draw_fields()
    problem.set_ghosts(1)
    x = problem.draw()
    whole, added = context.apply("a", x), context.apply("a", x, x)
    for threads in [1, 3]:
        context.call("set_threads", threads)
        assert context.apply("a", x).tolist() == whole.tolist()
        early, y = problem.apply_in_halves(x, unknown)
        assert y.tolist() == whole.tolist()
        assert problem.apply_in_halves(x, unknown, x)[1].tolist() == added.tolist()
        if device == "cpu" and not is_mapped:
            assert np.mean(early == whole) > 0.9


def test_errors(build, rng):
    problem = Problem(build, rng, "cpu", "a,diag")
    context, x = Context(problem.module), problem.draw()
    for shape, coordinates in problem.mesh.coordinates.items():
        context.set_block(coordinates, f"{shape}s")
    context.set_field("k", problem.draw(1))
    assert_fails(NOT_SET, "vertices of block `quads` are not set", context.apply, "a", x)
    problem.mesh.set(context)
    assert_fails(NOT_SET, "tag `wall` is not set", context.apply, "a", x)
    context.set_tag("wall", [])
    y = context.apply("a", x)

    assert_fails(ARGUMENT, "call nek_apply_begin first", context.call, "apply_end", "a")
    context.call("apply_begin", "a", x, y, 0)
    assert_fails(ARGUMENT, "call nek_apply_end first", context.apply, "a", x)
    context.set_param("c", 2)
    assert_fails(ARGUMENT, "something was set", context.call, "apply_end", "a")
    assert context.apply("a", x).any()


def test_no_elements(build, rng, device):
    context = Context(Problem(build, rng, device, "a,diag").module, device)
    for shape, vertices in [("quad", 4), ("tri", 3)]:
        context.set_block(np.zeros((0, vertices, 2)), f"{shape}s")
    context.set_field("k", [])
    context.set_tag("wall", [])
    assert context.apply("a").size == context.apply("diag").size == 0


def test_an_inverse_mass_takes_no_map(build, rng):
    problem = Problem(build, rng, "cpu", "solved")
    assert problem.context.apply("solved", problem.draw()).any()
    problem.set_random_map(9)
    assert_fails(ARGUMENT, "space `V` has a map", problem.context.apply, "solved", problem.draw())


@pytest.mark.parametrize("cut", ["recompute", "written", "coefficients"] if LONG else ["written"])
def test_each_cut_gives_the_same_operator(build, rng, cut):
    problem = Problem(build, rng, "cpu", "a,diag")
    expected = problem.context.apply("a", x := problem.draw())
    problem.module = build(SOURCE, "--only", "a", "--cut", cut)
    context = problem.fresh()
    context.set_field("k", problem.fields["k"])
    assert_close(context.apply("a", x), expected)
