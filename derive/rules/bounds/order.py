"""The laws of order. Most lead straight to their aim, and need another inequality that says as much."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from derive.algebra.canonical import merge_powers
from derive.algebra.domains import demands, is_affine
from derive.algebra.entailment import follows
from derive.algebra.gap import gap
from derive.algebra.indices import signed_terms
from derive.algebra.linear_facts import holds
from derive.algebra.pieces import cases_of, settled
from derive.algebra.scopes import facts_inside, is_never_empty, may_suppose, range_of
from derive.algebra.terms import Power, join, split, tidy_product
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, add, having, mul, number, related, subtract, terms, zero
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, has, operations
from derive.expressions.relations import Sign
from derive.expressions.walk import ordered_symbols, substitute, subterms
from derive.latex.printing.write import latex
from derive.rules.parts import is_call
from derive.rules.probability.moments import is_random
from derive.rules.rule import Bound, Facts, Topic

RULES = Topic()
_AB = "a: scalar; b: scalar"
ORDERS = (Sign.AT_MOST, Sign.AT_LEAST, Sign.LESS, Sign.GREATER)


def ordered(sign: Sign, left: Node, right: Node) -> Node:
    """The statement that a step with this sign makes. Square matrices are ordered by definiteness."""
    if sign is Sign.EQUAL or left.scalar or left.shape[0] != left.shape[1]:
        return related(sign, left, right)
    excess = subtract(left, right) if 1 in sign.gaps else subtract(right, left)
    return n.HasProperty("positive semidefinite" if 0 in sign.gaps else "positive definite", excess)


def as_order(statement: Node) -> tuple[Node, Sign, Node] | None:
    """The sides and the sign of a chain that would show it."""
    if type(statement) is n.HasProperty and statement.name in ("positive semidefinite", "positive definite"):
        matrix = statement.args[0]
        return matrix, Sign.AT_LEAST if "semi" in statement.name else Sign.GREATER, zero(matrix.shape)
    if not isinstance(statement, n.Equation | n.Comparison) or statement.lhs.shape != statement.rhs.shape:
        return None
    sides = statement.lhs, statement.sign, statement.rhs
    return sides if ordered(statement.sign, *statement.args) == statement else None


def _aimed(node: Node, aim: Node, needs: Callable[[Sign], Iterable[Node]]) -> Iterator[Bound]:
    if node.scalar and aim.scalar:
        yield from (Bound(sign, aim, tuple(needs(sign))) for sign in ORDERS)


@RULES.bounding("known-order", r"a^2 + b \ge b", _AB, "by the signs of its parts")
def _known(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    for sign in (Sign.EQUAL, *ORDERS) if node.shape == aim.shape else ():
        yield Bound(sign, aim, (ordered(sign, node, aim),))


def excess(sign: Sign, left: Node, right: Node) -> Node:
    """The statement that the larger side less the smaller is positive, or not negative."""
    large, small = (left, right) if 1 in sign.gaps else (right, left)
    return n.Comparison(sign if 1 in sign.gaps else sign.turned, subtract(large, small), ZERO)


@RULES.bounding("by-difference", r"a - b \ge 0 \implies a \ge b", _AB, "by the sign of the difference")
def _difference(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    return _aimed(node, aim, lambda sign: [excess(sign, node, aim)])


def _squared(side: Node) -> Node:
    term = split(side).raised(2)
    return join(
        term._replace(scalars=tuple((b.arg if is_call("abs", b) and k % 2 == 0 else b, k) for b, k in term.scalars))
    )


@RULES.bounding(
    "by-squares", r"a^2 \le b^2 \implies a \le b", "a: scalar; b: scalar, positive", "the squares are in this order"
)
def _squares(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    def needs(sign: Sign) -> Iterator[Node]:
        yield n.Comparison(r"\ge", node if 1 in sign.gaps else aim, ZERO)
        yield n.Comparison(sign, _squared(node), _squared(aim))

    is_root = any(k.denominator == 2 or type(b) is n.Norm or is_call("abs", b) for b, k in _powers(node, aim))
    return _aimed(node, aim, needs) if is_root else iter(())


def _powers(*sides: Node) -> list[Power]:
    return [p for side in sides for term in terms(side) for p in split(term).scalars]


@RULES.bounding(
    "by-logarithms",
    r"\log a \le \log b \implies a \le b",
    "a: scalar, positive; b: scalar, positive",
    "the logarithms are in this order",
)
def _logarithms(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    def needs(sign: Sign) -> Iterator[Node]:
        yield from (n.Comparison(">", side, ZERO) for side in (node, aim))
        yield n.Comparison(sign, n.Call("log", node), n.Call("log", aim))

    is_power = any(
        isinstance(b, n.Pow | n.Product) or is_call("exp", b) or k.denominator > 2 for b, k in _powers(node, aim)
    )
    return _aimed(node, aim, needs) if is_power else iter(())


@RULES.bounding("by-exponentials", r"e^a \le e^b \implies a \le b", _AB, "the exponentials are in this order")
def _exponentials(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if any(is_call("log", base) for base, _ in _powers(node, aim)):
        yield from _aimed(node, aim, lambda sign: [n.Comparison(sign, n.Call("exp", node), n.Call("exp", aim))])


def supposing(suppositions: Sequence[Node], statement: Node) -> Node:
    return n.Implies(n.System(*suppositions), statement) if suppositions else statement


def is_evident(statement: Node, facts: Facts) -> bool:
    """Whether it needs no lines of its own."""
    if type(statement) is not n.Implies:
        return holds(statement, facts)
    supposed, conclusion = statement.args
    return may_suppose(supposed, conclusion) and holds(conclusion, (*facts, supposed))


def _spread(side: Node, like: Node, count: Node | None) -> Node | None:
    """What the side is the mean, sum or integral of, where `like` is one such, and is `count` for a body of 1."""
    bodies = []
    for term in map(split, signed_terms(side)):
        inside, outside = term.part(lambda base: type(base) is n.Add or _body(base, like) is not None)
        base = inside.scalars[0][0] if [k for _, k in inside.scalars] == [1] else None
        if is_random(join(outside)) or (isinstance(like, n.Binder) and like.index in join(outside).symbols):
            return None
        body = None if base is None else _spread(base, like, count) if type(base) is n.Add else _body(base, like)
        if body is not None:
            bodies.append(tidy_product(join(outside), body))
        elif term.coefficient and (count is None or is_random(join(term))):
            return None
        elif term.coefficient and count:
            bodies.append(join(merge_powers(term.times(split(count).raised(-1)))))
    return add(*bodies)


def _body(node: Node, like: Node) -> Node | None:
    if not isinstance(like, n.Binder):
        return (
            n.Indicator(node.args[0])
            if type(node) is n.Probability
            else node.arg
            if type(node) is n.Expectation
            else None
        )
    is_alike = isinstance(node, n.Binder) and type(node) is type(like) and node.domain == like.domain
    return substitute(node.arg, {node.index: like.index}) if is_alike and like.index not in node.symbols else None


@RULES.bounding(
    "term-by-term",
    r"E[x^2] \ge 2 E[x] - 1",
    "x: scalar, random",
    "sums, means and integrals keep order",
)
def _term_by_term(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    both = n.System(node, aim)
    kinds = (n.Expectation, n.Probability, n.Sum, n.Series, n.Integral)
    like = next((part for part in subterms(both) if isinstance(part, kinds) and part.scalar), None)
    if like is None or not node.scalar or facts_inside(like, facts) is None:
        return
    count: Node | None = ONE
    if isinstance(like, n.Binder):
        if like.index in both.symbols or like.conditions:
            return
        is_finite = type(like) is n.Sum and is_never_empty(like) and like.lower == ONE
        count = like.upper if is_finite else None
    left, right = (_spread(side, like, count) for side in (node, aim))
    if left is None or right is None:
        return
    for sign in ORDERS if count else ORDERS[:2]:
        each = n.Comparison(sign, left, right)
        is_plain = (
            isinstance(like, n.Binder) and like.index.is_index and like.lower == ONE and has(each, n.Member, n.Entry)
        )
        yield Bound(sign, aim, (supposing(() if is_plain else range_of(like), each),))


RULES.add(
    "signed-form",
    "a^2 - 2 a b + b^2 = (a - b)^2",
    _AB,
    "write it so that its sign shows",
    by_hand=lambda a, b: not gap(a, b),
)


@RULES.bounding("settle-case", "|a| = a", "a: scalar, positive", "in this case")
def _settle(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if (new := settled(node, facts)) != node:
        yield Bound(Sign.EQUAL, new)


@RULES.bounding("by-cases", r"\max(a, b) \ge \frac{a + b}{2}", _AB, "this is so in every case")
def _cases(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if node.shape == aim.shape and (cases := cases_of(n.Listed(node, aim), facts)):
        for sign in (Sign.EQUAL, *ORDERS):
            yield Bound(sign, aim, tuple(supposing(case, ordered(sign, node, aim)) for case in cases))


_ENDS = {"positive": (0, 1), "nonnegative": (0, 1), "negative": (0, -1), "nonpositive": (0, -1), "probability": (0, 1)}
_SMOOTH = (n.Symbol, n.Number, n.Constant, n.Add, n.Neg, n.Mul, n.Div, n.Pow, n.Inverse, n.Call)
_BROKEN = ("tan", "sign", "abs", "relu", "gamma", "digamma", "trigamma", "factorial")


@RULES.bounding(
    "by-slope", r"x - \sin x \ge 0", "x: scalar, positive", "it moves one way from there, by its derivative's sign"
)
def _slope(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    """The facts must leave the variable an interval, with the point that it is compared with inside or at an end."""
    if not all(isinstance(part, _SMOOTH) and part.scalar for part in subterms(node)) or operations(node) & {*_BROKEN}:
        return
    for x in (s for s in ordered_symbols(node) if s.properties <= _ENDS.keys()):
        own = [fact for fact in conjuncts(*facts) if x in fact.symbols and not follows(fact)]
        own = [
            fact for fact in own if _is_half_line(fact, x) or not holds(fact, [f for f in own if _is_half_line(f, x)])
        ]
        others = [fact for fact in conjuncts(*facts) if x not in fact.symbols]
        if not all(_is_half_line(fact, x) for fact in own):
            continue
        for start in map(number, (k for k in (0, 1, -1) if all(k in _ENDS[name] for name in x.properties))):
            ends = (substitute(n.Comparison(Sign.allowing({0, *f.sign.gaps}), *f.args), {x: start}) for f in own)
            value = substitute(node, {x: start})
            if not all(holds(need, others) for need in (*ends, *(having(*demand) for demand in demands(value)))):
                continue
            slope, step = n.Derivative(node, x), subtract(x, start)
            for sign in ORDERS:
                reason = f"its value at ${latex(x)} = {latex(start)}$, by the sign of its derivative"
                if holds(n.Comparison(r"\ge" if 0 in sign.gaps else ">", x, start), facts):
                    yield Bound(sign, value, (n.Comparison(sign, slope, ZERO),), reason)
                else:
                    yield Bound(sign, value, (n.Comparison(sign, mul(step, slope), ZERO),), reason)


def _is_half_line(fact: Node, x: Node) -> bool:
    is_order = type(fact) is n.Comparison and fact.sign in ORDERS and not has(fact, n.Functional, n.Binder)
    return is_order and all(side.scalar and is_affine(side, [x]) for side in fact.args)
