"""Which facts hold at a place in a line, and where a line has a value."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from derive.algebra.conditions import needing
from derive.algebra.domains import demands, domain_conditions, fault
from derive.algebra.indices import subscripts
from derive.algebra.linear_facts import holds
from derive.expressions import nodes as n
from derive.expressions.build import INFINITY, ONE, is_infinite, neg, zero
from derive.expressions.node import Node, memoised
from derive.expressions.queries import conjuncts, has, root
from derive.expressions.walk import ordered_symbols, substitute, subterms, transform


@memoised
def averaged(node: Node) -> frozenset[Node]:
    """The symbols that some part of it runs through the values of: bound ones, and random ones under a moment."""
    own: Iterable[Node] = ()
    if isinstance(node, n.Binder):
        own = (node.index,)
    elif isinstance(node, n.Averaging):
        own = map(root, node.law.values)
    elif isinstance(node, n.Moment | n.Conditional):
        own = (symbol for symbol in node.symbols if "random" in symbol.properties)
    return frozenset(own).union(*map(averaged, node.args))


@memoised
def exposed(node: Node) -> frozenset[Node]:
    """The free symbols that stand outside every moment."""
    if isinstance(node, n.Moment):
        return frozenset()
    return node.symbols & frozenset().union(*map(exposed, node.args)) if node.args else node.symbols


def may_suppose(statement: Node, line: Node) -> bool:
    """What is supposed of one outcome, or of one value of an index, says nothing of a mean or a sum over them all."""
    return exposed(statement).isdisjoint(averaged(line))


def is_never_empty(binder: Node) -> bool:
    lower, upper, *conditions = binder.args[2].args
    return not conditions and lower == ONE and type(upper) is n.Symbol and upper.is_size


def range_of(node: Node) -> tuple[Node, ...]:
    """What a binder says of its variable. An interval is taken to run forwards."""
    if not isinstance(node, n.Binder) or not isinstance(node.domain, n.Range | n.Interval):
        return ()
    ends = ((r"\ge", node.lower), (r"\le", node.upper))
    return tuple(n.Comparison(sign, node.index, end) for sign, end in ends if not is_infinite(end))


def runs_forwards(node: Node, facts: Sequence[Node]) -> bool:
    if not isinstance(node, n.Binder) or type(node.domain) is not n.Interval:
        return True
    is_endless = node.upper == INFINITY or node.lower == neg(INFINITY)
    has_ends = not is_infinite(node.lower) and not is_infinite(node.upper)
    return is_endless or (has_ends and holds(n.Comparison(r"\le", node.lower, node.upper), facts))


def facts_inside(node: Node, facts: Sequence[Node]) -> tuple[Node, ...] | None:
    """Those for its first operand. None where a fact is about another quantity with the name that it binds.

    A fact about members, such as x_i > 0, is about them all.
    """
    bound = {node.index} if isinstance(node, n.Binder) else set()
    bound |= set(map(root, node.law.values)) if isinstance(node, n.Averaging) else set()
    for fact in conjuncts(*facts) if bound else ():
        is_general = type(fact) is n.Independent or (
            all(s.is_index for s in bound) and any(not s.is_counter for s in fact.symbols)
        )
        if not is_general and not bound.isdisjoint(fact.symbols):
            return None
    return (*facts, *range_of(node)) if runs_forwards(node, facts) else None


def written_facts(claim: Node) -> list[Node]:
    """What a claim takes for granted by writing a logarithm, a root or a quotient outside all cases."""

    def without_cases(node: Node) -> Node | None:
        return zero(node.shape) if isinstance(node, n.Cases | n.Indicator | n.Probability) else None

    binders = [part for part in subterms(claim) if isinstance(part, n.Binder)]
    bound = {part.index for part in binders} | {s for s in averaged(claim) if has(claim, n.Averaging)}
    ranges: list[Node] = []
    if len({binder.domain for binder in binders}) == 1:  # so what is said of a member is said of all that occur
        free = [s for s in ordered_symbols(claim) if s.is_index and s not in bound and s in subscripts(claim)]
        ranges = [
            substitute(f, {binders[0].index: s})
            for s in free
            for f in range_of(binders[0])
            if binders[0].index.is_index
        ]
        bound -= {s for s in bound if s.is_index and s not in claim.symbols}
    conditions = domain_conditions(transform(claim, without_cases))
    about_counters = [c for c in conditions if all(s.is_counter for s in c.symbols) and not c.symbols <= claim.symbols]
    return ranges + [c for c in conditions if bound.isdisjoint(c.symbols) and c not in about_counters]


def is_granted(condition: Node, line: Node, claim: Node, facts: Sequence[Node]) -> bool:
    """Whether a condition on a part of a line holds wherever the claim has a value. Laws are taken to be positive."""
    if condition in _demands_of(claim) and not averaged(claim).isdisjoint(condition.symbols):
        return True

    def positive(node: Node) -> Node | None:
        return n.Call("exp", node) if isinstance(node, n.Law | n.Density) else None

    binders = {part.index: part for part in subterms(line) if isinstance(part, n.Binder)}
    ranges = [
        fact
        for index, binder in binders.items()
        if index in condition.symbols - line.symbols and runs_forwards(binder, facts)
        if all(p.domain == binder.domain for p in subterms(line) if isinstance(p, n.Binder) and p.index == index)
        for fact in _almost_everywhere(binder)
    ]
    return any(holds(c, (*facts, *ranges)) for c in dict.fromkeys((condition, transform(condition, positive))))


def _almost_everywhere(binder: n.Binder) -> Iterator[Node]:
    for fact in range_of(binder):
        yield n.Comparison(fact.sign.strict, *fact.args) if type(binder) is n.Integral else fact


@memoised
def _demands_of(node: Node) -> list[Node]:
    return [c for part, kind in dict.fromkeys(demands(node)) if part.symbols for c in needing(part, kind)]


def lacking(line: Node, conditions: Iterable[Node], claim: Node, facts: Sequence[Node]) -> Node | None:
    """A condition, of these and of those that the line needs to have a value, which the claim does not grant."""
    if fault(line):
        return line
    in_cases = {
        c for part in subterms(claim) if type(part) is n.Cases and part in subterms(line) for c in _demands_of(part)
    }
    needs = (*conditions, *(c for c in _demands_of(line) if c not in in_cases))
    return next((c for c in needs if not is_granted(c, line, claim, facts)), None)
