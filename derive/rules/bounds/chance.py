"""Bounds of probabilities, variances and information."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from derive.algebra.linear_facts import is_scalar_relation
from derive.algebra.pieces import settled
from derive.algebra.rational import shortest_fraction
from derive.algebra.regions import are_same_by_entropies, are_same_by_regions, information
from derive.algebra.signs import properties
from derive.algebra.terms import tidy_product
from derive.expressions import nodes as n
from derive.expressions.build import ONE, TWO, ZERO, add, mul, neg, power, subtract, value_of
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, has, is_statement, is_whole
from derive.expressions.relations import Sign
from derive.expressions.walk import subterms
from derive.rules.bounds.order import ORDERS, supposing
from derive.rules.parts import is_call
from derive.rules.probability.moments import is_random
from derive.rules.rule import Bound, Facts, Topic

RULES = Topic()
_X = "X: scalar, random"


def _tails(node: Node) -> Iterator[tuple[Node, Node, Callable[[Node, Sequence[Node]], Bound]]]:
    """Each u and constant a for which it is P(u >= a), or the complement, and what a bound of that tail makes of it."""
    event = node.args[0] if type(node) is n.Probability else None
    if type(event) is not n.Comparison or event.sign not in ORDERS or not is_scalar_relation(event):
        return
    u, a, sign = (
        (event.lhs, event.rhs, event.sign) if is_random(event.lhs) else (event.rhs, event.lhs, event.sign.turned)
    )
    if not is_random(a):
        above, level = (u, a) if 1 in sign.gaps else (neg(u), neg(a))
        yield above, level, lambda bound, needs: Bound(Sign.AT_MOST, bound, (*needs,))
        yield neg(above), neg(level), lambda bound, needs: Bound(Sign.AT_LEAST, subtract(ONE, bound), (*needs,))


def _positive(node: Node, sign: str = ">") -> Node:
    return n.Comparison(sign, node, ZERO)


@RULES.bounding(
    "markov",
    r"P(X \ge a) \le \frac{E[X]}{a}",
    "X: scalar, nonnegative, random; a: scalar, positive",
    "Markov's inequality",
)
def _markov(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    for u, a, bound in _tails(node):
        yield bound(n.Div(n.Expectation(u), a), [_positive(u, r"\ge"), _positive(a)])


@RULES.bounding(
    "chebyshev",
    r"P(|X| \ge a) \le \frac{E[X^2]}{a^2}",
    _X + "; a: scalar, positive",
    "Markov's inequality for a power, as in Chebyshev's",
)
def _chebyshev(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    exponents = (part.args[1] for part in subterms(aim) if type(part) is n.Pow and is_random(part.arg))
    for k, (u, a, bound) in product(dict.fromkeys((TWO, *exponents)), _tails(node)):
        inner = u.args[0] if is_call("abs", u) else u.args[0] if type(u) is n.Neg else u
        is_even = (whole := value_of(k)) is not None and whole % 2 == 0
        if not is_random(k):
            size = inner if is_even else settled(n.Call("abs", inner))
            yield bound(n.Div(n.Expectation(power(size, k)), power(a, k)), [_positive(a), _positive(k)])


@RULES.bounding(
    "chernoff",
    r"P(X \ge a) \le e^{-t a} E[e^{t X}]",
    _X + "; a: scalar; t: scalar, positive",
    "Markov's inequality for an exponential, as in Chernoff's",
)
def _chernoff(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    for u, a, bound in _tails(node):
        powers = (part.args[0] for part in subterms(aim) if is_call("exp", part) and is_random(part))
        for t in dict.fromkeys(shortest_fraction(n.Div(exponent, u)) for exponent in powers):
            if not is_random(t):
                mean = n.Expectation(n.Call("exp", tidy_product(t, u)))
                yield bound(mul(n.Call("exp", neg(tidy_product(t, a))), mean), [_positive(t, r"\ge")])


def _event(node: Node) -> Node | None:
    return node.args[0] if type(node) is n.Probability or node.data == (n.Probability,) else None


def _chance_of(event: Node, like: Node) -> Node:
    return like.rebuild([event, *like.args[1:]])


@RULES.bounding("union-bound", r"P(A \cup B) \le P(A) + P(B)", "", "the union bound")
def _union(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    event = _event(node)
    if type(event) is n.Either:
        yield Bound(Sign.AT_MOST, add(*(_chance_of(part, node) for part in event.args)))
    elif (
        type(event) is n.Comparison
        and type(most := event.lhs) is n.Largest
        and event.sign in (">", r"\ge")
        and most.index not in node.symbols
    ):
        yield Bound(Sign.AT_MOST, n.Sum(_chance_of(event.rebuild([most.arg, event.rhs]), node), *most.args[1:]))


@RULES.bounding("smaller-event", r"P(A \cap B) \le P(A)", "", "the one event implies the other")
def _smaller(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if (event := _event(node)) is None:
        return
    if isinstance(event, n.System | n.Either):
        yield from (
            Bound(Sign.AT_MOST if type(event) is n.System else Sign.AT_LEAST, _chance_of(e, node)) for e in event.args
        )
    for other in dict.fromkeys(filter(None, map(_event, subterms(aim)))):
        if other != event and other.symbols <= aim.symbols and not has(n.System(event, other), n.Occurs):
            yield Bound(Sign.AT_MOST, _chance_of(other, node), (supposing(conjuncts(event), other),))
            yield Bound(Sign.AT_LEAST, _chance_of(other, node), (supposing(conjuncts(other), event),))


@RULES.bounding("joint-event", r"P(A \mid B) \ge P(A \cap B)", "", "it is the joint chance over one that is at most 1")
def _joint(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if type(node) is n.Conditional and (event := _event(node)) and all(map(is_statement, node.given)):
        yield Bound(Sign.AT_LEAST, n.Probability(n.System(*conjuncts(event, *node.given))))


@RULES.bounding(
    "part-of-variance",
    r"\operatorname{Var}(E[Y \mid X]) \le \operatorname{Var}(Y)",
    "X: scalar, random; Y: scalar, random",
    r"$\operatorname{Var}(Y) = \operatorname{Var}(E[Y \mid X]) + E[\operatorname{Var}(Y \mid X)]$",
)
def _explained(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if (
        isinstance(node, n.Variance | n.Expectation)
        and type(inner := node.arg) is n.Conditional
        and {type(node), inner.data[0]} == {n.Variance, n.Expectation}
        and not any(map(is_statement, inner.given))
    ):
        yield Bound(Sign.AT_MOST, n.Variance(inner.args[0]))


def _kind(node: Node) -> type:
    return node.data[0] if type(node) is n.Conditional else type(node)


@RULES.bounding("gibbs", r"\mathrm{KL}(q \| p) \ge 0", "", "Gibbs' inequality: a divergence is not negative")
def _gibbs(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if type(node) is n.Divergence and all(_is_normalised(law) and law.values == node.law.values for law in node.args):
        yield Bound(Sign.AT_LEAST, ZERO)
    elif _kind(node) is n.Information:
        yield Bound(Sign.AT_LEAST, ZERO, reason="Gibbs' inequality: information is not negative")


def _is_normalised(law: Node) -> bool:
    """Whether it adds up to 1 over its values, which nothing else in it may mention."""
    if not isinstance(law, n.Law | n.Density) or len(set(law.values)) < len(law.values):
        return False
    others = law.args[::2] if type(law) is n.Law else law.args[1:]
    return all(isinstance(x, n.Symbol | n.Member) and not any(x in subterms(o) for o in others) for x in law.values)


@RULES.bounding(
    "discrete-entropy", r"H(X) \ge 0", "X: scalar, integer, random", "no probability of a discrete variable is above 1"
)
def _entropy(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    variables = (node.moment if type(node) is n.Conditional else node).args
    if _kind(node) is n.Entropy and all(map(is_whole, variables)):
        yield Bound(Sign.AT_LEAST, ZERO)
        if len(variables) == 1 and "binary" in properties(variables[0]):
            yield Bound(Sign.AT_MOST, n.Call("log", TWO), reason="Gibbs' inequality, against the uniform law")


def no_information(facts: Facts) -> list[Node]:
    """The informations that stated independences make zero."""
    return [information(*(group.args for group in f.args)) for f in conjuncts(*facts) if type(f) is n.Independent]


@RULES.bounding(
    "stated-independence",
    r"X \perp Y \implies I(X; Y) \le 0",
    _X + "; Y: scalar, random",
    "independent variables share no information",
)
def _independent(node: Node, aim: Node, facts: Facts) -> Iterator[Bound]:
    if _kind(node) is n.Information and any(are_same_by_entropies(node, other) for other in no_information(facts)):
        yield Bound(Sign.AT_MOST, ZERO)


RULES.add(
    "by-regions",
    r"P(A) - P(A \cap B) = P(A \cap B^c)",
    "",
    "part the events into disjoint ones",
    by_hand=are_same_by_regions,
)
RULES.add(
    "by-joint-entropies",
    r"H(X) - H(X \mid Y) = I(X; Y)",
    _X + "; Y: scalar, random",
    "the chain rule: both are one sum of joint entropies",
    by_hand=are_same_by_entropies,
)
