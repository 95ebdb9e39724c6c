"""Solving one equation for one unknown."""

from __future__ import annotations

from contextlib import suppress

from derive.algebra.canonical import same
from derive.algebra.domains import domain_conditions, fault
from derive.algebra.signs import signs
from derive.algebra.terms import split
from derive.engine.certified_steps import ruled_out
from derive.engine.components import worked_out
from derive.engine.sheet import Sheet
from derive.engine.short_forms import shorten, tidied
from derive.engine.solve import linear, roots, separation
from derive.engine.solve.roots import NoRootError
from derive.errors import LimitError
from derive.expressions import nodes as n
from derive.expressions.build import either, is_zero, mul, subtract
from derive.expressions.node import Node
from derive.expressions.queries import alternatives, depends
from derive.expressions.shapes import describe
from derive.expressions.walk import subterms
from derive.kernel.record import Certificate, Step
from derive.latex.printing.write import latex
from derive.oracle.decide import Oracle

_MOST_MOVES = 40


def isolate(sheet: Sheet, x: Node) -> list[Node] | None:
    """Solves the last line, and returns its solutions. Where it finds no closed form, it writes nothing.

    Raises `NoRootError` where there is shown to be no solution.
    """
    start, original = sheet.mark(), sheet.line
    if not _solve(sheet, x):
        sheet.restore(start)
        return None
    if type(sheet.line) is n.Either:
        shorten(sheet)
    elif (entries := worked_out(sheet.line.args[1])) and not fault(entries):
        sheet.advance(n.Equation(x, entries), "components", "work entry by entry")
    _discard(sheet, x, original)
    shorten(sheet)
    return [equation.args[1] for equation in alternatives(sheet.line)]


def linear_remainder(sheet: Sheet, x: Node) -> str | None:
    """Takes a linear equation with no plain solution as far as it goes, and says why it stops there."""
    start = sheet.mark()
    with suppress(NoRootError):
        _solve(sheet, x)
    if type(sheet.line) is not n.Equation:
        sheet.restore(start)
        return None
    if not depends(sheet.line, x) or same(*sheet.line.args):
        always = same(*sheet.line.args)
        where = " at which it has a value" * bool(sheet.conditions() or domain_conditions(sheet.steps[0].expr))
        return (
            f"This holds for every ${latex(x)}${where}."
            if always
            else f"${latex(x)}$ drops out, so this does not fix it."
        )
    parts = linear.linear_terms(sheet.line, x)
    if not parts or parts[0].carrier != x or x.scalar:
        sheet.restore(start)
        return None
    if len(parts) == 1:
        matrix = mul(*next(chain for chain in (parts[0].left, parts[0].right) if not linear.can_invert(chain)))
        return f"${latex(matrix)}$ ({describe(matrix.shape)}) has no inverse, so there is no formula for the unknown."
    linear.vectorise(sheet, parts)
    column = n.Vec(x)
    before = sheet.mark()
    linear.invert(sheet, x)
    if not Oracle(sheet.region.premises, sheet.line.args[1:]).finds_point():
        sheet.restore(before)
        return f"The matrix of ${latex(column)}$ had no inverse at any values that were tried, so no formula is given."
    return f"The unknown has factors on both sides, so the equation is solved for ${latex(column)}$."


def _is_solved(equation: Node, x: Node) -> bool:
    return equation.args[0] == x and not depends(equation.args[1], x)


def _solve(sheet: Sheet, x: Node) -> bool:
    seen: set[Node] = set()
    while sheet.line not in seen and len(seen) < _MOST_MOVES:
        seen.add(sheet.line)
        if all(_is_solved(case, x) for case in alternatives(sheet.line)):
            return True
        if type(sheet.line) is n.Either:
            return _solve_cases(sheet, x)
        if not depends(sheet.line, x):
            if 0 not in signs(tidied(sheet, subtract(*sheet.line.args))):
                raise NoRootError(f"it comes to {latex(sheet.line)}")
            return False
        try:
            _move(sheet, x)
        except LimitError:  # too long to multiply out, so it is left as it stands
            return False
    return False


def _move(sheet: Sheet, x: Node) -> bool:
    """Makes the first move that applies."""
    if separation.out_of_sums(sheet, x) or separation.to_one_power(sheet, x):
        return True
    if linear.scale_down(sheet, x) or linear.cancel_ends(sheet, x) or linear.transpose_sides(sheet, x):
        return True
    if not _is_nested(sheet.line, x) and not _is_product(sheet.line, x) and linear.expose(sheet, x):
        return True
    parts = linear.linear_terms(sheet.line, x)
    if parts and not (type(parts[0].carrier) is n.Inverse and any(part.left or part.right for part in parts)):
        moves = (linear.separate, linear.take_out_unknown, linear.invert, roots.undo)
        if any(move(sheet, x) for move in moves):
            return True
    logs = all(_is_log(term) for term in linear.all_terms(sheet.line) if depends(term, x))
    if logs and (linear.separate(sheet, x) or roots.join_logarithms(sheet, x)):
        return True
    return any(
        move(sheet, x) for move in (linear.clear_inverses, roots.square_away_root, roots.factorise, linear.expose)
    )


def _is_log(term: Node) -> bool:
    return any(isinstance(base, n.Call) and base.name == "log" for base, _ in split(term).scalars)


def _is_nested(equation: Node, x: Node) -> bool:
    """Whether a scalar unknown occurs once, inside scalars only, so that it can be peeled out."""
    holders = [part for part in subterms(equation) if depends(part, x)]
    return holders.count(x) == 1 and all(part.scalar and not isinstance(part, n.Binder) for part in holders)


def _is_product(equation: Node, x: Node) -> bool:
    """Whether it sets to zero a product of brackets, which multiplying out would only hide."""
    left, right = equation.args
    held = [base for base, _ in split(left).scalars if depends(base, x)]
    return x.scalar and is_zero(right) and len(held) > 1 and not any(isinstance(base, n.Binder) for base in held)


def _solve_cases(sheet: Sheet, x: Node) -> bool:
    solved: list[Node] = []
    evidence: list[Certificate] = []
    failure = NoRootError()
    for case in sheet.line.args:
        aside = sheet.scratch(case)
        try:
            if not _solve(aside, x):
                return False
        except NoRootError as error:
            failure = error
            evidence.append(ruled_out(case, conditions=aside.conditions()))
            continue
        solved += alternatives(aside.line)
        evidence += [certificate for step in aside.steps for certificate in step.evidence]
    if not solved:
        raise failure
    reason = "solve each" + ("; a case with no real solution is left out" if failure.args else "")
    sheet.proceed(_case_by_case(sheet.line, solved, evidence, reason))
    return True


def _case_by_case(line: Node, cases: list[Node], evidence: list[Certificate], reason: str) -> Step:
    rule = next((certificate.rule for certificate in evidence if certificate.rule), None)
    return Step(line, rule, reason).widened(line, either(cases), evidence)


def _discard(sheet: Sheet, x: Node, original: Node) -> None:
    """Drops, with the reason, each root that the unknown's region or the first equation rules out."""
    cases, region = alternatives(sheet.line), sheet.region
    objections = {case: why for case in cases if (why := region.objection({x: case.args[1]}, original))}
    said = "; ".join(f"${latex(case)}$ is discarded: {why}" for case, why in objections.items())
    if len(objections) == len(cases):
        raise NoRootError(said.replace("$", ""))
    if objections:
        short = said if len(said) < 90 else f"the other root is discarded: {next(iter(objections.values()))}"
        evidence = [ruled_out(case, [original], region.assumed) for case in objections]
        sheet.proceed(_case_by_case(sheet.line, [case for case in cases if case not in objections], evidence, short))
