"""The verbs `expand` and `simplify`, and `start`, which does nothing yet."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from derive.engine import short_forms
from derive.engine.analysis.evaluate import KINDS, evaluate_analysis, left_undone
from derive.engine.calculus.differentiate import evaluate_derivatives
from derive.engine.components import worked_out
from derive.engine.moments.existence import needs_of_constants
from derive.engine.moments.working import (
    refuse_improper_densities,
    reservation,
    work_out_inside_derivatives,
    work_out_moments,
    write_out_densities,
)
from derive.engine.premises import foldings
from derive.engine.sheet import Sheet
from derive.engine.short_forms import multiply_out_and_shorten, shorten, shortest
from derive.engine.simplify.cases import settle_cases, shorten_by_absolute_values
from derive.engine.simplify.laws import expand_laws, simplify_laws
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.kernel.problem import Answer, Problem
from derive.premises.definitions import definitions, equations
from derive.rules.rule_sets import OPEN, OPEN_FUNCTIONS, SPECIAL, TIDY, RuleSet

_WORTH_A_LINE = 1.5  # symbols that each further line must save, once an integral or a sum has its closed form


def start(sheet: Sheet, problem: Problem) -> Answer:
    sheet.state(problem.expr)
    return Answer(problem.expr, solved=not isinstance(problem.expr, n.Equation | n.System))


def expand(sheet: Sheet, problem: Problem) -> Answer:
    sheet.known = []
    sheet.state(problem.expr)
    sheet.unfold(definitions(problem.premises))
    evaluate_derivatives(sheet)
    expand_laws(sheet, problem.premises)
    evaluate_analysis(sheet)
    short_forms.expand(sheet)
    sheet.rewrite(*TIDY, *OPEN, "log-product", "matrix-powers")
    return _finished(sheet, "There is nothing to multiply out.")


def simplify(sheet: Sheet, problem: Problem) -> Answer:
    known, folds = definitions(problem.premises), sheet.known
    refuse_improper_densities(problem.premises)
    sheet.state(problem.expr, conditions=needs_of_constants(problem.expr, problem.premises))

    def writing_out(sheet: Sheet) -> None:
        sheet.known = foldings([e for e in equations(problem.premises) if e not in known.values()])
        sheet.unfold(known)
        _simplify(sheet, problem.premises)
        sheet.known = folds
        if len(sheet.steps) > 2:
            short_forms.tidy(sheet)

    if not known.keys() & problem.expr.symbols:
        _simplify(sheet, problem.premises)
    elif has(problem.expr, n.Derivative, n.Moment, n.Conditional, *KINDS):
        writing_out(sheet)
    else:
        shortest(sheet, writing_out, lambda sheet: _simplify(sheet, problem.premises))
        if sheet.line == problem.expr:  # the definitions were given to be used
            writing_out(sheet)
    if sheet.line == problem.expr:  # the work has come full circle
        sheet.take_back(1)
    answer = _finished(sheet, "No shorter form was found.")
    return answer._replace(conclusion=reservation(sheet, problem.premises) or answer.conclusion)


def _simplify(sheet: Sheet, premises: Sequence[Node]) -> None:
    work_out_inside_derivatives(sheet, premises)
    evaluate_derivatives(sheet)
    work_out_moments(sheet, premises, from_definition=True)
    if simplify_laws(sheet, premises):
        work_out_moments(sheet, premises)
    before = len(sheet.steps)
    evaluate_analysis(sheet)
    per_line = _WORTH_A_LINE * (len(sheet.steps) > before)
    settle_cases(sheet, premises)
    if has(sheet.line, n.BetaFunction):
        sheet.rewrite("beta-value", "gamma-ratio")
    if not sheet.rewrite("normal-product"):
        is_bare = type(sheet.line) is n.Density
        write_out_densities(sheet)
        if is_bare:  # books give it in that form
            short_forms.tidy(sheet)
            return
    if not isinstance(sheet.line, n.Equation | n.System) and (entries := worked_out(sheet.line)):
        sheet.advance(entries, "components", "work entry by entry")
    shortest(
        sheet,
        shorten,
        multiply_out_and_shorten,
        partial(_shorten_after, OPEN_FUNCTIONS),
        partial(_shorten_after, SPECIAL),
        shorten_by_absolute_values,
        per_line=per_line,
    )


def _shorten_after(rule_set: RuleSet, sheet: Sheet) -> None:
    if sheet.rewrite(*rule_set):
        shorten(sheet)


def _finished(sheet: Sheet, unchanged: str) -> Answer:
    sheet.amend(is_result=True)
    return Answer(sheet.line, conclusion=left_undone(sheet.line) or (unchanged if len(sheet.steps) == 1 else None))
