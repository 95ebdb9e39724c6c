"""Finds the first rule of a list that fits anywhere in a line, and applies it wherever it does."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from derive.algebra.terms import rebuilt
from derive.expressions.node import Node
from derive.expressions.nodes import Derivative, Differential
from derive.rules.rule import Focus, Rewrite, Rule


@lru_cache(maxsize=64)
def _by_head(rules: tuple[Rule, ...]) -> dict[type[Node], list[tuple[int, Rule]]]:
    table: dict[type[Node], list[tuple[int, Rule]]] = {}
    for rank, rule in enumerate(rules):
        for head in rule.heads:
            table.setdefault(head, []).append((rank, rule))
    return table


class Rewriter:
    """Remembers what fits in each part, so a step costs only as much as it changed."""

    def __init__(self, rules: Sequence[Rule], focus: Focus) -> None:
        self._rules, self._focus, self._by_head = rules, focus, _by_head(tuple(rules))
        self._ranks: dict[Node, int] = {}
        self._results: dict[Node, Rewrite] = {}

    def step(self, line: Node) -> tuple[Rule, Rewrite] | None:
        rank = self._rank(line)
        if rank == len(self._rules):
            return None
        used: list[Rewrite] = []
        new = self._apply(line, rank, used)
        reasons = list(dict.fromkeys(rewrite.reason for rewrite in used))
        reason = reasons[0] if len(reasons) == 1 else None if None in reasons else "; ".join(map(str, reasons[:3]))
        return self._rules[rank], Rewrite(new, reason, tuple(c for rewrite in used for c in rewrite.conditions))

    def _rank(self, node: Node) -> int:
        """The place in the list of the first rule that fits in the node. Inner parts win a tie."""
        best = len(self._rules)
        if not node.args:
            return best
        if (known := self._ranks.get(node)) is not None:
            return known
        kind = type(node)
        # Inside a derivative, even the variable's symmetry may not be used.
        if kind is not Derivative and kind is not Differential:
            best = min(map(self._rank, node.args))
        for rank, rule in self._by_head.get(kind, ()):
            if rank >= best:
                break
            if rewrite := rule.apply(node, self._focus):
                self._results[node], best = rewrite, rank
        self._ranks[node] = best
        return best

    def _apply(self, node: Node, rank: int, used: list[Rewrite]) -> Node:
        if self._ranks.get(node) != rank:
            return node
        if rewrite := self._results.get(node):
            used.append(rewrite)
            return rewrite.node
        return rebuilt(node, [self._apply(arg, rank, used) for arg in node.args])
