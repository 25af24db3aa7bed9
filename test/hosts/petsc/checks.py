"""Prints PASS or FAIL for each check of the PETSc adapter.

usage: checks.py NEKC_BUILD PROGRAMS PETSC_VERSION [PART_OF_A_NAME]
"""

import sys
import textwrap
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from conforming import MIXED, Mesh, affine_images
from inputs import Inputs, ProgramError, Results
from meshes import equispaced_nodes

TOLERANCE = 1e-11
OVERLAP = "-dm_distribute_overlap 1"
# Cells in their shuffled order make the most ragged partition.
RAGGED = "-petscpartitioner_type simple"
CURVED = "-dm_coord_petscspace_degree {} -bend 0.04"
BOX = "-dm_plex_dim 3 -dm_plex_simplex 0 -dm_plex_box_faces"
SQUARE = "-dm_plex_simplex 0 -dm_plex_box_faces 4,3"
PERIOD = "-dm_plex_box_bd periodic,none"
BRIEFLY = "-ts_max_time 0.04"
FACES = "boundary,inside,jumps,one_sided,ramp"
INVARIANTS = ("action", "diagonal")

Check = Callable[[Inputs], None]


def grid(shapes: tuple[str, ...], *counts: int, bend: float = 0.02) -> Mesh:
    return Mesh(np.random.default_rng(1), shapes, counts, bend=bend)


def blocks(shapes: tuple[str, ...], geometry: str = "lagrange(1)") -> str:
    return "".join(f"block {s}s {{ shape = {s}  geometry = {geometry} }}\n" for s in shapes)


def agree(*values: float, tolerance: float = TOLERANCE) -> None:
    assert values[0] != 0, values
    assert np.ptp(values) <= tolerance * abs(values[0]), values


def comparison(inputs: Inputs, declarations: str, degree: int, components: int) -> str:
    module = inputs.module("compare", f"const P = {degree} const C = {components} {declarations}")
    return f"{module} -degree {degree} -components {components}"


def matches_petsc(runs: list[Results]) -> None:
    for run in runs:
        for name in ("action", "transpose", "diagonal", "aij", "refilled aij"):
            assert run[f"{name} error"] < TOLERANCE, run
        for who in ("shell", "section"):
            assert abs(run[f"{who} iterations"] - run["petsc iterations"]) <= 1, run
    for name in INVARIANTS:
        agree(
            *(run[f"{who} {name}"] for run in runs for who in ("petsc", "section", "section aij"))
        )


def curved(shape: str, counts: list[int], sizes: tuple[int, int, int], inputs: Inputs) -> None:
    degree, geometry, components = sizes
    declarations = blocks((shape,), f"lagrange({geometry}, nodes = equispaced)")
    options = [comparison(inputs, declarations, degree, components), CURVED.format(geometry)]
    options += [inputs.mesh(grid((shape,), *counts)), f"-simplex {int(shape in ('tri', 'tet'))}"]
    runs = [inputs.run("compare", ranks, *options, RAGGED) for ranks in (1, 2, 4)]
    matches_petsc(runs)
    # PETSc's own assembly counts an overlap's cells again, so there it is no reference.
    ghosted = inputs.run("compare", 2, *options, RAGGED, OVERLAP)
    for name in INVARIANTS:
        ours = (ghosted[f"{who} {name}"] for who in ("shell", "section", "section aij"))
        agree(runs[0][f"petsc {name}"], *ours)


def segments(inputs: Inputs) -> None:
    options = [comparison(inputs, blocks(("seg",), "lagrange(2)"), 3, 2), CURVED.format(2)]
    options.append("-dm_plex_dim 1 -dm_plex_box_faces 5")
    matches_petsc([inputs.run("compare", ranks, *options) for ranks in (1, 2, 4)])


def empty_rank(inputs: Inputs) -> None:
    options = [comparison(inputs, blocks(("hex",)), 2, 1), f"{BOX} 3,1,1 -bend 0.04", RAGGED]
    runs = [inputs.run("compare", ranks, *options) for ranks in (1, 4)]
    assert runs[1]["fewest cells"] == 0
    matches_petsc(runs)


def mixed(inputs: Inputs) -> None:
    """PETSc assembles one shape at a time, and the whole is the sum of those parts."""
    mesh = grid(MIXED[2], 4, 3)
    common = comparison(inputs, blocks(MIXED[2]), 3, 2) + " -free"
    parts = [
        inputs.run(
            "compare", 1, common, inputs.mesh(mesh, shape), f"-simplex {int(shape == 'tri')}"
        )
        for shape in mesh.shapes
    ]
    runs = [
        inputs.run("compare", n, common, inputs.mesh(mesh), RAGGED, "-mixed") for n in (1, 2, 4)
    ]
    for name in INVARIANTS:
        whole = sum(part[f"petsc {name}"] for part in parts)
        agree(whole, *(run[f"{who} {name}"] for run in runs for who in ("section", "section aij")))
    assert np.ptp([run["section iterations"] for run in runs]) <= 1, runs


def structure(inputs: Inputs, declarations: str, mesh: str, area: float, dofs: int) -> None:
    module = inputs.module("structure", declarations, "-O1")
    runs = [inputs.run("structure", ranks, module, mesh, RAGGED, OVERLAP) for ranks in (1, 2, 4)]
    for run in runs:
        assert run["jumps"] < TOLERANCE**2 * run["traces"], run
        assert run["DoFs"] == dofs, run
    agree(area, *(run["area"] for run in runs))
    agree(*(run[name] for run in runs for name in ("prolong", "restrict")))
    agree(*(run["penalty"] for run in runs))


def every_shape(inputs: Inputs) -> None:
    mesh = grid(MIXED[3], 2, 2, 2, bend=0)
    nodes = [
        affine_images(shape, cells, equispaced_nodes(shape, 4)).reshape(-1, 3)
        for shape, cells in mesh.grid.items()
    ]
    dofs = len(np.unique(np.rint(8 * np.vstack(nodes)).astype(int), axis=0))
    area = float(np.linalg.norm(np.cross(*mesh.shear[1:])))
    declarations = "const FAMILY = lagrange(4)\n" + blocks(MIXED[3], "affine")
    structure(inputs, declarations, inputs.mesh(mesh), area, dofs)


def modal(inputs: Inputs) -> None:
    mesh = grid(MIXED[2], 3, 2, bend=0)
    declarations = "const FAMILY = modified(4)\n" + blocks(MIXED[2], "affine")
    structure(inputs, declarations, inputs.mesh(mesh), float(np.linalg.norm(mesh.shear[1])), 13 * 9)


def extruded(inputs: Inputs) -> None:
    """Extrusion makes PETSc's tensor cells, which have an order of their own."""
    mesh = grid(MIXED[2], 2, 2, bend=0)
    declarations = "const FAMILY = lagrange(3)\n" + blocks(("hex", "prism"), "affine")
    options = f"{inputs.mesh(mesh)} -dm_extrude 2 -dm_plex_transform_extrude_thickness 1"
    options += " -dm_coord_space 0"
    structure(inputs, declarations, options, float(np.linalg.norm(mesh.shear[1])), 7**3)


def periodic(inputs: Inputs) -> None:
    declarations = "const FAMILY = lagrange(3)\n" + blocks(("quad",), "affine")
    box = "-dm_plex_simplex 0 -dm_plex_box_faces 4,3 -dm_plex_box_bd periodic,none"
    structure(inputs, declarations, box, 1, 12 * 10)


def changes(inputs: Inputs) -> None:
    options = [comparison(inputs, blocks(("quad",)), 2, 1), SQUARE, "-bend 0.04", RAGGED]
    for ranks in 1, 2:
        run = inputs.run("changes", ranks, *options)
        errors = [value for name, value in run.items() if name.endswith("error")]
        assert len(errors) == 16 and all(error < TOLERANCE for error in errors), run
        assert run["moved in place change"] > 0.1 and run["moved globally change"] > 0.1, run
        assert run["moved clone"] == ranks, run


def measures(inputs: Inputs, only: str, shape: str = "quad") -> str:
    return inputs.module("measures", blocks((shape,)), "-O1", f"--only=measure,moment,side,{only}")


def has_values(run: Results, **expected: float) -> None:
    assert all(abs(run[name] - value) < TOLERANCE for name, value in expected.items()), run


def all_fail(message: str, inputs: Inputs, ranks: int, *options: str) -> None:
    run = inputs.run("measures", ranks, *options, "-count_failures -malloc_dump 0")
    assert run["failures"] == ranks and message in inputs.messages, (run, inputs.messages)


def periodic_square(inputs: Inputs, ranks: int, *options: str, cells: tuple = (4, 3)) -> None:
    """The unit square, with a period along x."""
    run = inputs.run("measures", ranks, measures(inputs, FACES), *options)
    across, up = cells
    has_values(run, measure=1, moment=0.25, side=1, boundary=2, inside=across + up - 1, jumps=0)
    has_values(run, DoFs=3 * across * (3 * up + 1))


def unlocalized(inputs: Inputs) -> None:
    periodic_square(inputs, 1, SQUARE, "-wrap", cells=(4, 1))
    narrow = f"{SQUARE} {PERIOD} -dm_plex_box_faces 2,3"
    all_fail("three cells across", inputs, 1, measures(inputs, FACES), narrow)
    for ranks in 1, 2:
        periodic_square(inputs, ranks, SQUARE, PERIOD, "-dm_localize 0", OVERLAP)


def isoperiodic(inputs: Inputs) -> None:
    zbox = f"{SQUARE} {PERIOD} -dm_plex_shape zbox"
    for across in 1, 2, 4:
        periodic_square(inputs, 1, zbox, f"-dm_plex_box_faces {across},3", cells=(across, 3))
    torus = inputs.run(
        "measures", 1, measures(inputs, FACES), zbox, "-dm_plex_box_bd periodic,periodic -side_y 9"
    )
    has_values(torus, measure=1, boundary=0, inside=7, jumps=0, DoFs=12 * 9)
    solid = f"{BOX} 3,3,3 -dm_plex_shape zbox -dm_plex_box_bd periodic,periodic,none -side_y 9"
    run = inputs.run("measures", 1, measures(inputs, "boundary,jumps", "hex"), solid)
    has_values(run, measure=1, boundary=2, jumps=0, DoFs=9 * 9 * 10)
    cells = measures(inputs, "mass,mass_diagonal")
    trace = inputs.run("measures", 1, cells, SQUARE, PERIOD)["trace"]
    for ranks in 1, 2:
        has_values(inputs.run("measures", ranks, cells, zbox), measure=1, side=1, trace=trace)
    all_fail("can have no overlap", inputs, 2, measures(inputs, FACES), zbox)
    all_fail("lost its periods", inputs, 2, measures(inputs, FACES), zbox, OVERLAP)
    all_fail("lost its periods", inputs, 1, cells, zbox, "-dm_refine 1")
    all_fail("two cells across", inputs, 1, cells, zbox, "-dm_plex_box_faces 1,3")
    seam = "-dm_plex_box_bd none,periodic -side_y 1"
    all_fail("only interior faces", inputs, 2, cells, zbox, seam)


def discontinuous_coordinates(inputs: Inputs) -> None:
    broken = "-broken_petscspace_degree 1 -broken_petscdualspace_lagrange_continuity 0"
    for shape in "quad", "tri":
        options = [measures(inputs, FACES, shape), inputs.mesh(grid((shape,), 3, 2)), "-side_y 9"]
        options.append("-simplex" if shape == "tri" else "")
        whole = inputs.run("measures", 1, *options)
        expected = {name: whole[name] for name in ("measure", "moment", "boundary", "inside")}
        for ends in 0, 1:
            nodes = f"-broken_petscdualspace_lagrange_node_endpoints {ends}"
            has_values(inputs.run("measures", 1, *options, broken, nodes), **expected)


def interior_tags(inputs: Inputs) -> None:
    """Two ranks meet at y = 1/2, and only the first has the boundary at y = 0."""
    square = f"-dm_plex_simplex 0 -dm_plex_box_faces 3,4 {RAGGED}"
    for only, overlap in (FACES, OVERLAP), ("mass,mass_diagonal", ""):
        options = [measures(inputs, only), square, overlap]
        for ranks, height in (1, 0.5), (2, 0.5), (4, 0.25):
            all_fail("only interior faces", inputs, ranks, *options, f"-side_y {height}")
        has_values(inputs.run("measures", 2, *options, "-side_y 0,0.75"), side=1)


def one_rank_fails(inputs: Inputs) -> None:
    """The last rank has only quadrilaterals."""
    options = [measures(inputs, "mass", "tri"), inputs.mesh(grid(MIXED[2], 4, 3)), RAGGED]
    all_fail("another rank has failed", inputs, 4, *options)


def one_sided_flux(inputs: Inputs) -> None:
    options = [measures(inputs, FACES), inputs.mesh(grid(("quad",), 4, 3)), "-side_y 9"]
    runs = [inputs.run("measures", ranks, *options, RAGGED, OVERLAP) for ranks in (1, 2, 3)]
    for run in runs:
        assert abs(run["flux sum"]) < TOLERANCE * run["flux norm"], run
    agree(*(run["flux norm"] for run in runs[1:]))


def solid(inputs: Inputs) -> None:
    runs = [inputs.run("solid", n, "-dm_plex_box_faces 3,1,1", RAGGED) for n in (1, 2, 4)]
    for run in runs:
        norms = [value for name, value in run.items() if name.startswith("step")]
        # The order from the last three steps above rounding.
        first, second = np.diff(np.log([norm for norm in norms if norm > 1e-13][-3:]))
        assert second / first > 1.8, norms
        assert run["deflection"] > 0.3, run
    agree(*(run["energy"] for run in runs))
    agree(*(run["deflection"] for run in runs), tolerance=1e-9)


def wave(inputs: Inputs) -> None:
    runs = [inputs.run("wave", ranks, BRIEFLY) for ranks in (1, 2, 4)]
    agree(*(run["L2 error"] for run in runs))
    assert [run["most halo DoFs"] > 0 for run in runs] == [False, True, True], runs
    coarse = inputs.run("wave", 1, "-dm_plex_box_faces 2,2,2", BRIEFLY)
    assert np.log2(coarse["L2 error"] / runs[0]["L2 error"]) > 3.5, (coarse, runs[0])


def wave_with_empty_rank(inputs: Inputs) -> None:
    options = ["-dm_plex_box_faces 3,1,1", RAGGED, BRIEFLY]
    agree(*(inputs.run("wave", ranks, *options)["L2 error"] for ranks in (1, 4)))


def refused(message: str, inputs: Inputs, program: str, ranks: int, *options: str) -> None:
    try:
        inputs.run(program, ranks, *options)
    except ProgramError as error:
        if message not in str(error):
            raise
    else:
        raise AssertionError(f"no error says: {message}")


def refusals(inputs: Inputs) -> None:
    square = "-dm_plex_simplex 0 -dm_plex_box_faces 2,2"
    quads = comparison(inputs, blocks(("quad",)), 2, 1)
    refused("degree of the mesh's", inputs, "compare", 1, quads, square, CURVED.format(2))
    refused("with the PetscFE's degree", inputs, "compare", 1, quads, square, "-degree 3")
    refused("has 1 components", inputs, "compare", 1, quads, square, "-components 2")
    refused("has 2 dimensions", inputs, "compare", 1, quads, f"{BOX} 1,1,1")
    both = inputs.mesh(grid(MIXED[2], 2, 2))
    refused("no block of the module takes", inputs, "compare", 1, quads, both, "-mixed")
    unequal = "block tris { shape = tri  geometry = affine  const P = 3 }\n" + blocks(("quad",))
    refused("not conform", inputs, "compare", 1, comparison(inputs, unequal, 2, 1), both, "-mixed")
    lobatto = comparison(inputs, blocks(("quad",), "lagrange(3)"), 2, 1)
    refused("nodes = equispaced)`", inputs, "compare", 1, lobatto, square, CURVED.format(3))
    tets = [comparison(inputs, blocks(("tet",)), 4, 1), inputs.mesh(grid(("tet",), 1, 1, 1))]
    refused("not values at the nodes", inputs, "compare", 1, *tets, "-simplex")
    refused("with an overlap", inputs, "wave", 2, "-dm_distribute_overlap 0")


def checks(version: tuple[int, ...]) -> Iterator[tuple[str, Check]]:
    # The degree, that of the geometry, and the components.
    for shape, counts, sizes in [
        ("tri", [3, 3], (3, 2, 2)),
        ("quad", [4, 3], (4, 3, 1)),
        ("tet", [2, 1, 1], (3, 2, 2)),
        ("hex", [2, 2, 1], (3, 2, 1)),
    ]:
        yield (
            f"curved {shape} as PetscFE, on 1, 2 and 4 ranks",
            partial(curved, shape, counts, sizes),
        )
    yield "curved seg as PetscFE, on 1, 2 and 4 ranks", segments
    yield "a rank with no cells, as PetscFE", empty_rank
    yield "a mixed mesh as the sum of PetscFE's parts", mixed
    yield "continuity, tags, transfers and ghosts on every solid shape", every_shape
    yield "the same with a modal basis", modal
    yield "the same on extruded cells", extruded
    yield "the same on a periodic mesh", periodic
    yield "copies, zeroing, implicit steps, refills and moved meshes", changes
    yield "periods without localized coordinates", unlocalized
    if version >= (3, 21):
        yield "isoperiodic seams", isoperiodic
    yield "discontinuous coordinates, with and without end points", discontinuous_coordinates
    yield "a tag is judged over all ranks", interior_tags
    yield "all ranks fail with one", one_rank_fails
    yield "a one-sided flux is conserved, on any partition", one_sided_flux
    yield "the solid converges quadratically on 1, 2 and 4 ranks", solid
    yield "the wave converges, and agrees on 1, 2 and 4 ranks", wave
    yield "the wave on a rank with no cells", wave_with_empty_rank
    yield "what does not fit is refused", refusals


def main(nekc_build: str, programs: str, version: str, part: str = "") -> None:
    inputs = Inputs(Path(nekc_build), Path(programs))
    for name, check in checks(tuple(map(int, version.split(".")))):
        if part not in name:
            continue
        try:
            check(inputs)
            print(f"PASS: petsc: {name}", flush=True)
        except (AssertionError, ProgramError):
            details = textwrap.indent(traceback.format_exc(), "    ")
            print(f"FAIL: petsc: {name}\n{details}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
