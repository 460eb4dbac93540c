"""The statements of a Cython file, nested as its indentation nests them."""

import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

_FUNCTION = re.compile(r"(?:def|cp?def(?! (?:class|struct|enum|extern|union)\b)).*?(\w+)\(.*:$")
_ASSIGNMENT = re.compile(r"(?:for ([\w, ()]+?) (?:in|from) |([\w, ]+?) ?(?:[-+*/|&^%<>]*=)(?!=))")


@dataclass(eq=False)
class Statement:
    """A statement, which may span several lines, and the block that it opens."""

    path: Path
    lines: range
    #: On one line, without comments.
    code: str
    comment: str = ""
    parent: Statement | None = field(default=None, repr=False)
    block: list[Statement] = field(default_factory=list, repr=False)

    @cached_property
    def keyword(self) -> str:
        return re.split(r"\W", self.code, maxsplit=1)[0]

    @property
    def is_loop(self) -> bool:
        return self.keyword in ("for", "while")

    @cached_property
    def function(self) -> str | None:
        """The name of the function that it defines, if it does."""
        match = _FUNCTION.match(self.code)
        return match[1] if match else None

    @cached_property
    def calls(self) -> set[str]:
        """The names that it calls. One that follows a dot keeps the dot, and any `self`."""
        names = re.findall(r"((?:\bself)?\.?\w+)(?:\[[\w, ]+\])?\(", self.code)
        return set() if self.function else set(names)

    @cached_property
    def assigns(self) -> set[str]:
        """The plain variables that it sets."""
        match = None if self.keyword in ("if", "elif", "while") else _ASSIGNMENT.match(self.code)
        return names_in(match[1] or match[2]) if match else set()

    def subscripts(self) -> Iterator[tuple[str, list[str]]]:
        """Each array that it indexes, with the text of each index."""
        for match in re.finditer(r"([\w.]+)\[", self.code):
            indices, depth = [""], 0
            for character in self.code[match.end() :]:
                depth += (character in "([") - (character in ")]")
                if depth < 0:
                    break
                if character == "," and not depth:
                    indices.append("")
                else:
                    indices[-1] += character
            yield match[1], [index.strip() for index in indices]

    def walk(self) -> Iterator[Statement]:
        """Itself, and all that is nested in it."""
        yield self
        for statement in self.block:
            yield from statement.walk()

    def enclosing(self) -> Iterator[Statement]:
        """The statements that it is nested in, from the inside out."""
        if self.parent:
            yield self.parent
            yield from self.parent.enclosing()


def names_in(code: str) -> set[str]:
    return set(re.findall(r"(?<![\w.])[^\W\d]\w*", code))


def read(path: Path) -> list[Statement]:
    """Every statement of a file, in order. Python's tokenizer can split Cython too."""
    statements: list[Statement] = []
    open_blocks: list[Statement] = []
    tokens: list[tokenize.TokenInfo] = []
    comment = ""
    with tokenize.open(path) as file:
        for token in tokenize.generate_tokens(file.readline):
            if token.type == tokenize.INDENT:
                open_blocks.append(statements[-1])
            elif token.type == tokenize.DEDENT:
                open_blocks.pop()
            elif token.type == tokenize.COMMENT:
                comment = token.string if tokens else ""
            elif token.type == tokenize.NEWLINE and tokens:
                lines = range(tokens[0].start[0], token.end[0] + 1)
                parent = open_blocks[-1] if open_blocks else None
                statements.append(Statement(path, lines, _joined(tokens), comment, parent))
                if parent:
                    parent.block.append(statements[-1])
                tokens, comment = [], ""
            elif token.string.strip():
                tokens.append(token)
    return statements


def _joined(tokens: list[tokenize.TokenInfo]) -> str:
    code, end = "", tokens[0].start
    for token in tokens:
        spaced = token.start != end and code[-1] not in "([" and token.string not in ")]"
        code, end = code + " " * spaced + token.string, token.end
    return code
