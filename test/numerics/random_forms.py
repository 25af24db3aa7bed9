"""Makes a random, well-typed .nek file and nekc options from a seed.

Its expressions are finite for all data, of moderate size, and smooth in the field `w`.
"""

import random
import re

from meshes import GEOMETRIES, SHAPES, VERTICES, layout

# In templates, S is a scalar, V a vector, M a matrix, and K a scalar that is free of `w`.
TEMPLATES = {
    "S": """(S + S) | (S - S) | S * S | S / (2 + cos(S)) | S^2 | dot(V, V) | tr(M) | det(M)
        | M[0, dim - 1] | inner(M, M) | V[dim - 1] | norm([1, S]) | sin(S) | tanh(S) | erf(S)
        | atan(S) | asinh(S) | exp(sin(S)) | log(2 + cos(S)) | cbrt(2 + sin(S)) | log1p(S^2)
        | atan2(S, 2 + cos(S)) | (2 + sin(S))^1.5 | abs(K) * S | max(K, 0.1) * S
        | select(x[0] < 0.5123, S, S)""",
    "V": "(V + V) | S * V | M * V | dot(V, M) | select(x[0] > 0.4871, V, V)",
    "M": """(M - M) | S * M | M * M | outer(V, V) | transpose(M) | sym(M) | dev(M) | (I + skew(M))
        | inv(2 * I + sin(S) * I + skew(M))""",
}
# These take one derivative. The factors keep them near the size of the values.
DERIVATIVES = {"S": "0.02 * div(V)", "V": "0.02 * grad(S) | 0.02 * div(M)", "M": "0.02 * grad(V)"}
# A case compiles a few of these.
OPERATORS = {
    "transposed": "adjoint(jacobian)",
    "jacobi": "diagonal(jacobian)",
    "entries": "matrix(jacobian)",
    "product": "action(jacobian, z)",
    "system_transposed": "adjoint(system)",
    "system_jacobi": "diagonal(system)",
    "system_entries": "matrix(system)",
}


class Case:
    def __init__(self, seed):
        self.random = random.Random(seed)
        choice = self.random.choice
        self.shape = choice(SHAPES)
        self.dim = VERTICES[self.shape].shape[1]
        self.geometry = choice(list(GEOMETRIES))
        self.device = choice(["cpu", "cpu", "cuda"])
        self.is_single = self.random.random() < 0.15
        self.is_vector = self.random.random() < (0.5 if self.dim < 3 else 0.25)
        self.block_rule = self.rule()
        has_points = not self.block_rule.startswith("degree")
        self.coefficients = {"k": "K", "c": "element", "r": "points" if has_points else "K"}
        self.at_block_points = True
        self.source = self.write_source()
        self.options = self.choose_options()

    def __str__(self):
        return f"{self.source}\n# nekc check {' '.join(self.options)}"

    def space(self, families=("lagrange", "modified", "orthogonal")):
        family = self.random.choice(families)
        degrees = sorted(self.random.randint(1, 5 - self.dim) for _ in range(self.dim))
        if self.shape in ("quad", "hex"):
            self.random.shuffle(degrees)
        elif family == "lagrange":
            degrees = degrees[-1:]
        arguments = list(map(str, degrees))
        if family == "lagrange" and self.random.random() < 0.3:
            sets = ["equispaced", "gmsh"] if len(set(degrees)) == 1 else ["equispaced", "gauss"]
            arguments.append(f"nodes = {self.random.choice(sets)}")
        return f"{family}({', '.join(arguments)})"

    def rule(self):
        counts = ", ".join(str(self.random.randint(2, 4)) for _ in range(self.dim))
        degree = f"degree({self.random.randint(1, 6)})"
        rules = [f"gauss({counts})", f"gll({counts})", degree, "nektar(V)"]
        return self.random.choice([*2 * rules, degree, "gauss(1)"])

    def leaf(self, kind, orders, with_w):
        """A value that can be differentiated `orders` more times."""
        if kind == "S":
            leaves = ["k", "mu", "c", "x[0]", "h", "0.3"]
            if orders >= 1 and self.at_block_points:
                leaves.append("r")
        else:
            leaves = ["x", "b"] if kind == "V" else ["I", "D", "outer(b, x)"]
        if with_w and self.random.random() < 0.6:
            return self.part("w", kind, orders)
        return self.random.choice(leaves)

    def part(self, function, kind, orders):
        """A value of this kind that is linear in a function of the space V."""
        scalar = f"{function}[{self.random.randrange(self.dim)}]" if self.is_vector else function
        vector = function if self.is_vector else f"{function} * b"
        forms = {"S": [scalar], "V": [vector], "M": [f"outer({vector}, x)"]}[kind]
        if orders >= 1:
            forms += {
                "S": [f"0.02 * div({vector})"],
                "V": [f"0.02 * grad({scalar})"] * 2,
                "M": [f"0.02 * grad({vector})"] * 2,
            }[kind]
        if orders >= 2 and kind == "M" and self.random.random() < 0.3:
            forms = [f"0.001 * grad(grad({scalar}))"]
        return f"({self.random.choice(forms)})"

    def expression(self, kind, depth, orders=2, with_w=True):
        if kind == "K":
            kind, with_w = "S", False
        if depth == 0:
            return self.leaf(kind, orders, with_w)
        templates = TEMPLATES
        if orders > 0 and self.random.random() < 0.12:
            templates, orders = DERIVATIVES, orders - 1
        template = self.random.choice(templates[kind].split("|")).strip()
        depths = [depth - 1, depth - 1, 0]
        parts = [
            self.expression(letter, self.random.choice(depths), orders, with_w)
            if letter in "SVMK"
            else letter
            for letter in template
        ]
        return f"({''.join(parts)})"

    def integral(self):
        self.at_block_points = self.random.random() < 0.7
        kind = self.random.choice("SVM")
        flux = f"{self.expression(kind, 2)} + {self.part('w', kind, 2)}"
        rule = "auto" if self.dim < 3 and self.random.random() < 0.5 else self.rule()
        measure = "dx" if self.at_block_points else f"dx({rule})"
        tested = self.part("v", kind, 2)
        return (
            f"({flux}) * {tested}" if kind == "S" else f"inner({flux}, {tested})"
        ) + f" * {measure}"

    def write_source(self):
        extent = "[dim]" if self.is_vector else ""
        width = self.random.choice([1, 1, 1, 3, 4])
        integrals = [self.integral() for _ in range(self.random.randint(1, 2))]
        residual = "\n  + ".join(integrals)
        coupling = f"p * {self.part('v', 'S', 1)} + ({self.part('u', 'S', 1)} + k * p) * q"
        return "\n".join(
            [
                f"space V = {self.space()}",
                f"space K = {self.space(['lagrange'])}",
                f"block cells {{ shape = {self.shape}  geometry = {GEOMETRIES[self.geometry][0]}",
                f"  quadrature = {self.block_rule}  layout = {layout(width)} }}",
                f"trial u : V{extent}  test v : V{extent}  trial p : K  test q : K",
                f"field w : V{extent}  field z : V{extent}",
                *(f"field {name} : {space}" for name, space in self.coefficients.items()),
                "param mu = 0.8  param D : [dim, dim] = I  param b : [dim]",
                f"operator residual = {residual}",
                "operator nonlinear = " + re.sub(r"\bw\b", "u", residual),
                # Alone, a term such as det(outer(a, b)) would be nothing but rounding error.
                f"operator energy = (1 + {self.expression('S', 3)}) * dx",
                "operator jacobian = derivative(residual, w, u)",
                f"operator system = jacobian + ({coupling}) * dx",
                *(f"operator {name} = {text}" for name, text in OPERATORS.items()),
                f"operator transfer = interpolate(k * {self.part('u', 'S', 1)}, K)",
                "operator transfer_back = adjoint(transfer)",
            ]
        )

    def choose_options(self):
        choice = self.random.choice
        others = self.random.sample([*OPERATORS, "nonlinear", "energy"], 2)
        self.operators = ["residual", "jacobian", *others]
        if self.random.random() < 0.15:
            self.operators[2:] = ["transfer", "transfer_back"]
        options = ["--only", ",".join(self.operators)]
        options += ["--precision", "f32" if self.is_single else "f64"]
        options += ["--algorithm", choice(["auto", "auto", "points", "modes"])]
        options += ["--cut", choice(["auto", "auto", "recompute", "written", "coefficients"])]
        if self.device == "cpu":
            return options + choice([[], [], [], ["-O0"], ["--cpu", "x86-64"]])
        schedules = ["auto", "element", "line"]
        if not any(name.endswith(("jacobi", "entries")) for name in self.operators):
            schedules.append("dense")
        options += ["--target", "cuda", "--gpu-arch", choice(["sm_80", "sm_90"])]
        return [*options, "--gpu-schedule", choice(schedules)]
