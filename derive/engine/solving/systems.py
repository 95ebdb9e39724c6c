"""Several equations in several unknowns, by elimination."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import sympy

from derive.engine.domains import conditions_on_value
from derive.engine.premises import replaced
from derive.engine.sheet import Sheet
from derive.engine.simplify import shorten, tidy
from derive.engine.solving.isolate import isolate
from derive.engine.solving.roots import NoRootError, either
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.walk import substitute
from derive.latex.write import latex
from derive.rules.patterns import depends

_MOST_TRIES = 24  # pairings of an equation with an unknown


class Stated(NamedTuple):
    """An equation that is yet to be used, with the reason or the numbered line that it rests on."""

    equation: Node
    reason: str = ""
    label: str | None = None


class Solution(NamedTuple):
    values: dict[Node, Node]
    relations: dict[Node, Node]  # each unknown as it was first isolated, in terms of later ones


class _Found(NamedTuple):
    unknown: Node
    value: Node
    label: str


def solve_system(sheet: Sheet, equations: Sequence[Stated], unknowns: Sequence[Node]) -> list[Solution] | None:
    """Every solution, or None where no order of elimination gives a closed form."""
    return _Elimination(sheet).solve(list(equations), list(unknowns), [])


def show_solutions(sheet: Sheet, unknowns: Sequence[Node], solutions: Sequence[Solution]) -> None:
    """Makes the solutions the sheet's result, with what they need in order to exist."""
    points = [[n.Equation(x, solution.values[x]) for x in unknowns] for solution in solutions]
    line = either([point[0] if len(point) == 1 else n.System(*point) for point in points])
    if sheet.line != line:
        sheet.state(line, "the solution")
    sheet.number()
    sheet.amend(is_result=True)
    sheet.require(c for solution in solutions for x in unknowns for c in conditions_on_value(x, solution.values[x]))


def as_result(solutions: Sequence[Solution], unknowns: Sequence[Node]) -> Node:
    """A value; or a Tuple, with one for each unknown; or a Tuple of those, for several solutions."""

    def one_or_all(items: list[Node]) -> Node:
        return items[0] if len(items) == 1 else sympy.Tuple(*items)

    return one_or_all([one_or_all([solution.values[x] for x in unknowns]) for solution in solutions])


class _Elimination:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self._tries = sheet, 0

    def solve(self, equations: list[Stated], unknowns: list[Node], found: list[_Found]) -> list[Solution] | None:
        sheet = self._sheet
        if not unknowns:
            return None if equations else [self._back_substitute(found)]
        start = sheet.mark()
        for stated, x in ((stated, x) for x in unknowns for stated in equations):
            self._tries += 1
            if self._tries > _MOST_TRIES:
                break
            self._take_up(stated, found)
            values = isolate(sheet, x) if depends(sheet.line, x) else None
            if values is not None:
                rest = [e for e in equations if e is not stated], [u for u in unknowns if u != x]
                if (solutions := self._branch(x, values, *rest, found)) is not None:
                    return solutions
            sheet.restore(start)
        return None

    def _branch(
        self, x: Node, values: list[Node], equations: list[Stated], unknowns: list[Node], found: list[_Found]
    ) -> list[Solution] | None:
        sheet, solutions, failure = self._sheet, list[Solution](), None
        label = sheet.number()
        for value in values:
            if len(values) > 1 and (unknowns or found):
                sheet.section(None, f"Take the case ${latex(n.Equation(x, value))}$.")
            try:
                more = self.solve(equations, unknowns, [*found, _Found(x, value, label)])
            except NoRootError as error:
                failure = error
                continue
            if more is None:
                return None
            solutions += more
        if failure and not solutions:
            raise failure
        sheet.section(None)
        return solutions

    def _take_up(self, stated: Stated, found: list[_Found]) -> None:
        sheet = self._sheet
        if not sheet.steps or sheet.line != stated.equation:
            sheet.state(stated.equation, stated.reason, stated.label)
        for known in found:
            self._substitute(known.unknown, known.value, known.label)

    def _substitute(self, x: Node, value: Node, label: str) -> None:
        sheet = self._sheet
        if depends(sheet.line, x):
            new = replaced(sheet.line, {x: value})
            claims = [(substitute(old, {x: value}), side) for old, side in zip(sheet.line.args, new.args, strict=True)]
            sheet.advance(new, "substitute", f"substitute ${latex(x)}$ from", claims=claims, cites=label)
            tidy(sheet)

    def _back_substitute(self, found: list[_Found]) -> Solution:
        sheet, final = self._sheet, list[_Found]()
        for x, value, label in reversed(found):
            if later := [known for known in final if depends(value, known.unknown)]:
                sheet.state(n.Equation(x, value), "from", label)
                for known in later:
                    self._substitute(*known)
                shorten(sheet)
                value, label = sheet.line.args[1], sheet.number()
            final.append(_Found(x, value, label))
        return Solution({f.unknown: f.value for f in final}, {f.unknown: f.value for f in found})
