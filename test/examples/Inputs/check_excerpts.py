"""Checks that each block of code in a page stands in an example, whatever its layout.

usage: check_excerpts.py PAGE EXAMPLE_FOLDER
"""

import re
import sys
from pathlib import Path

SOURCES = {
    "nek": "*.nek",
    "c": "*.c",
    "cpp": "*.cpp",
    "fortran": "*.f90",
    "make": "Makefile",
    "cuda": "*.cu",
    "cmake": "CMakeLists.txt",
}


def words(text: str) -> str:
    return " ".join(text.split())


def main(page: Path, example: Path) -> None:
    blocks = re.findall(rf"^```({'|'.join(SOURCES)})\n(.*?)^```", page.read_text(), re.M | re.S)
    if not blocks:
        sys.exit(f"{page} has no code")
    for language, code in blocks:
        sources = example.glob(SOURCES[language])
        if not any(words(code) in words(source.read_text()) for source in sources):
            sys.exit(f"{page} has code that is not in {example}:\n{code}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
