"""What goes by cases: the branches of each such node, and the cases that settle them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.algebra.linear_facts import decided, holds, is_scalar_relation
from derive.algebra.scopes import facts_inside
from derive.algebra.terms import leading_positive, rebuilt
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, neg, related, terms
from derive.expressions.node import Node
from derive.expressions.queries import operations
from derive.expressions.relations import Sign

Branch = tuple[Node, Node | None]  # a value, and when it is taken if no earlier one is
_MOST_CASES = 16


def branches(node: Node) -> list[Branch]:
    """None, for a node that does not go by cases. Where two conditions hold, the first one counts."""
    if not node.scalar:
        return node.branches if type(node) is n.Cases else []
    match node:
        case n.Cases():
            return node.branches
        case n.Indicator(args=(statement,)):
            return [(ONE, statement), (ZERO, None)]
        case n.Extremum(args=(first, *others)) if others:
            rest = others[0] if len(others) == 1 else node.rebuild(others)
            first, rest = (rest, first) if not first.symbols else (first, rest)
            return [(first, n.Comparison(r"\ge" if node.name == "max" else r"\le", first, rest)), (rest, None)]
        case n.Call(name="abs" | "relu", args=(u,)):
            other = ZERO if node.name == "relu" else leading_positive([neg(term) for term in terms(u)])
            return [(u, n.Comparison(r"\ge", u, ZERO)), (other, None)]
        case n.Call(name="sign", args=(u,)):
            return [(ONE, n.Comparison(">", u, ZERO)), (neg(ONE), n.Comparison("<", u, ZERO)), (ZERO, None)]
    return []


def has_pieces(node: Node) -> bool:
    return not operations(node).isdisjoint((n.Cases, n.Indicator, n.Extremum, "abs", "relu", "sign"))


def negation(statement: Node) -> Node:
    if is_scalar_relation(statement):
        return related(Sign.allowing({-1, 0, 1} - statement.sign.gaps), *statement.args)
    return statement.args[0] if type(statement) is n.Complement else n.Complement(statement)


def settled(node: Node, facts: Sequence[Node] = ()) -> Node:
    """With its value in place of each part whose case the facts decide. Derivatives and limits are left alone."""
    if not has_pieces(node) or isinstance(node, n.Derivative | n.Differential | n.Limit | n.Evaluated):
        return node
    if (inner := facts_inside(node, facts)) is None:
        return node
    args = [settled(arg, facts if k else inner) for k, arg in enumerate(node.args)]
    node = node if args == list(node.args) else rebuilt(node, args)
    is_continuous = type(node) is n.Extremum or node.data in (("abs",), ("relu",))
    for value, condition in (options := [(v, c and settled(c, facts)) for v, c in branches(node)]):
        if condition is None or (found := decided(condition, facts)):
            return settled(value, facts)
        if found is None:
            is_tied = is_continuous and holds(n.Comparison(condition.sign.turned, *condition.args), facts)
            return settled(options[-1][0], facts) if is_tied else node
    return node


def cases_of(node: Node, facts: Sequence[Node]) -> list[tuple[Node, ...]]:
    """Suppositions that cover all that may be, and settle every part outside a sum or a mean. None if too many."""
    done: list[tuple[Node, ...]] = []
    waiting: list[tuple[Node, ...]] = [()]
    while waiting and len(done) + len(waiting) <= _MOST_CASES:
        supposed = waiting.pop()
        known = (*facts, *supposed)
        line = settled(node, known)
        jumps = (part for part in _outside_binders(line) if isinstance(part, n.Cases | n.Indicator))
        question = next((q for part in (*jumps, line) for q in _questions(part, known)), None)
        if question is None or question in supposed:
            done.append(tuple(s for k, s in enumerate(supposed) if not holds(s, (*facts, *supposed[k + 1 :]))))
        else:
            waiting += [(*supposed, negation(question)), (*supposed, question)]
    return [] if waiting or done == [()] else done


def _outside_binders(node: Node) -> Iterator[Node]:
    if not isinstance(node, n.Functional | n.Binder):
        yield node
        yield from (part for arg in node.args for part in _outside_binders(arg))


def _questions(node: Node, facts: Sequence[Node]) -> Iterator[Node]:
    """The open conditions, from the innermost."""
    if has_pieces(node) and not isinstance(node, n.Functional | n.Binder):
        for arg in node.args[1::2] if type(node) is n.Cases else node.args:
            yield from _questions(arg, facts)
        for _, condition in branches(node):
            yield from _open_parts(settled(condition, facts), facts) if condition else ()


def _open_parts(statement: Node, facts: Sequence[Node]) -> Iterator[Node]:
    if decided(statement, facts) is None:
        if isinstance(statement, n.System | n.Either | n.Complement):
            yield from (part for arg in statement.args for part in _open_parts(arg, facts))
        elif n.Complement(statement) not in facts:
            yield from _questions(statement, facts)
            yield statement
