"""What chains of lines show when their signs are not all =."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence

from derive.expressions.node import Node
from derive.expressions.relations import Sign
from derive.kernel.record import Certificate, Inference


def chain_shows(
    start: Node,
    sign: Sign,
    goal: Node,
    equals: Mapping[Node, Sequence[Node]],
    unequal: Iterable[Certificate],
    variables: Collection[Node] = (),
) -> bool:
    """Whether equalities and these certificates lead from the start to the goal, and together have that sign."""
    onward: dict[Node, list[tuple[Node, Sign]]] = {}
    for link in unequal:
        if link.relation is Inference.BOUNDS or set(variables) <= set(link.bindings["variables"]):
            onward.setdefault(link.before, []).append((link.after, link.sign))
            onward.setdefault(link.after, []).append((link.before, link.sign.turned))
    reached, waiting = {(start, Sign.EQUAL)}, [(start, Sign.EQUAL)]
    while waiting:
        node, so_far = waiting.pop()
        if node == goal and so_far.entails(sign):
            return True
        for new, link_sign in (*((new, Sign.EQUAL) for new in equals.get(node, ())), *onward.get(node, ())):
            if (whole := so_far.then(link_sign)) and (new, whole) not in reached:
                reached.add((new, whole))
                waiting.append((new, whole))
    return False
