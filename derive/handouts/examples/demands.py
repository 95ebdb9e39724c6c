"""All that the numbers of a worked example must meet."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations_with_replacement
from typing import Literal

from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, neg, size, zero
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts
from derive.expressions.walk import fresh_index, substitute, subterms
from derive.handouts.examples.arrays import Indices
from derive.handouts.examples.data import Datum, data_in
from derive.handouts.examples.exact_values import EVALUATED, NoValue, Numbers, index_of, key_of
from derive.handouts.examples.truth import PROPERTIES, holds, instances
from derive.latex.printing.unicode import to_unicode
from derive.latex.printing.write import latex

Source = Literal[
    "declaration",
    "given",
    "domain",
    "values",
    "support",
    "custom",
    "proviso",
    "result",
    "kink",
    "function",
    "problem",
    "constraint",
]
_IN_WORDS = {
    "integer": "a whole number",
    "binary": "0 or 1",
    "probability": "between 0 and 1",
    "simplex": "positive with the sum 1",
}
_BROKEN = {
    "given": "these numbers do not satisfy the given {}",
    "support": "these numbers lie outside the likelihood's support, where {}",
    "domain": "{origin} needs that {}, and at these numbers that fails",
    "values": "these data lie outside the support of {origin}, where {}",
    "proviso": "these numbers do not meet the result's proviso that {}",
    "kink": "the function has a kink at these numbers, and so no derivative",
    "function": "these numbers give a function two values at one point",
    "problem": "at these numbers the result does not satisfy {}",
    "constraint": "at these numbers the result does not satisfy the constraint {}",
}


@dataclass(eq=False)
class Demand:
    """A statement that must hold, or an expression that must have a value. A "custom" one may be given up."""

    statement: Node
    source: Source
    data: list[Datum] = field(default_factory=list)  # that it depends on
    counts: dict[Node, Node] = field(default_factory=dict)  # how far each free index runs
    origin: Node | None = None  # the distribution that asks for it

    def failure(self, numbers: Numbers) -> tuple[Indices, str] | None:
        """Where it fails and, if a part has no value, why."""
        for at in instances(self.counts, numbers):
            try:
                if not holds(self.statement, numbers, at):
                    return at, ""
            except NoValue as error:
                if not (self.counts and "no member" in str(error)):  # x_i < x_{i+1} says nothing of the last
                    return at, str(error)
        return None

    def error(self, cause: str) -> DeriveError:
        statement = self.statement
        said = to_unicode(latex(statement.args[0] if type(statement) is n.HasProperty else statement))
        if cause:
            message = f"{'the result' if self.source == 'result' else said} has no value at these numbers: {cause}"
        elif self.source == "declaration":
            message = f"{said} is declared {statement.data[0]}, and at these numbers it is not"
        else:
            said = f"{said} is {_IN_WORDS.get(statement.name, statement.name)}" if hasattr(statement, "name") else said
            message = _BROKEN[self.source].format(said, origin=self.origin and to_unicode(latex(self.origin)))
        typed = [datum.directive.place for datum in self.data if datum.directive]
        return DeriveError(message, typed[0] if typed else None)


def declared(nodes: Sequence[Node]) -> Iterator[Demand]:
    """The properties of every symbol in the nodes, also of those that have definitions or are solved for."""
    parts = [part for node in nodes for part in subterms(node)]
    heads = {part.arg for part in parts if isinstance(part, n.Member | n.Apply)}
    for part in dict.fromkeys(parts):
        symbol = part.arg if isinstance(part, n.Member | n.Apply) and not any(part.data) else part
        if isinstance(symbol, n.Symbol) and part not in heads:
            yield from (
                Demand(n.HasProperty(p, part), "declaration") for p in sorted(symbol.properties & {*PROPERTIES})
            )


def smoothness(derivative: Node) -> Iterator[Demand]:
    """The sign of 0 stands for a slope only where it makes no difference, as in that of x|x|."""
    for part in dict.fromkeys(subterms(derivative)):
        if type(part) is n.Call and part.name == "sign":
            away = n.Comparison(r"\ne", part.arg, zero(part.shape))
            sides = (substitute(derivative, {part: slope}) for slope in (ONE, neg(ONE)))
            is_whole = part.scalar and part.symbols <= derivative.symbols
            yield Demand(n.Either(away, n.Equation(*sides)) if is_whole else away, "kink")


def single_values(data: Sequence[Datum]) -> Iterator[Demand]:
    """Where x_1 and x_2 are equal, so are f(x_1) and f(x_2)."""
    keys = {datum.key for datum in data}
    applied = [datum.written for datum in data if type(datum.written) is n.Apply and datum.key.args[1] in keys]
    for first, second in combinations_with_replacement(applied, 2):
        other = substitute(second, {index_of(second) or second: fresh_index(first, second)})
        if (first.args[0], first.data, first.args[1].shape) == (other.args[0], other.data, other.args[1].shape):
            yield Demand(n.Implies(n.Equation(first.args[1], other.args[1]), n.Equation(first, other)), "function")


def workable(demands: Sequence[Demand], definitions: Mapping[Node, Node], data: list[Datum]) -> list[Demand]:
    """Those that speak of numbers, as E[x] = 0 does not. `data` takes in any further symbols that they need."""
    kept: dict[Node, Demand] = {}
    for demand in demands:
        for statement in conjuncts(demand.statement):
            parts = list(opened(statement, definitions))
            if statement in kept or not all(isinstance(part, EVALUATED) for part in parts):
                continue
            if any(type(part) is n.HasProperty and part.name not in PROPERTIES for part in parts):
                continue
            try:
                needed = data_in([statement], definitions, data)
            except DeriveError:
                continue
            counted = {datum.key: size(datum.count) for datum in needed if datum.count}
            counts = _counts(statement, parts, counted)
            if counts is not None:
                data += [datum for datum in needed if datum not in data]
                kept[statement] = Demand(statement, demand.source, needed, counts, demand.origin)
    return list(kept.values())


def opened(node: Node, definitions: Mapping[Node, Node]) -> Iterator[Node]:
    """Its parts, and those of the meanings of the names in it."""
    seen, stack = set(), [node]
    while stack:
        for part in subterms(stack.pop()):
            yield part
            if part in definitions and part not in seen:
                seen.add(part)
                stack.append(definitions[part])


def _counts(statement: Node, parts: list[Node], families: Mapping[Node, Node]) -> dict[Node, Node] | None:
    """A free index runs over the family or the vector that it is an index of."""
    counts: dict[Node, Node] = {}
    for part in parts:
        if isinstance(part, n.Member | n.Apply) and key_of(part) in families:
            counts = dict.fromkeys((index_of(part) or part).symbols, families[key_of(part)]) | counts
        elif type(part) is n.Entry:
            dims = part.arg.shape if len(part.args) > 2 else [dim for dim in part.arg.shape if dim != 1]
            counts = dict(zip(part.args[1:], map(size, dims), strict=False)) | counts
    free = sorted((symbol for symbol in statement.symbols if symbol.is_index), key=str)
    return {index: counts[index] for index in free} if set(free) <= counts.keys() else None
