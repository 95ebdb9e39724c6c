"""A worked example: a result applied to small numbers, step by step."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from random import Random
from typing import Any

from derive.engine.premises import definitions, equations, unfolded
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import factors
from derive.expressions.node import Node
from derive.expressions.shapes import letters
from derive.expressions.walk import substitute, subterms
from derive.handouts.blocks.working import Working
from derive.handouts.examples.arithmetic import Array, Indices, Numbers
from derive.handouts.examples.data import Datum, data_in, take_numbers
from derive.handouts.exercises.tasks import answer, blank
from derive.handouts.page import Block, Line, Lines, Mode
from derive.handouts.source.directives import Directive
from derive.handouts.steps import changed
from derive.latex.plain import to_unicode
from derive.latex.write import latex, pieces

_TRIES = 400
_NEAT = 1.0  # a score that no further search is worth beating
_LANDMARKS = (n.Sum, n.Product, n.Det, n.Trace, n.Norm, n.Call, n.Softmax)


class Example:
    """What can be settled once for all copies: which symbols need numbers, their sizes, and what is worked out."""

    def __init__(self, working: Working, assignments: Sequence[Directive], plotted: bool) -> None:
        derivation = working.derivation
        known = definitions(derivation.premises)
        patterns = {name: equation for name, equation in known.items() if equation.lhs != name}
        self.definitions: dict[Node, Node] = {
            name: _grouped(unfolded(equation.rhs, patterns)) for name, equation in known.items() if name not in patterns
        }
        solved = {each.rhs: each.lhs for each in working.values if each.rhs.args}  # one value may hold another
        self.values = {
            name: _grouped(unfolded(value.rebuild([substitute(arg, solved) for arg in value.args]), patterns))
            for name, value in (each.args for each in working.values)
        }
        self.objective = unfolded(derivation.subject, patterns)
        if plotted and (derivation.verb == "solve" or not self.values):
            raise DeriveError("a plot needs a formula for a minimum or a maximum")
        if not derivation.solved or not (self.values or _is_expression(derivation.result)):
            raise DeriveError("this derivation ends in no formula to put numbers in")
        self.targets: list[Node] = list(self.values) or [_grouped(unfolded(derivation.result, patterns))]
        self.definitions |= self.values
        needed = [*self.targets, *([self.objective] if plotted else [])]
        self.data = data_in(needed, self.definitions)
        symbols = {datum.symbol for datum in self.data}
        self.premises = [e for e in equations(derivation.premises) if e not in known.values() and e.symbols <= symbols]
        self.is_maximum = derivation.verb == "maximize"
        self.definite = any("definite" in condition for condition in derivation.conditions)
        parts = [part for node in (*needed, *self.definitions.values()) for part in subterms(node)]
        counted = [part.name for part in parts if isinstance(part, n.Symbol) and "size" in part.properties]
        names = dict.fromkeys([*(name for part in parts for dim in part.shape for name in letters(dim)), *counted])
        self.sizes = take_numbers(assignments, self.data, names, working.scope.macros)
        small = {name for node in (*self.targets, *derivation.unknowns) for dim in node.shape for name in letters(dim)}
        for name in names:
            self.sizes.setdefault(name, 2 if name in small else 4 if plotted else 3)
        self.is_fixed = all(datum.is_fixed for datum in self.data)
        for datum in self.data:
            if datum.given and datum.is_fixed:
                _require_properties(datum, datum.given)

    def numbers(self, random: Random, suits: Callable[[Example, Numbers], bool] | None = None) -> Numbers:
        """The neatest of many draws that obey the declarations, the premises and `suits`."""
        is_fixed = self.is_fixed
        best: tuple[float, Numbers] | None = None
        fault = DeriveError("no small numbers were found that suit this result", hint="Give some after `example`.")
        for attempt in range(1 if is_fixed else _TRIES):
            data = {datum.symbol: datum.draw(self.sizes, random, self.definite) for datum in self.data}
            numbers = Numbers(self.sizes, data, self.definitions)
            try:
                self._check(numbers)
                results = [numbers.value(target) for target in self.targets]
            except (ArithmeticError, ValueError) as error:
                fault = DeriveError(f"the result has no value at these numbers: {_cause(error)}") if is_fixed else fault
                continue
            except _Unfit as error:
                fault = error if is_fixed or error.place else fault
                continue
            score = _ugliness(results)
            if (not best or score < best[0]) and (is_fixed or not suits or suits(self, numbers)):
                best = score, numbers
            if best and best[0] <= _NEAT + attempt / 25:
                break
        if not best:
            raise fault
        for target in self.values:
            best[1].data[target] = [best[1].value(target)]
        return best[1]

    def _check(self, numbers: Numbers) -> None:
        for datum in self.data:
            if not datum.is_fixed:
                _require_properties(datum, numbers.data[datum.symbol])
        for premise in self.premises:
            if (numbers.value(premise.lhs) != numbers.value(premise.rhs)).any():
                raise _Unfit(f"these numbers do not satisfy {to_unicode(latex(premise))}")

    def blocks(self, numbers: Numbers, mode: Mode) -> list[Block]:
        stated = [
            text for datum in self.data for text in _stated(datum.written, numbers.data[datum.symbol], datum.count)
        ]
        pieces = [f"{text}, \\quad" for text in stated[:-1]] + stated[-1:]
        done: set[Node] = set()
        lines = [line for target in self.targets for line in self._lines(target, numbers, done, mode)]
        given: list[Block] = [Lines([Line((), tuple(pieces))], centred=True, is_claim=False)] if stated else []
        return [*given, Lines(lines, is_claim=False)]

    def _lines(self, node: Node, numbers: Numbers, done: set[Node], mode: Mode) -> Iterator[Line]:
        """The lines for the landmarks within the node, and then for the node if it is one."""
        if node in done or (node in numbers.data and node not in self.definitions):
            return
        meaning, last = self.definitions.get(node, node), node in self.targets
        for part in () if isinstance(meaning, n.Member | n.Apply) else meaning.args:
            for inner in _unbound(part, meaning):
                yield from self._lines(inner, numbers, done, mode)
        if meaning is not node and not meaning.args:
            yield from self._lines(meaning, numbers, done, mode)
        if last or meaning is not node or _is_landmark(node):
            value = numbers.value(node)
            sign = r"\approx " if any(isinstance(x, float) for x in value.flat) else "= "
            if mode == "student":
                right = [sign + blank(14, max(2, len(value) + 1))]
            else:
                result, middle = latex(_written(value, factored=not last)), pieces(_filled(meaning, numbers, done, {}))
                right = [] if " ".join(middle) == result else [sign + middle[0], *middle[1:]]
                right.append(sign + (answer(result) if mode == "key" else changed(result) if last else result))
            done.add(node)
            yield Line(tuple(pieces(node)), tuple(right))


class _Unfit(DeriveError):
    """Numbers that break a declaration or a premise."""


def _require_properties(datum: Datum, values: list[Array]) -> None:
    if lacked := datum.lacks(values):
        message = f"{to_unicode(latex(datum.written))} is declared {lacked}, and these numbers are not"
        raise _Unfit(message, datum.directive.place if datum.directive else None)


def _cause(error: Exception) -> str:
    return (
        str(error)
        if "inverse" in str(error)
        else "it divides by zero"
        if isinstance(error, ZeroDivisionError)
        else "it is undefined there"
    )


def _is_expression(node: Node) -> bool:
    return isinstance(node, Node) and not isinstance(node, n.Equation | n.System | n.Either | n.Comparison)


def _unbound(part: Node, parent: Node) -> list[Node]:
    """Under a sum, only named quantities are worked out beforehand."""
    if not isinstance(parent, n.Binder):
        return [part]
    return [symbol for symbol in dict.fromkeys(subterms(part)) if type(symbol) is n.Symbol]


def _is_landmark(node: Node) -> bool:
    if isinstance(node, n.Mul):
        return sum(not factor.scalar for factor in node.args) > 1
    return isinstance(node, _LANDMARKS) or (isinstance(node, n.Add | n.Inverse) and not node.scalar)


def _grouped(node: Node) -> Node:
    """Brackets the factors on either side of an inverse, as X^T y is worked out before the inverse multiplies it."""
    if not node.args or isinstance(node, n.Binder | n.Member | n.Apply):
        return node
    args = [_grouped(arg) for arg in node.args]
    inverses = [k for k, arg in enumerate(args) if type(arg) is n.Inverse and not arg.scalar and arg.arg.args]
    if type(node) is n.Mul and len(inverses) == 1:
        k = inverses[0]
        before, after = (
            [n.Mul(*side)] if len(side) > 1 and not n.Mul(*side).scalar and not side[0].scalar else side
            for side in (args[:k], args[k + 1 :])
        )
        args = [*before, args[k], *after]
    return node.rebuild(args)


def _filled(node: Node, numbers: Numbers, done: set[Node], at: Indices) -> Node:
    """The node with numbers in place of its symbols, and of the parts that have been worked out."""
    bare = node.arg if type(node) is n.Transpose else node
    if type(node) is n.Number:
        return node
    if bare in done or not bare.args or isinstance(bare, n.Member | n.Apply | n.Entry | n.Stack):
        return _written(numbers.value(node, at), factored=bare in done)
    if isinstance(node, n.Binder):
        terms = [_filled(node.arg, numbers, done, inner) for inner in numbers.range(node, at)]
        return terms[0] if len(terms) == 1 else (n.Add if type(node) is n.Sum else n.Mul)(*terms)
    args = [_filled(arg, numbers, done, at) for arg in node.args]
    if type(node) is n.Div and not node.scalar and args[1].scalar:
        return n.Mul(n.Div(n.Number(1), args[1]), *factors(args[0]))
    if type(node) is n.Mul and type(args[0]) is n.Mul and type(args[0].args[0]) is n.Number:
        args[:1] = args[0].args
    return node.rebuild(args)


def _written(value: Array, factored: bool = False) -> Node:
    """With `factored`, a matrix has its common denominator in front."""

    def entry(x: Any) -> Node:
        if not isinstance(x, float):
            slashed = n.Number(abs(x), str(abs(x)) if value.size > 1 else None)
            return n.Neg(slashed) if x < 0 else slashed
        digits = f"{abs(x):.3f}"
        return n.Neg(n.Number(Fraction(digits), digits)) if x < 0 else n.Number(Fraction(digits), digits)

    if value.size == 1:
        return entry(value[0, 0])
    common = math.lcm(*(getattr(x, "denominator", 1) for x in value.flat)) if factored else 1
    block = n.Block([[entry(x * common) for x in row] for row in value])
    return block if common == 1 else n.Mul(n.Number(Fraction(1, common)), block)


def _stated(written: Node, values: list[Array], count: object) -> Iterator[str]:
    indices = [part for part in subterms(written) if isinstance(part, n.Symbol) and "index" in part.properties]
    for k, value in enumerate(values, 1):
        name = substitute(written, {indices[0]: n.Number(k)}) if count and indices else written
        yield f"{latex(name)} = {latex(_written(value))}"


def _ugliness(results: list[Array]) -> float:
    """Low for small whole numbers that are not 0, not all alike and not all negative."""
    entries = [x for result in results for x in result.flat]
    if any(isinstance(x, float) for x in entries):
        return 50
    dull = 2 * all(x < 0 for x in entries) + 6 * entries.count(0) + 2 * (len(entries) > 1 and len(set(entries)) == 1)
    return max(x.denominator for x in entries) + dull + max(0, max(map(abs, entries)) - 20) / 10  # type: ignore[no-any-return]
