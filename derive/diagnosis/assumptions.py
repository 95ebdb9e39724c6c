"""What an author may take for granted: the assumptions under which a claim that fails might hold."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from derive.algebra.chances import sources
from derive.diagnosis.condition_edits import conditions_in
from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import (
    Apply,
    Call,
    Covariance,
    Div,
    Either,
    Entry,
    Equation,
    Independent,
    Listed,
    Member,
    Mul,
    Probability,
    Sum,
    Symbol,
    System,
    Transpose,
)
from derive.expressions.queries import owner
from derive.expressions.walk import ordered_symbols, subterms, transform
from derive.latex.printing.write import spelling
from derive.oracle.sample.draws import SYMMETRIC

_MOST_VARIABLES = 4  # among which an independence is looked for


class Assumption(NamedTuple):
    """With neither `premises` nor a `form`, it is a property of `let`."""

    fits: Callable[..., object]  # whether these subjects can have it
    premises: Callable[..., list[Node]] | None = None
    form: Callable[[Node], Node] | None = None  # has it whatever the subject's value, where solving would be slow
    subjects: int = 1


def with_properties(symbol: Symbol, added: Iterable[str] = (), removed: Iterable[str] = ()) -> Symbol:
    properties = symbol.properties.difference(removed).union(added)
    return Symbol(symbol.name, symbol.shape, properties, symbol.tex, symbol.notation)


def _is_square(part: Node) -> bool:
    return part.shape[0] == part.shape[1] != 1


def _is_array(part: Node) -> bool:
    return type(part) is Symbol and not part.places and part.shape[0] != 1


def _is_scalar_family(part: Node) -> bool:
    return type(part) is Symbol and part.scalar and part.places > 0


def _is_total(part: Node) -> bool:
    """Whether it sums the members or entries of one symbol."""
    return type(part) is Sum and type(part.arg) in (Member, Entry) and part.index in part.arg.args[1:]


def _are_alike(a: Node, b: Node) -> bool:
    return _is_array(a) and _is_array(b) and a.shape == b.shape


def _may_correlate(*pair: Symbol) -> bool:
    return all("random" in s.properties and s.shape[1] == 1 and not s.places for s in pair)


def _vanishes(node: Node) -> list[Node]:
    return [Equation(node, build.zero(node.shape))]


def _orthonormal(matrix: Node) -> list[Node]:
    return [Equation(Mul(Transpose(matrix), matrix), build.identity(matrix.shape[1]))]


def _sign(value: Node) -> Node:
    return Call("sign", Call("cos", value))  # never 0, as it would be without the cosine


def _bit(value: Node) -> Node:
    return Div(build.add(build.ONE, _sign(value)), build.TWO)


def _projection(value: Node) -> Node:
    column = Symbol(f"{value}'", (value.shape[0], 1))
    return _bit(value) if value.scalar else Div(Mul(column, Transpose(column)), Mul(Transpose(column), column))


ASSUMPTIONS = {
    "symmetric": Assumption(_is_square),
    "invertible": Assumption(lambda a: a.shape[0] == a.shape[1]),
    "full rank": Assumption(lambda a: a.shape[0] != a.shape[1] and 1 not in a.shape),
    "positive": Assumption(lambda a: a.shape[1] == 1),
    "positive definite": Assumption(_is_square),
    "diagonal": Assumption(lambda a: type(a) is Symbol and _is_square(a)),
    "orthogonal": Assumption(lambda a: _is_square(a) and not a.properties & SYMMETRIC),
    "uncorrelated": Assumption(_may_correlate, lambda a, b: _vanishes(Covariance(a, b)), subjects=2),
    "independent": Assumption(
        lambda *_: False, lambda a, b, *given: [Independent(Listed(a), Listed(b), Listed(*given))], subjects=2
    ),
    "disjoint": Assumption(lambda *_: False, lambda *events: _vanishes(Probability(System(*events))), subjects=2),
    "commute": Assumption(
        lambda a, b: _are_alike(a, b) and _is_square(a), lambda a, b: [Equation(Mul(a, b), Mul(b, a))], subjects=2
    ),
    "perpendicular": Assumption(
        lambda a, b: _are_alike(a, b) and a.shape[1] == 1, lambda a, b: _vanishes(Mul(Transpose(a), b)), subjects=2
    ),
    "orthonormal": Assumption(_is_array, _orthonormal),
    "square and orthonormal": Assumption(
        lambda a: _is_array(a) and not _is_square(a) and all(type(dim) is str for dim in a.shape),
        lambda a: [*_orthonormal(a), Equation(*map(build.size, a.shape[::-1]))],
    ),
    "symmetric in its indices": Assumption(
        lambda a: type(a) is Member and len(a.args) == 3, lambda a: [Equation(a, Member(a.arg, a.args[2], a.args[1]))]
    ),
    "sums to 0": Assumption(_is_total, _vanishes),
    "sums to 1": Assumption(lambda a: _is_total(a) and a.scalar, lambda a: [Equation(a, build.ONE)]),
    "products sum to 0": Assumption(lambda a: type(a) is Sum and len(_quantities(a)) > 1, _vanishes),
    "positive (definite)": Assumption(lambda a: a.shape[0] == a.shape[1]),
    "±1": Assumption(_is_scalar_family, form=_sign),
    "0 or 1": Assumption(_is_scalar_family, form=_bit),
    "idempotent": Assumption(  # nothing in I - H shows that H is a matrix
        lambda a: type(a) is Symbol and not a.places and (_is_square(a) or (a.scalar and a.name.isupper())),
        form=_projection,
    ),
}


@dataclass(frozen=True)
class Proviso:
    """An assumption, by its name, made of some parts of a claim."""

    subjects: tuple[Node, ...]
    name: str

    @property
    def premises(self) -> list[Node]:
        premises = ASSUMPTIONS[self.name].premises
        return premises(*self.subjects) if premises else []

    @property
    def form(self) -> Callable[[Node], Node] | None:
        return ASSUMPTIONS[self.name].form

    def applied(self, node: Node) -> Node:
        """The node with subjects that have the property or the form."""

        def change(part: Node) -> Node | None:
            if self.form:
                return self.form(part) if type(part) in (Symbol, Member) and owner(part) in self.subjects else None
            name = "positive" + " definite" * (not part.scalar) if self.name == "positive (definite)" else self.name
            return with_properties(part, [name]) if type(part) is Symbol and part in self.subjects else None

        return node if self.premises else transform(node, change)

    def __str__(self) -> str:
        """Prose: "$A$ and $B$ are symmetric"."""
        if self.name in ("independent", "disjoint"):
            a, b, *given = (f"${subject}$" for subject in self.subjects)
            return f"{a} and {b} are {self.name}" + f" given {' and '.join(given)}" * bool(given)
        *others, last = (f"${spelling(symbol)}$" for symbol in self.subjects)
        subject = f"{', '.join(others)} and {last}" if others else last
        if self.name == "commute":
            return f"{subject} commute"
        if self.name == "full rank":
            return f"{subject} {'have' if others else 'has'} full rank"
        nonzero = self.name == "invertible" and all(symbol.scalar for symbol in self.subjects)
        return f"{subject} {'are' if others else 'is'} {'nonzero' if nonzero else self.name}"


def provisos(name: str, candidates: Sequence[Node]) -> list[Proviso]:
    """The assumption, made of each candidate or pair of them that can have it."""
    assumption = ASSUMPTIONS[name]
    return [Proviso(some, name) for some in combinations(candidates, assumption.subjects) if assumption.fits(*some)]


def of_laws(claim: Node, named: Container[Node]) -> Iterator[Proviso]:
    """That two events are disjoint, or that two variables with no named law are independent."""
    for union in dict.fromkeys(part for part in subterms(claim) if type(part) is Either and len(part.args) == 2):
        yield Proviso(union.args, "disjoint")
    held = (x for item in conditions_in([claim]) for x in sorted(sources(item), key=str))
    variables = [x for x in dict.fromkeys(held) if owner(x) not in named][:_MOST_VARIABLES]
    for count in range(len(variables) - 1):
        for pair in combinations(variables, 2):
            others = (x for x in variables if x not in pair)
            yield from (Proviso((*pair, *given), "independent") for given in combinations(others, count))


def subjects_in(sides: Sequence[Node]) -> list[Node]:
    """The quantities, members and sums, and each sum as it would be over just one of the members in it."""
    parts = [part for side in sides for part in subterms(side)]
    functions = {owner(part) for part in parts if type(part) is Apply}
    indexed = [part for part in parts if type(part) in (Member, Sum)]
    totals = [part.over(inner) for part in parts if type(part) is Sum for inner in subterms(part.arg)]
    symbols = [symbol for symbol in _quantities(*sides) if symbol not in functions]
    return list(dict.fromkeys([*symbols, *indexed, *filter(_is_total, totals)]))


def _quantities(*nodes: Node) -> list[Symbol]:
    return [symbol for symbol in ordered_symbols(*nodes) if not symbol.is_counter]
