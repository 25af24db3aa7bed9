"""Checks that a page's excerpts of nekc's output are what nekc prints for the page's source.

usage: check_levels.py PAGE [NEKC_OPTION...]

The source is the block that opens with ```nek NAME.nek. An excerpt is any other block with
nekc's arguments after its language, as in ```mlir --emit forms. Its lines must occur in that
order. `...` stands for any text, and `%name` for any value, the same one throughout the excerpt.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from check_pages import CODE_BLOCK, line_of

# FileCheck would read a bracket before a value as the start of a variable.
SPECIAL = re.compile(r"\.\.\.|%\w+|\[")


def directives(excerpt: str) -> str:
    """The excerpt for FileCheck, line for line."""
    seen: set[str] = set()

    def pattern(match: re.Match[str]) -> str:
        text = match[0]
        if text == "...":
            return "{{.*}}"
        if text == "[":
            return r"{{\[}}"
        is_new = text not in seen
        seen.add(text)
        return f"[[{text[1:]}:%[a-z0-9_]+]]" if is_new else f"[[{text[1:]}]]"

    lines = (line.strip() for line in excerpt.splitlines())
    return "\n".join(
        "" if line == "..." else f"CHECK: {SPECIAL.sub(pattern, line)}" for line in lines
    )


def matches(excerpt: re.Match[str], source: Path, options: list[str]) -> bool:
    arguments = excerpt["info"].split()[1:]
    if "--emit" in arguments:
        arguments += ["-o", "-"]
    output = subprocess.check_output(["nekc", *arguments, str(source), *options])
    # The padding makes FileCheck's line numbers those of the page.
    checks = source.with_name("excerpt")
    checks.write_text("\n" * line_of(excerpt) + directives(excerpt["code"]), "utf-8")
    command = ["FileCheck", "--dump-input=never", str(checks)]
    return subprocess.run(command, input=output, check=False).returncode == 0


def main(page: Path, options: list[str]) -> int:
    blocks = [b for b in CODE_BLOCK.finditer(page.read_text("utf-8")) if " " in b["info"]]
    (form,) = (block for block in blocks if block["info"].startswith("nek "))
    excerpts = [block for block in blocks if block is not form]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, form["info"].split()[1])
        source.write_text(form["code"], "utf-8")
        stale = [excerpt for excerpt in excerpts if not matches(excerpt, source, options)]
    for excerpt in stale:
        print(f"{page}:{line_of(excerpt)}: nekc does not print this excerpt")
    return 1 if stale or not excerpts else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
