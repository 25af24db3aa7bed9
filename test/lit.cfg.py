"""Run as: lit-22 -Dbuild=<build folder> test."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import lit.formats
from lit.TestingConfig import SubstituteCaptures

tests = Path(__file__).resolve().parent
build = Path(lit_config.params.get("build", tests.parent / "build")).resolve()

config.name = "nekc"
config.build = build
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".nek", ".test"]
config.excludes = ["Inputs", "benchmark", "data", "hosts", "numerics"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test" / "lit")
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), str(build / "test" / "bin"), "/usr/lib/llvm-22/bin", os.environ["PATH"]]
)
config.environment["NEK_JIT_CACHE"] = str(build / "test" / "jit-cache")
for name in {"CUDA_HOME", "CUDA_PATH"} & os.environ.keys():
    config.environment[name] = os.environ[name]
config.substitutions += [
    # Runs a command on the simulated GPU.
    ("%{simulate}", f"env LD_LIBRARY_PATH={shlex.quote(str(build / 'test' / 'simulator'))}"),
    # A path that starts a word is quoted, since the checkout's may hold spaces.
    (r"(?<=[\s<>])%([sSt]\b|\{(root|build|forms)\})", SubstituteCaptures(r'"\g<0>"')),
    ("%{root}", str(tests.parent)),
    ("%{build}", str(build)),
    ("%{forms}", str(tests / "data" / "forms")),
    ("%{python}", shlex.quote(sys.executable)),
]

if shutil.which("nvcc"):
    config.available_features.add("nvcc")
if os.environ.get("NEKC_LONG_TESTS") == "1":
    config.environment["NEKC_LONG_TESTS"] = "1"
    config.available_features.add("long")
