"""Works out the moments, probabilities and information in a sheet's last line."""

from __future__ import annotations

from collections.abc import Sequence

from derive import limits
from derive.algebra.entailment import follows
from derive.algebra.length import length
from derive.engine.analysis.evaluate import evaluate_analysis
from derive.engine.calculus.differentiate import evaluate_derivatives
from derive.engine.certified_steps import equal, in_one_line
from derive.engine.moments import tabled
from derive.engine.moments.conditioning import Aside
from derive.engine.moments.existence import require_existence
from derive.engine.moments.finishing import finish, take_inverse_out
from derive.engine.moments.forms import in_order, is_open, reduced
from derive.engine.moments.independence import unstated
from derive.engine.moments.moves import all_moves, first_principles, inside_derivatives
from derive.engine.rewriting import Rewriter
from derive.engine.sheet import Sheet
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import is_zero, value_of
from derive.expressions.distributions import STATED
from derive.expressions.node import Node
from derive.expressions.queries import has, is_normal, operations
from derive.expressions.walk import subterms
from derive.kernel.record import Condition
from derive.latex.distributions import density, support
from derive.latex.printing.write import latex
from derive.premises.model import Model
from derive.premises.moments import random_definitions, stated_rules
from derive.rules.rule import Focus, Rule
from derive.rules.rule_sets import FIRST_MOMENTS, SECOND_MOMENTS, TIDY

_MOST_LINES = 12  # by linearity alone, where moves that keep brackets shut may need fewer


def work_out_moments(sheet: Sheet, premises: Sequence[Node], from_definition: bool = False) -> None:
    """With `from_definition`, a line that asks for what the table lists is derived, and not looked up."""
    start = len(sheet.steps)
    _work_out(sheet, premises, from_definition)
    for place, step in enumerate(sheet.steps[start:], start):
        if isinstance(moment := step.before, n.Moment) and step.reason == f"${latex(n.Equation(moment, step.expr))}$":
            found = Model(premises).only_variable(*moment.args)
            what = {n.Variance: "variance", n.Expectation: "mean"}.get(type(moment))
            if found and what:  # its reason would only repeat the line
                what = what if moment.args[0] == found[0] else "value"
                sheet.amend(place, reason=f"the known {what}, from the table of the {found[1].name} distribution")


def _work_out(sheet: Sheet, premises: Sequence[Node], from_definition: bool) -> None:
    model, start = Model(premises), sheet.mark()
    if has(sheet.line, n.Indicator):
        sheet.rewrite("indicator-mean", "indicator-variance")
    if not is_open(sheet.line) and not (has(sheet.line, n.Density) and has(sheet.line, n.Total, n.Integral)):
        return
    if from_definition and _is_listed(sheet.line, model):
        if _derived(sheet, model):
            return
        sheet.restore(start)
    if needs_only_two_moments(sheet.line, premises):
        _by_linearity(sheet, premises)
        is_brief = len(sheet.steps) <= len(start.steps) + _MOST_LINES
        if (is_brief and not is_open(sheet.line)) or not model.statements:
            take_inverse_out(sheet)
            return
        sheet.restore(start)
    if has(n.System(sheet.line, *premises), n.Distribution, n.Independent):
        _work(sheet, model)
    if has(sheet.line, n.Conditional) and not any(has(step.expr, n.Conditional) for step in start.steps[-1:]):
        sheet.restore(start)  # conditioning led nowhere
    if has(sheet.line, n.Average) and not any(has(step.expr, n.Averaging) for step in start.steps[-1:]):
        sheet.restore(start)
    if has(sheet.line, n.Moment):
        _by_linearity(sheet, premises)
    elif len(sheet.steps) > len(start.steps):
        finish(sheet)


def work_out_inside_derivatives(sheet: Sheet, premises: Sequence[Node]) -> None:
    if has(sheet.line, n.Derivative) and is_open(sheet.line):
        _follow(sheet, model := Model(premises), inside_derivatives(model, Aside(_work)))


def refuse_improper_densities(premises: Sequence[Node]) -> None:
    """Raises if a density that a given writes out has a total that is a number other than 1."""
    for law in (s.distribution for s in Model(premises).statements if s.distribution.name == STATED):
        sheet = Sheet(n.Integral(*law.args, n.Interval(*support(law))))
        evaluate_analysis(sheet)
        if value_of(total := reduced(sheet.line)) not in (None, 1):
            raise DeriveError(f"the given density integrates to {latex(total)}, and not to 1", hint="Check its range.")


def reservation(sheet: Sheet, premises: Sequence[Node]) -> str | None:
    """A sentence on what the last line leaves undone, or rests on. What its moments need becomes its conditions."""
    model = Model(premises)
    unshown = require_existence(sheet, model, Aside(_work)) if model.statements else None
    left = (p for p in subterms(sheet.line) if isinstance(p, n.Moment) and model.are_named(*p.args))
    undone = next((f"No closed form was found for ${latex(moment)}$." for moment in left), None)
    return " ".join(filter(None, [unstated(sheet.line, premises) or undone, unshown])) or None


def needs_only_two_moments(line: Node, premises: Sequence[Node]) -> bool:
    """Whether linearity is likely to be enough, since no more is stated than means, variances and normal laws."""
    is_plain = all(is_normal(statement) and not statement.independent for statement in Model(premises).statements)
    is_more = has(line, n.Density, n.Conditional, n.Probability, n.Entropy, n.Information, n.Law)
    return is_plain and not is_more and not has(n.System(*premises), n.Independent)


def write_out_densities(sheet: Sheet) -> None:
    """Those that stand outside any sum, integral or mean. A logarithm of one is opened at once."""
    if has(sheet.line, n.Density) and not has(sheet.line, n.Functional):
        is_product = isinstance(sheet.line, n.Mul | n.Div)
        sheet.rewrite("log-density", "densities")
        sheet.rewrite(*["same-base"] * is_product)


def _by_linearity(sheet: Sheet, premises: Sequence[Node]) -> None:
    """And through second moments too where that leaves no moment, or a shorter line."""
    known, start, outcomes = sheet.known, sheet.mark(), []
    sheet.known = stated_rules(premises)
    for rule_set in (FIRST_MOMENTS, SECOND_MOMENTS):
        sheet.rewrite(*rule_set)
        left = has(sheet.line, n.Moment)
        outcomes.append((left, length(sheet.line) if left else 0, sheet.mark()))
        sheet.restore(start)
    sheet.restore(min(outcomes, key=lambda outcome: outcome[:2])[2])
    sheet.known = known


def _derived(sheet: Sheet, model: Model) -> bool:
    """Whether the definition leads to a closed form."""
    looked_up, place = sheet.scratch(sheet.line), len(sheet.steps)
    _work(looked_up, model)  # which also refuses a moment that does not exist
    _follow(sheet, model, first_principles(model))
    if has(sheet.line, n.Functional, n.Sum):
        return False
    plainer = [need for need in looked_up.conditions() if follows(need, sheet.conditions())]
    sheet.amend(place, conditions=(*map(Condition, plainer), *sheet.steps[place].conditions))  # these are printed
    finish(sheet)
    return True


def _is_listed(line: Node, model: Model) -> bool:
    """Whether it is a variable's variance, or the mean of its power or exponential. A normal's first two are given."""
    found = model.only_variable(*line.args) if isinstance(line, n.Expectation | n.Variance) else None
    form = tabled.power_and_rate(line.args[0], found[0]) if found and found[0].scalar else None
    if not found or not form or (type(line) is n.Variance and line.arg != found[0]):
        return False
    if "abs" in operations(density(found[1], found[0])):  # two halves, each by parts, teach little
        return False
    return found[1].name != "normal" or not is_zero(form[1])


def _work(sheet: Sheet, model: Model) -> None:
    _follow(sheet, model, all_moves(model, Aside(_work)))


def _follow(sheet: Sheet, model: Model, moves: Sequence[Rule]) -> None:
    """Makes the first move that fits, for as long as one does."""
    known, seen = random_definitions(model.premises), set[Node]()
    folds, sheet.known = sheet.known, []  # no name is put back meanwhile
    while sheet.line not in seen and len(seen) < limits.MOMENT_MOVES:
        seen.add(sheet.line)
        sheet.unfold(known)
        steps = (Rewriter([move], Focus()).step(sheet.line) for move in moves if has(sheet.line, *move.heads))
        if not (step := next(filter(None, steps), None)):
            break
        ordered = in_order(step.expr)
        sheet.proceed(step if ordered == step.expr else in_one_line([step, equal(step.expr, ordered, "rearrange")]))
        if not has(sheet.line, n.Integral, n.Series) or step.rule != "mean-definition":
            sheet.polish(*TIDY, "entry")
    sheet.known = folds
    if len(seen) > 1:
        if not is_open(sheet.line):
            evaluate_derivatives(sheet)
        evaluate_analysis(sheet)
