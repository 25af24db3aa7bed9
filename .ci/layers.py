"""Checks that includes point down to lower layers, and that no files call in a circle.

usage: layers.py BUILD_FOLDER
"""

import graphlib
import itertools
import json
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# For each folder that includes start from, its layers from the bottom up. A file includes from its
# own folder and from lower layers. A layer may list several folders, as in "cpu gpu", and those do
# not include from each other.
LAYERS: Mapping[str, list[str]] = {
    "compiler": [
        "element",
        "algebra",
        "program",
        "syntax",
        "sema",
        "forms",
        "dialect",
        "transforms",
        "irgen",
        "schedule",
        "cpu gpu",
        "support",
        "backend",
        "tuning",
        "abi",
        "driver",
        "jit",
        "builder",
        "oracle",
        "harness",
        "check",
        "bench",
        "tools",
    ],
    "runtime/src": [
        "base",
        "device",
        "geometry",
        "mesh",
        "state",
        "dofs",
        "launch",
        "assembly",
        "stages",
        "apply",
        "api",
    ],
}

# Circles through these files and folders are not reported.
MAY_CALL_IN_CIRCLES = [
    # A rule may be an element's nodes, and an element's nodes a rule's points.
    ROOT / "compiler/element",
    # The code that TableGen writes calls the verifiers and printers, which call it.
    ROOT / "compiler/dialect",
    # One recursive class with Evaluator.cpp: expressions use names, which stand for expressions.
    ROOT / "compiler/sema/Declarations.cpp",
]

INCLUDE = re.compile(r'^\s*#\s*include "([^"]+)"', re.MULTILINE)
SOURCE_SUFFIXES = {".c", ".cpp", ".def", ".h"}


def include_faults(tree: Path, layers: list[str]) -> Iterator[str]:
    heights = {
        tree / folder: height for height, layer in enumerate(layers) for folder in layer.split()
    }

    def folder_of(file: Path) -> Path | None:
        return next((folder for folder in file.parents if folder in heights), None)

    for file in sorted(tree.rglob("*")):
        if file.suffix not in SOURCE_SUFFIXES:
            continue
        own = folder_of(file)
        if not own:
            yield f"{file}: its folder is not in the table of layers"
            continue
        for name in INCLUDE.findall(file.read_text()):
            beside = file.parent / name
            other = folder_of((beside if beside.exists() else tree / name).resolve())
            if other and other != own and heights[other] >= heights[own]:
                yield f"{file}: includes {name}, but {other.name}/ is not below {own.name}/"


def objects_of(build: Path, tree: Path) -> dict[Path, Path]:
    """By source. Those that are not built are left out."""
    objects = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        output = re.search(r' -o ("[^"]+"|\S+)', entry["command"])
        if output and source.is_relative_to(tree):
            objects[source] = Path(entry["directory"], output[1].strip('"'))
    return {source: path for source, path in objects.items() if path.exists()}


def symbols_of(path: Path, kinds: str) -> list[str]:
    """`kinds` are the letters of nm."""
    listing = subprocess.check_output(["nm", "--demangle", path], text=True)
    return re.findall(rf"^[0-9a-f ]{{16}} [{kinds}] (.+)$", listing, re.MULTILINE)


def circle_faults(objects: Mapping[Path, Path]) -> Iterator[str]:
    # Inline functions and templates are weak, and belong to no one file.
    homes = {name: source for source, path in objects.items() for name in symbols_of(path, "BDRT")}
    calls = {
        source: {homes[name]: name for name in symbols_of(path, "U") if name in homes}
        for source, path in objects.items()
    }
    while True:
        try:
            graphlib.TopologicalSorter(calls).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
        steps = [
            f"  {caller.name} uses {calls[caller].pop(callee)} of {callee.name}"
            for caller, callee in itertools.pairwise(circle)
        ]
        yield "\n".join([f"{circle[0]}: is in a circle of calls", *steps])


def faults_of(build: Path, tree: Path, layers: list[str]) -> Iterator[str]:
    yield from include_faults(tree, layers)
    objects = {
        source: path
        for source, path in objects_of(build, tree).items()
        if not any(map(source.is_relative_to, MAY_CALL_IN_CIRCLES))
    }
    if not objects:
        yield f"{tree}: {build} has none of its objects; run test/build.sh first"
    yield from circle_faults(objects)


def main(build: Path) -> int:
    faults = [
        fault for tree, layers in LAYERS.items() for fault in faults_of(build, ROOT / tree, layers)
    ]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve()))
