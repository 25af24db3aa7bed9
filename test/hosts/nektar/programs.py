"""Compiles modules, and runs this folder's programs on them."""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from sessions import Session

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[2] / "build"
PROGRAMS = BUILD / "hosts/nektar"


def compile_module(name: str, form: str, *options: str) -> Path:
    library = PROGRAMS / f"{name}.so"
    output: list[str | Path] = ["--prefix", "form", "--emit", "shared", "-o", library]
    subprocess.run([BUILD / "bin/nekc", HERE / form, *output, *options], check=True)
    return library


def run(command: Sequence[str | Path], session: Session, *options: str) -> dict[str, str]:
    """The results that the program reports. Nektar++ writes its partitions beside the session."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "session.xml").write_text(session.xml(), "utf-8")
        process = subprocess.run(
            [*command, "session.xml", "--verbose", *options],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
    if process.returncode != 0:
        raise RuntimeError(f"status {process.returncode}\n{process.stdout}{process.stderr}")
    return dict(re.findall(r"^result (\w+) (.*)$", process.stdout, re.MULTILINE))
