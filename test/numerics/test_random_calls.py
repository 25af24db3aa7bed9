"""After any sequence of calls, each operator gives what it does in a fresh context."""

import contextlib

import numpy as np
import pytest
from conforming import MIXED, Mesh
from nek import LONG, Context, Vector, assert_close
from simulator import Stream, primary_context, target

SOURCE = """
space V = lagrange(1)
space K = lagrange(1)
block quads { shape = quad  geometry = lagrange(1)  quadrature = gauss(2)  layout = interleaved(2) }
block tris { shape = tri  geometry = affine  quadrature = gauss(2) }
trial u : V[2]
trial p : K
test v : V[2]
test q : K
field w : V[2]
field k : K
field rho : element
param c = 1.5
operator a = (exp(c * k) * u[0] * v[0] + (w[0] * grad(u[0])[1] + rho * u[1]) * v[1]) * dx
operator at = adjoint(a)
operator d = diagonal(at)
operator m = matrix(a)
operator f = rho * p * q * dx + c * w[1] * x[0] * p * q * ds(wall)
  + avg(k / h) * jump(p) * avg(rho * q) * dS
operator fd = diagonal(f)
operator energy = jump(k)^2 * avg(rho) * dS + c * w[0]^2 * dx
operator restrict = interpolate(k * u[0], K)
"""
OPERATORS = ["a", "at", "d", "m", "f", "fd", "energy", "restrict"]
# By field, and by operator that takes constraints: its space and components.
FIELDS = {"w": ("V", 2), "k": ("K", 1), "rho": ("element", 1)}
SQUARE = {"a": ("V", 2), "at": ("V", 2), "d": ("V", 2), "m": ("V", 2), "f": ("K", 1)}
LOCAL = {"quad": 4, "tri": 3}
# In which a fresh context gets its calls.
ORDER = ["mesh", "move", "ghosts", "tag", "map", "signs", "ordering", "param", "constraints"]


class Walk:
    """Makes calls on one context, and remembers what a fresh one needs to equal it."""

    def __init__(self, module, device, rng, stream):
        self.module, self.device, self.rng, self.stream = module, device, rng, stream
        self.context = Context(module, device)
        # By what they set, the calls that are still in force.
        self.calls, self.fields, self.bound = {}, {}, {}
        self.graphs, self.is_exact, self.mesh = {}, True, None
        self.remesh()

    def pick(self, choices):
        return list(choices)[self.rng.integers(len(choices))]

    def size(self, space, components):
        return components * self.context.space_size(space)

    def set(self, key, call, keeps_graphs=False):
        call(self.context)
        self.calls[key] = call
        if not keeps_graphs:
            self.graphs = {}

    def forget(self, *kinds, space=None):
        for key in [*self.calls]:
            if key[0] in kinds and (space is None or key[1] == space):
                del self.calls[key]

    def follow_sizes(self, space=None):
        """Sets again what a new size or ordering has put out of force."""
        for name in FIELDS:
            if space in (None, FIELDS[name][0]):
                self.set_field(name)
        for name in SQUARE:
            if space in (None, SQUARE[name][0]):
                self.constrain(name)

    def remesh(self):
        """With another number of elements in both blocks."""
        before = self.mesh
        while self.mesh is before or any(
            len(self.mesh.grid[shape]) in (0, len(before.grid[shape]) if before else 0)
            for shape in LOCAL
        ):
            periodic = self.pick([(), (0,)])
            counts = (3 if periodic else self.pick([2, 3]), 2)
            self.mesh = Mesh(self.rng, MIXED[2], counts, periodic=periodic)
        self.forget("move", "ghosts", "tag", "map", "signs")
        self.set(("mesh",), self.mesh.set)
        self.tag()
        self.follow_sizes()

    def move(self):
        shear = np.eye(2) + self.rng.uniform(-0.3, 0.3, (2, 2))
        for shape, nodes in self.mesh.coordinates.items():
            arguments = nodes @ shear, f"{shape}s"
            self.set(("move", shape), lambda c, a=arguments: c.set_block(*a), keeps_graphs=True)

    def set_vertices(self):
        shape = self.pick(LOCAL)
        self.context.set_vertices(self.mesh.numbers[shape], f"{shape}s")
        self.graphs = {}

    def tag(self):
        faces = self.mesh.side(1, self.pick([0, 2]))[: self.pick([0, 1, 3])]
        self.set(("tag",), lambda c: c.set_tag("wall", faces))

    def ghosts(self):
        shape, count = self.pick(LOCAL), self.pick([0, 1])
        self.set(("ghosts", shape), lambda c: c.call("set_ghosts", f"{shape}s", count))

    def draw_by_block(self, values):
        return {
            f"{shape}s": self.rng.choice(values, (len(self.mesh.grid[shape]), local))
            for shape, local in LOCAL.items()
        }

    def map(self):
        """Built, or at random, so that elements repeat DoFs. The size may stay."""
        space, size = self.pick("VK"), self.pick([0, 15, 15, 16])
        before, maps = self.size(space, 1), self.draw_by_block(np.arange(max(size, 1)))

        def call(context):
            if size == 0:
                context.call("build_map", space)
            for block, dofs in maps.items() if size else ():
                context.set_map(dofs, size, space, block)

        self.forget("signs", space=space)
        self.set(("map", space), call)
        if self.size(space, 1) != before:
            self.follow_sizes(space)

    def signs(self):
        space = self.pick("VK")
        block, signs = self.pick(self.draw_by_block(np.array([-1, 0, 1, 1], np.int8)).items())
        if ("map", space) in self.calls:
            arguments = "set_signs", block, space, signs, signs.size
            self.set(("signs", space, block), lambda c: c.call(*arguments))

    def ordering(self):
        ordering = self.pick([0, 1])
        self.set(("ordering",), lambda c: c.call("set_ordering", "V", ordering))
        self.follow_sizes("V")

    def constrain(self, name=None):
        name = name or self.pick(SQUARE)
        entries = self.rng.integers(self.size(*SQUARE[name]), size=self.pick([0, 0, 3]))
        self.set(("constraints", name), lambda c: c.constrain(name, entries))

    def param(self):
        value = self.rng.uniform(0.5, 1.5)
        self.set(("param",), lambda c: c.set_param("c", value), keeps_graphs=True)

    def set_field(self, name=None):
        name = name or self.pick(FIELDS)
        self.fields[name] = self.rng.uniform(0.5, 1.5, self.size(*FIELDS[name]))
        was_bound = self.bound.pop(name, None)
        if self.pick([False, True, True]):
            self.bound[name] = Vector(self.context, self.fields[name])
            self.bound[name].bind(name)
        else:
            self.context.set_field(name, self.fields[name])
        if was_bound or name in self.bound:
            self.graphs = {}

    def change_in_place(self):
        if self.bound:
            name = self.pick(self.bound)
            values = self.fields[name]
            values[self.rng.integers(len(values), size=self.pick([1, 9]))] *= -0.9
            self.bound[name].write(values)

    def threads(self):
        self.context.call("set_threads", self.pick([1, 2, 3]))

    def deterministic(self):
        self.is_exact = self.pick([False, True, True])
        self.context.call("set_deterministic", self.is_exact)
        self.graphs = {}

    def prepare(self):
        self.context.call("prepare", self.pick(OPERATORS))

    def vectors(self, name):
        n_in, n_out = self.context.sizes(name)
        return self.rng.uniform(-1, 1, n_in), self.rng.uniform(-1, 1, n_out)

    def capture(self):
        if not self.stream:
            return
        name = self.pick(OPERATORS)
        x, y = (Vector(self.context, values) for values in self.vectors(name))
        self.context.call("set_stream", self.stream.handle)
        self.context.call("prepare", name)
        with self.stream.capture() as graph:
            self.context.call("apply", name, x.address, y.address)
        self.graphs[name] = graph, x, y

    def fresh(self):
        context = Context(self.module, self.device)
        for key in sorted(self.calls, key=lambda key: ORDER.index(key[0])):
            self.calls[key](context)
        for name, values in self.fields.items():
            context.set_field(name, values)
        return context

    def compare(self, actual, expected, what):
        tolerance = 0 if self.is_exact else 1e3 * np.finfo(self.context.real).eps
        assert_close(actual, expected, tolerance, what)

    def check(self, what):
        """Only some operators, so that the others fall behind by several calls."""
        fresh = self.fresh()
        for name, (graph, x, y) in self.graphs.items():
            self.stream.launch(graph)
            self.compare(y.read(), fresh.apply(name, x.read()), f"the graph of {name} {what}")
        for name in map(str, self.rng.choice(OPERATORS, 3, replace=False)):
            x, y = self.vectors(name)
            arguments = name, x, self.pick([None, y])
            if name == "m" and self.pick([False, True]):
                np.testing.assert_equal(self.context.pattern(name), fresh.pattern(name))
                self.compare(self.context.assemble(name), fresh.assemble(name), f"CSR {what}")
            else:
                self.compare(self.context.apply(*arguments), fresh.apply(*arguments), name + what)


STEPS = [
    *[Walk.remesh, Walk.set_vertices, Walk.tag, Walk.ghosts, Walk.map, Walk.map, Walk.signs],
    *[Walk.ordering, Walk.constrain, Walk.threads, Walk.deterministic, Walk.prepare],
    *[Walk.move, Walk.param, Walk.set_field] * 2,
    *[Walk.capture] * 4,
    *[Walk.change_in_place] * 6,
]
CASES = [("cpu", "--cut coefficients", 400), ("cuda", "--cut coefficients", 40)]
if LONG:
    CASES = [
        (device, f"--cut {cut} --precision {precision}", count)
        for device, count in [("cpu", 4000), ("cuda", 300)]
        for cut, precision in [("coefficients", "f32"), ("written", "f64"), ("recompute", "f64")]
    ]


@pytest.mark.parametrize(("device", "options", "count"), CASES)
def test_random_calls(build, rng, device, options, count):
    module = build(SOURCE, *target(device), *options.split())
    with primary_context() if device == "cuda" else contextlib.nullcontext():
        walk = Walk(module, device, rng, Stream() if device == "cuda" else None)
        for number in range(count):
            steps = [walk.pick(STEPS) for _ in range(walk.pick([1, 1, 2]))]
            for step in steps:
                step(walk)
            walk.check(f" after round {number}: {[step.__name__ for step in steps]}")
