"""What carries over from one block to the next: declarations, givens and named results."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from derive.errors import DeriveError
from derive.expressions.node import Node
from derive.expressions.nodes import Distribution, Equation, Symbol
from derive.expressions.walk import ordered_symbols
from derive.handouts.source.directives import Instruction, Request
from derive.kernel.transcript import Transcript
from derive.latex.macros.expansion import Macros
from derive.latex.meaning.declarations import read_declarations
from derive.latex.printing.write import latex
from derive.latex.scope import Scope
from derive.latex.syntax import Tree
from derive.rules.catalogue import Catalogue

NAMED = re.compile(r"@(\w(?:[\w-]*\w)?)")


@dataclass(frozen=True)
class Given:
    text: str
    key: str  # of what it speaks about: a later given with the same key takes its place
    left: frozenset[str]
    right: frozenset[str]
    result: Equation | None = None  # where it is a named result
    name: str | None = None
    is_law: bool = False  # it gives a distribution, by name or as in f(x; a) = ...
    variable: str | None = None  # the X of a density f_X

    def bears_on(self, stems: set[str]) -> bool:
        return (
            self.left <= stems or self.variable in stems or bool(self.right and self.right <= stems and not self.result)
        )


def _relation(text: str, tree: Tree, result: Equation | None, name: str | None) -> Given:
    left, right = tree.parts[:2] if tree.kind == "relation" else (tree, tree)
    left, right = (left, right) if left.stems else (right, left)  # 0 < p speaks about p
    given = Given(text, left.key, left.stems, right.stems, result, name)
    if tree.text != "=" or [part.kind for part in left.parts] != ["name", "group"]:
        return given
    head, arguments = left.parts
    if head.text in ("f", "p") and [item.kind for item in head.items] == ["name"] and head.items[0].stem.capital:
        return replace(given, is_law=True, variable=head.items[0].text)
    return replace(given, is_law=not {";", "|"}.isdisjoint(arguments.text))


def _distribution(text: str, tree: Tree) -> Given:
    r"""`X_1, \dots, X_n` and `X_i` are one sample."""
    (first, *others), law = tree.parts[0].parts, tree.parts[1]
    is_sample = first.kind == "name" and (others or any(item.kind == "name" for item in first.items))
    parameters = frozenset(part.text for part in law.walk() if part.kind == "name")
    return Given(text, f"{first.text}_#" if is_sample else first.key, first.stems, parameters, is_law=True)


class CarriedOver:
    def __init__(self, macros: Macros, notation: Mapping[str, str], rules: Catalogue) -> None:
        self.macros, self.notation, self.rules = macros, notation, rules
        self.lets: list[str] = []
        self.givens: dict[str, Given] = {}
        self.results: dict[str, Node] = {}
        self.sources: dict[str, list[Transcript]] = {}  # that each named result rests on
        self._parser = Scope(macros=macros)

    def enter(self, request: Request) -> None:
        self._own: set[str] = set()  # the keys of this block's givens
        for directive in request.all("let", "given", "forget"):
            with located([directive]):
                if directive.keyword == "let":
                    names = {declaration.name.key for declaration in read_declarations(directive.text, self.macros)}
                    self.givens = {key: each for key, each in self.givens.items() if not (each.result and key in names)}
                    self.lets = [text for text in self.lets if text != directive.text] + [directive.text]
                elif directive.keyword == "given":
                    self._give(self.filled(directive))
                elif directive.text:
                    stems = frozenset().union(*(self._stems(part.text) for part in directive.listed()))
                    self.givens = {
                        key: given
                        for key, given in self.givens.items()
                        if stems.isdisjoint({*given.left, given.variable})
                    }
                else:
                    self.lets, self.givens = [], {}

    def _give(self, text: str, result: Equation | None = None, name: str | None = None) -> None:
        tree = self._parser.parse(text)
        given = _distribution(text, tree) if tree.kind == "distributed" else _relation(text, tree, result, name)
        is_bound = tree.kind != "relation" or tree.text != "="
        place = text if is_bound and given.key in self._own else given.key  # a block's bounds on one thing all hold
        if place == given.key:
            self.givens = {key: other for key, other in self.givens.items() if other.key != given.key}
        self._own.add(given.key)
        self.givens[place] = given

    def name(self, name: str, result: Node, equations: Iterable[Equation], sources: list[Transcript]) -> None:
        self.results[name], self.sources[name] = result, sources
        for equation in equations:
            self._give(latex(equation), equation, name)

    def filled(self, directive: Instruction) -> str:
        """Its text, with each `@name` replaced by that result."""

        def result(match: re.Match[str]) -> str:
            if match[1] not in self.results:
                raise directive.part(*match.span()).error(f"no earlier result is named {match[1]!r}")
            value = self.results[match[1]]
            return latex(value) if isinstance(value, Distribution) else f"({latex(value)})"

        return NAMED.sub(result, directive.text)

    def _stems(self, text: str) -> frozenset[str]:
        return self._parser.parse(text).stems

    def relevant(self, texts: Iterable[str], unknowns: Iterable[str], request: Request) -> list[Given]:
        """The block's own givens, and the earlier ones that speak of its symbols but define no unknown."""
        own = {self.filled(directive) for directive in request.all("given")}
        sought = {self._parser.parse(text).key for text in unknowns}
        wanted = set().union(*map(self._stems, [*texts, *own]))
        chosen = {key for key, given in self.givens.items() if given.text in own}
        while more := {
            key: given for key, given in self.givens.items() if key not in chosen | sought and given.bears_on(wanted)
        }:
            chosen.update(more)
            wanted.update(*(given.left | given.right for given in more.values()))
        return [given for key, given in self.givens.items() if key in chosen]

    def model(self, unknowns: Sequence[str], has_prior: bool, request: Request) -> list[Given]:
        """The laws that speak of the unknowns, and what they need. A block with data of its own takes no others."""
        stems, own = frozenset().union(*map(self._stems, unknowns)), {*map(self.filled, request.all("given"))}
        priors = [given for given in self.givens.values() if given.is_law and given.left <= stems]
        others = [given for given in self.givens.values() if given not in priors and not given.result]
        reached = stems.union(*(given.left for given in others if not given.is_law and given.right & stems))
        data = [given for given in others if given.is_law and given.right & reached]
        laws = [*([given for given in data if given.text in own] or data), *priors * has_prior]
        needed = self.relevant([*unknowns, *(given.text for given in laws)], unknowns, request)
        return [given for given in self.givens.values() if given in laws or (given in needed and given not in data)]

    def scope(self, givens: Iterable[Given]) -> Scope:
        """A new scope, so that what one block inferred binds no other, except through a result that it uses."""
        scope = Scope(self.lets, self.macros)
        declared = {symbol.name for symbol in scope.declared}
        symbols: list[Symbol] = ordered_symbols(*(given.result for given in givens if given.result))
        scope.adopt(symbol for symbol in symbols if symbol.name not in declared)
        self.respell(scope)
        return scope

    def respell(self, scope: Scope) -> None:
        for sign, spelling in self.notation.items():
            if sign != "layout":
                setattr(scope.notation, sign, spelling)


@contextmanager
def located(directives: list[Instruction]) -> Iterator[None]:
    """Gives an error its place in the handout: in the directive whose text it is about, or else in the first."""
    try:
        yield
    except DeriveError as error:
        inner = error.place
        if not (inner and inner.file):
            holding = [d for d in directives if inner and inner.text and d.text.endswith(inner.text)]
            about = min(holding, key=lambda directive: len(directive.text), default=None)
            error.place = (about or directives[0]).place
            if about and inner:
                start = about.place.end - len(inner.text)
                error.place = replace(about.place, start=start + inner.start, end=start + inner.end)
        raise
