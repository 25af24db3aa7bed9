"""Builds and runs the solvers, for their tests and for the manual's pictures."""

import subprocess
from pathlib import Path

SOURCES = Path(__file__).resolve().parent


class Runner:
    def __init__(self, nekc_build: Path, folder: Path, *cmake_options: str) -> None:
        self.folder = folder
        self.configure("-GNinja", f"-DCMAKE_PREFIX_PATH={nekc_build}", *cmake_options)

    def configure(self, *options: str) -> None:
        subprocess.run(["cmake", "-S", SOURCES, "-B", self.folder, *options], check=True)

    def build(self, program: str, flags: str = "", compiler: Path | str = "") -> None:
        """Builds with these options for nekc, and perhaps with another nekc."""
        self.configure(f"-DNEKC_FLAGS={flags}", f"-DNEKC_EXECUTABLE={compiler}")
        subprocess.run(["cmake", "--build", self.folder, "--target", program], check=True)

    def run(self, program: str, *words: object, **options: object) -> dict[str, float]:
        """The results that the program prints, by name. It writes PROGRAM.vtu in the folder."""
        command = [f"./{program}", *(f"--{name}={value}" for name, value in options.items())]
        command += map(str, words)
        output = subprocess.check_output(command, cwd=self.folder, text=True)
        print(*command, "\n" + output)
        results = (line.split(":") for line in output.splitlines())
        return {name.strip(): float(value) for name, value in results}
