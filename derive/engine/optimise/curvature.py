"""The second-order test: by the Hessian for one scalar or vector, and by the second differential otherwise."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from derive.algebra.canonical import SYMMETRIC
from derive.algebra.domains import fault, is_affine, is_smooth_on_convex_domain
from derive.algebra.entailment import signs_given
from derive.algebra.length import length
from derive.algebra.signs import ANY, Signs, properties
from derive.algebra.terms import join, split
from derive.engine.calculus.differentiate import differentiate
from derive.engine.calculus.gradient import inner_product
from derive.engine.certified_steps import naming, new_name
from derive.engine.optimise.forms import is_one_sided, of_form, of_matrix
from derive.engine.premises import folding
from derive.engine.sheet import Sheet
from derive.engine.short_forms import shorten, shortened, tidy
from derive.engine.solve.isolate import isolate
from derive.engine.solve.systems import Root
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, add, mul, subtract
from derive.expressions.node import Node
from derive.expressions.queries import depends
from derive.expressions.walk import substitute
from derive.kernel.problem import Solution
from derive.latex.printing.write import latex
from derive.premises.substitution import replaced
from derive.rules.rule_sets import OPEN, TIDY

_STEP = n.Symbol(r"\varepsilon_{0}")  # how far the unknowns have moved along their directions


class Stationary(NamedTuple):
    """The function whose derivatives were set to zero: the objective, its logarithm, or the Lagrangian."""

    f: Node
    unknowns: Sequence[Node]
    gradients: Sequence[Node]
    constraints: Sequence[Node]
    name: str


class SecondOrder(NamedTuple):
    signs: Signs  # as in `forms`
    everywhere: bool = False  # or only at the point


class Curvature:
    """Writes the second derivative of f on the sheet, and then judges points by it."""

    def __init__(self, sheet: Sheet, function: Stationary) -> None:
        f, unknowns, gradients, constraints, _ = function
        self._sheet, self._f, self._unknowns, self._constraints = sheet, f, unknowns, constraints
        self.smooth = is_smooth_on_convex_domain(f, unknowns)
        self.second_differential = add(*(n.Differential(n.Differential(f, x), y) for x in unknowns for y in unknowns))
        x, beside = unknowns[0], (f, *sheet.region.premises)
        if len(unknowns) == 1 and x.shape[1] == 1:
            self.name = "second derivative" if x.scalar else "Hessian"
            self._directions: list[n.Symbol] = []
            self._form = self._hessian(x, gradients[0])
            self._head = new_name(["f''" if x.scalar else "H"], self._form.shape, *beside)
        else:
            self.name = "second differential"
            self._directions = [_direction(u) for u in unknowns]
            self._head = n.Symbol(r"\mathrm{d}^2 " + (r"\mathcal{L}" if constraints else "f"))
            if any(x.args for x in unknowns):  # one member of a sum cannot be moved in f itself
                first = self._moved(add(*map(inner_product, gradients, self._directions)))
            else:
                first = self._slope(self._moved(f))
            self._form = self._plainest(replaced(self._slope(first), {_STEP: ZERO}))
            shown = self._in_differentials(self._form)
            sheet.write(naming(self._head, self.second_differential, None, shown, "second-differential"))

    def _hessian(self, x: Node, gradient: Node) -> Node:
        sheet = self._sheet
        sheet.state(n.Derivative(n.Derivative(self._f, x), x))
        sheet.advance(n.Derivative(gradient, x), "substitute", "substitute the first derivative")
        start = len(sheet.steps)
        differentiate(sheet, then=tidy)
        if not is_one_sided(of_matrix(sheet.line)):
            plain = sheet.mark()
            shorten(sheet)
            if not is_one_sided(of_matrix(sheet.line)):
                sheet.restore(plain)
        if all(step.before is not None for step in sheet.steps[start:]):
            sheet.merge(start, "differentiate again")
        return sheet.line

    def _moved(self, f: Node) -> Node:
        return substitute(f, {x: add(x, mul(_STEP, h)) for x, h in zip(self._unknowns, self._directions, strict=True)})

    def _slope(self, f: Node) -> Node:
        return differentiate(self._sheet.scratch(n.Derivative(f, _STEP)), then=tidy) if depends(f, _STEP) else ZERO

    def _plainest(self, form: Node) -> Node:
        """Tidied or shortened, if either shows its sign, and else term by term."""
        aside = self._sheet.scratch(form)
        aside.rewrite(*TIDY, "factor-number")
        plain = aside.line
        if is_one_sided(self._signs(plain)):
            return plain
        short = shortened(self._sheet, plain)
        if is_one_sided(self._signs(short)):
            return short
        aside.rewrite(*TIDY, *OPEN, unknowns=self._directions or self._unknowns)
        return aside.line

    def _signs(self, form: Node, directions: Sequence[n.Symbol] | None = None) -> Signs:
        if not self._directions:
            found = of_matrix(form)
            given = signs_given(form, self._sheet.region.facts) if found == ANY and form.scalar else found
            return given if is_one_sided(given) else found  # a number that is only known to be nonzero makes no saddle
        return of_form(form, directions or self._directions, partial(shortened, self._sheet))

    def _in_differentials(self, form: Node) -> Node:
        pairs = zip(self._directions, self._unknowns, strict=False)
        return substitute(form, {h: n.Differential(x, x) for h, x in pairs})

    def _write(self, form: Node, reason: str, values: Solution) -> None:
        """A line for the form where the unknowns have those values."""
        general, there = map(self._in_differentials, (self._form, form))
        uses = [n.Equation(x, value) for x, value in values.items()]
        self._sheet.write(naming(self._head, general, reason, there, "substitute", uses))

    def everywhere(self, form: Node | None = None) -> Signs:
        """The one side of zero that the form keeps to on the whole domain, or `ANY`."""
        form = form or self._form
        found = self._signs(form)
        if (
            not is_one_sided(found)
            and self._constraints
            and all(is_affine(c, self._unknowns) for c in self._constraints)
        ):
            found = self._on_tangent(form, {})
        return found if self.smooth and is_one_sided(found) else ANY

    def at(self, solution: Root) -> SecondOrder:
        sheet, form = self._sheet, self._form
        if all(x.scalar for x in self._unknowns) and len(self._unknowns) <= len(self._constraints):
            return SecondOrder(ANY)  # the constraints leave no direction to move in
        multipliers = {x: v for x, v in solution.values.items() if x not in self._unknowns and depends(form, x)}
        fixed = self._plainest(replaced(form, multipliers)) if multipliers else form
        if (found := self.everywhere(fixed)) != ANY:
            if multipliers:
                self._write(fixed, _at(multipliers), multipliers)
            return SecondOrder(found, True)
        values = {x: value for x, value in solution.values.items() if depends(form, x)}
        for folding_first in (True, False):
            new = self._folded(solution) if folding_first else shortened(sheet, replaced(form, values))
            new = new if folding_first else self._in_powers(form, values) or new
            found = self._signs(new)
            if self._constraints and len(found) > 1:
                found = self._on_tangent(new, solution.values)
            if 0 not in found and not fault(new):
                if new != form:
                    self._write(new, _at(values), solution.values)
                return SecondOrder(found)
        return SecondOrder(ANY)

    def _in_powers(self, form: Node, values: Solution) -> Node | None:
        """Where x is the k-th root of a multiple of a sum, the form with x^k in place of that multiple."""
        for x, value in values.items():
            if type(value) is n.Pow and value.args[1].symbols:
                total, scale = split(value.arg).part(lambda base: type(base) is n.Sum)
                if type(join(total)) is n.Sum:
                    raised = n.Pow(x, shortened(self._sheet, n.Div(ONE, value.args[1])))
                    aside = self._sheet.scratch(replaced(form, {join(total): mul(join(scale.raised(-1)), raised)}))
                    aside.rewrite("same-base", *TIDY, *OPEN)
                    return shortened(self._sheet, aside.line)
        return None

    def _folded(self, solution: Root) -> Node:
        """The form at the point in terms of the unknowns, which is often much shorter than in the data."""
        short = {x: value for x, value in solution.values.items() if length(value) <= 8}
        long = [replaced(n.Equation(x, value), short) for x, value in solution.relations.items() if x not in short]
        aside = Sheet(replaced(self._form, short), [*self._sheet.known, *map(folding, long)])
        aside.rewrite(*TIDY, *OPEN, "sum-inner-product", unknowns=self._directions or self._unknowns)
        aside.rewrite(*TIDY, "sum-split", "sum-transpose", "minus-bracket")
        shorten(aside)
        return aside.line

    def _on_tangent(self, form: Node, values: dict[Node, Node]) -> Signs:
        """The form's signs on the directions that keep the constraints, if the unknowns are scalars."""
        sheet, free = self._sheet, list(self._directions)
        tied: dict[Node, Node] = {}
        for constraint in self._constraints:
            if not (free and constraint.scalar and all(h.scalar for h in free)):
                return ANY
            slope = replaced(self._slope(self._moved(subtract(*constraint.args))), {_STEP: ZERO})
            slope = shortened(sheet, replaced(replaced(slope, values), tied))
            h = next((h for h in reversed(free) if depends(slope, h)), None)
            if not h or not (roots := isolate(sheet.scratch(n.Equation(slope, ZERO)), h)):
                return ANY
            free.remove(h)
            tied = {**{k: replaced(v, {h: roots[0]}) for k, v in tied.items()}, h: roots[0]}
        return self._signs(shortened(sheet, replaced(form, tied)), free)


def _direction(x: Node) -> n.Symbol:
    held = ["diagonal"] if "diagonal" in properties(x) else ["symmetric"] if properties(x) & SYMMETRIC else []
    return n.Symbol(latex(n.Differential(x, x)), x.shape, held)


def _at(values: dict[Node, Node]) -> str:
    if all(length(value) < 12 for value in values.values()):
        return "at " + " and ".join(f"${latex(n.Equation(x, value))}$" for x, value in values.items())
    return "at the stationary point"
