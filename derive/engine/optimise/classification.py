"""Which stationary points are the optimum that was asked for, and how much of that has been shown."""

from __future__ import annotations

from typing import NamedTuple

from derive.algebra.domains import domain_conditions, has_kink, is_affine, is_convex_region
from derive.algebra.entailment import follows
from derive.algebra.signs import ANY, NONZERO
from derive.engine.optimise.curvature import Curvature, SecondOrder, Stationary
from derive.engine.sheet import Sheet
from derive.engine.solve.systems import Root
from derive.errors import DeriveError
from derive.expressions.build import having
from derive.expressions.node import Node
from derive.expressions.nodes import Equation
from derive.expressions.queries import conjuncts, depends
from derive.kernel.problem import Optimum
from derive.kernel.record import Condition
from derive.latex.printing.write import latex
from derive.oracle.candidates import is_bettered
from derive.oracle.decide import Oracle


class Aim(NamedTuple):
    sign: int  # of the curvature at the optimum
    verb: str
    noun: str
    shape: str
    adjective: str

    @property
    def opposite(self) -> Aim:
        return MAXIMUM if self is MINIMUM else MINIMUM


MINIMUM = Aim(1, "minimize", "minimum", "convex", "positive")
MAXIMUM = Aim(-1, "maximize", "maximum", "concave", "negative")


class Kind(NamedTuple):
    """What has been shown of some stationary points."""

    optimum: Optimum
    said: str
    claims: tuple[Node, ...] = ()


def classify(sheet: Sheet, function: Stationary, solutions: list[Root], aim: Aim) -> tuple[list[Root], Kind]:
    """Runs the second-order test. Refuses where every point is shown to be of another kind."""
    start, unknown = sheet.mark(), not_shown(aim)
    sheet.section(f"Check that it is a {aim.noun}" if len(solutions) == 1 else f"Find the {aim.noun} among them")
    try:
        curvature = Curvature(sheet, function)
        judged = [(solution, curvature.at(solution)) for solution in solutions]
    except DeriveError:
        sheet.restore(start)
        return solutions, unknown
    right = [(solution, found) for solution, found in judged if -aim.sign not in found.signs]
    unclear = [solution for solution, found in judged if found.signs == ANY]
    if not right and not unclear:
        _refuse(sheet, judged, function, aim)
        sheet.restore(start)
        return solutions, unknown
    if not right:
        said = f"The {curvature.name} does not settle whether this is a {aim.noun}: it is only shown to be stationary."
        return unclear, Kind("stationary", said)
    along = " along the constraints" * bool(function.constraints)
    if everywhere := [(solution, found) for solution, found in right if found.everywhere]:
        said = f"{_finding(curvature, everywhere[0][1], aim)}{along}, so the {function.name} is {aim.shape}"
        said += f"{' where the constraints hold' * bool(function.constraints)} and this is a global {aim.noun}."
        claims = () if function.constraints else (_shape(curvature, aim),)
        return [solution for solution, _ in everywhere], Kind("global", said, claims)
    said = _finding(curvature, right[0][1], aim) + along
    is_interval = curvature.smooth and is_convex_region(sheet.region.restrictions, function.unknowns)
    if len(solutions) == 1 and curvature.name == "second derivative" and is_interval and not function.constraints:
        return solutions, Kind(
            "global", f"{said}, and it is the only stationary point, so this is a global {aim.noun}."
        )
    others = " The test does not decide the other stationary points." if unclear else ""
    if where := elsewhere(sheet, function._replace(constraints=())):
        others += f" A better point may lie {where}."
    return [solution for solution, _ in right], Kind("local", f"{said}, so this is a local {aim.noun}.{others}")


def not_shown(aim: Aim) -> Kind:
    return Kind("stationary", f"This is a stationary point. Whether it is a {aim.noun} has not been shown.")


def _shape(curvature: Curvature, aim: Aim) -> Node:
    """The statement that the function is convex, for a minimum, or concave."""
    return having(curvature.second_differential, "nonnegative" if aim.sign > 0 else "nonpositive")


def _finding(curvature: Curvature, found: SecondOrder, aim: Aim) -> str:
    where = "everywhere" if found.everywhere else "there"
    if curvature.name != "second derivative":
        return f"The {curvature.name} is {aim.adjective} {'semidefinite' if 0 in found.signs else 'definite'} {where}"
    return f"The {curvature.name} is " + (
        f"never {aim.opposite.adjective}" if 0 in found.signs else f"{aim.adjective} {where}"
    )


def elsewhere(sheet: Sheet, function: Stationary) -> str:
    """Where an optimum may lie though no derivative is zero there, or nothing if there is no such place."""
    unknowns, region = function.unknowns, sheet.region
    bounds = (*conjuncts(*region.restrictions), *domain_conditions(*region.formulas))
    known = [*bounds, *domain_conditions(function.f)]
    needs = (need for need in domain_conditions(*function.gradients) if depends(need, *unknowns))
    places = {
        "at a kink": has_kink(function.f, unknowns),
        "where the formula for the derivative has no value": not all(follows(need, known) for need in needs),
        "on the edge of the domain": any(depends(s, *unknowns) and s.data in _CLOSED for s in bounds),
        "where the constraints' gradients are dependent": not all(is_affine(c, unknowns) for c in function.constraints),
    }
    return " or ".join(place for place, is_possible in places.items() if is_possible)


_CLOSED = [(name,) for name in (r"\le", r"\ge", "nonnegative", "nonpositive", "positive semidefinite")]


def none_found(sheet: Sheet, function: Stationary, aim: Aim, why: str, hint: str = "") -> DeriveError:
    if on_data := [c for c in dict.fromkeys(sheet.conditions()) if not depends(c, *function.unknowns)]:
        why += f", provided that {' and '.join(map(Condition, on_data))}" * ("provided that" not in why)
    if assumed := sheet.region.assumed:
        among = " and ".join(map(Condition, assumed))
        return DeriveError(f"no {aim.noun} was found among the values with {among}: {why}", hint=hint or None)
    if where := elsewhere(sheet, function):
        return DeriveError(f"no {aim.noun} was found: {why}", hint=f"Any {aim.noun} lies {where}. {hint}".strip())
    return DeriveError(f"there is no {aim.noun} to derive: {why}", hint=hint or None)


def _refuse(sheet: Sheet, judged: list[tuple[Root, SecondOrder]], function: Stationary, aim: Aim) -> None:
    """Raises an error that says what the points are instead, unless the oracle finds that one is not that."""
    oracle, other = Oracle([*sheet.region.premises, *function.constraints], sheet.region.formulas), aim.opposite
    for solution, found in judged:
        point = {x: solution.values[x] for x in function.unknowns}
        if found.signs != NONZERO and is_bettered(oracle, point, sheet.region.formulas[0], other.sign, (), True):
            return
        is_flat = function.constraints and all(is_affine(c, function.unknowns) for c in function.constraints)
        if is_flat and not is_bettered(oracle, point, sheet.region.formulas[0], aim.sign, (), False):
            return  # the constraints may leave just this point
    solution, found = judged[0]
    where = ", ".join(latex(Equation(x, solution.values[x])) for x in function.unknowns)
    if len(judged) > 1:
        raise none_found(sheet, function, aim, "none of the stationary points found is one")
    if found.signs == NONZERO:
        raise none_found(sheet, function, aim, f"the stationary point {where} is a saddle point")
    why = f"the stationary point {where} is a {other.noun}"
    raise none_found(sheet, function, aim, why, f"Use {other.verb} for a {other.noun}.")


def classify_unsolved(sheet: Sheet, function: Stationary, aim: Aim, by_curvature: bool) -> Kind:
    """What the shape of the objective says of any solution, where none has a closed form."""
    names, where = " and ".join(f"${latex(x)}$" for x in function.unknowns), elsewhere(sheet, function)
    said = f"No closed form for {names} was found, so the derivation ends at the equation that a {aim.noun} must meet"
    said += f", unless it lies {where}." if where else "."
    if len(function.unknowns) > 1:
        said += f" The equations may have no solution, and there may be no {aim.noun}."
    if function.constraints or not by_curvature:
        return Kind("stationary", said)
    try:
        curvature = Curvature(sheet.scratch(function.f), function)
        found = curvature.everywhere()
    except DeriveError:
        found = ANY
    if found == ANY:
        return Kind("stationary", said)
    if -aim.sign in found:
        other = aim.opposite
        if Oracle(sheet.region.premises, sheet.region.formulas).finds_counterexample(_shape(curvature, other)):
            return Kind("stationary", said)
        why = f"the {function.name} is {other.shape}, so any stationary point is a {other.noun}"
        raise none_found(sheet, function, aim, why, f"Use {other.verb} for a {other.noun}.")
    which = "any solution in the domain" if sheet.region.restrictions else "any solution"
    said += f" The {function.name} is {aim.shape}, so {which} is a global {aim.noun}."
    return Kind("global", said, (_shape(curvature, aim),))
