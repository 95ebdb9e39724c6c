"""The algebra that brings a moment's value to the form that books give it."""

from __future__ import annotations

from derive.algebra.length import length
from derive.algebra.terms import join, split
from derive.engine.certified_steps import placed
from derive.engine.moments.forms import in_order
from derive.engine.sheet import Sheet
from derive.engine.short_forms import multiply_out_and_shorten, shorten, shortened, shortest
from derive.expressions import nodes as n
from derive.expressions.build import add, mul, neg
from derive.expressions.queries import has, operations
from derive.rules.rule_sets import OPEN, TIDY

_MOST_LINES = 3  # that the work on one term may take, without being shown as one


def finish(sheet: Sheet) -> None:
    if has(sheet.line, n.Inverse) and type(sheet.line) is n.Add:
        _term_by_term(sheet)
        take_inverse_out(sheet)
    if type(sheet.line) is n.Neg and type(inside := sheet.line.arg) is n.Add:
        sheet.advance(add(*map(neg, inside.args)), "regroup", "remove the bracket")
    if sheet.rewrite("exp-power"):
        sheet.polish("factor-number", "arithmetic")
    for function, rule in (("exp", "exp-product"), ("log", "log-join")):
        if function in operations(sheet.line):
            shortest(sheet, lambda _: None, lambda sheet, rule=rule: _joined(sheet, rule))  # type: ignore[misc]
    if "exp" in operations(sheet.line) and has(sheet.line, n.Add):
        shortest(sheet, shorten, _cancelling_exponentials, margin=4)
    _turn_negative_denominator(sheet)


def _turn_negative_denominator(sheet: Sheet) -> None:
    """(a - 1)/(-r - s) is (1 - a)/(r + s)."""
    term = split(sheet.line)
    sums = [(base, k) for base, k in term.scalars if type(base) is n.Add and k in (1, -1)]
    below = next(((b, k) for b, k in sums if k < 0 and all(split(t).coefficient < 0 for t in b.args)), None)
    above = next(((b, k) for b, k in sums if k > 0), None)
    if below and above:
        turned = {pair: (in_order(add(*map(neg, pair[0].args))), pair[1]) for pair in (below, above)}
        new = join(term._replace(scalars=tuple(turned.get(pair, pair) for pair in term.scalars)))
        sheet.advance(new, "regroup-factors", "change the sign above and below")


def _cancelling_exponentials(sheet: Sheet) -> None:
    start = len(sheet.steps)
    sheet.rewrite(*TIDY, "exp-product", *OPEN)
    sheet.merge(start, "multiply out, and add the exponents")


def _joined(sheet: Sheet, rule: str) -> None:
    if sheet.rewrite(rule) and rule == "exp-product":
        shortest(sheet, lambda sheet: sheet.polish(*TIDY), lambda sheet: sheet.polish(*TIDY, *OPEN))


def _term_by_term(sheet: Sheet) -> None:
    """Long work with matrices on one term has a line, which gives the identities that it used."""
    for k, term in reversed(list(enumerate(sheet.line.args))):
        aside, start = sheet.scratch(term), len(sheet.steps)
        shortest(aside, shorten, multiply_out_and_shorten)
        if len(steps := aside.last_chain()) > _MOST_LINES:
            for step in steps:
                sheet.write(placed(step, sheet.line, (k,)))
            identities = dict.fromkeys(step.reason for step in reversed(steps) if step.reason.startswith("$"))
            sheet.merge(start, "; ".join(["multiply out", *reversed(list(identities)[:3])]))
    sheet.polish("arithmetic")


def take_inverse_out(sheet: Sheet) -> None:
    """M^{-1} a + b is M^{-1} (a + M b), where that is shorter."""
    parts = list(sheet.line.args) if type(sheet.line) is n.Add else []
    for k, term in enumerate(map(split, parts)):
        if len(term.chain) > 1 and type(front := term.chain[0]) is n.Inverse and type(front.arg) is n.Add:
            inside = add(join(term._replace(chain=term.chain[1:])), mul(front.arg, add(*parts[:k], *parts[k + 1 :])))
            if length(short := join(split(mul(front, shortened(sheet, inside))))) < length(sheet.line):
                sheet.advance(mul(front, inside), "inverse-outside")
                sheet.advance(short, "inverse-outside", "multiply out the bracket, and cancel")
                return
