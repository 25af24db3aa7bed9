"""Run as: lit-22 -Dbuild=<build folder> test."""

import os
from pathlib import Path

import lit.formats

build = Path(lit_config.params.get("build", "build")).resolve()  # noqa: F821
tests = Path(__file__).resolve().parent

suite = config  # noqa: F821
suite.name = "nekc"
suite.test_format = lit.formats.ShTest(execute_external=True)
suite.suffixes = [".mlir", ".nek", ".test"]
suite.excludes = ["Inputs", "benchmark", "data", "numerics"]
suite.test_source_root = str(tests)
suite.test_exec_root = str(build / "test" / "lit")
suite.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), str(build / "test" / "bin"), "/usr/lib/llvm-22/bin", os.environ["PATH"]]
)
suite.substitutions += [
    ("%{root}", str(tests.parent)),
    ("%{build}", str(build)),
    ("%{forms}", str(tests / "data" / "forms")),
]
