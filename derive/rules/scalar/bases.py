"""Giving each base of a product one exponent, where exponents are roots or letters."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction

from derive.algebra.canonical import same, signature
from derive.algebra.indices import collected, signed_terms
from derive.algebra.length import length
from derive.algebra.rational import shortest_fraction
from derive.algebra.signs import NONNEGATIVE
from derive.algebra.terms import HALF, Term, exact, join, leading_positive, scaled, split, tidy_product
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, is_zero, neg, number, terms, value_of
from derive.expressions.node import Node
from derive.expressions.queries import is_piecewise, is_whole
from derive.rules.assumptions import Assumptions
from derive.rules.parts import Multiplicative, is_call
from derive.rules.rule import Focus, Rewrite, Topic
from derive.rules.scalar.exponents import primes

RULES = Topic()

_Raised = tuple[Node, Node]  # a base and its exponent
_E = n.Constant("e")


@RULES.computed("same-base", r"\frac{a^{k + 2}}{a^k} = a^2", "a: scalar, positive; k: scalar", "combine powers")
def _same_base(node: Multiplicative | n.Call, focus: Focus) -> Rewrite | None:
    term, known = split(node), Assumptions(focus.facts)
    if not node.scalar or not term.coefficient or not any(_is_raised(*p) for p in term.scalars):
        return None
    outside = [base for base, k in term.scalars if k.denominator == 1]
    powers = [p for base, k in term.scalars for p in _taken_apart(base, number(k), outside, known)]
    numbers = [(base, number(k)) for base, k in primes(abs(Fraction(term.coefficient)))]
    groups: dict[Hashable, list[_Raised]] = {}
    for base, exponent in (*numbers, *powers):
        groups.setdefault(signature(base), []).append((base, exponent))
    totals = [(group[0][0], _total([exponent for _, exponent in group])) for group in groups.values()]
    sign = Term(1 if term.coefficient > 0 else -1)
    best = min((join(sign.times(_written(totals, shares))) for shares in (False, True)), key=length)
    return known.rewrite(best) if length(best) < length(node) else None


def _is_raised(base: Node, k: object) -> bool:
    return not isinstance(k, int) or is_call("exp", base) or (type(base) is n.Pow and is_piecewise(base))


def _taken_apart(base: Node, exponent: Node, outside: Sequence[Node], known: Assumptions) -> Iterator[_Raised]:
    term, whole = split(base), is_whole(exponent)
    if is_call("exp", base):
        for part in signed_terms(_product(base.args[0], exponent)):
            logs, rest = split(part).part(lambda factor: is_call("log", factor))
            is_power = [k for _, k in logs.scalars] == [1]
            yield from (
                _taken_apart(logs.scalars[0][0].args[0], join(rest), outside, known) if is_power else [(_E, part)]
            )
    elif term.scalars == ((base, 1),):
        if type(base) is n.Pow and (whole or not is_whole(base.args[1]) or known.signs(base.arg) <= NONNEGATIVE):
            yield from _taken_apart(base.arg, _product(base.args[1], exponent), outside, known)
        else:
            yield base, exponent
    else:
        loose = [] if whole else [p for p in term.scalars if not known.signs(p[0]) <= NONNEGATIVE]
        if len(loose) > 1 and all(type(factor) is n.Symbol and factor in outside for factor, _ in loose):
            loose = [p for p in loose if not known.positive(p[0])]  # letters that all stand outside the root too
        squares = [p for p in loose if p[1] % 2 == 0]
        if not term.coefficient or (term.coefficient < 0 and not whole) or len(loose) - len(squares) > 1:
            yield base, exponent
            return
        yield from [(neg(ONE), exponent)] * (term.coefficient < 0)
        yield from ((prime, scaled(exponent, k)) for prime, k in primes(abs(Fraction(term.coefficient))))
        for factor, k in term.scalars:
            # A letter whose square is under a root, and which stands outside it too, is taken to be positive.
            if (factor, k) not in squares or (factor in outside and known.positive(factor)):
                yield from _taken_apart(factor, _product(number(k), exponent), outside, known)
            else:
                yield n.Pow(factor, number(2)), scaled(exponent, k // 2)


def _product(a: Node, b: Node) -> Node:
    k, other = (value_of(a), b) if value_of(a) is not None else (value_of(b), a)
    return tidy_product(a, b) if k is None else add(*(scaled(part, k) for part in signed_terms(other)))


def _total(exponents: Sequence[Node]) -> Node:
    total = leading_positive(terms(collected(add(*exponents)))) if exponents[1:] else exponents[0]
    return shortest_fraction(total) if total.symbols else collected(total)


def _written(powers: Sequence[_Raised], shares: bool) -> Term:
    """Square roots share one sign, and so may the bases that have one exponent."""
    found, roots, symbolic = Term(), Term(), dict[Node, Term]()
    for base, exponent in powers:
        k = value_of(exponent)
        if base == _E and not is_zero(exponent):
            found = found.times(split(base if k == 1 else n.Call("exp", exponent)))
        elif k is None:
            is_below = all(type(part) is n.Neg for part in signed_terms(exponent))
            exponent = collected(neg(exponent)) if is_below else exponent
            key = next((other for other in symbolic if same(other, exponent)), exponent)
            if shares:
                symbolic[key] = symbolic.get(key, Term()).times(split(base).raised(-1 if is_below else 1))
            else:
                found = found.times(Term(1, ((n.Pow(base, exponent), -1 if is_below else 1),)))
        elif k.denominator == 2 and (abs(k) == HALF or type(base) is n.Number):
            found, roots = found.times(split(base).raised(int(k))), roots.times(split(base).raised(1 if k > 0 else -1))
        elif k:
            found = found.times(split(base).raised(int(k)) if k.denominator == 1 else Term(1, ((base, exact(k)),)))
    for exponent, inner in (*symbolic.items(), (number(HALF), roots)):
        is_below = inner.coefficient.numerator == 1 and all(k < 0 for _, k in inner.scalars)
        if inner != Term():
            raised = split(n.Pow(shortest_fraction(join(inner.raised(-1) if is_below else inner)), exponent))
            found = found.times(raised.raised(-1 if is_below else 1))
    return found._replace(scalars=tuple(p for p in found.scalars if p[1]))
