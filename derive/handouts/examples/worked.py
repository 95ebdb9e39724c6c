"""A worked example: a result applied to small numbers, step by step."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from flint import ctx, fmpq

from derive import limits
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import factors
from derive.expressions.node import Node
from derive.expressions.walk import substitute, subterms
from derive.handouts.examples.arrays import Array, Indices, sign
from derive.handouts.examples.data import Datum
from derive.handouts.examples.digits import SIGNIFICANT, is_exact, written
from derive.handouts.examples.exact_values import NoValue, Numbers, applying, density_formula, index_of
from derive.handouts.examples.example import Example
from derive.handouts.exercises.tasks import answer, blank
from derive.latex.printing.write import latex, pieces
from derive.pages.from_derivation import changed
from derive.pages.page import Block, Line, Lines, Mode

_LANDMARKS = (n.Sum, n.Product, n.Det, n.Trace, n.Norm, n.Call, n.Softmax, n.Largest, n.Smallest, n.BetaFunction)
_JOINED: dict[type[Node], Callable[..., Node]] = {
    n.Sum: n.Add,
    n.Product: n.Mul,
    n.Largest: partial(n.Extremum, "max"),
    n.Smallest: partial(n.Extremum, "min"),
}
_MOST_DIGITS = 16


@ctx.workprec(limits.ORACLE_PRECISION)  # type: ignore[untyped-decorator]
def worked(example: Example, numbers: Numbers, mode: Mode) -> list[Block]:
    numbers = numbers.having({})  # worked out anew, with bits enough for the digits of 1 - σ(3000)
    stated = [text for datum in example.shown for text in _stated(datum, numbers)]
    stated = [*_sizes(example, numbers), *stated]
    cut = [f"{text}, \\quad" for text in stated[:-1]] + stated[-1:]
    working = _Working(example, numbers, mode)
    lines = [line for target in example.targets for line in working.lines(target)]
    lines += [working.distribution(example.posterior)] if example.posterior else []
    given: list[Block] = [Lines([Line((), tuple(cut))], centred=True, is_claim=False)] if stated else []
    return [*given, Lines(lines, is_claim=False)]


def _stated(datum: Datum, numbers: Numbers) -> Iterator[str]:
    for k, value in enumerate(numbers.data[datum.key], 1):
        index = index_of(datum.written)
        name = substitute(datum.written, {index: n.Number(k)}) if index else datum.written
        yield f"{latex(name)} {_sign(is_exact(value))}{latex(written(value))}"


def _sizes(example: Example, numbers: Numbers) -> Iterator[str]:
    """Those that the result has, and that no list or matrix shows."""
    seen = {dim for datum in example.shown for dim in (datum.count, *datum.written.shape)}
    symbols = (s for node in (*example.targets, *example.values.values()) for s in subterms(node))
    for size in dict.fromkeys(s for s in symbols if isinstance(s, n.Symbol) and s.is_size):
        if size.name not in seen and size.name[0] != "?":
            yield f"{latex(size)} = {numbers.sizes[size.name]}"


def _sign(is_equal: bool) -> str:
    return "= " if is_equal else r"\approx "


class _Working:
    def __init__(self, example: Example, numbers: Numbers, mode: Mode) -> None:
        self.example, self.numbers, self.mode = example, numbers, mode
        self.done: set[Node] = set()
        self.digits, self.has_rounded = SIGNIFICANT, False  # of the line that is being filled in

    def lines(self, node: Node) -> Iterator[Line]:
        """The lines for the landmarks within the node, and then for the node if it is one."""
        meaning, last = self.example.definitions.get(node, node), node in self.example.targets
        is_plain = type(node) is n.Number or node in self.numbers.data
        if node in self.done or (is_plain and (self.example.posterior or not last)):
            return
        for part in () if isinstance(meaning, n.Member | n.Apply | n.Cases | n.Density) else meaning.args:
            for inner in _unbound(part, meaning):
                yield from self.lines(inner)
        if meaning is not node and not meaning.args:
            yield from self.lines(meaning)
        if last or meaning is not node or _is_landmark(node):
            right = self._right(meaning, self.numbers.value(node), last)
            self.done.add(node)
            yield Line(tuple(pieces(node)), tuple(right))

    def distribution(self, law: Node) -> Line:
        """The posterior, with numbers for its parameters."""
        filled = latex(law.rebuild([written(self.numbers.value(parameter)) for parameter in law.args]))
        said = {"student": blank(14, 2), "key": answer(filled), "notes": changed(filled)}[self.mode]
        return Line((latex(self.example.last_line).partition(r" \sim ")[0],), (rf"\sim {said}",))

    def _right(self, meaning: Node, value: Array, last: bool) -> list[str]:
        if self.mode == "student":
            return [_sign(is_exact(value)) + blank(14, max(2, len(value) + 1))]
        result, middle = latex(written(value, factored=not last)), self._middle(meaning, value)
        right = [] if " ".join(middle) in (result, "") else [_sign(not self.has_rounded) + middle[0], *middle[1:]]
        marked = answer(result) if self.mode == "key" else changed(result) if last else result
        return [*right, _sign(is_exact(value) and not (right and self.has_rounded)) + marked]

    def _middle(self, meaning: Node, value: Array) -> list[str]:
        """The numbers put in, with as many digits as it takes to get the value from them. Nothing if none will do."""
        for self.digits in range(SIGNIFICANT, _MOST_DIGITS + 1):
            self.has_rounded = False
            with suppress(NoValue, DeriveError):
                filled = self._filled(meaning, {})
                if not self.has_rounded or _is_near(Numbers({}, {}, {}).value(filled), value):
                    return pieces(filled)
        return []

    def _filled(self, node: Node, at: Indices) -> Node:
        """The node with numbers in place of its symbols, and of the parts that have been worked out."""
        bare = node.arg if type(node) is n.Transpose else node
        if type(node) is n.Number:
            return node
        is_done = bare in self.done and bare.symbols.isdisjoint(at)
        if is_done or not bare.args or isinstance(bare, n.Member | n.Apply | n.Entry | n.Stack):
            value = self.numbers.value(node, at)
            self.has_rounded |= not is_exact(value)
            return written(value, is_done, self.digits)
        if isinstance(node, n.Counted):
            terms = [self._filled(node.arg, inner) for inner in self.numbers.range(node, at)]
            terms = terms or [written(self.numbers.value(node, at))]
            return terms[0] if len(terms) == 1 else _JOINED[type(node)](*terms)
        if type(node) is n.Cases:
            return self._filled(applying(node, self.numbers, at), at)
        if type(node) is n.Density:
            return self._filled(density_formula(node, self.numbers, at), at)
        args = [self._filled(arg, at) for arg in node.args]
        if type(node) is n.Div and not node.scalar and node.args[1].scalar:
            return n.Mul(n.Div(n.Number(1), args[1]), *factors(args[0]))
        if type(node) is n.Mul and type(args[0]) is n.Mul and type(args[0].args[0]) is n.Number:
            args[:1] = args[0].args
        return node.rebuild(args)


def _is_near(found: Array, value: Array) -> bool:
    """Within a unit or so of the last digit that is printed."""
    units = (
        fmpq(1, 1_000) if 1 <= abs(x) < 10**9 else abs(x) / 2_000 if sign(x) else fmpq(1, 10**6) for x in value.flat
    )
    return all(abs(gap) <= unit for gap, unit in zip((found - value).flat, units, strict=True))


def _unbound(part: Node, parent: Node) -> list[Node]:
    """Under a sum, only named quantities are worked out beforehand."""
    if not isinstance(parent, n.Counted):
        return [part]
    return [symbol for symbol in dict.fromkeys(subterms(part)) if type(symbol) is n.Symbol]


def _is_landmark(node: Node) -> bool:
    if isinstance(node, n.Mul):
        return sum(not factor.scalar for factor in node.args) > 1
    return isinstance(node, _LANDMARKS) or (isinstance(node, n.Add | n.Inverse) and not node.scalar)
