"""Whether a line is above or below the one before it: by a rule's instance, at a place where the line is monotone."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from derive.algebra.monotony import carried, facts_at
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import conjuncts
from derive.expressions.relations import Sign
from derive.expressions.walk import Path, at
from derive.kernel.citations import with_rewrites
from derive.kernel.record import Certificate
from derive.kernel.refusals import insist
from derive.latex.printing.write import latex
from derive.rules.bounds.order import supposing
from derive.rules.rule import Bound, Rewrite, Rule


def check_bound(certificate: Certificate, rule: Rule, facts: Sequence[Node], is_shown: Callable[[Node], bool]) -> None:
    """`is_shown` tells whether a statement that the rule needs has been established."""
    before, after, path = certificate.before, certificate.after, certificate.place
    new, aim = certificate.bindings["part"], certificate.bindings["aim"]
    insist(
        before.shape == after.shape and after == with_part(before, path, new), "more than a part of {} changes", before
    )
    flaw = f"the rule {rule.name} does not lead from {{}} to {{}}"
    for bound, sign, needs in instances(rule, before, path, aim, facts):
        if bound.node == new and sign.entails(certificate.sign):
            if (unshown := next((need for need in needs if not is_shown(need)), None)) is None:
                return
            flaw = "the step from {} to {} needs " + latex(unshown).replace("{", "{{").replace("}", "}}")
    insist(False, flaw, before, after)


def with_part(line: Node, path: Path, new: Node) -> Node:
    return with_rewrites(line, [(path, Rewrite(new))])


def instances(
    rule: Rule, line: Node, path: Path, aim: Node, facts: Sequence[Node]
) -> Iterator[tuple[Bound, Sign, tuple[Node, ...]]]:
    """Each bound of the part, with the sign that it gives the whole line and the statements that it needs."""
    part = at(line, path)
    if (local := facts_at(line, path, facts)) is None:
        return
    ranges = local[len(facts) :]
    for bound in rule.bounds(part, aim, local):
        if bound.node.shape == part.shape and (sign := carried(line, path, bound.sign, bound.node, facts)):
            yield bound, sign, tuple(_within(ranges, need) for need in bound.needs)


def _within(ranges: Sequence[Node], need: Node) -> Node:
    """The need, for each value of the variables that are bound round it."""
    ranges = [fact for fact in ranges if fact.args[0] in need.symbols]
    if type(need) is n.Implies:
        return supposing([*ranges, *conjuncts(need.args[0])], need.args[1])
    return supposing(ranges, need)
