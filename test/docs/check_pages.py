"""Checks Markdown pages: their ```nek blocks compile, and their relative links resolve.

usage: check_pages.py PAGE...

Each block is compiled as a file of its own. One that opens with ```nek NAME.nek is
saved under that name, and later blocks of the page can import it.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

CODE_BLOCK = re.compile(r"^ *```(?P<info>.*)\n(?P<code>(?:.*\n)*?) *```$", re.MULTILINE)
INLINE_CODE = re.compile(r"`[^`\n]*`")
HEADING = re.compile(r"^#+ +(.*)$", re.MULTILINE)
RELATIVE_LINK = re.compile(r"\]\((?!\w+:)(?P<target>[^)\s]+)")


def line_of(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


def prose(page: Path) -> str:
    """The page with its code blocks blanked, line numbers kept."""
    return CODE_BLOCK.sub(lambda block: "\n" * block[0].count("\n"), page.read_text("utf-8"))


def anchors(page: Path) -> set[str]:
    """The headings' anchors, as GitHub spells them."""
    titles = HEADING.findall(prose(page))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page: Path) -> Iterator[str]:
    for link in RELATIVE_LINK.finditer(INLINE_CODE.sub("", prose(page))):
        name, _, anchor = link["target"].partition("#")
        target = page.parent / name if name else page
        if not target.exists():
            yield f"{page}:{line_of(link)}: no file {name}"
        elif anchor and target.suffix == ".md" and anchor not in anchors(target):
            yield f"{page}:{line_of(link)}: no heading #{anchor} in {target.name}"


def broken_examples(page: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        for block in CODE_BLOCK.finditer(page.read_text("utf-8")):
            language, _, name = block["info"].partition(" ")
            if language != "nek":
                continue
            source = name or "example.nek"
            # The padding makes nekc's line numbers those of the page.
            Path(folder, source).write_text("\n" * line_of(block) + block["code"], "utf-8")
            command = ["nekc", source, "-o", "example.o"]
            nekc = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            if nekc.returncode != 0:
                yield f"{page}:{line_of(block)}: the example does not compile\n{nekc.stderr}"


def main(pages: list[Path]) -> int:
    faults = [fault for page in pages for fault in (*broken_links(page), *broken_examples(page))]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]]))
