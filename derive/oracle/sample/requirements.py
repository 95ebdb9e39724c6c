"""What an expression asks of the points that it is tested at."""

from __future__ import annotations

from collections.abc import Sized
from dataclasses import dataclass, field

from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.node import Node, memoised
from derive.expressions.nodes import Binder, Call, Comparison, Entry, Member, Moment, Norm, Number, Pow, Symbol
from derive.expressions.queries import has, is_piecewise, owner, root
from derive.expressions.shapes import SCALAR, letters
from derive.expressions.walk import subterms

Axis = tuple[Node, int]  # a family or an array, and the position of one of its indices
_DISCRETE = frozenset({"binary", "orthogonal", "integer"})
_OF_LAWS = (
    n.Probability,
    n.Entropy,
    n.Information,
    n.Conditional,
    n.Law,
    n.Averaging,
    n.Total,
    n.Distributed,
    n.Independent,
)
_CLOSED = frozenset({"nonnegative", "nonpositive", "positive semidefinite", "binary"})


@dataclass
class Requirements:
    """Dicts stand for ordered sets."""

    letters: dict[str, None] = field(default_factory=dict)  # of sizes, those likely to be largest first
    integers: dict[Symbol, None] = field(default_factory=dict)  # plain symbols in a limit, index or whole power
    randoms: dict[Symbol, None] = field(default_factory=dict)
    constants: dict[float, None] = field(default_factory=dict)
    ranges: dict[tuple[Axis, Node], None] = field(default_factory=dict)  # an axis, and a last index along it
    uses: dict[tuple[Node, Axis], None] = field(default_factory=dict)  # a free index, and an axis that it runs along
    variables: dict[Node, None] = field(default_factory=dict)  # of laws and events, where no index in them is bound
    links: dict[str, Node] = field(default_factory=dict)  # by the name of a value, the variable that it is one of
    outcomes: dict[tuple[str, Node], None] = field(default_factory=dict)  # a variable's name, and a number it may be
    spans: dict[str, Node] = field(
        default_factory=dict
    )  # by a variable's name, the range that its values are summed over
    measures: dict[tuple[str, int], None] = field(default_factory=dict)  # names, and how many parameters they have
    # "piecewise": one point does not speak for the whole domain. "edges": nor does the domain's inside.
    # "indices": an index is free. "zero-based": an index is 0. "counts": a size is used as a number.
    # "moments", "cases": such nodes occur. "estimates": so does an integral, a series or a limit.
    # "ratios": a law is divided by, so it is nowhere zero.
    traits: set[str] = field(default_factory=set)

    def absorb(self, other: Requirements) -> bool:
        """Adds the other's findings. Returns whether points drawn before are out of date."""
        before = self._extent()
        for name in vars(self):
            getattr(self, name).update(getattr(other, name))
        return self._extent() != before

    def _extent(self) -> tuple[int, ...]:
        ranges = len(self.ranges) if self.uses else 0
        counted: tuple[Sized, ...] = (
            self.integers,
            self.randoms,
            self.uses,
            self.links,
            self.outcomes,
            self.spans,
            self.variables,
        )
        return *map(len, counted), ranges, *(trait in self.traits for trait in ("zero-based", "cases", "ratios"))

    def last_indices(self, axis: Axis) -> list[Node]:
        return [last for along, last in self.ranges if along == axis]


def needs_laws(node: Node) -> bool:
    """Whether it asks more of random variables than their means and covariances."""
    return has(node, *_OF_LAWS) or (has(node, n.Series) and has(node, Moment))


@memoised
def requirements(node: Node) -> Requirements:
    found = Requirements()
    symbols: dict[Symbol, None] = {}
    _visit(node, found, symbols, {})
    for symbol in sorted(symbols, key=lambda s: 1 in s.shape):
        found.letters.update(dict.fromkeys(letters(symbol.shape[0]) + letters(symbol.shape[1])))
        if (symbol.is_size or symbol in found.integers) and not symbol.places:
            found.letters[symbol.name] = None
            found.traits.add("counts")
        if "random" in symbol.properties:
            found.randoms[symbol] = None
        if symbol.is_index:
            found.traits.add("indices")
        if symbol.properties & _DISCRETE:
            found.traits.add("piecewise")
        if symbol.properties & _CLOSED:
            found.traits.add("edges")
    return found


def _visit(node: Node, found: Requirements, symbols: dict[Symbol, None], bound: dict[Node, Node]) -> None:
    """`bound` gives the upper limit of each enclosing index."""
    kind, args = type(node), node.args
    if (kind is n.Div or kind is n.Inverse) and has(args[-1], n.Law):
        found.traits.add("ratios")
    if kind is Symbol:
        if node not in bound:
            symbols[node] = None
    elif kind is Number:
        if 0 < node.value < 2**200 and node.value.denominator < 2**200:
            found.constants[float(node.value)] = None
    elif isinstance(node, Binder) and type(node.domain) is not n.Range:
        found.traits.add("estimates")
        args = (node.arg, *node.domain.args, *[node.index] * (type(node) is n.Total))
    elif isinstance(node, Binder):
        found.traits.update(["estimates"] * (kind is n.Series) + ["piecewise", "edges"] * is_piecewise(node))
        found.spans.update(dict.fromkeys(_counted_out(node), node.domain))
        if type(node.upper) is Symbol and node.upper.is_size:
            found.letters[node.upper.name] = None
        _note_integers(found, (node.lower, node.upper), bound)
        for arg in (node.lower, node.upper):
            _visit(arg, found, symbols, bound)
        inner = {**bound, node.index: node.upper}
        for arg in (node.arg, *(side for condition in node.conditions for side in condition.args)):
            _visit(arg, found, symbols, inner)
        return
    elif kind is Member or kind is Entry:
        _note_integers(found, args[1:], bound)
        _note_axes(node, found, bound)
    elif kind is Pow:
        exponent = build.value_of(args[1])
        if args[0].shape != SCALAR or (build.value_of(args[0]) or 0) < 0:
            _note_integers(found, args[1:], bound)
        elif exponent is None or exponent.denominator != 1:
            found.traits.add("piecewise")
            if exponent is None:  # a whole exponent allows a negative base
                found.traits.add("edges")
        elif type(args[0]) is Norm and exponent % 2 == 0:
            args = args[0].args
    elif kind is n.Takes:
        found.randoms[node.data[0]] = None
        _note_value(found, node.variable, node.value, bound)
    elif kind is n.Measure:
        found.measures[node.name, len(args)] = None
    elif kind is n.Indicator or kind is n.Cases or kind is n.Extremum:
        found.traits.update(("piecewise", "edges", "cases"))
    elif kind is Norm or is_piecewise(node):
        found.traits.update(("piecewise", "edges") if kind is Call and node.name == "sign" else ("piecewise",))
    elif isinstance(node, Moment | n.Conditional):
        found.traits.add("moments")
        given = (item for item in getattr(node, "given", ()) if type(item) in (Symbol, Member))
        found.variables.update((item, None) for item in given if item.symbols.isdisjoint(bound))
        for event in (part for arg in args for part in subterms(arg) if type(part) is n.Equation):
            if "random" in getattr(owner(event.args[0]), "properties", ()) and type(event.args[0]) in (Symbol, Member):
                _note_value(found, event.args[0], event.args[1], bound)
    elif kind is Comparison or kind is n.HasProperty:
        found.traits.update(("piecewise", "edges") if kind is Comparison else ())
    elif not args:
        found.letters.update(dict.fromkeys(letters(node.shape[0]) + letters(node.shape[1])))
    for arg in args:
        _visit(arg, found, symbols, bound)


def _counted_out(total: Binder) -> list[str]:
    """The variables whose values a sum runs through: in a law, in a series, or as weights in total probability."""
    is_whole = build.is_zero(total.lower) or (total.lower == build.ONE and type(total.upper) is not n.Add)
    parts = list(subterms(total.arg)) if is_whole and needs_laws(total.arg) else []
    found = [part.variable for part in parts if type(part) is n.Takes and part.value == total.index]
    events = [part.args[0] for part in parts if type(part) is n.Equation and part.args[1] == total.index]
    found += [x for x in events if type(total) is n.Series or events.count(x) > 1]
    return [symbol.name for symbol in map(owner, found) if symbol]


def _note_value(found: Requirements, variable: Node, value: Node, bound: dict[Node, Node]) -> None:
    if variable.symbols.isdisjoint(bound):
        found.variables[variable] = None
    symbol = owner(value) if type(value) in (Symbol, Member) else None
    if not value.symbols:
        found.outcomes[root(variable).name, value] = None
    elif (
        symbol
        and not symbol.is_counter
        and "random" not in symbol.properties
        and (value.args or variable.symbols.isdisjoint(bound))
    ):
        found.links.setdefault(symbol.name, variable)


def _note_integers(found: Requirements, nodes: tuple[Node, ...], bound: dict[Node, Node]) -> None:
    for node in nodes:
        if build.is_zero(node):
            found.traits.add("zero-based")
        for symbol in sorted(node.symbols, key=lambda s: s.name):
            if symbol.shape == SCALAR and symbol not in bound and not symbol.is_counter:
                found.integers[symbol] = None


def _note_axes(node: Node, found: Requirements, bound: dict[Node, Node]) -> None:
    array, *indices = node.args
    dims = [dim for dim in array.shape if dim != 1 or len(indices) == 2]
    for position, index in enumerate(indices):
        axis = (array, position)
        free = [s for s in index.symbols if s.is_index and s not in bound]
        for symbol in sorted(free, key=lambda s: s.name):
            found.uses[symbol, axis] = None
        if type(node) is Entry:
            if free and position < len(dims):
                found.ranges[axis, build.size(dims[position])] = None
        elif index in bound and not any(s.is_index for s in bound[index].symbols):
            found.ranges[axis, bound[index]] = None
