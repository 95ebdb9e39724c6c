"""Making a derivation as short as a lecturer's: in few lines, and in the names that the givens offer."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.algebra.entailment import signs_given
from derive.algebra.length import length
from derive.algebra.rational import Field
from derive.algebra.signs import NONPOSITIVE
from derive.algebra.terms import Term, join, leading_positive, split, tidy_product
from derive.engine.premises import folding
from derive.engine.sheet import Sheet
from derive.engine.short_forms import expand, shorten, shortened
from derive.expressions import nodes as n
from derive.expressions.build import add, mul, neg, terms
from derive.expressions.node import Node
from derive.expressions.queries import depends
from derive.expressions.walk import substitute, transform
from derive.kernel.record import Step
from derive.kernel.transcript import merged
from derive.premises.definitions import equations


def condense(sheet: Sheet, start: int) -> None:
    """From that line on, shows each run of routine steps as one line."""
    run: list[Step] = []
    for step in [*sheet.take_back(start), None]:
        stands_out = step is None or step.before is None or step.heading or step.note or step.cites
        is_solution = step and step.label and isinstance(step.expr, n.Statement)
        if run and (stands_out or is_solution or run[-1].label or run[-1].is_result):
            sheet.write(merged(run))
            run = []
        if step and stands_out:
            sheet.write(step)
        elif step:
            run.append(step)


def in_given_names(sheet: Sheet, value: Node, unknowns: Sequence[Node] = ()) -> Node:
    """Its shortest form. A name such as M = I - H also serves where only its longest term occurs."""
    best = shortened(sheet, value)
    for equation in equations(sheet.region.premises):
        name, meaning = equation.args
        longest = max(terms(meaning), key=length)
        if type(meaning) is n.Add and longest.symbols <= best.symbols and not depends(equation, *unknowns):
            term = split(longest)
            core, scale = (mul(*term.chain), join(term.scale.raised(-1))) if term.chain else (longest, mul())
            rest = (name, *(neg(other) for other in meaning.args if other is not longest))
            opened = sheet.scratch(best)
            opened.known = [folding(n.Equation(core, add(*(tidy_product(scale, part) for part in rest))), True)]
            expand(opened)
            shorten(opened)
            best = min(best, opened.line, key=length)
    return best


def positive_factors(sheet: Sheet, value: Node) -> Node:
    """With each scalar as a product in which a bracket such as p - 1 is turned round. A long one is left as it is."""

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
    found = Term(term.coefficient)
    for base, k in term.scalars:
        if type(base) is n.Add and k.denominator == 1 and signs_given(base, sheet.region.premises) <= NONPOSITIVE:
            found = found.times(Term(-1, ((leading_positive([*map(neg, base.args)]), 1),)).raised(int(k)))
        else:
            found = found.times(Term(1, ((base, k),)))
    return found
