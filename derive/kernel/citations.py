"""Whether a rewriting step is what the rule that it cites does."""

from __future__ import annotations

from collections.abc import Sequence

from derive.algebra.canonical import same
from derive.algebra.terms import rebuilt
from derive.expressions import nodes as n
from derive.expressions.build import mul
from derive.expressions.node import Node
from derive.expressions.queries import differing_parts, is_derivative
from derive.expressions.walk import Path, at, replace_at
from derive.kernel.record import Certificate
from derive.kernel.refusals import insist
from derive.rules.patterns import ALONG, fill, fits
from derive.rules.rule import Focus, Rewrite, Rule


def check_citation(certificate: Certificate, rule: Rule) -> list[tuple[Node, Node]]:
    """Returns the changes that no pattern or canonical form vouches for, which the oracle must test."""
    before, after = at(certificate.before, certificate.place), at(certificate.after, certificate.place)
    insist(
        replace_at(certificate.before, certificate.place, after) == certificate.after, "more than {} changes", before
    )
    miscited = f"the rule {rule.name} does not lead from {{}} to {{}}"
    if not certificate.rewrites:
        parts = differing_parts(before, after)
        insist(rule.by_hand and (rule.by_hand(*parts) or rule.by_hand(before, after)), miscited, before, after)
        return [] if same(*parts) else [parts]
    unproved, focus = [], Focus(**{name: v for name, v in certificate.bindings.items() if name in vars(Focus())})
    for path, rewrite in certificate.rewrites:
        part = at(before, path)
        done = _is_instance(rule, part, rewrite) if rewrite.bindings else rule.apply(part, focus) == rewrite
        insist(done, miscited, part, rewrite.node)
        insist(set(rewrite.conditions) <= set(certificate.conditions), "a condition on {} is lost", part)
        if not rewrite.bindings and (is_derivative(part) or not same(part, rewrite.node)):
            unproved.append((part, rewrite.node))
    insist(with_rewrites(before, certificate.rewrites) == after, miscited, before, after)
    return unproved


def with_rewrites(node: Node, rewrites: Sequence[tuple[Path, Rewrite]]) -> Node:
    if not rewrites or not rewrites[0][0]:
        return rewrites[0][1].node if rewrites else node
    args = list(node.args)
    for k in {path[0] for path, _ in rewrites}:
        args[k] = with_rewrites(args[k], [(path[1:], rewrite) for path, rewrite in rewrites if path[0] == k])
    return rebuilt(node, args)


def _is_instance(rule: Rule, part: Node, rewrite: Rewrite) -> bool:
    """Whether the rule's identity, filled in and read either way, is this step, and its guards are met."""
    bound, run = rewrite.bindings or {}, rewrite.run
    if type(rule.statement) is not n.Equation or (run and type(part) is not n.Mul):
        return False
    left, right = (fill(side, bound) for side in rule.statement.args)
    if run:
        left, right = (mul(*part.args[: run.start], side, *part.args[run.stop :]) for side in (left, right))
    symbols = [symbol for symbol in rule.statement.symbols if symbol in bound and symbol != ALONG]
    return (
        ((right == rewrite.node and _is_alike(left, part)) or (left == rewrite.node and _is_alike(right, part)))
        and all(fits(symbol, bound[symbol], bound) for symbol in symbols)
        and (not rule.guard or rule.guard(part, rewrite.node))
        and rule.keeps_constant(bound, part)
        and set(rule.unmet(bound)) <= set(rewrite.conditions)
    )


def _is_alike(a: Node, b: Node) -> bool:
    if a != b and type(a) is type(b) and isinstance(a, n.Derivative | n.Differential):
        return a.data == b.data and a.args[1] == b.args[1] and same(a.args[0], b.args[0])
    return same(a, b)
