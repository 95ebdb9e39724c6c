"""Which stationary points are the optimum that was asked for, and how much of that has been shown."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derive.algebra.signs import ANY, NONZERO
from derive.engine.optima.curvature import Bend, Curvature
from derive.engine.record import Optimum
from derive.engine.sheet import Sheet
from derive.engine.solving.systems import Solution
from derive.errors import DeriveError
from derive.expressions.node import Node
from derive.expressions.nodes import Equation
from derive.latex.write import latex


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


class Stationary(NamedTuple):
    """The function whose derivative was set to zero: the objective, or the Lagrangian."""

    f: Node
    unknowns: Sequence[Node]
    gradient: Node  # by the first unknown
    constraints: Sequence[Node]


def classify(
    sheet: Sheet, function: Stationary, solutions: list[Solution], aim: Aim
) -> tuple[list[Solution], Optimum, str]:
    """Runs the second-order test. Refuses where every point is shown to be of another kind."""
    start = sheet.mark()
    sheet.section(f"Check that it is a {aim.noun}" if len(solutions) == 1 else f"Find the {aim.noun} among them")
    try:
        curvature = Curvature(sheet, *function)
        judged = [(solution, curvature.at(solution)) for solution in solutions]
    except DeriveError:
        sheet.restore(start)
        return solutions, "stationary", f"This is a stationary point. Whether it is a {aim.noun} has not been shown."
    right = [(solution, bend) for solution, bend in judged if -aim.sign not in bend.signs]
    unclear = [solution for solution, bend in judged if bend.signs == ANY]
    if not right and not unclear:
        raise _refusal(judged, function.unknowns, aim)
    if not right:
        said = f"The {curvature.name} does not settle whether this is a {aim.noun}: it is only shown to be stationary."
        return unclear, "stationary", said
    if everywhere := [(solution, bend) for solution, bend in right if bend.everywhere]:
        whose = "Lagrangian" if function.constraints else "objective"
        said = f"{_finding(curvature, everywhere[0][1], aim)}, so the {whose} is {aim.shape}"
        where = " where the constraints hold" if function.constraints else ""
        return [solution for solution, _ in everywhere], "global", f"{said}{where} and this is a global {aim.noun}."
    said = _finding(curvature, right[0][1], aim)
    if len(solutions) == 1 and curvature.name == "second derivative" and curvature.smooth and not function.constraints:
        return solutions, "global", f"{said}, and it is the only stationary point, so this is a global {aim.noun}."
    others = " The test does not decide the other stationary points." if unclear else ""
    return [solution for solution, _ in right], "local", f"{said}, so this is a local {aim.noun}.{others}"


def _finding(curvature: Curvature, bend: Bend, aim: Aim) -> str:
    where = "everywhere" if bend.everywhere else "there"
    if curvature.name != "second derivative":
        return f"The {curvature.name} is {aim.adjective} {'semidefinite' if 0 in bend.signs else 'definite'} {where}"
    return f"The {curvature.name} is " + (
        f"never {aim.opposite.adjective}" if 0 in bend.signs else f"{aim.adjective} {where}"
    )


def _refusal(judged: list[tuple[Solution, Bend]], unknowns: Sequence[Node], aim: Aim) -> DeriveError:
    solution, bend = judged[0]
    point = ", ".join(latex(Equation(x, solution.values[x])) for x in unknowns)
    kind = "saddle point" if bend.signs == NONZERO else aim.opposite.noun
    which = (
        f"the stationary point {point} is a {kind}"
        if len(judged) == 1
        else "none of the stationary points found is one"
    )
    hint = None if bend.signs == NONZERO else f"Use {aim.opposite.verb} for a {aim.opposite.noun}."
    return DeriveError(f"there is no {aim.noun} to derive: {which}", hint=hint)


def classify_unsolved(sheet: Sheet, function: Stationary, aim: Aim) -> tuple[Optimum, str]:
    """What the shape of the objective says of any solution, where none has a closed form."""
    names = " and ".join(f"${latex(x)}$" for x in function.unknowns)
    said = f"No closed form for {names} was found, so the derivation ends at the equation that a {aim.noun} must meet."
    aside = sheet.scratch(function.f)
    try:
        found = ANY if function.constraints else Curvature(aside, *function).everywhere()
    except DeriveError:
        found = ANY
    if found == ANY:
        return "stationary", said
    if -aim.sign in found:
        other = aim.opposite
        why = f"the objective is {other.shape}, so any stationary point is a {other.noun}"
        raise DeriveError(f"there is no {aim.noun} to derive: {why}", hint=f"Use {other.verb} for a {other.noun}.")
    sheet.claims += aside.claims
    return "global", f"{said} The objective is {aim.shape}, so any solution is a global {aim.noun}."
