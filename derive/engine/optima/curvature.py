"""The second-order test: the Hessian for one scalar or vector, and the second differential otherwise."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derive.algebra.length import length
from derive.algebra.likeness import SYMMETRIC
from derive.algebra.rational import shortest_fraction
from derive.algebra.signs import ANY, NONNEGATIVE, NONPOSITIVE, NONZERO, NOUGHT, Signs, definiteness, properties, signs
from derive.algebra.terms import HALF, scaled
from derive.engine.components import Components
from derive.engine.differentiate import differentiate
from derive.engine.domains import is_affine, is_smooth_on_convex_domain
from derive.engine.premises import folding, replaced
from derive.engine.sheet import Sheet
from derive.engine.simplify import OPEN, TIDY, shorten, shortened, shortest, tidied
from derive.engine.solving.isolate import isolate
from derive.engine.solving.systems import Solution
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, add, is_zero, mul, subtract
from derive.expressions.node import Node
from derive.expressions.walk import substitute
from derive.latex.write import latex
from derive.oracle.oracle import Oracle
from derive.rules.patterns import depends

_STEP = n.Symbol(r"\varepsilon_{0}")


class Shape(NamedTuple):
    """What the curvature showed. `signs` is `NONZERO` where both signs occur, and `ANY` where it showed nothing."""

    signs: Signs
    everywhere: bool = False


class Curvature:
    """Writes the second derivative of f on the sheet, and then judges points by it."""

    def __init__(
        self, sheet: Sheet, f: Node, unknowns: Sequence[Node], gradient: Node, constraints: Sequence[Node]
    ) -> None:
        self._sheet, self._f, self._unknowns, self._constraints = sheet, f, unknowns, constraints
        x = unknowns[0]
        self.by_hessian = len(unknowns) == 1 and x.shape[1] == 1
        self._directions = [] if self.by_hessian else [_direction(u) for u in unknowns]
        if self.by_hessian:
            sheet.state(n.Derivative(n.Derivative(f, x), x))
            sheet.advance(n.Derivative(gradient, x), "substitute", "substitute the first derivative")
            start = len(sheet.steps)
            differentiate(sheet)
            if len(sheet.steps) > start + 2 and all(step.before is not None for step in sheet.steps[start:]):
                sheet.merge(start, "differentiate again")
        else:
            self._second_differential()
        self._head = sheet.steps[-1].expr.args[0] if self._directions else None
        self.form = self._value()

    @property
    def name(self) -> str:
        return "second differential" if self._directions else "second derivative" if self.form.scalar else "Hessian"

    def _value(self) -> Node:
        line = self._sheet.line
        return line.args[1] if isinstance(line, n.Equation) else line

    def _along(self, f: Node) -> Node:
        moved = {x: add(x, mul(_STEP, h)) for x, h in zip(self._unknowns, self._directions, strict=True)}
        return substitute(f, moved)

    def _at_start(self, derivative: Node) -> Node:
        sheet = self._sheet
        value = differentiate(sheet.scratch(derivative), short=False)
        sheet.claims.append((derivative, value))
        return value

    def _second_differential(self) -> None:
        sheet = self._sheet
        second = self._at_start(n.Derivative(self._at_start(n.Derivative(self._along(self._f), _STEP)), _STEP))
        form = shortened(sheet, replaced(second, {_STEP: ZERO}))
        head = n.Symbol(r"\mathrm{d}^2 " + (r"\mathcal{L}" if self._constraints else "f"))
        sheet.conclude(n.Equation(head, form), "second-differential", [(substitute(second, {_STEP: ZERO}), form)])

    def everywhere(self) -> Shape:
        return Shape(self._signs(self.form), True)

    def at(self, solution: Solution) -> Shape:
        sheet, unknowns = self._sheet, self._unknowns
        multipliers = {x: value for x, value in solution.values.items() if x not in unknowns}
        start = sheet.mark()
        if any(depends(self.form, x) for x in multipliers):
            self._evaluate(multipliers)
        form = self._value() if sheet.mark() != start else self.form
        smooth = is_smooth_on_convex_domain(self._f, unknowns)
        varies = any(depends(form, x) for x in unknowns)
        found = self._signs(form)
        if not _is_decisive(found) and all(is_affine(c, unknowns) for c in self._constraints):
            found = self._signs(self._on_tangent(form, {}))
        elif found == NONZERO and self._constraints:
            found = ANY
        if (smooth and _is_decisive(found) and found != NONZERO) or (not varies and (0 not in found or smooth)):
            return Shape(
                found if _is_decisive(found) or not self._constraints else self._tangent_signs(form, solution),
                smooth and _is_decisive(found),
            )
        sheet.restore(start)
        shortest(sheet, lambda _: self._evaluate(solution.values), lambda _: self._fold(solution), margin=0)
        found = self._signs(self._value())
        if not _is_decisive(found) or (found == NONZERO and self._constraints):
            found = self._tangent_signs(self._value(), solution)
        if 0 in found:
            sheet.restore(start)
        return Shape(ANY if 0 in found else found)

    def _tangent_signs(self, form: Node, solution: Solution) -> Signs:
        restricted = self._on_tangent(form, solution.values)
        found = self._signs(restricted) if restricted != form else ANY
        return ANY if 0 in found else found

    def _restate(self, reason: str, new: Node, claims: list[tuple[Node, Node]]) -> None:
        x = self._unknowns[0]
        head = self._head or n.Symbol("H" if not x.scalar else "f''", self.form.shape)
        self._sheet.conclude(n.Equation(head, new), "substitute", claims, reason)

    def _evaluate(self, values: dict[Node, Node]) -> None:
        """Writes the form with the values put in."""
        there = substitute(self.form, values)
        new = shortened(self._sheet, replaced(self.form, values))
        short = [f"${latex(n.Equation(x, v))}$" for x, v in values.items() if depends(self.form, x) and length(v) < 12]
        self._restate(
            f"at {' and '.join(short)}" if 0 < len(short) == len(values) else "at the stationary point",
            new,
            [(there, new)],
        )

    def _fold(self, solution: Solution) -> None:
        """Writes the form at the point in terms of the unknowns, which is often much shorter."""
        aside = Sheet(
            self.form,
            [
                *self._sheet.known,
                *(folding(n.Equation(*r)) for r in solution.relations.items() if r[1].symbols and r[1].args),
            ],
        )
        aside.rewrite(*TIDY, "sum-inner-product", unknowns=self._directions or self._unknowns)
        aside.rewrite(*TIDY, *OPEN, "sum-inner-product", unknowns=self._directions) if self._directions else None
        shorten(aside)
        if _is_decisive(self._signs(aside.line)) and 0 not in self._signs(aside.line):
            self._restate(
                "at the stationary point",
                aside.line,
                [(substitute(self.form, solution.values), substitute(aside.line, solution.values))],
            )
        else:
            self._evaluate(solution.values)

    def _on_tangent(self, form: Node, values: dict[Node, Node]) -> Node:
        """The form on the directions that keep the constraints, where those are scalars."""
        sheet, free = self._sheet, list(self._directions)
        if not all(h.scalar for h in free) or len(free) <= len(self._constraints):
            return form
        known: dict[Node, Node] = {}
        for constraint in self._constraints:
            slope = self._at_start(n.Derivative(self._along(subtract(*constraint.args)), _STEP))
            slope = tidied(sheet, replaced(replaced(replaced(slope, {_STEP: ZERO}), values), known))
            h = next((h for h in reversed(free) if depends(slope, h)), None)
            roots = isolate(sheet.scratch(n.Equation(slope, ZERO)), h) if h and slope.scalar else None
            if not h or not roots:
                return form
            free.remove(h)
            known = {**{k: replaced(v, {h: roots[0]}) for k, v in known.items()}, h: roots[0]}
        return shortened(sheet, replaced(form, known)) if known else form

    def _signs(self, form: Node) -> Signs:
        if self.by_hessian:
            found = _sign_of(form) if form.scalar else definiteness(form)
            explicit = all(isinstance(dim, int) for dim in form.shape) and not form.symbols and not form.scalar
            return _inertia(Components({}).of(form)) if found == ANY and explicit else found
        present = [h for h in self._directions if depends(form, h)]
        found = signs(form)
        if _is_decisive(found):
            # Definite, if each direction alone makes some term nonzero.
            strict = present and all(0 not in signs(substitute(form, {h: _nonzero(h)})) for h in present)
            whole = len(present) >= len(self._directions) - len(self._constraints) * (form != self.form)
            if strict and whole:
                return found - NOUGHT
        if not present or not all(h.scalar for h in present):
            return found
        pivots = _inertia([[self._entry(form, present, h, k) for k in present] for h in present])
        complete = len(present) == len(self._directions) or (
            self._constraints and len(present) == len(self._directions) - len(self._constraints)
        )
        return found if pivots == ANY else pivots if complete or pivots == NONZERO else pivots | NOUGHT

    def _entry(self, form: Node, directions: list[n.Symbol], h: Node, k: Node) -> Node:
        def value(*chosen: Node) -> Node:
            return replaced(form, {d: ONE if d in chosen else ZERO for d in directions})

        entry = value(h) if h == k else scaled(subtract(value(h, k), add(value(h), value(k))), HALF)
        return shortened(self._sheet, entry)


def _direction(x: Node) -> n.Symbol:
    return n.Symbol(latex(n.Differential(x, x)), x.shape, ["symmetric"] if properties(x) & SYMMETRIC else [])


def _nonzero(h: n.Symbol) -> n.Symbol:
    return n.Symbol(h.name, h.shape, h.properties | {"nonzero"})


def _is_decisive(found: Signs) -> bool:
    return found <= NONNEGATIVE or found <= NONPOSITIVE or found == NONZERO


def _sign_of(scalar: Node) -> Signs:
    found = signs(scalar)
    if len(found) > 1 and not scalar.symbols:
        found = frozenset(Oracle().signs(scalar)) or found
    return ANY if found == NONZERO else found


def _inertia(matrix: list[list[Node]]) -> Signs:
    """The signs of a symmetric matrix's eigenvalues, from its pivots."""
    diagonal = frozenset().union(
        *(s for k, row in enumerate(matrix) if len(s := _sign_of(shortest_fraction(row[k]))) == 1)
    )
    if diagonal >= NONZERO:
        return NONZERO
    found: set[int] = set()
    while matrix:
        (pivot, *top), *rows = ([shortest_fraction(entry) for entry in row] for row in matrix)
        sign = _sign_of(pivot)
        if is_zero(pivot) and any(0 not in signs(entry) for entry in top):
            return NONZERO
        if len(sign) > 1 or (is_zero(pivot) and not all(map(is_zero, top))):
            return NONZERO if found >= NONZERO else ANY
        found |= sign
        matrix = [
            [
                subtract(e, n.Div(mul(row[0], t), pivot)) if not is_zero(t) else e
                for e, t in zip(row[1:], top, strict=True)
            ]
            for row in rows
        ]
    return NONZERO if found >= NONZERO else frozenset(found)
