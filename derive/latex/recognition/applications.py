"""A name before a bracket, taken apart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.latex.meaning.declarations import primed
from derive.latex.meaning.table import never, spelling
from derive.latex.meaning.usage import core
from derive.latex.parsing.scripts import primes_as_letters
from derive.latex.syntax import Tree, letter


class Application(NamedTuple):
    name: Tree
    bracket: Tree
    primes: int = 0

    @property
    def separators(self) -> list[str]:
        return self.bracket.text.split()[1:]

    def sides(self, *signs: str) -> tuple[Sequence[Tree], Sequence[Tree]]:
        """The items before the first of these separators, and those after it."""
        cut = next((k + 1 for k, sign in enumerate(self.separators) if sign in signs), len(self.bracket.parts))
        return self.bracket.parts[:cut], self.bracket.parts[cut:]

    @property
    def of(self) -> Sequence[Tree]:
        return self.sides("|", ";")[0]

    @property
    def given(self) -> Sequence[Tree]:
        return self.sides(";")[0][len(self.of) :]

    @property
    def spelled(self) -> str:
        return spelling(self.name, never)

    @classmethod
    def at(cls, first: Tree, second: Tree) -> Application | None:
        """Of two factors side by side. The second may have scripts."""
        primes = 0
        while first.kind == "prime":
            primes, first = primes + 1, first.parts[0]
        if first.kind == "pow" and first.parts[0].text == r"\chi":
            first = first.parts[0]
        if first.key == "1":
            first = letter("1", first)
        bracket = core(second)
        is_call = first.kind == "name" and bracket.kind == "group" and bracket.text.split()[0] in ("(", "[", r"\{")
        return cls(first, bracket, primes) if is_call else None

    @classmethod
    def whole(cls, tree: Tree) -> Application | None:
        is_pair = tree.kind == "mul" and len(tree.parts) == 2 and tree.parts[1].kind == "group"
        return cls.at(*tree.parts) if is_pair else None


def applications(tree: Tree) -> Iterator[Application]:
    for part in tree.walk():
        if part.kind == "mul":
            yield from filter(None, map(Application.at, part.parts, part.parts[1:]))


def made(kind: str, at: Tree, *parts: Tree, text: str = "", tex: str = "") -> Tree:
    """A construct in the place of `at`."""
    tree = Tree(kind, parts, at.source, at.start, at.end, text)
    tree.tex = tex
    return tree


def word_of(name: Tree) -> str:
    r"""Its letters without their font: "KL" for \mathrm{KL}."""
    return name.stem.letter.rstrip("}").rpartition("{")[2]


def as_name(item: Tree) -> Tree:
    """In a law, a prime is part of a name."""
    if item.kind != "prime":
        return item
    base = as_name(item.parts[0])
    return item if base.kind != "name" else primes_as_letters(item.having(base)) if base.plain else primed(base)


def is_name(item: Tree) -> bool:
    return as_name(item).kind == "name"


def number(at: Tree, value: int) -> Tree:
    return made("number", at, text=str(value))


def member_of(name: Tree, index: Tree) -> Tree:
    return name.with_stem(name.stem._replace(accents=())).having(made("sub", name, index, text="#"))
