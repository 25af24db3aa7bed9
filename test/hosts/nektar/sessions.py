"""Writes Nektar++ sessions: a Helmholtz problem on a sheared, bent grid of mixed shapes."""

import itertools
import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

Point = tuple[float, ...]
Cell = tuple[str, list[Point]]

# By Nektar++'s tag: hexahedron, prism, pyramid, tetrahedron. A triangle's apex comes last.
FACES = {
    "H": ["0123", "0154", "1265", "3267", "0374", "4567"],
    "R": ["0123", "014", "1254", "325", "0354"],
    "P": ["0123", "014", "124", "324", "034"],
    "A": ["012", "013", "123", "023"],
}
# The neighbours of vertex 0 along the axes, and an order of the vertices that mirrors the cell.
AXES = {"Q": "13", "T": "12", "H": "134", "R": "134", "P": "134", "A": "123"}
MIRRORS = {"Q": "1032", "T": "102", "H": "10325476", "R": "103245", "P": "10324", "A": "1023"}
SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]


def pick(points: Sequence[Point], digits: str) -> list[Point]:
    return [points[int(digit)] for digit in digits]


def rank(point: Point) -> tuple[bool, float, float]:
    """Orders the vertices. Each triangle collapses at its highest, so that neighbours agree.

    Cubes' centres are highest, and the order is the same in each plane across the prisms.
    """
    return point[0] % 1 != 0, random.Random(f"{point[::2]}").random(), point[1]


def split(square: list[Point]) -> list[list[Point]]:
    """Two triangles, along the same diagonal from either side."""
    a, b, c, d = sorted(square)
    return [sorted(triangle, key=rank) for triangle in ([a, b, d], [a, c, d])]


def plane_cells(i: int, j: int) -> Iterator[Cell]:
    square: list[Point] = [(i + a, j + b) for a, b in SQUARE]
    if (i + 2 * j) % 3:
        turn = (i + j) % 4
        yield "Q", square[turn:] + square[:turn]
    else:
        yield from (("T", triangle) for triangle in split(square))


def solid_cells(i: int, j: int, k: int) -> Iterator[Cell]:
    """Slabs of hexahedra, of prisms along y, and of pyramids and tetrahedra about a centre."""

    def side(axis: int, end: int) -> list[Point]:
        offsets = [(*corner[:axis], end, *corner[axis:]) for corner in SQUARE]
        return [(i + a, j + b, k + c) for a, b, c in offsets]

    if i % 3 == 0:
        yield "H", side((j + k) % 3, 0) + side((j + k) % 3, 1)
    elif i % 3 == 1 and j > 0:
        for near, far in zip(split(side(1, 0)), split(side(1, 1)), strict=True):
            yield "R", pick(near + far, "014325")
    else:
        centre = (i + 0.5, j + 0.5, k + 0.5)
        for end in 0, 1:
            yield "P", [*side(0, end), centre]
            for triangle in split(side(1, end)) + split(side(2, end)):
                yield "A", [*triangle, centre]


@dataclass(frozen=True)
class Session:
    dim: int
    size: int  # squares or cubes along an axis
    degree: int = 4
    triangle_degree: int | None = None
    curve_degree: int = 2
    tolerance: float = 1e-10
    own_tolerance: float | None = None  # the variable's, which comes before the session's
    # In the space, so that the faces about an edge, each projecting on its own, agree on it.
    dirichlet: str = "1+3*x*y-2*z*z"
    changes: bool = False  # whether to go on to fields, guesses and moves
    condition: str = '<N VAR="u" VALUE="1+y"/>'  # on the last side in x; others are Dirichlet

    def cells(self) -> Iterator[Cell]:
        for index in itertools.product(range(self.size), repeat=self.dim):
            for tag, points in plane_cells(*index) if self.dim == 2 else solid_cells(*index):
                mirrored = np.linalg.det(np.subtract(pick(points, AXES[tag]), points[0])) < 0
                yield tag, pick(points, MIRRORS[tag]) if mirrored else points

    def bend(self, point: Point) -> float:
        """In two dimensions, half of the mesh stays straight."""
        if self.curve_degree == 1:
            return 0
        return 0.1 * max(0, 2 * point[1] / self.size - 1) if self.dim == 2 else 0.05

    def position(self, point: Point) -> str:
        x = [value / 4 for value in point]
        moved = [
            a + 0.2 * b + self.bend(point) * math.sin(3 * b + a)
            for a, b in zip(x, x[1:] + x[:1], strict=True)
        ]
        # Nektar++ keeps nine digits when it writes partitions.
        return " ".join(f"{value:.7f}" for value in [*moved, 0.0][:3])

    def xml(self) -> str:
        sections: dict[str, list[str]] = defaultdict(list)
        numbers: dict[frozenset[Point], int] = {}

        def add(section: str, tag: str, text: str, attributes: str = "") -> int:
            number = len(sections[section])
            sections[section].append(f'<{tag} ID="{number}"{attributes}>{text}</{tag}>')
            return number

        def sides(cycle: list[Point]) -> list[list[Point]]:
            return [sorted(pair, key=rank) for pair in itertools.pairwise([*cycle, cycle[0]])]

        def join(parts: list[list[Point]]) -> str:
            return " ".join(str(entity(part)) for part in parts)

        def entity(points: list[Point]) -> int:
            key = frozenset(points)
            if key in numbers:
                return numbers[key]
            if len(points) == 1:
                numbers[key] = add("VERTEX", "V", self.position(points[0]))
            elif len(points) == 2:
                numbers[key] = add("EDGE", "E", join([[point] for point in points]))
                if any(map(self.bend, points)):
                    nodes = np.linspace(points[0], points[1], self.curve_degree + 1).tolist()
                    kind = f' NUMPOINTS="{len(nodes)}" TYPE="PolyEvenlySpaced"'
                    text = " ".join(map(self.position, nodes))
                    add("CURVED", "E", text, f' EDGEID="{numbers[key]}"{kind}')
            else:
                numbers[key] = add("FACE", "TQ"[len(points) - 3], join(sides(points)))
            return numbers[key]

        # A composite has one shape. Those of the boundary are also grouped by their region.
        shapes: dict[str, list[int]] = defaultdict(list)
        boundary: dict[tuple[bool, int], list[int]] = defaultdict(list)
        for tag, points in self.cells():
            faces = sides(points) if self.dim == 2 else [pick(points, f) for f in FACES[tag]]
            shapes[tag].append(add("ELEMENT", tag, join(faces)))
            for face in faces:
                if any(set(x) in ({0}, {self.size}) for x in zip(*face, strict=True)):
                    is_last = all(point[0] == self.size for point in face)
                    boundary[is_last, len(face)].append(entity(face))

        def composite(tag: str, members: list[int]) -> int:
            return add("COMPOSITE", "C", f"{tag}[{','.join(map(str, members))}]")

        expansions = ""
        for tag, members in shapes.items():
            degree = (tag == "T" and self.triangle_degree) or self.degree
            expansions += f'<E COMPOSITE="C[{composite(tag, members)}]" NUMMODES="{degree + 1}"'
            expansions += ' TYPE="MODIFIED" FIELDS="u"/>'
        regions: list[list[str]] = [[], []]
        for (is_last, _), members in boundary.items():
            regions[is_last].append(str(composite("EF"[self.dim - 2], members)))
        geometry = "".join(
            f"<{name}>\n" + "\n".join(lines) + f"\n</{name}>\n" for name, lines in sections.items()
        )
        changes = "<P>Changes = 1</P>" if self.changes else ""
        own = f'<I PROPERTY="IterativeSolverTolerance" VALUE="{self.own_tolerance}"/>'
        own = f'<GLOBALSYSSOLNINFO><V VAR="u">{own}</V></GLOBALSYSSOLNINFO>'
        return f"""<NEKTAR>
<GEOMETRY DIM="{self.dim}" SPACE="{self.dim}">
{geometry}<DOMAIN><D ID="0">C[0-{len(shapes) - 1}]</D></DOMAIN>
</GEOMETRY>
<EXPANSIONS>{expansions}</EXPANSIONS>
<CONDITIONS>
<PARAMETERS>
<P>Lambda = 1.5</P><P>IterativeSolverTolerance = {self.tolerance}</P>{changes}
</PARAMETERS>
<SOLVERINFO><I PROPERTY="GlobalSysSoln" VALUE="IterativeFull"/></SOLVERINFO>
<VARIABLES><V ID="0">u</V></VARIABLES>
{own if self.own_tolerance else ""}
<BOUNDARYREGIONS>
<B ID="0">C[{",".join(regions[0])}]</B><B ID="1">C[{",".join(regions[1])}]</B>
</BOUNDARYREGIONS>
<BOUNDARYCONDITIONS>
<REGION REF="0"><D VAR="u" VALUE="{self.dirichlet}"/></REGION>
<REGION REF="1">{self.condition}</REGION>
</BOUNDARYCONDITIONS>
<FUNCTION NAME="Forcing"><E VAR="u" VALUE="20*sin(5*x)*cos(3*y+z)"/></FUNCTION>
</CONDITIONS>
</NEKTAR>
"""
