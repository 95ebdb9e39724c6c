"""Moves that bring a scalar unknown to one place, where it sits in exponents or under them."""

from __future__ import annotations

from derive.algebra.domains import domain_conditions
from derive.algebra.length import length
from derive.algebra.signs import POSITIVE, signs
from derive.algebra.terms import join, split, tidy_product
from derive.engine.sheet import Sheet
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, add, is_zero, mul, number, terms
from derive.expressions.node import Node
from derive.expressions.queries import depends
from derive.expressions.walk import subterms, transform
from derive.latex.printing.write import latex
from derive.rules.rule_sets import OPEN, TIDY


def out_of_sums(sheet: Sheet, x: Node) -> bool:
    """A sum of exp(x + b_i) is exp(x) times a sum without x. It is used only where it frees every sum."""

    def freed(total: Node) -> Node | None:
        if type(total) is not n.Sum or not depends(total, x) or not total.scalar:
            return None
        own, rest = split(total.arg).part(lambda base: depends(base, x))
        if own.chain or not all(base.data == ("exp",) for base, _ in own.scalars):
            return None
        exponent = sheet.scratch(add(*(mul(number(k), base.args[0]) for base, k in own.scalars)))
        exponent.rewrite(*TIDY, *OPEN, "minus-bracket")
        parts = [part for term in terms(exponent.line) for part in _over_denominator(term)]
        outer = add(*(part for part in parts if depends(part, x)))
        inner = add(*(part for part in parts if not depends(part, x)))
        if total.index in outer.symbols:
            return None
        return mul(n.Call("exp", outer), total.over(tidy_product(join(rest), n.Call("exp", inner))))

    new = transform(sheet.line, freed)
    if not x.scalar or new == sheet.line or any(isinstance(p, n.Binder) and depends(p, x) for p in subterms(new)):
        return False
    sheet.advance(new, "exp-out-of-sum", f"split the exponential, and take the factor with ${latex(x)}$ out of the sum")
    return True


def _over_denominator(term: Node) -> list[Node]:
    """The terms of a bracket, each with the factors beside it."""
    bracket, rest = split(term).part(lambda base: type(base) is n.Add)
    if len(bracket.scalars) != 1 or bracket.scalars[0][1] != 1:
        return [term]
    return [tidy_product(join(rest), part) for part in terms(bracket.scalars[0][0])]


def to_one_power(sheet: Sheet, x: Node) -> bool:
    """Divides a x^j + b x^k = 0 by one of its powers, where an exponent is a symbol and x is positive."""
    left, right = sheet.line.args
    if not x.scalar or signs(x) != POSITIVE or not is_zero(right) or len(terms(left)) != 2:
        return False
    parts = [split(term).part(lambda base: depends(base, x)) for term in terms(left)]
    bases = {base for own, _ in parts for base, _ in own.scalars}
    is_power = all(b == x or (type(b) is n.Pow and b.arg == x and not depends(b.args[1], x)) for b in bases)
    if not is_power or bases <= {x} or not all(own.scalars and not own.chain for own, _ in parts):
        return False
    options = []
    for (own, rest), (divisor, other) in (parts, parts[::-1]):
        ratio = _one_power(sheet, join(own.times(divisor.raised(-1))))
        options.append((ratio, add(tidy_product(join(rest), ratio), join(other)), _one_power(sheet, join(divisor))))
    _, new, by = min(options, key=lambda option: length(option[0]))
    needs = domain_conditions(n.Div(ONE, by))
    reason = f"divide by ${latex(by)}$"
    sheet.operate(n.Equation(new, ZERO), lambda side: n.Div(side, by), "both-sides", reason, needs)
    return True


def _one_power(sheet: Sheet, product: Node) -> Node:
    aside = sheet.scratch(product)
    aside.rewrite("same-base", *TIDY, "minus-bracket")
    return aside.line
