"""Writes dialect.md and passes.md, from the pages that the build generates with mlir-tblgen.

usage: generate_reference.py BUILD_FOLDER [OUTPUT_FOLDER]
"""

import re
import sys
from pathlib import Path

DOCS = Path(__file__).resolve().parent
NOTICE = "<!-- Made from the .td files by `python3 docs/generate_reference.py build`. -->"

# By folder of compiler/, in the order that their passes run.
PASS_GROUPS = {"transforms": "For every target", "cpu": "For CPUs", "gpu": "For GPUs"}

DIALECT_INTRODUCTION = """# The nir dialect

NektarIR is what nekc's [passes](passes.md) work on, and can also be written by hand:

```sh
nekc helmholtz.mlir --emit shared    # llvm.emit_c_interface exports _mlir_ciface_helmholtz
```

The tests have whole programs: a [backward transform](../test/numerics/Inputs/bwd.mlir), and the
Helmholtz operator [on a block](../test/numerics/Inputs/helmholtz.mlir) and
[as a loop over elements](../test/numerics/Inputs/helmholtz-elements.mlir)."""

PASSES_INTRODUCTION = """# The passes

These take [NektarIR](dialect.md) to the LLVM dialect, and are listed in the order that they run.
`nekc --print-pipeline` prints those that a compilation takes. `nir-opt` runs any of them alone:

```sh
nekc poisson.nek --emit forms -o - | nir-opt --nir-choose-algorithm=algorithm=points
```"""

MAX_SYNTAX_LINE = 96

# From ODS's assembly format to what a user writes.
SYNTAX_RULES = [
    (r"`` ?|\^", ""),
    (r"custom<Close>\(attr-dict\)", "]"),
    (r"custom<Scale>\(scale\)", "number"),
    (r"custom<DynamicIndexList>\(.*?\)", "offsets"),
    (r"functional-type\(operands, results\)", "(types) -> (types)"),
    (r"(qualified\()?type\(%?\w+\)(?(1)\))", "type"),
    (r"`([A-Z]\w+)` +`:`", r"\1:"),
    (r"\(`(\w+)` \1\)", r"\1"),
    (r"attr-dict|`", ""),
    (r"\s+", " "),
    (r"(?<=[(\[]) | (?=[)\],])", ""),
]
SUMMARY_RULE = (r"^_([^\n]*)_$", r"\1.")
# These drop what only the C++ code needs.
PAGE_RULES = [
    (r"^#### .*", ""),
    (r"^(Traits|Interfaces|Effects): [^\n]*", ""),
    (r" \(::nekc::nir::\w+\)$", ""),
    (r"^Syntax:\n\n```.*?```$|^Syntax: `[^\n]*", ""),
    # A type's summary is just its name, for the verifiers' messages.
    (r"^_\w+_$", ""),
    SUMMARY_RULE,
]
OPERAND_RULES = [("variadic of", "list of:"), ("64-bit float", "f64")]


def rewrite(text: str, rules: list[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE | re.DOTALL)
    return text


def tidy_entry(text: str) -> str:
    """The section of one operation, type or attribute."""
    table = text.partition("#### Operands:")[2].partition("####")[0]
    operands = dict(re.findall(r"^\| `(\w+)` \| (.*) \|$", table, re.MULTILINE))

    def syntax(match: re.Match[str]) -> str:
        marked = re.sub(r"\$(\w+)", lambda name: "%" * (name[1] in operands) + name[1], match[1])
        line = rewrite(marked, SYNTAX_RULES).strip()
        if len(line) > MAX_SYNTAX_LINE:
            line = re.sub(r" ?(\(?[A-Z]\w+:)", r"\n    \1", line)
        return f"```\n{line}\n```"

    def mnemonic(match: re.Match[str]) -> str:
        name = re.sub(r"\B([A-Z])", r"_\1", match[1]).lower()
        return f"### `{'!' if match[2] == 'Type' else '#'}nir.{name}`"

    text = re.sub(r"Syntax:\n\n```\noperation ::= (.*?)```", syntax, text, flags=re.DOTALL)
    text = re.sub(r"### (\w+)(Type|Attr)\b", mnemonic, text)
    rows = "".join(f"| `%{name}` | {kind} |\n" for name, kind in operands.items())
    if rows:
        rows = f"| Operand | Type |\n|---|---|\n{rows}"
    return f"{rewrite(text, PAGE_RULES)}\n\n{rewrite(rows, OPERAND_RULES)}\n"


def dialect_page(text: str) -> str:
    description = text[: text.index("[TOC]")].split("_\n", 1)[1]
    _, *pieces = re.split(r"^## (.*)$", text, flags=re.MULTILINE)
    sections = dict(zip(pieces[::2], pieces[1::2], strict=True))
    parts = [DIALECT_INTRODUCTION, description]
    for title in ("Types", "Attributes", "Operations"):
        entries = re.split(r"^(?=### )", sections[title], flags=re.MULTILINE)
        parts += [f"## {title}", *map(tidy_entry, entries)]
    return "\n\n".join(parts)


def option_table(match: re.Match[str]) -> str:
    rows = re.sub(r"^-(\S+) *: (.*)$", r"| `\1` | \2 |", match[1], flags=re.MULTILINE)
    return f"| Option | Meaning |\n|---|---|\n{rows}"


def passes_page(generated: Path) -> str:
    parts = [PASSES_INTRODUCTION]
    for folder, title in PASS_GROUPS.items():
        text = (generated / f"{folder}.md").read_text("utf-8")
        text = rewrite(text, [SUMMARY_RULE])
        text = re.sub(r"#### Options\n\n```\n(.*?)```", option_table, text, flags=re.DOTALL)
        _, *pieces = re.split(r"### `-(.*)`", text)
        passes = dict(zip(pieces[::2], pieces[1::2], strict=True))
        source = (DOCS.parent / "compiler" / folder / "Passes.td").read_text("utf-8")
        parts.append(f"## {title}")
        parts += [f"### `--{name}`{passes[name]}" for name in re.findall(r'Pass<"(.*?)"', source)]
    return "\n\n".join(parts)


def main(build: Path, output: Path = DOCS) -> None:
    generated = build / "generated" / "docs"
    pages = {
        "dialect.md": dialect_page((generated / "dialect.md").read_text("utf-8")),
        "passes.md": passes_page(generated),
    }
    for name, text in pages.items():
        page = re.sub(r"\n{3,}", "\n\n", f"{NOTICE}\n\n{text.strip()}\n")
        (output / name).write_text(page, "utf-8")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
