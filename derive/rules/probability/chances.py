"""The sum and product rules, for laws and for events."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from derive.algebra.canonical import merge_powers
from derive.algebra.chances import Chance, Items, chance_of, pinned, sources, without
from derive.algebra.signs import has_property
from derive.algebra.terms import Term, join, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, mul, number, subtract
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts, has
from derive.rules.parts import is_call
from derive.rules.rule import Focus, Rewrite, Topic, touching

RULES = Topic()

_ANY = touching(n.Law, n.Probability, n.Conditional, n.Entropy)
_MOST_ITEMS = 5  # of a chance that is taken apart in every way
_OPPOSITES = {">": r"\le", r"\ge": "<", "<": r"\ge", r"\le": ">"}


def chances_in(term: Term) -> list[tuple[Node, Chance, int]]:
    """The factors that are laws or probabilities, each with its power."""
    found = ((base, chance_of(base), k) for base, k in term.scalars if k.denominator == 1)
    return [(base, chance, int(k)) for base, chance, k in found if chance and not chance.is_entropy]


def exchanged(term: Term, old: Sequence[tuple[Node, int]], new: Term) -> Node:
    """The product with the new factors in the place of those powers."""
    place = min(k for k, (base, _) in enumerate(term.scalars) if base in dict(old))
    scalars = (*term.scalars[:place], *new.scalars, *term.scalars[place:], *((base, -k) for base, k in old))
    return join(merge_powers(term._replace(scalars=scalars)))


@RULES.computed("product-of-laws", r"p(x \mid y) p(y) = p(x, y)", "", "product rule of probability", by_hand=_ANY)
def joined(node: n.Mul | n.Div, _: Focus) -> Node | None:
    term = split(node)
    for (u, a, j), (v, b, k) in permutations(chances_in(term), 2):
        if a.is_like(b) and j * k > 0 and set(a.given) == {*b.of, *b.given}:
            power = 1 if j > 0 else -1
            joint = a.like((*a.of, *b.of), b.given)
            return exchanged(term, [(u, power), (v, power)], split(joint).raised(power))
    return None


@RULES.computed("chain-of-laws", r"p(x, y, z) = p(x) p(y \mid x) p(z \mid x, y)", "", "product rule of probability")
def _chain(node: n.Law | n.Entropy | n.Conditional, _: Focus) -> Node | Rewrite | None:
    if not (chance := chance_of(node)) or chance.kind is n.Probability:
        return None
    links = [chance.like([item], (*chance.of[:k], *chance.given)) for k, item in enumerate(chance.of)]
    return Rewrite(add(*links), "chain rule of entropy") if chance.is_entropy else mul(*links)


@RULES.computed("ratio-of-laws", r"\frac{p(x, y)}{p(y)} = p(x \mid y)", "", "definition of conditional probability")
def _divided(node: n.Mul | n.Div, _: Focus) -> Node | None:
    term = split(node)
    for (u, a, j), (v, b, k) in permutations(chances_in(term), 2):
        rest = without(a.of, b.of)
        if not a.is_like(b) or j * k > 0 or not set(b.of) < set(a.of):
            continue
        if set(a.given) == set(b.given):
            quotient = a.like(rest, (*b.of, *b.given))
        elif set(b.given) == {*rest, *a.given}:
            quotient = a.like(rest, a.given)
        else:
            continue
        power = 1 if j > 0 else -1
        return exchanged(term, [(u, power), (v, -power)], split(quotient).raised(power))
    return None


@RULES.computed(
    "conditional-law", r"p(x \mid y) = \frac{p(x, y)}{p(y)}", "", "definition of conditional probability", by_hand=_ANY
)
def as_ratio(node: n.Law | n.Conditional, _: Focus) -> Node | None:
    chance = chance_of(node)
    if not chance or chance.is_entropy or not chance.movable:
        return None
    kept = without(chance.given, chance.movable)
    return n.Div(chance.like((*chance.of, *chance.movable), kept), chance.like(chance.movable, kept))


@RULES.computed(
    "log-of-laws", r"\log \frac{p(x \mid y)}{p(x)} = \log p(x \mid y) - \log p(x)", "", "expand the logarithm"
)
def log_of_laws(node: n.Call, _: Focus) -> Node | None:
    """A law is never negative, so each factor has a logarithm where the product has."""
    term = merge_powers(split(node.arg))
    laws = [base for base, _, _ in chances_in(term)]
    if not is_call("log", node) or not has(node, n.Law, n.Probability, n.Conditional) or node.arg in laws:
        return None
    if term.coefficient != 1 or not all(base in laws or has_property(base, "positive") for base, _ in term.scalars):
        return None
    return add(*(mul(number(k), n.Call("log", base)) for base, k in term.scalars))


@RULES.computed("log-conditional", r"\log p(x \mid y) = \log p(x, y) - \log p(y)", "", "product rule of probability")
def _log_of_conditional(node: n.Call, focus: Focus) -> Node | None:
    is_law = is_call("log", node) and isinstance(node.arg, n.Law | n.Conditional)
    ratio = as_ratio(node.arg, focus) if is_law else None
    return ratio and subtract(*(n.Call("log", part) for part in ratio.args))


# Events


def facing(event: Node) -> Node:
    """A comparison with what is random on the left."""
    is_backwards = type(event) is n.Comparison and sources(event.rhs) and not sources(event.lhs)
    return n.Comparison(event.sign.turned, event.rhs, event.lhs) if is_backwards else event


def opposite(event: Node) -> Node:
    event = facing(event)
    if type(event) is n.Complement:
        return event.args[0]
    if type(event) is n.Comparison and event.lhs.scalar:
        return (
            n.Comparison(_OPPOSITES[event.sign], *event.args) if event.sign in _OPPOSITES else n.Equation(*event.args)
        )
    return n.Complement(event)


def _is_negative(event: Node) -> bool:
    event = facing(event)
    is_upper = type(event) is n.Comparison and event.lhs.scalar and event.sign in (">", r"\ge", r"\ne")
    return is_upper or type(event) is n.Complement


def _with(chance: Chance, old: Node, *new: Node) -> Node:
    return chance.like(
        (part for item in chance.of for part in (conjuncts(*new) if item == old else [item])), chance.given
    )


def _by_complement(chance: Chance, event: Node) -> Rewrite:
    said = r"$P(B \cap A^c) = P(B) - P(B \cap A)$" if chance.of[1:] else None
    return Rewrite(subtract(_with(chance, event), _with(chance, event, opposite(event))), said)


def _events(node: Node) -> Iterator[tuple[Chance, Node]]:
    if (chance := chance_of(node)) and chance.kind is n.Probability:
        yield from ((chance, event) for event in chance.of)


@RULES.computed("complement", "P(A^c) = 1 - P(A)", "", "complement rule: {}", by_hand=_ANY)
def _complement(node: n.Probability | n.Conditional, _: Focus) -> Rewrite | None:
    return next((_by_complement(chance, event) for chance, event in _events(node) if _is_negative(event)), None)


@RULES.computed(
    "inclusion-exclusion", r"P(A \cup B) = P(A) + P(B) - P(A \cap B)", "", "inclusion-exclusion", by_hand=_ANY
)
def _union(node: n.Probability | n.Conditional, _: Focus) -> Node | None:
    for chance, event in _events(node):
        if type(event) is n.Either and len(event.args) <= _MOST_ITEMS:
            groups = (group for count in range(len(event.args)) for group in combinations(event.args, count + 1))
            return add(*(mul(number(len(group) % 2 or -1), _with(chance, event, *group)) for group in groups))
    return None


@RULES.computed("exclusive-events", r"P(X = 0, X = 1) = 0", "", "these events cannot both happen", by_hand=_ANY)
def _exclusive(node: n.Probability | n.Conditional, _: Focus) -> Node | Rewrite | None:
    for chance, event in _events(node):
        if any(_excludes(event, other) for other in (*chance.of, *chance.given)):
            return number(0)
        if event in chance.given or chance.of.count(event) > 1:
            return Rewrite(chance.like(chance.of, chance.given), r"$A \cap A = A$")
    return None


def _excludes(event: Node, other: Node) -> bool:
    are_values = all(type(each) is n.Equation and type(each.args[1]) is n.Number for each in (event, other))
    return other == opposite(event) or (are_values and pinned(event) == other.args[0] and event != other)


@RULES.computed("probability-as-law", "P(X = x) = p(x)", "", "$p(x)$ is $P(X = x)$")
def _as_law(node: n.Probability | n.Conditional, _: Focus) -> Node | None:
    chance = chance_of(node)
    if not chance or not all(type(item) is n.Equation and pinned(item) for item in (*chance.of, *chance.given)):
        return None
    of, given = ([n.Takes(*item.args) for item in items] for items in (chance.of, chance.given))
    return n.Law(n.Measure(), of, given)


# Steps that could be taken in several ways

RULES.add(
    "independence",
    r"p(x, y) = p(x) p(y) \implies p(x \mid y) = p(x)",
    "",
    "independence",
    by_hand=touching(n.Law, n.Moment, n.Conditional),
)
RULES.add("implied-event", "P(X > 0, X > 1) = P(X > 1)", "", "one event implies the other", by_hand=_ANY)
RULES.add("bayes", r"p(y \mid x) = \frac{p(x \mid y) p(y)}{p(x)}", "", "Bayes' rule", by_hand=_ANY)
RULES.add(
    "total-probability",
    r"P(B) = P(B \mid A) P(A) + P(B \mid A^c) P(A^c)",
    "",
    "law of total probability",
    by_hand=_ANY,
)
RULES.add(
    "de-morgan", r"P(A^c \cap B^c) = 1 - P(A \cup B)", "", "De Morgan's law, and the complement rule", by_hand=_ANY
)


def parts_of(items: Items) -> Iterator[tuple[Items, Items]]:
    """Each way to choose at least one of them, with the rest."""
    for count in range(len(items) if len(items) <= _MOST_ITEMS else 0):
        yield from ((chosen, without(items, chosen)) for chosen in combinations(items, count + 1))


def ways(node: Node, partitions: Sequence[Items] = ()) -> Iterator[tuple[str, Rewrite]]:
    """Each rule that writes a chance in terms of others. It may be split by the events of any of the partitions."""
    if not (chance := chance_of(node)):
        return
    like, of, given = chance.like, chance.of, chance.given
    for first, rest in (part for part in parts_of(of) if part[1]):
        if chance.is_entropy:
            yield "entropy-chain", Rewrite(add(like(first, given), like(rest, (*first, *given))))
        else:
            yield "product-of-laws", Rewrite(mul(like(rest, (*first, *given)), like(first, given)))
    if chance.is_entropy:
        return
    for data, kept in parts_of(chance.movable):
        kept = without(given, data)
        yield "bayes", Rewrite(n.Div(mul(like(data, (*of, *kept)), like(of, kept)), like(data, kept)))
    if chance.kind is n.Probability:
        yield from (("complement", _by_complement(chance, event)) for event in of)
        is_plain = not has(n.Listed(*of), n.Either)
        if of[1:] and is_plain:
            yield "de-morgan", Rewrite(subtract(ONE, like([n.Either(*map(opposite, of))], given)))
        if len(of) == 2 and is_plain:
            each = (like([event], given) for event in of)
            yield "inclusion-exclusion", Rewrite(subtract(add(*each), like([n.Either(*of)], given)))
        for cases in partitions:
            if set(cases).isdisjoint((*of, *given)):
                yield "total-probability", Rewrite(add(*(mul(like(of, (c, *given)), like([c], given)) for c in cases)))
                yield "total-probability", Rewrite(add(*(like((*of, c), given) for c in cases)))
