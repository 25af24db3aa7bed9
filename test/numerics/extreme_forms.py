"""Makes a random form, and data of extreme sizes for it, from a seed.

Each quantity appears over a scale of its own, so the form as it is written stays near 1. Many
values are zero or tie, and the branches that are not taken hold NaN and Inf.
"""

import random

import numpy as np
from meshes import GEOMETRIES, SHAPES, VERTICES, cells_for

# S is any scalar, and K one that is free of `w`. `c` is 0 on the cells where `bad` is not finite.
SMOOTH = """(S + S) | (S - S) | S * S | S / (2 + S^2) | tanh(S) | tanh(S)^16 | 1 / (1 + exp(9 * S))
    | norm([S, S])^p | select(c > 0, S * bad, S) | select(c > 0, S, 0)"""
TEMPLATES = {
    "S": f"""{SMOOTH} | K * S | max(wr, K) | min(wr, 0) * S | abs(wr - K)^p
        | select(wr > 9, K * huge, S)""",
    "K": """(K + K) | K * K | max(K, K) | abs(K - K) | select(k > 0, kr * K, 0)
        | select(c > 2, K * huge, 0) | select(k + m > 0, 2 * kr * mr / (kr + mr), K)
        | 2 / (1 / kr + 1 / mr)""",
}
LEAVES = {
    "K": ["kr", "mr", "(kr / 2)^16", "(fr / 2)^2", "k * (1 / k0)", "(h / size / 2)^8", "position"],
    "S": ["wr", "wr", "(wr - kr)", "(grad(w)[0] * size / w0)"],
}
COUNT = 8


class Case:
    def __init__(self, seed):
        self.random, self.rng = random.Random(seed), np.random.default_rng(seed)
        self.shape = self.random.choice(SHAPES)
        self.geometry = self.random.choice(list(GEOMETRIES))
        self.device = self.random.choice(["cpu", "cpu", "cuda"])
        self.precision = ["f64", "f32"][seed % 2]
        # Powers of two, so that ties survive the rounding to f32.
        self.size = 2.0 ** self.random.randint(-17, 10)
        self.far = self.size * self.random.choice([0, 2**20])
        self.scales = {name: 2.0 ** self.random.randint(-66, 66) for name in "kmf"}
        # The Jacobian's entries go with 1 / w0, and must fit a float.
        self.scales["w"] = 2.0 ** self.random.randint(-40, 40)
        self.source = self.write_source()
        self.cells = self.size * cells_for(self.rng, self.shape, self.geometry, COUNT) + self.far
        self.fields = {}

    def expression(self, kind, depth):
        if depth == 0:
            return self.random.choice(LEAVES[kind])
        template = self.random.choice(TEMPLATES[kind].split("|")).strip()
        parts = [
            self.expression(letter, self.random.choice([depth - 1, 0]))
            if letter in "SK"
            else letter
            for letter in template
        ]
        return f"({''.join(parts)})"

    def write_source(self):
        flux = f"{self.expression('K', 2)} * size^2 * dot(grad(wr), grad(v))"
        return f"""
        space V = lagrange(1)
        block cells {{ shape = {self.shape}  geometry = {GEOMETRIES[self.geometry][0]}
                       quadrature = gauss(2) }}
        trial u : V  test v : V  field w : V  field f : V
        field k : element  field m : element  field c : element  field bad : element
        param k0  param m0  param f0  param w0  param huge  param p = 2
        const size = {self.size!r}
        let kr = k / k0  let mr = m / m0  let fr = f / f0  let wr = w / w0
        let position = (x[0] - {self.far!r}) / size / 3
        operator residual = ({flux} + (1 + wr + {self.expression("S", 2)}) * v) * dx
          + size * {self.expression("S", 1)} * v * ds
        operator jacobian = derivative(residual, w, u)
        operator jacobi = diagonal(jacobian)
        """

    def fill(self, context):
        """Gives every context the same data."""
        context.set_block(self.cells)
        context.set_vertices(np.arange(COUNT * len(VERTICES[self.shape])))
        self.fields = self.fields or self.draw_fields(context.space_size("V") // COUNT)
        for name, values in self.fields.items():
            context.set_field(name, np.float32(values * self.scales.get(name, 1)))
        for name, scale in self.scales.items():
            context.set_param(name + "0", scale)
        context.set_param("huge", np.inf)
        return context

    def draw_fields(self, dofs):
        fields = {name: self.rng.choice([0, 0, 0.5, 1, 1, 2], COUNT) for name in "km"}
        for name in "fw":
            is_live = self.rng.integers(2, size=(COUNT, 1))
            fields[name] = is_live * self.rng.uniform(-1, 1, (COUNT, dofs))
        fields["c"] = self.rng.integers(2, size=COUNT)
        fields["bad"] = np.where(fields["c"], 1, self.rng.choice([np.nan, np.inf], COUNT))
        return fields
