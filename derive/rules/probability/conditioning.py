"""Conditional moments. Given X, all that is a function of X is a constant, so the plain rules of moments serve."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.algebra.chances import Items, is_known, parted, pinned, sources, under, without
from derive.algebra.terms import Term, join, split
from derive.expressions import nodes as n
from derive.expressions.build import add, mul
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.walk import ordered_symbols, substitute, subterms, transform
from derive.rules.probability import moments
from derive.rules.rule import Focus, Rewrite, Topic, touching

RULES = Topic()

_E, _VAR, _COV = r"\mathbb{E}", r"\operatorname{Var}", r"\operatorname{Cov}"
_XY = "X: scalar, random; Y: scalar, random"
_XYZ, _G = _XY + "; Z: scalar, random", "; g(x): scalar"
_PLAIN = {rule.name: rule for rule in moments.RULES}


class _Frozen:
    """Constants that stand for what is known, and random symbols for the conditional moments that are not."""

    def __init__(self, given: Items) -> None:
        self._given = given
        self._parts: dict[Node, Node] = {}
        self._names: dict[Node, Node] = {}

    def hide(self, part: Node) -> Node | None:
        is_atom = isinstance(part, n.Symbol | n.Member | n.Moment | n.Conditional | n.Averaging | n.Total)
        if not (is_atom or part in self._given):
            return None
        is_constant = is_known(part, self._given)
        if isinstance(part, n.Symbol | n.Member) and not (is_constant and sources(part)):
            return part
        indices = _indices(part)
        if part not in self._names:
            name = n.Symbol(
                rf"\square^{len(self._names)}" + "#" * len(indices), part.shape, ["random"] * (not is_constant)
            )
            self._parts[name], self._names[part] = part, n.Member(name, *indices) if indices else name
        return self._names[part]

    def show(self, part: Node) -> Node | None:
        if isinstance(part, n.Moment):
            return under(part.rebuild([transform(arg, self.show) for arg in part.args]), self._given)
        old = self._parts.get(part.args[0] if type(part) is n.Member else part)
        return old and substitute(old, dict(zip(_indices(old), part.args[1:], strict=True)))


def _indices(node: Node) -> list[Node]:
    return [symbol for symbol in ordered_symbols(node) if symbol.is_index]


def _as_plain(*names: str, says: str | None = None) -> Callable[[Node, Focus], Rewrite | None]:
    """The first of these rules that fits, under the node's conditions."""

    def apply(node: Node, focus: Focus) -> Rewrite | None:
        moment, given = parted(node)
        frozen = _Frozen(given)
        for rule in (_PLAIN[name] for name in names if type(moment) in _PLAIN[name].heads):
            plain = moment.rebuild([transform(arg, frozen.hide) for arg in moment.args])
            if found := rule.apply(plain, focus):
                is_out = any(sources(part) and is_known(part, given) for part in subterms(n.Listed(*moment.args)))
                return Rewrite(
                    transform(found.node, frozen.show), says if says and is_out else found.reason or rule.reason
                )
        return None

    return apply


def _lift(name: str, identity: str, *plain: str, says: str | None = None) -> None:
    RULES.add(name, identity, _XYZ + _G, says or "", function=_as_plain(*plain, says=says), on=(n.Conditional,))


_lift(
    "take-out-known",
    rf"{_E}[g(X) Y + Z \mid X] = g(X) {_E}[Y \mid X] + {_E}[Z \mid X]",
    "mean-linear",
    says="take out what is known",
)
_lift(
    "conditional-spread",
    rf"{_VAR}(g(X) Y \mid X) = g(X)^2 {_VAR}(Y \mid X)",
    "variance-shift",
    "variance-multiple",
    "covariance-multiple",
    "covariance-self",
    "variance-sum",
    "covariance-sum",
)
_lift("conditional-by-means", rf"{_VAR}(Y \mid X) = {_E}[Y^2 \mid X] - {_E}[Y \mid X]^2", "covariance-by-means")
_lift("conditional-second-moment", rf"{_E}[Y^2 \mid X] = {_VAR}(Y \mid X) + {_E}[Y \mid X]^2", "second-moment")


@RULES.computed("given-value", rf"{_E}[X Y \mid X = x] = {_E}[x Y \mid X = x]", _XY, "put in the value that is given")
def _given_value(node: n.Conditional, _: Focus) -> Node | None:
    moment, given = parted(node)
    values = {item.lhs: item.rhs for item in given if type(item) is n.Equation and pinned(item)}
    if not isinstance(moment, n.Expectation | n.Variance | n.Covariance) or not values:
        return None

    def put(part: Node) -> Node | None:
        return part if isinstance(part, n.Moment | n.Conditional) else values.get(part)

    return under(moment.rebuild([transform(arg, put) for arg in moment.args]), given)


def mean_of(node: Node) -> tuple[Node, Items] | None:
    """What a mean is of, and what it is given."""
    moment, given = parted(node)
    return (moment.args[0], given) if type(moment) is n.Expectation else None


def is_coarser(given: Items, finer: Items) -> bool:
    """Whether the finer conditions are on the same events, and fix all that the others do."""
    events = [{item for item in items if isinstance(item, n.Statement)} for items in (given, finer)]
    return events[0] == events[1] and all(item in finer or is_known(item, finer) for item in given)


def _factors(body: Node) -> list[Node]:
    term = split(body)
    return [*(join(Term(1, (p,))) for p in term.scalars), *term.chain]


@RULES.computed("tower", rf"{_E}[{_E}[Y \mid X]] = {_E}[Y]", _XY, "tower rule", by_hand=touching(n.Conditional))
def _tower(node: n.Expectation | n.Conditional, _: Focus) -> Rewrite | None:
    body, given = mean_of(node) or (None, ())
    factors = _factors(body) if body else []
    for k, factor in enumerate(factors):
        moment, finer = parted(factor)
        others = n.Listed(*factors[:k], *factors[k + 1 :])
        if not (isinstance(moment, n.Expectation | n.Probability) and is_coarser(given, finer) and sources(factor)):
            continue
        if is_known(others, finer) and not any(set(parted(part)[1]) == set(finer) for part in subterms(others)):
            assert body
            if type(moment) is n.Probability:
                return Rewrite(under(moment, given)) if body == factor else None
            new = under(n.Expectation(transform(body, {factor: moment.args[0]}.get, _flat)), given)
            return Rewrite(new, "tower rule, with what is known taken inside" if others.args else None)
    return None


def _flat(node: Node, args: Sequence[Node]) -> Node:
    return mul(*args) if type(node) is n.Mul else node.rebuild(args)


def conditioned(node: Node, finer: Items) -> Rewrite | None:
    """A moment in terms of those that are given more."""
    moment, given = parted(node)
    if not is_coarser(given, finer) or is_coarser(finer, given):
        return None
    inner = under(moment, finer)
    if type(moment) is n.Expectation:
        known = _as_plain("mean-linear")(inner, Focus())
        said = "tower rule, and take out what is known" if known else "tower rule"
        return Rewrite(under(n.Expectation(known.node if known else inner), given), said)
    between = moment.rebuild([under(n.Expectation(arg), finer) for arg in moment.args])
    said = f"law of total {'variance' if type(moment) is n.Variance else 'covariance'}"
    return Rewrite(add(under(n.Expectation(inner), given), under(between, given)), said)


@RULES.computed(
    "condition-inside",
    rf"{_E}[Y {_E}[Z \mid X]] = {_E}[{_E}[Z \mid X] {_E}[Y \mid X]]",
    _XYZ,
    "tower rule, and take out what is known",
)
def _inside(node: n.Expectation | n.Conditional, _: Focus) -> Rewrite | None:
    found = mean_of(node)
    factors = _factors(found[0]) if found else []
    for finer in (parted(part)[1] for factor in factors for part in subterms(factor) if type(part) is n.Conditional):
        unknown = n.Listed(*(factor for factor in factors if not is_known(factor, finer)))
        if unknown.args and not has(unknown, n.Conditional):
            return conditioned(node, finer)
    return None


@RULES.computed(
    "join-variances",
    rf"{_E}[{_VAR}(Y \mid X)] + {_VAR}({_E}[Y \mid X]) = {_VAR}(Y)",
    _XY,
    "law of total variance",
)
def _joined(node: n.Add, _: Focus) -> Node | None:
    for body, given in filter(None, map(mean_of, node.args)):
        moment, finer = parted(body)
        is_spread = isinstance(moment, n.Variance | n.Covariance)
        if is_spread and (parts := conditioned(whole := under(moment, given), finer)):
            rest = without(node.args, parts.node.args)
            if len(rest) == len(node.args) - 2:
                return add(whole, *rest)
    return None


RULES.add(
    "total-variance",
    rf"{_VAR}(Y) = {_E}[{_VAR}(Y \mid X)] + {_VAR}({_E}[Y \mid X])",
    _XY,
    "law of total variance",
    by_hand=touching(n.Conditional),
)


@RULES.computed(
    "mean-given-event",
    rf"{_E}[Y \mid X > 0] = \frac{{{_E}[Y \mathbf{{1}}\{{X > 0\}}]}}{{P(X > 0)}}",
    _XY,
    "definition of the expectation given an event",
)
def _given_event(node: n.Conditional, _: Focus) -> Node | None:
    body, given = mean_of(node) or (None, ())
    events = [item for item in given if isinstance(item, n.Statement) and type(item) is not n.Equation]
    if not (body and events):
        return None
    marks = [
        add(n.Number(1), n.Neg(n.Indicator(e.args[0]))) if type(e) is n.Complement else n.Indicator(e) for e in events
    ]
    rest, event = without(given, events), n.System(*events) if events[1:] else events[0]
    return n.Div(under(n.Expectation(mul(body, *marks)), rest), under(n.Probability(event), rest))


def with_values(items: Sequence[Node], beside: Node) -> dict[Node, n.Takes] | None:
    """For variables and conditions, the items of a law. The value of X is x."""
    found = {}
    for item in items:
        if (variable := pinned(item)) is None or not isinstance(item, n.Symbol | n.Member | n.Equation):
            return None
        value = item.args[1] if type(item) is n.Equation else _value_of(item)
        if (
            type(item) is not n.Equation
            and value != item
            and not value.symbols.isdisjoint(s for s in beside.symbols if not s.is_counter)
        ):
            return None
        found[item] = n.Takes(variable, value)
    return found


def _value_of(variable: Node) -> Node:
    if not isinstance(variable, n.Symbol):
        return variable.rebuild([_value_of(variable.args[0]), *variable.args[1:]])
    if not variable.name[0].isupper():
        return variable
    return n.Symbol(variable.name.lower(), variable.shape, variable.properties - {"random"}, None, variable.notation)


@RULES.computed("mean-under-law", rf"{_E}[g(X)] = {_E}_{{p(x)}}[g(x)]", _XY + _G, "definition of the expectation")
def _under_its_law(node: n.Expectation | n.Conditional, _: Focus) -> Node | None:
    body, given = mean_of(node) or (None, ())
    if not body or has(body, n.Moment, n.Conditional):
        return None
    variables = without(sorted(sources(body), key=str), [item.args[0] if item.args else item for item in given])
    if not variables or not (items := with_values((*variables, *given), node)):
        return None
    conditions = [items[item] if type(item) is n.Equation else n.Takes(item, item) for item in given]
    law = n.Law(n.Measure(), [items[x] for x in variables], conditions)
    return n.Average(substitute(body, {x: items[x].value for x in variables}), law)
