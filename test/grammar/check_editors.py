"""Checks the editors' syntax files against the compiler's tables, and on a sample.

usage: check_editors.py CHECKOUT
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# By Vim's group, without its "nek", in lower case.
SCOPES = {
    "comment": "comment.line.number-sign.nek",
    "declaration": "storage.type.nek",
    "function": "support.function.nek",
    "key": "support.type.property-name.nek",
    "keyword": "keyword.control.nek",
    "number": "constant.numeric.nek",
    "operator": "keyword.operator.nek",
    "string": "string.quoted.double.nek",
    "value": "support.constant.nek",
}

# Pieces of lines, each with its kind.
Line = list[tuple[str, str]]
SAMPLE: list[Line] = [
    [("import", "declaration"), (" ", ""), ('"a # dx.nek"', "string"), ('# "b" dx', "comment")],
    [("2.5e-3", "number"), ("*", "operator"), ("u2", ""), ("^", "operator"), (".5", "number")],
    [("gradient my_dx dx2 Dx (", ""), ("1.", "number"), ("<=", "operator"), ("7", "number")],
    [("shape ", ""), ("==", "operator"), (" reshape ", ""), ("=", "operator")],
]

PRINT_GROUPS = """
let s:lines = map(range(1, line('$')), {_, row -> map(range(1, len(getline(row))),
  \\ {_, column -> tolower(synIDattr(synID(row, column, 1), 'name')[3:])})})
call writefile([json_encode([&commentstring, s:lines])], 'groups.json')
"""


def compiler_names(root: Path) -> set[tuple[str, str]]:
    listed = subprocess.run(["list-names"], capture_output=True, text=True, check=True).stdout
    names = {(name, kind) for kind, name in map(str.split, listed.splitlines())}
    (keys,) = re.findall(
        r"kKeys = \{(.*?)\}", (root / "compiler/sema/BlockKeys.cpp").read_text(), re.S
    )
    return names | {(key, "key") for key in re.findall(r'"(\w+)"', keys)}


def colour_in_vim(folder: Path, lines: list[str]) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as work:
        Path(work, "sample.nek").write_text("\n".join(lines) + "\n")
        Path(work, "print.vim").write_text(PRINT_GROUPS)
        Path(work, "plugin").symlink_to(folder)
        start = "set runtimepath^=plugin | filetype plugin on | syntax on"
        vim = ["vim", "-N", "-u", "NONE", "-i", "NONE", "-n", "-es", "--cmd", start]
        subprocess.run([*vim, "-S", "print.vim", "-c", "quit", "sample.nek"], cwd=work, check=True)
        comment, groups = json.loads(Path(work, "groups.json").read_text())
    assert comment == "# %s", comment
    return list(groups)


def textmate_patterns(folder: Path) -> dict[str, str]:
    """By kind, in the order of the grammar that the extension's manifest names."""
    offers = json.loads((folder / "package.json").read_text())["contributes"]
    ((language,), (entry,)) = offers["languages"], offers["grammars"]
    assert language["extensions"] == [".nek"]
    assert entry["language"] == language["id"]
    settings = json.loads((folder / language["configuration"]).read_text())
    assert settings["comments"] == {"lineComment": "#"}
    grammar = json.loads((folder / entry["path"]).read_text())
    assert grammar["scopeName"] == entry["scopeName"]
    kinds = {scope: kind for kind, scope in SCOPES.items()}
    return {kinds[rule["name"]]: rule["match"] for rule in grammar["patterns"]}


def colour_as_textmate(patterns: dict[str, str], line: str) -> list[str]:
    """The leftmost match wins, and of those the first rule."""
    kinds = [""] * len(line)
    either = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items())
    for match in re.finditer(either, line):
        kinds[match.start() : match.end()] = [str(match.lastgroup)] * len(match[0])
    return kinds


def main(root: Path) -> None:
    names = compiler_names(root)
    vim = (root / "grammar/vim/syntax/nek.vim").read_text().replace("\\", "")
    patterns = textmate_patterns(root / "grammar/vscode")
    in_vim = re.findall(r"^syntax (?:keyword nek(\w+) (.*)|match nek(Key) /<%\((.*?)\))", vim, re.M)
    in_textmate = [
        (kind, words)
        for kind, pattern in patterns.items()
        for words in re.findall(r"^\\b\(\?:(.*?)\)", pattern)
    ]
    for lists in ([(a + c, b + d) for a, b, c, d in in_vim], in_textmate):
        known = {(name, kind.lower()) for kind, words in lists for name in re.split("[ |]", words)}
        assert known == names, f"missing: {names - known}; unknown to nekc: {known - names}"

    sample = SAMPLE + [[name, (" ", ""), ("=", "operator")] for name in sorted(names)]
    lines = ["".join(text for text, _ in line) for line in sample]
    from_vim = colour_in_vim(root / "grammar/vim", lines)
    for pieces, line, groups in zip(sample, lines, from_vim, strict=True):
        expected = [kind for text, kind in pieces for _ in text]
        assert groups == expected, ("Vim", line, groups)
        assert colour_as_textmate(patterns, line) == expected, ("VS Code", line)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
