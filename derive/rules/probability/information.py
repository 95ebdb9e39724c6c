"""Entropy, mutual information and divergence."""

from __future__ import annotations

from functools import reduce
from itertools import permutations

from derive.algebra.canonical import merge_powers
from derive.algebra.chances import chance_of, parted, under, without
from derive.algebra.terms import Term, join, scaled, split
from derive.expressions import nodes as n
from derive.expressions.build import ZERO, add, neg, subtract, terms
from derive.expressions.node import Node
from derive.rules.parts import is_call
from derive.rules.probability.averages import mentions
from derive.rules.probability.chances import chances_in
from derive.rules.probability.conditioning import with_values
from derive.rules.rule import Focus, Rewrite, Topic, touching

RULES = Topic()

_E = r"\mathbb{E}"


@RULES.computed(
    "divergence",
    r"\mathrm{KL}(q(x) \| p(x)) = " + _E + r"_{q(x)}\left[\log \frac{q(x)}{p(x)}\right]",
    "",
    "definition of the KL divergence",
)
def _divergence(node: n.Divergence, _: Focus) -> Node:
    return node.written_out()


@RULES.computed(
    "as-divergence",
    _E + r"_{q(x)}[\log q(x)] - " + _E + r"_{q(x)}[\log p(x)] = \mathrm{KL}(q(x) \| p(x))",
    "",
    "definition of the KL divergence",
)
def _as_divergence(node: n.Add, _: Focus) -> Node | None:
    means = [
        (term, split(term).coefficient, mean.law, mean.arg.args[0])
        for term in node.args
        for mean, k in split(term).scalars[: len(split(term).scalars) == 1]
        if k == 1 and type(mean) is n.Average and mean.arg.data == ("log",) and type(mean.arg.args[0]) is n.Law
    ]
    for (first, c, law, own), (second, d, other, rival) in permutations(means, 2):
        if c == -d and law == other == own and set(rival.values) == set(law.values):
            return add(*(scaled(n.Divergence(law, rival), c) if t == first else t for t in node.args if t != second))
    return None


def _mean_logarithm(term: Node) -> tuple[n.Law | None, Term] | None:
    """For a whole multiple of a logarithm of laws, or of its mean: the law of that mean, and the argument's power."""
    count, scalars, _ = split(term)
    if len(scalars) != 1 or scalars[0][1] != 1 or count.denominator != 1:
        return None
    mean = scalars[0][0]
    law, logarithm = (mean.law, mean.arg) if type(mean) is n.Average and type(mean.law) is n.Law else (None, mean)
    argument = split(logarithm.args[0]) if is_call("log", logarithm) else None
    is_of_laws = argument and argument.coefficient == 1 and len(chances_in(argument)) == len(argument.scalars)
    return (law, argument.raised(int(count))) if argument and is_of_laws else None


@RULES.computed(
    "gather-logarithms",
    _E + r"_{q(z)}[\log p(z \mid x)] + \log p(x) = " + _E + r"_{q(z)}[\log (p(z \mid x) p(x))]",
    "",
    "write as one mean of one logarithm",
)
def _gathered(node: n.Add | n.Neg, _: Focus) -> Node | Rewrite | None:
    found = {k: each for k, term in enumerate(terms(node)) if (each := _mean_logarithm(term))}
    widest = max((law for law, _ in found.values() if law), key=lambda law: len(law.of), default=None)
    if widest is None:
        return None

    def fits(law: n.Law | None, argument: Term) -> bool:
        own = law.of if law else ()
        is_marginal = not law or (law.measure, set(law.given)) == (widest.measure, set(widest.given))
        others = [item.value for item in without(widest.of, own)]
        return is_marginal and set(own) <= set(widest.of) and not mentions(join(argument), others)

    joined = {k: argument for k, (law, argument) in found.items() if fits(law, argument)}
    if len(joined) < min(2, len(terms(node))):
        return None
    mean = n.Average(n.Call("log", join(merge_powers(reduce(Term.times, joined.values())))), widest)
    new = add(mean, *(term for k, term in enumerate(terms(node)) if k not in joined))
    return Rewrite(new, r"$-\log a = \log(1/a)$") if type(node) is n.Neg else new


@RULES.computed("mutual-information", r"I(X; Y) = H(X) - H(X \mid Y)", "", "definition of mutual information")
def _information(node: n.Information | n.Conditional, _: Focus) -> Node | None:
    moment, given = parted(node)
    if type(moment) is not n.Information:
        return None
    first, second = (group.args for group in moment.args)
    entropy = n.Entropy(*first)
    return subtract(under(entropy, given), under(entropy, (*second, *given)))


@RULES.computed("information-symmetric", "I(Y; X) = I(X; Y)", "", "mutual information is symmetric")
def _turned(node: n.Information | n.Conditional, _: Focus) -> Node | None:
    moment, given = parted(node)
    return under(n.Information(*moment.args[::-1]), given) if type(moment) is n.Information else None


@RULES.computed(
    "entropy-chain",
    r"H(X \mid Y) = H(X, Y) - H(Y)",
    "",
    "chain rule of entropy",
    by_hand=touching(n.Entropy, n.Conditional),
)
def _joint_entropies(node: n.Conditional, _: Focus) -> Node | None:
    chance = chance_of(node)
    if not chance or not chance.is_entropy or not chance.movable:
        return None
    kept = without(chance.given, chance.movable)
    return subtract(chance.like((*chance.of, *chance.movable), kept), chance.like(chance.movable, kept))


@RULES.computed("as-information", r"H(X) - H(X \mid Y) = I(X; Y)", "", "definition of mutual information")
def _as_information(node: n.Add, _: Focus) -> Node | Rewrite | None:
    """Two entropies as one, or as an information."""
    found = [(t, split(t).coefficient, chance_of(split(t).scalars[0][0])) for t in node.args if _is_multiple(t)]
    for (first, c, a), (second, d, b) in permutations(found, 2):
        if not (a and b and a.is_entropy and b.is_entropy and abs(c) == abs(d)):
            continue
        said, more = "chain rule of entropy", without(b.movable, a.given)
        if c == d and set(a.given) == {*b.of, *b.given}:
            new = a.like((*b.of, *a.of), b.given)
        elif c == -d and set(a.given) == set(b.given) and set(b.of) < set(a.of):
            new = a.like(a.of, (*b.of, *a.given))
        elif c == -d and set(a.of) == set(b.of) and more and set(b.given) == {*a.given, *more}:
            new, said = under(n.Information(n.Listed(*a.of), n.Listed(*more)), a.given), ""
        else:
            continue
        return Rewrite(add(*(scaled(new, c) if t == first else t for t in node.args if t != second)), said or None)
    return None


def _is_multiple(term: Node) -> bool:
    """Whether it is a number times one scalar."""
    return [k for _, k in split(term).scalars] == [1]


@RULES.computed("entropy-of-known", r"H(X, Y \mid Y) = H(X \mid Y)", "", "what is known adds no entropy")
def _of_known(node: n.Entropy | n.Conditional, _: Focus) -> Node | None:
    chance = chance_of(node)
    return chance.like(chance.of, chance.given) if chance and chance.is_entropy else None


@RULES.computed("entropy", "H(X) = -" + _E + r"_{p(x)}[\log p(x)]", "", "definition of entropy")
def _entropy(node: n.Entropy | n.Conditional, _: Focus) -> Node | None:
    chance = chance_of(node)
    if not chance or not chance.is_entropy or not (items := with_values((*chance.of, *chance.given), node)):
        return None
    own, fixed = n.Measure(), [items[item] for item in without(chance.given, chance.movable)]
    law = n.Law(own, [items[item] for item in chance.of], [items[item] for item in chance.given])
    return neg(n.Average(n.Call("log", law), n.Law(own, without(items.values(), fixed), fixed)))


@RULES.computed("no-divergence", r"\mathrm{KL}(p(x) \| p(x)) = 0", "", "a law does not diverge from itself")
def _from_itself(node: n.Divergence, _: Focus) -> Node | None:
    return ZERO if node.args[0] == node.args[1] else None
