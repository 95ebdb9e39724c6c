"""Making a derivation as short as a lecturer's: in few lines, and in the names that the givens offer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from derive.algebra.entailment import signs_given
from derive.algebra.length import length
from derive.algebra.rational import Field
from derive.algebra.signs import ANY, NONPOSITIVE
from derive.algebra.terms import Term, join, leading_positive, split, tidy_product
from derive.engine.premises import folding, foldings
from derive.engine.sheet import Sheet
from derive.engine.short_forms import shorten, shortened
from derive.expressions import nodes as n
from derive.expressions.build import add, neg
from derive.expressions.node import Node
from derive.expressions.queries import depends, has
from derive.expressions.walk import substitute, transform
from derive.kernel.record import Step
from derive.kernel.transcript import merged
from derive.premises.definitions import equations
from derive.premises.substitution import replaced
from derive.rules.rule import Rule
from derive.rules.rule_sets import OPEN, TIDY


def condense(sheet: Sheet, start: int) -> None:
    """From that line on, shows each run of routine steps as one line."""
    lines, run = list[Step](), list[Step]()
    for step in [*sheet.take_back(start), None]:
        stands_out = step is None or step.before is None or step.heading or step.note or step.cites
        is_solution = step and step.label and isinstance(step.expr, n.Statement)
        if run and (stands_out or is_solution or run[-1].label or run[-1].is_result):
            lines, run = _with_aside_folded([*lines, merged(run)]), []
        if step:
            (lines if stands_out else run).append(step)
    sheet.write(*lines)


def _with_aside_folded(lines: list[Step]) -> list[Step]:
    """Where they end with a differential and the derivative that is read from it, the first goes inside the second."""
    if (
        len(lines) < 4
        or [type(line.expr) for line in lines[-4::2]] != [n.Differential, n.Derivative]
        or lines[-2].before
    ):
        return lines
    differential, worked, derivative, found = lines[-4:]
    aside = (
        replace(differential, heading=None, note=None),
        worked,
        derivative,
        replace(found, label=None, is_result=False),
    )
    needs = tuple(dict.fromkeys(condition for line in aside for condition in line.conditions))
    found = replace(found, reason="by the differential", substeps=aside, certificates=(), conditions=needs)
    return [*lines[:-4], replace(derivative, heading=differential.heading), found]


def in_given_names(sheet: Sheet, value: Node, unknowns: Sequence[Node] = ()) -> Node:
    """Its shortest form, with any stated numbers. A name such as M = I - H serves even where only H occurs."""
    best = opened = shortened(sheet, value)
    usable = [e for e in equations(sheet.region.premises) if not depends(e, *unknowns) and has(e.rhs, n.Add)]
    for equation in usable:
        others = foldings([e for e in equations(sheet.region.premises) if e not in usable], unknowns)
        if rule := _freeing_longest_term(equation, others):
            aside = sheet.scratch(opened)
            aside.known = [*others, rule]
            if aside.rewrite("arithmetic"):
                shorten(aside)
                opened, best = aside.line, min(best, aside.line, key=length)
    numbers = stated_numbers(sheet, best)
    return shortened(sheet, replaced(best, numbers)) if numbers else best


def stated_numbers(sheet: Sheet, node: Node) -> dict[Node, Node]:
    """The values that the givens state for its symbols."""
    stated = (e for e in equations(sheet.region.premises) if type(e.lhs) is n.Symbol and not e.rhs.symbols)
    return {e.lhs: e.rhs for e in stated if e.lhs in node.symbols}


def _freeing_longest_term(equation: n.Equation, others: Sequence[Rule]) -> Rule | None:
    aside = Sheet(equation.rhs, others)
    if has(aside.line, n.Sum):
        aside.rewrite(*TIDY, *OPEN)
    if type(aside.line) is not n.Add:
        return None
    longest = max(aside.line.args, key=length)
    term = split(longest)
    core, scale = (
        (Term(1, (), term.chain), term.scale)
        if term.chain
        else term.part(lambda base: type(base) is n.Sum or not has(longest, n.Sum))
    )
    rest = (equation.lhs, *(neg(other) for other in aside.line.args if other is not longest))
    parts = (tidy_product(join(scale.raised(-1)), part) for part in rest)
    return folding(n.Equation(join(core), add(*parts)), as_written=True) if join(core).args else None


def positive_factors(sheet: Sheet, value: Node) -> Node:
    """With each scalar as a product, and a bracket such as p - 1 turned round, unless that is much longer."""

    def factored(part: Node) -> Node | None:
        if type(part) is n.Block:
            return None
        term = split(part)
        inside = [(_within(base, factored), k) for base, k in term.scalars]
        scale = join(Term(term.coefficient, tuple(inside)))
        field = Field(scale)
        product = _turned(sheet, split(field.factored(*field.quotient(scale))))
        new = product.times(Term(1, (), tuple(_within(factor, factored) for factor in term.chain)))
        sums = [f for f in (*new.chain, *(base for base, _ in new.scalars)) if type(f) is n.Sum]
        if new.coefficient < 0 and len(sums) == 1 and split(sums[0].arg).coefficient < 0:
            return neg(substitute(join(new), {sums[0]: sums[0].over(neg(sums[0].arg))}))
        return join(new)

    new = transform(value, factored)
    return new if length(new) <= length(value) + 2 else value


def _within(factor: Node, change: Callable[[Node], Node | None]) -> Node:
    return factor.over(transform(factor.arg, change)) if type(factor) is n.Sum else factor


def _turned(sheet: Sheet, term: Term) -> Term:
    """Each bracket that is negative is turned round, and then one of unknown sign if a minus is left in front."""
    known = (*sheet.region.facts, *sheet.region.restrictions)
    brackets = {base: signs_given(base, known) for base, k in term.scalars if type(base) is n.Add and k % 2 == 1}
    for bracket in sorted(brackets, key=lambda each: brackets[each] == ANY):
        if brackets[bracket] <= NONPOSITIVE or (brackets[bracket] == ANY and term.coefficient < 0):
            opposite = leading_positive([*map(neg, bracket.args)])
            term = Term(
                -term.coefficient, tuple((opposite if base == bracket else base, k) for base, k in term.scalars)
            )
    return term
