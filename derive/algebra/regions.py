"""Sums of probabilities and of entropies, in the regions of a Venn diagram."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Sequence
from itertools import combinations, combinations_with_replacement, product

from derive.algebra.indices import signed_terms
from derive.algebra.terms import Rational, scaled, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, neg, subtract
from derive.expressions.node import Node
from derive.expressions.queries import is_statement, is_whole
from derive.expressions.walk import subterms

Weights = dict[frozenset[Node], Rational]  # by the events that occur in a region, or the variables of a joint entropy
_MOST_LETTERS = 4
_MOST_TERMS = 3


def _combined(scalar: Node, of_atom: Callable[[Node], Weights | None]) -> Weights | None:
    total: Weights = {}
    for term in map(split, signed_terms(scalar)):
        if len(term.scalars) > 1 or any(k != 1 for _, k in term.scalars):
            return None
        base = term.scalars[0][0] if term.scalars else ONE
        own = {} if not term.coefficient else _combined(base, of_atom) if type(base) is n.Add else of_atom(base)
        if own is None:
            return None
        for key, weight in own.items():
            total[key] = total.get(key, 0) + term.coefficient * weight
    return {key: weight for key, weight in total.items() if weight}


def _subsets(items: Sequence[Node]) -> list[tuple[Node, ...]]:
    return [subset for count in range(len(items) + 1) for subset in combinations(items, count)]


# Events


def _simple_events(*nodes: Node) -> list[Node]:
    def simple(event: Node) -> list[Node]:
        is_compound = isinstance(event, n.System | n.Either | n.Complement)
        return [part for arg in event.args for part in simple(arg)] if is_compound else [event]

    chances = (part for node in nodes for part in subterms(node) if type(part) is n.Probability)
    return list(dict.fromkeys(event for chance in chances for event in simple(chance.args[0])))


def _occurs(event: Node, region: Collection[Node]) -> bool:
    if isinstance(event, n.System | n.Either):
        return (all if type(event) is n.System else any)(_occurs(part, region) for part in event.args)
    return not _occurs(event.args[0], region) if type(event) is n.Complement else event in region


def _by_regions(scalar: Node, events: Sequence[Node]) -> Weights | None:
    def of_atom(atom: Node) -> Weights | None:
        if atom != ONE and type(atom) is not n.Probability:
            return None
        return {frozenset(r): 1 for r in _subsets(events) if atom == ONE or _occurs(atom.args[0], r)}

    return _combined(scalar, of_atom) if 0 < len(events) <= _MOST_LETTERS else None


def are_same_by_regions(a: Node, b: Node) -> bool:
    return _by_regions(subtract(a, b), _simple_events(a, b)) == {}


def in_regions(scalar: Node) -> Node | None:
    """A sum of probabilities, as one of disjoint events."""
    events = _simple_events(scalar)
    if not (weights := _by_regions(scalar, events)):
        return None
    regions = ((n.System(*(e if e in key else n.Complement(e) for e in events)), c) for key, c in weights.items())
    return add(*(scaled(n.Probability(region if events[1:] else region.args[0]), c) for region, c in regions))


# Information


def _joint_entropies(atom: Node) -> Weights | None:
    moment, given = (atom.moment, frozenset(atom.given)) if type(atom) is n.Conditional else (atom, frozenset())
    if any(map(is_statement, given)) or not isinstance(moment, n.Entropy | n.Information):
        return None
    groups = [frozenset(moment.args)] if type(moment) is n.Entropy else [frozenset(g.args) for g in moment.args]
    joint = [(group | given, 1) for group in groups] + [(given, -1)]
    joint += [(given.union(*groups), -1)] if groups[1:] else []
    return {key: sum(c for other, c in joint if other == key) for key, _ in joint if key}


def are_same_by_entropies(a: Node, b: Node) -> bool:
    return _combined(subtract(a, b), _joint_entropies) == {}


def information(first: Sequence[Node], second: Sequence[Node], given: Sequence[Node] = ()) -> Node:
    """I(first; second | given), or the entropy of the first if there is no second."""
    plain = n.Information(n.Listed(*first), n.Listed(*second)) if second else n.Entropy(*first)
    return n.Conditional(plain, *given) if given else plain


def in_informations(scalar: Node, nothing: Sequence[Node]) -> Node | None:
    """A sum of entropies and informations, as a few that cannot be negative, less some of those that are `nothing`."""
    if (wanted := _combined(scalar, _joint_entropies)) is None:
        return None
    groups = [*wanted, *(key for atom in nothing for key in _joint_entropies(atom) or ())]
    letters = sorted(frozenset().union(*groups), key=str)
    if not 0 < len(letters) <= _MOST_LETTERS:
        return None
    atoms: dict[Hashable, Node] = {}
    for roles in sorted(product(range(4), repeat=len(letters)), key=lambda roles: -roles.count(3)):
        first, second, given = ([x for x, role in zip(letters, roles, strict=True) if role == k] for k in range(3))
        if first and (second or all(map(is_whole, first))):
            atom = information(first, second, given)
            atoms.setdefault(frozenset((_combined(atom, _joint_entropies) or {}).items()), atom)
    for count in range(_MOST_TERMS if len(letters) < _MOST_LETTERS else _MOST_TERMS - 1):
        for less, more in product(_subsets(nothing[:3]), combinations_with_replacement(atoms.values(), count)):
            others = [*more, *map(neg, less)]
            rest = _combined(subtract(scalar, add(*others)), _joint_entropies) or {}
            if last := atoms.get(frozenset(rest.items())):
                return add(last, *others)
    return None
