"""The estimate of an unknown that enters a model only through one parameter of its distribution."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from derive.algebra.domains import domain_conditions
from derive.algebra.rational import shortest_fraction
from derive.engine.calculus.differentiate import differentiate
from derive.engine.certified_steps import new_name, standing_alone
from derive.engine.models.likelihood import model_of
from derive.engine.region import Region
from derive.engine.sheet import Sheet
from derive.engine.solve.isolate import isolate
from derive.engine.solve.roots import NoRootError
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, mul, subtract
from derive.expressions.node import Node
from derive.expressions.queries import depends, has
from derive.expressions.walk import substitute, subterms
from derive.kernel.problem import Ambition, Answer, Problem
from derive.kernel.record import Certificate, Inference, Step
from derive.latex.distributions import properties_in
from derive.latex.printing.write import latex

Estimating = Callable[[Sheet, Problem], Answer]


def by_invariance(sheet: Sheet, problem: Problem, f: Node, mle: Estimating) -> Answer | None:
    """Sets the parameter to its own estimate, and solves for the unknown. Where that fails, it writes nothing."""
    if problem.ambition is not Ambition.OPTIMUM or not (found := _in_parameter(problem)):
        return None
    (parameter, plain), x, start = found, problem.unknowns[0], sheet.mark()
    u, aside = plain.unknowns[0], Sheet(known=sheet.known, region=Region.of(plain))
    own = None
    with suppress(DeriveError):
        own = mle(aside, plain)
    if not own or not own.solved or own.optimum != "global":
        return None
    score = next(step.expr.args[0] for step in aside.steps if step.expr.args[1:] == (ZERO,) and not step.before)
    if has(score, n.Derivative):
        score = differentiate(aside.scratch(score))
    rate = differentiate(sheet.scratch(n.Derivative(parameter, x)))
    scale = mul(substitute(shortest_fraction(n.Div(score, subtract(u, own.result))), {u: parameter}), rate)

    sheet.section(
        "Differentiate", f"The likelihood depends on ${latex(x)}$ only through ${latex(n.Equation(u, parameter))}$."
    )
    sheet.state(n.Derivative(f, x))
    slope, label = differentiate(sheet), sheet.number()
    sheet.section(
        "Use invariance", f"As a function of ${latex(u)}$, the likelihood is greatest at ${latex(own.result)}$."
    )
    vanishing = Certificate(
        f, Inference.STATIONARY, n.Equation(slope, ZERO), bindings={"unknown": x, "is_logarithm": True}
    )
    sheet.write(standing_alone(Step.of(vanishing, "first-order condition, by"), label))
    sheet.operate(
        n.Equation(parameter, own.result),
        lambda side: n.Div(side, scale),
        "both-sides",
        f"solve for ${latex(u)}$",
        domain_conditions(n.Div(ONE, scale)),
    )
    sheet.number()
    try:
        values = isolate(sheet, x)
    except NoRootError as error:
        said = f"the likelihood is greatest at {latex(n.Equation(parameter, own.result))}, but {error}"
        raise DeriveError(f"there is no maximum inside the range of {latex(x)}: {said}", hint=_AT_END) from None
    if not values or len(values) > 1:
        sheet.restore(start)
        return None
    solution, granted = {x: values[0]}, model_of(problem).granted
    own_range = replace(sheet.region, restrictions=tuple(s for s in sheet.region.restrictions if s not in granted))
    sheet.require(aside.region.conditions_on(own.solutions[0]))
    sheet.require([*domain_conditions(values[0]), *own_range.conditions_on(solution)])
    sheet.number()
    sheet.amend(is_result=True)
    waived = frozenset(need for need in sheet.conditions() if depends(need, x))
    said = f"There ${latex(u)}$ has its best value, so this is the global maximum."
    return Answer(values[0], True, "global", said, solutions=(solution,), waived=waived)


_AT_END = "Look at the nearer end of that range, or declare a wider one with --let."


def _in_parameter(problem: Problem) -> tuple[Node, Problem] | None:
    """The parameter, and the problem of estimating it. A mere multiple or power is as quickly solved directly."""
    model, (x, *others) = model_of(problem), problem.unknowns
    source, law = model.data[0], model.data[0].distribution
    if others or model.data[1:] or not law or law.family.is_vector or not x.scalar or problem.constraints:
        return None
    held = [pair for pair in zip(law.args, law.family.parameters.values(), strict=False) if depends(pair[0], x)]
    if len(held) != 1 or not held[0][0].scalar or any(i in held[0][0].symbols for i, _ in source.members):
        return None
    parameter, declaration = held[0]
    is_involved = any(isinstance(part, n.Add | n.Call) and depends(part, x) for part in subterms(parameter))
    if parameter == x or not (is_involved or "probability" in declaration):
        return None
    name = new_name("uvw", x.shape, problem.expr, *problem.premises).name
    u = n.Symbol(name, properties=properties_in(declaration))
    if any(depends(bound, x) and depends(bound, source.variable) for bound in source.support):
        return None
    facts = tuple(fact for fact in problem.premises if not depends(fact, x))
    plain = model.mapped(lambda node: substitute(node, {parameter: u}))._replace(facts=facts)
    return parameter, replace(problem, expr=plain.joint, unknowns=(u,), premises=facts, model=plain)
