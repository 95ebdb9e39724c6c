"""The syntax tree: what was written, before shapes and meaning."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import count
from typing import NamedTuple

from derive.errors import Place

_SERIALS = count()
STATEMENTS = ("relation", "system", "either", "implies", "distributed", "independent")  # kinds of tree


class Stem(NamedTuple):
    """A letter or word with its font and accents, but without scripts."""

    letter: str
    tex: str  # as the author spelled it
    bold: bool = False
    accents: tuple[str, ...] = ()  # the innermost first

    @property
    def name(self) -> str:
        r"""One spelling for all that mean the same: `\hat{\mathbf{c}}` for `\bm{\hat c}` too."""
        name = self.letter
        if self.bold:
            name = rf"\mathbf{{{name}}}" if len(name) == 1 else rf"\boldsymbol{{{name}}}"
        for accent in self.accents:
            name = f"{accent}{{{name}}}"
        return name

    @property
    def is_word(self) -> bool:
        return self.letter.startswith((r"\mathrm", r"\text"))

    @property
    def capital(self) -> bool:
        return (
            not self.is_word
            and self.letter.rstrip("}").rpartition("{")[2].removeprefix("\\").removeprefix("var")[:1].isupper()
        )


class Tree:
    r"""One construct, of one of these kinds. Trees are never changed once they are parsed.

    number, label, dots       leaves; a label is a word or sign in a script
    name                      `stem`, with the scripts that may be part of it: "sub" and "tag" (as in x^{(i)} and x^*)
    sub, tag                  the items of a script; `text` is its spelling, with a # for each item
    add, neg, frac, binom     arithmetic
    mul                       factors, with a "times" leaf wherever a sign was written between them
    hadamard, kronecker, oslash
    pow, transpose, prime     `text` is the author's sign for a transpose
    entry                     an expression and its "sub"
    group                     items in brackets; `text` is the opening bracket, then the separators
    bars, norm, matrix, row   a norm's `text` is its subscript
    call                      the operator `text`, spelled `tex`, on its argument and perhaps a subscript
    sum, prod                 body, lower limit, upper limit; a missing limit is "empty"
    derivative                a function and one variable; `text` is the sign, and "T" follows it for a row variable
    differential              \mathrm{d} and its operand
    accent                    the accent `text` over more than a letter
    relation                  two sides and the sign `text`
    system, either, implies   statements
    distributed, independent  statements about laws, whose groups of variables are "items"
    integral, limit           body, variable, and any limits; so too "evaluated", for F|_{x=a} and [F]_a^b
    extremum, cases           max(a, b); and values, each before its condition
    opaque                    what has no value here: `text` is its LaTeX, with a # for each of its parts
    """

    stem: Stem
    tex = ""
    sizes: Tree | None = None  # the subscript that gives its shape, as in X_{n \times p}

    def __init__(self, kind: str, parts: tuple[Tree, ...], source: str, start: int, end: int, text: str = "") -> None:
        self.kind, self.parts, self.text = kind, parts, text
        self.source, self.start, self.end = source, start, end
        self.plain = kind == "name" and not parts  # a name with no script
        self.serial = next(_SERIALS)  # kept by its copies, so that they count as the same piece of text

    def __repr__(self) -> str:
        return self.key

    @property
    def place(self) -> Place:
        return Place(self.source, self.start, self.end)

    @property
    def written(self) -> str:
        return " ".join(self.source[self.start : self.end].split())

    @cached_property
    def key(self) -> str:
        """The same for formulas that differ only in place and spelling."""
        if self.kind in ("number", "label") or (self.kind == "name" and not self.parts):
            return self.text
        text = "" if self.kind in ("transpose", "sub", "times") else self.text
        return f"{self.kind}{text}({' '.join(part.key for part in self.parts)})"

    @cached_property
    def stems(self) -> frozenset[str]:
        """The canonical stems of the names in it, but not of those in their scripts."""
        if self.kind == "name":
            return frozenset((self.text,))
        return frozenset().union(*[part.stems for part in self.parts])

    @cached_property
    def leaves(self) -> frozenset[int]:
        """The serials of its letters, numbers and labels, each of which a reading must account for."""
        return frozenset([part.serial for part in self.walk() if part.kind in ("name", "number", "label")])

    @cached_property
    def items(self) -> list[Tree]:
        """The items of all a name's scripts."""
        return [item for script in self.parts for item in script.parts]

    @cached_property
    def spellings(self) -> dict[object, str]:
        """A name's LaTeX, kept for each choice of which items are indices."""
        return {}

    def part(self, kind: str) -> Tree | None:
        return next((part for part in self.parts if part.kind == kind), None)

    def walk(self) -> Iterator[Tree]:
        stack = [self]
        while stack:
            tree = stack.pop()
            yield tree
            stack += tree.parts[::-1]

    def having(self, *parts: Tree) -> Tree:
        """The same construct, in the same place, with other parts."""
        other = Tree(self.kind, parts, self.source, self.start, self.end, self.text)
        other.tex, other.sizes, other.serial = self.tex, self.sizes, self.serial
        if self.kind == "name":
            other.stem = self.stem
        return other

    def with_stem(self, stem: Stem) -> Tree:
        """The same name, in the same place, with another letter, font or accent."""
        other = self.having(*self.parts)
        other.stem, other.text = stem._replace(tex=stem.name), stem.name
        return other


def spanning(kind: str, *parts: Tree, text: str = "") -> Tree:
    """A tree that reaches from its first part to its last."""
    first, last = parts[0], parts[-1]
    end = max(first.end, last.end) if last.source is first.source else first.end
    return Tree(kind, parts, first.source, first.start, end, text)


def letter(text: str, at: Tree) -> Tree:
    """A plain name that was not written as one, in the place of `at`."""
    name = Tree("name", (), at.source, at.start, at.end, text)
    name.stem = Stem(text, text)
    return name


def equation(left: Tree, right: Tree) -> Tree:
    return spanning("relation", left, right, text="=")


def unbracketed(tree: Tree) -> Tree:
    while tree.kind == "group" and tree.text in ("(", "[", r"\{", "{"):
        tree = tree.parts[0]
    return tree


def operands(tree: Tree) -> Iterator[Tree]:
    """The tree and all parts of its value: no script, no limit of a sum and no variable of a derivative."""
    yield tree
    if tree.kind not in ("name", "sub"):
        for part in tree.parts[:1] if tree.kind in ("sum", "prod", "derivative") else tree.parts:
            yield from operands(part)


def names(tree: Tree) -> Iterator[Tree]:
    """The names in reading order, but not those in scripts or below a sum."""
    stack = [tree]
    while stack:
        tree = stack.pop()
        if tree.kind == "name":
            yield tree
        elif tree.kind != "sub":
            stack += tree.parts[:1] if tree.kind in ("sum", "prod") else tree.parts[::-1]


def has(tree: Tree, *kinds: str) -> bool:
    return any(part.kind in kinds for part in tree.walk())


def rewritten(tree: Tree, change: Callable[[Tree], Tree | None]) -> Tree:
    """The tree with each outermost part that `change` has an answer for replaced."""
    if (new := change(tree)) is not None:
        return new
    parts = [rewritten(part, change) for part in tree.parts]
    return tree if all(new is old for new, old in zip(parts, tree.parts, strict=True)) else tree.having(*parts)


def is_whole_space(space: Tree, variable: Tree) -> bool:
    r"""Whether a set is that of all the variable's values: \mathbb{R}^d, \Omega, or \mathcal{X} for x."""
    space = unbracketed(space)
    if space.kind == "mul" and space.parts[1].kind == "group":  # as in \mathcal{A}(s)
        space = space.parts[0]
    if (space.parts[0] if space.kind == "pow" else space).key in (r"\mathbb{R}", r"\Omega"):
        return True
    letters = [
        each.stem.letter.rstrip("'}").rpartition("{")[2] for each in (space, *names(variable)) if each.kind == "name"
    ]
    return (
        space.kind == "name"
        and not space.parts
        and space.stem.capital
        and letters[0].lower() in map(str.lower, letters[1:])
    )
