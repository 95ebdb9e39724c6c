"""The single edits that could undo a slip in an expression, the likeliest first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import combinations, islice

from derive import limits
from derive.algebra.terms import flipped, rebuilt
from derive.diagnosis.condition_edits import conditions_in, reconditioned
from derive.errors import ShapeError
from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import node_count
from derive.expressions.shapes import is_anonymous, letters
from derive.expressions.walk import Path, at, positions, substitute, subterms
from derive.latex.printing.write import latex

_FACTORS = (2, Fraction(1, 2), -2, Fraction(-1, 2), 4, Fraction(1, 4), 3, Fraction(1, 3))
_WITH_BARS = (n.Law, n.Conditional, n.Divergence, n.Probability, n.Entropy, n.Information)
_KIN = (("sin", "cos", "tan"), ("sinh", "cosh", "tanh"), ("exp", "log"), ("sigmoid", "tanh"))


@dataclass(frozen=True)
class Edit:
    kind: str  # sign, transpose, factor, power, inverse, order, index, limit, symbol, function, term or condition
    sides: tuple[Node, ...]  # of the claim, after the edit
    side: int  # the one that is edited: 0 for the left
    old: Node
    new: Node
    everywhere: bool = False  # the same slip was made more than once

    @property
    def node(self) -> Node:
        return self.sides[self.side]

    @property
    def placed_description(self) -> str:
        return f"on the {('left', 'right')[self.side]}, {self.description}"

    @property
    def description(self) -> str:
        """Prose, with LaTeX between dollar signs."""
        if self.new == build.neg(self.old) and not self.everywhere:
            return f"change the sign of ${latex(self.old.args[0] if type(self.old) is n.Neg else self.old)}$"
        return f"replace {'each ' * self.everywhere}${latex(self.old)}$ by ${latex(self.new)}$"


@dataclass(frozen=True)
class _Spot:
    """A part of the expression, and what is at hand there."""

    node: Node
    parent: Node | None
    role: str  # "index", "limit", "exponent" or "value"
    indices: tuple[Node, ...]  # bound round it, or free
    atoms: tuple[Node, ...]  # the symbols and members that may stand here
    sizes: tuple[Node, ...]
    conditions: tuple[Node, ...]  # what may stand after a bar

    @property
    def is_term(self) -> bool:
        return (
            self.role in ("value", "exponent")
            and type(self.parent) not in (n.Mul, n.Transpose)
            and type(self.node) is not n.Neg
        )

    @property
    def is_summand(self) -> bool:
        return self.parent is None or (type(self.parent) is n.Add and node_count(self.node) > 1)

    @property
    def is_value(self) -> bool:
        return self.role == "value"


Change = Callable[[], Node]  # built late, since most do not fit


def _signs(spot: _Spot) -> Iterator[Change]:
    if spot.role in ("index", "limit") and type(spot.parent) is not n.Add:
        return
    if type(spot.parent) not in (n.Mul, n.Transpose, n.Neg):
        yield partial(build.neg, spot.node)


def _transposes(spot: _Spot) -> Iterator[Change]:
    node = spot.node
    if not node.scalar and type(spot.parent) is not n.Transpose and type(node) is not n.Neg:
        yield partial(flipped if type(node) is n.Mul else build.transpose, node)


def _numbers(spot: _Spot) -> Iterator[Change]:
    node = spot.node
    if type(node) is n.Number and spot.is_value:
        value = node.value
        for other in (1, value * 2, value / 2, value + 1, value - 1, value and 1 / value, value**2, 2, Fraction(1, 2)):
            if other:
                yield partial(build.number, other)
    if spot.is_value and spot.is_term and type(node) is not n.Number:
        yield from (partial(build.mul, build.number(factor), node) for factor in _FACTORS[:2])


def _powers(spot: _Spot) -> Iterator[Change]:
    node = spot.node
    if type(node) is n.Pow:
        base, exponent = node.args
        value = build.value_of(exponent)
        yield lambda: base
        for step in (1, -1):
            yield partial(build.power, base, build.add(exponent, build.number(step)) if value is None else value + step)
        if value is not None:
            yield from (partial(build.power, base, other) for other in (-value, 2 * value, value / 2, 2))
    elif type(node) is n.Inverse:
        yield partial(build.power, node.arg, -2)
    elif spot.is_value and type(node) not in (n.Number, n.Neg) and type(spot.parent) is not n.Pow:
        yield partial(build.power, node, 2)


def _inverses(spot: _Spot) -> Iterator[Change]:
    node = spot.node
    if not spot.is_value or type(spot.parent) is n.Inverse or type(node) in (n.Number, n.Neg):
        return
    if type(node) is n.Div and node.args[0].shape == node.args[1].shape:
        yield lambda: rebuilt(node, node.args[::-1])
    elif type(node) is n.Inverse or not node.scalar:
        yield partial(build.inverse, node)
        if type(node) in (n.Transpose, n.Inverse):
            yield partial(build.inverse if type(node) is n.Transpose else build.transpose, node.arg)
    else:
        yield partial(n.Div, build.ONE, node)
    if type(node) is n.Div:
        yield partial(build.mul, *node.args)
    if type(node) is n.Mul:
        for i, j in islice(combinations(range(len(node.args)), 2), 40):
            if not (node.args[i].scalar or node.args[j].scalar):
                yield partial(_inverted_run, node.args, i, j + 1)


def _inverted_run(factors: Sequence[Node], start: int, end: int) -> Node:
    return build.mul(*factors[:start], n.Inverse(n.Mul(*factors[start:end])), *factors[end:])


def _orders(spot: _Spot) -> Iterator[Change]:
    node, args = spot.node, spot.node.args
    if type(node) is n.Mul:
        places = [k for k, factor in enumerate(args) if not factor.scalar]
        for i, j in sorted(combinations(places, 2), key=lambda pair: pair[1] - pair[0])[:40]:
            yield partial(node.rebuild, _swapped(args, i, j))
            if j - i > 1:
                yield partial(node.rebuild, (*args[:i], *args[i + 1 : j + 1], args[i], *args[j + 1 :]))
                yield partial(node.rebuild, (*args[:i], args[j], *args[i:j], *args[j + 1 :]))
            yield (
                lambda i=i, j=j: node.rebuild(  # type: ignore[misc]
                    (*args[:i], *map(build.transpose, reversed(args[i : j + 1])), *args[j + 1 :])
                )
            )
            yield lambda i=i, j=j: node.rebuild(  # type: ignore[misc]
                [build.transpose(f) if k in (i, j) else f for k, f in enumerate(args)]
            )
    elif type(node) in (n.Kronecker, n.Covariance, n.Binomial):
        yield partial(node.rebuild, args[::-1])
    elif type(node) is n.Block:
        yield from (partial(node.rebuild, _swapped(args, i, j)) for i, j in combinations(range(min(len(args), 9)), 2))


def _swapped(args: Sequence[Node], i: int, j: int) -> list[Node]:
    return [args[j] if k == i else args[i] if k == j else arg for k, arg in enumerate(args)]


def _integers(role: str, spot: _Spot) -> Iterator[Change]:
    node = spot.node
    if role == "index" and type(node) in (n.Member, n.Entry) and len(node.args) == 3:
        yield partial(node.rebuild, _swapped(node.args, 1, 2))
    if spot.role == role and type(spot.parent) not in (n.Add, n.Neg):
        yield from (partial(_shifted, node, step) for step in (1, -1))
        yield from (partial(build.add, other) for other in (*spot.indices, build.ONE, *spot.sizes))


def _shifted(node: Node, step: int) -> Node:
    values = [(term, build.value_of(term)) for term in build.terms(node)]
    total = sum(value for _, value in values if value is not None) + step
    return build.add(*(term for term, value in values if value is None), build.number(total))


def _conditions(shorter: bool, spot: _Spot) -> Iterator[Change]:
    for other in reconditioned(spot.node, spot.conditions) if spot.conditions else ():
        if (node_count(other) < node_count(spot.node)) == shorter:
            yield partial(build.add, other)


def _symbols(spot: _Spot) -> Iterator[Change]:
    node = spot.node
    if type(node) in (n.Symbol, n.Member, n.Identity) or (type(node) is n.Number and spot.is_value):
        others = (*spot.atoms, *spot.sizes, *spot.indices) if node.scalar else spot.atoms
        if spot.role in ("value", "exponent") or type(spot.parent) is n.Add:
            yield from (partial(build.add, other) for other in others if other.scalar == node.scalar)


def _functions(spot: _Spot) -> Iterator[Change]:
    node = spot.node
    if type(node) in (n.Call, n.Trace, n.Det, n.Expectation):
        yield lambda: node.args[0]
    if type(node) is n.Call:
        yield from (partial(n.Call, name, node.arg) for kin in _KIN if node.name in kin for name in kin)
    if type(node) in (n.Trace, n.Det):
        yield partial(n.Det if type(node) is n.Trace else n.Trace, node.args[0])
    if type(node) in (n.Sum, n.Product):
        yield partial(n.Product if type(node) is n.Sum else n.Sum, *node.args)


def _dropped(kind: type[Node], spot: _Spot) -> Iterator[Change]:
    node, args = spot.node, spot.node.args
    if type(node) is kind:
        yield from (partial(rebuilt, node, (*args[:k], *args[k + 1 :])) for k in range(len(args)))
    elif kind is n.Mul and type(node) is n.Div:
        yield lambda: args[0]


def _missing_scalars(spot: _Spot) -> Iterator[Change]:
    node = spot.node
    if spot.is_term:
        yield from (partial(build.mul, build.number(factor), node) for factor in _FACTORS)
        for scalar in (*spot.sizes, *(atom for atom in spot.atoms if atom.scalar)):
            yield partial(build.mul, scalar, node)
            yield from [partial(n.Div, node, scalar)] * (scalar != node)
    if spot.is_value and node.scalar and type(node) is not n.Number:
        yield from (partial(n.Pow, node, size) for size in spot.sizes)


def _missing_matrices(spot: _Spot) -> Iterator[Change]:
    node = spot.node
    if spot.is_value and not node.scalar and type(node) not in (n.Mul, n.Neg) and type(spot.parent) is not n.Transpose:
        for atom in spot.atoms:
            if atom.shape[0] == atom.shape[1] != 1 and atom.shape[0] in node.shape:
                for form in (atom, n.Inverse(atom), n.Transpose(atom)):
                    yield partial(build.mul, node, form)
                    yield partial(build.mul, form, node)


def _missing_terms(spot: _Spot) -> Iterator[Change]:
    node = spot.node
    if spot.is_term and not isinstance(spot.parent, n.Add | n.Neg | n.Moment | n.Conditional):
        units = [build.identity(node.shape[0])] if node.shape[0] == node.shape[1] else []
        for atom in (*units, *(atom for atom in spot.atoms if atom.shape == node.shape)):
            yield partial(build.add, node, atom)
            yield partial(build.subtract, node, atom)


def _missing_functions(spot: _Spot) -> Iterator[Change]:
    if spot.is_value and spot.node.scalar and type(spot.node) not in (n.Number, n.Neg):
        yield from (partial(n.Call, name, spot.node) for name in ("abs", "sqrt", "log", "exp"))


Kinds = tuple[tuple[str, Callable[[_Spot], Iterator[Change]]], ...]
LIKELY: Kinds = (
    ("sign", _signs),
    ("condition", partial(_conditions, False)),
    ("transpose", _transposes),
    ("factor", _numbers),
    ("index", partial(_integers, "index")),
    ("limit", partial(_integers, "limit")),
    ("inverse", _inverses),
    ("power", _powers),
    ("order", _orders),
    ("symbol", _symbols),
    ("function", _functions),
    ("factor", partial(_dropped, n.Mul)),
    ("condition", partial(_conditions, True)),
)
DROPPED_TERMS: Kinds = (("term", partial(_dropped, n.Add)),)
UNLIKELY: Kinds = (
    ("factor", _missing_scalars),
    ("factor", _missing_matrices),
    *DROPPED_TERMS,
    ("term", _missing_terms),
    ("function", _missing_functions),
)


def edits(
    sides: Sequence[Node], side: int, symbols: Iterable[Node] = (), kinds: Kinds = LIKELY + UNLIKELY
) -> Iterator[Edit]:
    """Each edit of one side whose shapes fit, kind by kind, and first those that leave least.

    An edit may bring in what is named in `symbols`.
    """
    node, before, after = sides[side], sides[:side], sides[side + 1 :]
    counts = Counter(subterms(node))
    spots = sorted(_spots(node, [node, *symbols]), key=lambda placed: node_count(placed[1].node))
    seen, repeated = {node}, []
    for kind, changes in kinds:
        tries = ((path, spot, change) for path, spot in spots for change in changes(spot))
        made = []
        for path, spot, change in islice(tries, limits.EDITS):
            with suppress(ShapeError):
                if (edited := _replaced(node, path, new := change())) not in seen:
                    seen.add(edited)
                    made.append((edited, path, spot, new))
        made.sort(key=lambda each: (kind == "sign" and not each[2].is_summand, node_count(each[0])))
        for edited, path, spot, new in made:
            yield Edit(kind, (*before, edited, *after), side, *_in_context(node, path, spot.role, new, counts))
            if counts[spot.node] > 1 and spot.is_value and kind in ("sign", "transpose", "inverse", "power"):
                repeated.append((kind, spot.node, new))
    for kind, old, new in repeated:
        with suppress(ShapeError):
            if (edited := substitute(node, {old: new})) not in seen:
                seen.add(edited)
                yield Edit(kind, (*before, edited, *after), side, old, new, everywhere=True)


def _replaced(node: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    k, args = path[0], node.args
    return rebuilt(node, (*args[:k], _replaced(args[k], path[1:], new), *args[k + 1 :]))


def _in_context(node: Node, path: Path, role: str, new: Node, counts: Counter[Node]) -> tuple[Node, Node]:
    """The part before and after, with enough round it to be found."""
    old = at(node, path)
    vague = role != "value"
    while path and (
        vague or build.value_of(old) is not None or counts[old] > 1 or isinstance(old, n.Part | n.Statement)
    ):
        old, new, path = at(node, path[:-1]), _replaced(at(node, path[:-1]), path[-1:], new), path[:-1]
        vague = vague and isinstance(old, n.Add | n.Neg | n.Domain)
    return old, new


def _spots(node: Node, sources: list[Node]) -> Iterator[tuple[Path, _Spot]]:
    parts = [part for source in sources for part in subterms(source)]
    heads = {part.args[0] for part in parts if type(part) in (n.Member, n.Apply)}
    events = {part.args[0] for part in parts if type(part) is n.Occurs}
    named = dict.fromkeys(p for p in parts if type(p) in (n.Symbol, n.Member) and p not in heads | events)
    atoms = [p for p in named if type(p) is n.Member or not p.is_counter]
    dims = dict.fromkeys(
        letter for p in named for dim in p.shape for letter in letters(dim) if not is_anonymous(letter)
    )
    sizes = dict.fromkeys([*(p for p in named if type(p) is n.Symbol and p.is_size), *map(build.size, dims)])
    free = tuple(p for p in named if type(p) is n.Symbol and p.is_index and any(p in s.symbols for s in sources))
    conditions = conditions_in(sources) if any(type(part) in _WITH_BARS for part in parts) else ()
    contexts: dict[Path, tuple[str, tuple[Node, ...]]] = {(): ("value", free)}
    for path, part in positions(node):
        if path not in contexts:
            continue
        role, indices = contexts[path]
        if not isinstance(part, n.Statement | n.Part):
            usable = tuple(a for a in atoms if all(s in indices for s in a.symbols if s.is_index))
            yield (
                path,
                _Spot(part, at(node, path[:-1]) if path else None, role, indices, usable, tuple(sizes), conditions),
            )
        for k, inner in _operands(part, role).items():
            binds = isinstance(part, n.Binder) and k == 0
            contexts[*path, k] = inner, (*indices, part.index) if binds else indices


def _operands(node: Node, role: str) -> dict[int, str]:
    """The operands that may be edited, and the role of each."""
    count = len(node.args)
    match node:
        case n.Stack() | n.Derivative() | n.Differential():
            return {} if node.args[0] == node.args[1] else {0: role}
        case n.Law() | n.Probability() | n.Entropy() | n.Information() | n.Divergence():
            return {}
        case n.Conditional():
            return _operands(node.moment, role)
        case n.Average() | n.Antiderivative():
            return {0: role}
        case n.Binder():
            return {0: role, 2: "limit"}
        case n.Domain():
            return {0: role, 1: role}
        case n.Member() | n.Entry():
            return ({0: role} if type(node) is n.Entry else {}) | dict.fromkeys(range(1, count), "index")
        case n.Apply():
            return dict.fromkeys(range(1, count), role)
        case n.Pow():
            return {0: role, 1: "exponent"}
    return dict.fromkeys(range(count), role)
