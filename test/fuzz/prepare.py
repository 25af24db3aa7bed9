"""Writes the fuzzer's dictionary and seed corpus. Usage: prepare.py FOLDER"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def words() -> set[str]:
    """The tokens' spellings, and the names that the manual gives in backticks."""
    tokens = (ROOT / "compiler" / "syntax" / "Tokens.def").read_text()
    manual = "".join((ROOT / "docs" / page).read_text() for page in ("language.md", "faces.md"))
    spellings = re.findall(r'^(?:DECLARATION|KEYWORD|PUNCTUATION)\(\w+, "(.+)"\)', tokens, re.M)
    return {*spellings, *re.findall(r"`(\w+\(?)", manual, re.A)}


def seeds() -> list[str]:
    """The tests' sources without comments, with one operator's text at a time."""
    common = (ROOT / "test" / "data" / "common.nek").read_text()
    found = []
    for path in sorted(ROOT.glob("test/**/*.nek")):
        text = re.sub(r"#.*\n", "\n", path.read_text(errors="replace"))
        text = re.sub(r"\n+", "\n", text.replace('import "common.nek"', common))
        found.append(text)
        others = re.sub(r"(?m)^operator .*\n", "", text)
        found += [others + line for line in re.findall(r"(?m)^operator .*\n", text)]
    found.append(
        common + 'space N = lagrange(1, nodes = "other")\noperator a = interpolate(u, N)\n'
        "\f-1 -1 -1\n1 -1 -1 # a comment\n-1 1 -1\n-1 -1 0.5\n"
    )
    return found


def main() -> None:
    folder = Path(sys.argv[1])
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    (folder / "nek.dict").write_text("".join(f'"{word}"\n' for word in sorted(words())))
    for number, seed in enumerate(seeds()):
        (folder / "corpus" / f"seed{number}").write_text(seed)


if __name__ == "__main__":
    main()
