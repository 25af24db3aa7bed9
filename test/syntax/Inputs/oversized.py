"""Writes files that each go past one limit into the current folder."""

from pathlib import Path


def ladder(template: str, steps: int) -> str:
    """One line per step; {1} is its number and {0} that of the step before."""
    return "".join(template.format(step, step + 1) + "\n" for step in range(steps))


FILES = {
    "bytes": " " * (4 << 20),
    "imports": 'import "import0.nek"',
    "parentheses": "let a = " + "(" * 100_000,
    "signs": "let a = " + "-" * 100_000 + "1",
    "powers": "let a = " + "2^" * 100_000 + "2",
    "indices": "let a = w" + "[0]" * 100_000,
    "lets": "let a0 = u\n" + ladder("let a{1} = a{0} + 1", 6000) + "operator o = a6000 * dx",
    "recursion": "def f(a) = a(a)\noperator o = f(f)",
    "steps": "def f0(a) = a * I\n"
    + ladder("def f{1}(a) = f{0}(a) + f{0}(a)", 60)
    + "operator o = f60(u)",
    "nodes": "param a0 : [64, 64]\n" + ladder("let a{1} = a{0} * a{0}", 9) + "operator o = a9",
    "entries": "param a : [65]\noperator o = outer(a, a)",
    "rank": "operator o = " + "[" * 9 + "1" + "]" * 9,
    "declarations": ladder("param p{0}", 1024),
    "parameters": "def f(" + ladder("a{0},", 256) + "b) = 1",
    "errors": ladder("const A{0} = 1 / 0", 1000),
}

for name, text in FILES.items():
    Path(f"{name}.nek").write_text(f'import "common.nek"\n{text}\n', "utf-8")
for level in range(70):
    Path(f"import{level}.nek").write_text(f'import "import{level + 1}.nek"\n', "utf-8")
