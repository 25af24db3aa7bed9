"""Checks that the EBNF and nekc's parser describe one language.

usage: check_grammar.py GRAMMAR TOKEN_TABLE

Both must have the same fixed tokens. Random sentences of the grammar must parse, and
on sentences with one token changed the two must agree.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

SENTENCES = 400
MUTANTS = 3000 if os.environ.get("NEKC_LONG_TESTS") == "1" else 120

EXAMPLES = {
    "name": ["a", "_b2", "constant", "On", "nodes", "e5"],
    "number": ["0", "007", "1.", ".5", "2.5e-3", "1E+2", "3.e4"],
    "string": ['""', '"a b.nek"', '"#é"'],
}
SEPARATORS = [" ", " ", "\n", "\t", "\r\n", " # const (\n"]


@dataclass(frozen=True)
class Node:
    """A choice, sequence, option, repeat, rule, literal or pattern."""

    kind: str
    parts: tuple["Node", ...] = ()
    text: str = ""


def read_grammar(text: str) -> dict[str, Node]:
    text = re.sub(r"\(\*.*?\*\)", "", text, flags=re.DOTALL)
    tokens = re.findall(r'\? .* \?|"[^"]*"|\w+|\S', text)[::-1]

    def separated(kind: str) -> Node:
        parts = []
        while True:
            parts.append(separated("sequence") if kind == "choice" else item())
            if tokens[-1] != ("|" if kind == "choice" else ","):
                return Node(kind, tuple(parts))
            tokens.pop()

    def item() -> Node:
        token = tokens.pop()
        if token in "([{":
            inner = separated("choice")
            tokens.pop()
            return Node({"(": "sequence", "[": "option", "{": "repeat"}[token], (inner,))
        if token[0] in '"?':
            return Node("literal" if token[0] == '"' else "pattern", text=token[1:-1].strip())
        return Node("rule", text=token)

    rules = {}
    while tokens:
        name, _ = tokens.pop(), tokens.pop()
        rules[name] = separated("choice")
        tokens.pop()
    return rules


def literals(node: Node) -> set[str]:
    return {node.text} if node.kind == "literal" else set().union(*map(literals, node.parts))


class Language:
    def __init__(self, rules: dict[str, Node]) -> None:
        self.rules = rules
        self.fixed = set().union(*map(literals, rules.values()))
        self.random = random.Random(1)

    def generate(self, node: Node, depth: int = 0) -> list[str]:
        """Deep down it takes the first choice and skips options, so that it ends."""
        if node.kind == "literal":
            return [node.text]
        if node.text in EXAMPLES:
            return [self.random.choice(EXAMPLES[node.text])]
        if node.kind == "rule":
            return self.generate(self.rules[node.text], depth + 1)
        parts = node.parts
        if node.kind == "choice":
            parts = (self.random.choice(parts) if depth < 14 else parts[0],)
        elif node.kind != "sequence":
            count = sum(self.random.random() < 1.2 / (depth + 2) for _ in range(2))
            parts *= count if node.kind == "repeat" else min(count, 1)
        return [token for part in parts for token in self.generate(part, depth)]

    def sentence(self) -> list[str]:
        tokens = self.generate(self.rules["declaration"])
        return tokens + self.random.choice([[], [";"]])

    def mutant(self) -> list[str]:
        tokens = self.sentence()
        choices = sorted(self.fixed) + [examples[0] for examples in EXAMPLES.values()]
        start = self.random.randrange(len(tokens))
        removed, added = self.random.choice([(1, 0), (0, 1), (1, 1)])
        tokens[start : start + removed] = self.random.sample(choices, added)
        return tokens

    def contains(self, tokens: list[str]) -> bool:
        def matches(node: Node, token: str) -> bool:
            if node.kind == "literal":
                return token == node.text
            return token not in self.fixed and re.fullmatch(node.text, token) is not None

        @cache
        def ends(node: Node, start: int) -> set[int]:
            """Where a match that starts here can end."""
            if node.kind in ("literal", "pattern"):
                found = start < len(tokens) and matches(node, tokens[start])
                return {start + 1} if found else set()
            if node.kind == "rule":
                return ends(self.rules[node.text], start)
            if node.kind == "sequence":
                reached = {start}
                for part in node.parts:
                    reached = {end for middle in reached for end in ends(part, middle)}
                return reached
            once = {end for part in node.parts for end in ends(part, start)}
            if node.kind == "repeat":
                once = {end for middle in once for end in ends(node, middle)}
            return once if node.kind == "choice" else once | {start}

        return len(tokens) in ends(self.rules["file"], 0)

    def parser_errors(self, tokens: list[str]) -> str:
        text = "".join(token + self.random.choice(SEPARATORS) for token in tokens)
        with tempfile.NamedTemporaryFile(suffix=".nek") as file:
            Path(file.name).write_text(text, "utf-8")
            command = ["nekc", file.name, "--emit", "ast", "-o", "-"]
            nekc = subprocess.run(command, capture_output=True, text=True, check=False)
        assert nekc.returncode == (1 if nekc.stderr else 0), (text, nekc)
        return nekc.stderr


def main(grammar: Path, token_table: Path) -> None:
    language = Language(read_grammar(grammar.read_text("utf-8")))
    entry = r'^(?:DECLARATION|KEYWORD|PUNCTUATION)\(\w+, "(.+)"\)'
    spellings = set(re.findall(entry, token_table.read_text("utf-8"), re.MULTILINE))
    assert spellings == language.fixed, spellings ^ language.fixed

    sentences = [language.sentence() for _ in range(SENTENCES)]
    assert all(map(language.contains, sentences))
    tokens = [token for sentence in sentences for token in sentence]
    assert language.fixed <= set(tokens), language.fixed - set(tokens)
    errors = language.parser_errors(tokens)
    assert not errors, errors

    for _ in range(MUTANTS):
        tokens = language.mutant()
        errors = language.parser_errors(tokens)
        assert language.contains(tokens) == (not errors), (" ".join(tokens), errors)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
