"""Finds the first rule of a list that fits anywhere in a line, and applies it wherever it does."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache

from derive.expressions.node import Node
from derive.expressions.nodes import Average, Derivative, Differential, Divergence
from derive.expressions.queries import operations
from derive.expressions.walk import Path
from derive.kernel.citations import with_rewrites
from derive.kernel.record import Certificate, Inference, Step
from derive.rules.catalogue import RULES, Catalogue
from derive.rules.rule import Focus, Rewrite, Rule

Tried = dict[Node, dict[Rule, Rewrite | None]]  # what rules have made of each part
Index = dict[type[Node], list[tuple[int, Rule, frozenset[type | str]]]]  # each rule's rank, and what a part must have

# Inside a derivative, even the variable's symmetry may not be used. And a mean is under a law, not under a formula.
_OPEN_OPERANDS: dict[type[Node], int] = {Derivative: 0, Differential: 0, Average: 1, Divergence: 0}


def _by_head(rules: Sequence[Rule]) -> Index:
    table: Index = {}
    for rank, rule in enumerate(rules):
        for head in rule.heads:
            table.setdefault(head, []).append((rank, rule, rule.operations))
    return table


_listed_by_head = lru_cache(maxsize=64)(_by_head)  # only for a catalogue's rules: the others hold a problem's nodes


class Rewriter:
    """Remembers what fits in each part, so a step costs only as much as it changed."""

    def __init__(
        self, rules: Sequence[Rule], focus: Focus, tried: Tried | None = None, index: Index | None = None
    ) -> None:
        self._tried: Tried = {} if tried is None else tried
        self._rules, self._focus, self._by_head = rules, focus, index or _by_head(rules)
        self._ranks: dict[Node, int] = {}
        self._results: dict[Node, Rewrite] = {}

    def step(self, line: Node) -> Step | None:
        rank = self._rank(line)
        if rank == len(self._rules):
            return None
        return rewriting_step(line, self._rules[rank], tuple(self._places(line, rank, ())), self._focus)

    def _rank(self, node: Node) -> int:
        """The place in the list of the first rule that fits in the node. Inner parts win a tie."""
        if (known := self._ranks.get(node)) is not None:
            return known
        best, kind = len(self._rules), type(node)
        for arg in node.args[: _OPEN_OPERANDS.get(kind)]:
            if arg.args and (rank := self._rank(arg)) < best:
                best = rank
        if candidates := self._by_head.get(kind) if node.args else None:
            tried, present = self._tried.setdefault(node, {}), operations(node)
            for rank, rule, needed in candidates:
                if rank >= best:
                    break
                if needed <= present:
                    if rule not in tried:
                        tried[rule] = rule.apply(node, self._focus)
                    if rewrite := tried[rule]:
                        self._results[node], best = rewrite, rank
        self._ranks[node] = best
        return best

    def _places(self, node: Node, rank: int, path: Path) -> Iterator[tuple[Path, Rewrite]]:
        if rewrite := self._results.get(node):
            yield path, rewrite
            return
        for k, arg in enumerate(node.args[: _OPEN_OPERANDS.get(type(node))]):
            if self._ranks.get(arg) == rank:
                yield from self._places(arg, rank, (*path, k))

    def steps(self, line: Node) -> Iterator[Step]:
        """One step after another, until no rule fits or a line comes back."""
        seen = {line}
        while (step := self.step(line)) and step.expr not in seen:
            yield step
            seen.add(line := step.expr)


class Rewriters:
    """Those of one piece of work. They share what they have tried."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._made: dict[Hashable, Rewriter] = {}
        self._tried: dict[Focus, Tried] = {}

    def of(self, names: tuple[str, ...], first: Sequence[Rule] = (), unknowns: Sequence[Node] = ()) -> Rewriter:
        """For the rules or stages with these names, after any that come `first`."""
        key = (names, *first, None, *unknowns)
        if key not in self._made:
            listed = self.catalogue.select(*names)
            index = None if first else _listed_by_head(listed)
            self._made[key] = self.of_rules((*first, *listed), Focus(tuple(unknowns)), index)
        return self._made[key]

    def of_rules(self, rules: Sequence[Rule], focus: Focus, index: Index | None = None) -> Rewriter:
        return Rewriter(rules, focus, self._tried.setdefault(focus, {}), index)


def rewriting_step(line: Node, rule: Rule, rewrites: tuple[tuple[Path, Rewrite], ...], focus: Focus) -> Step:
    """The line that these applications of a rule make."""
    reasons = list(dict.fromkeys(rewrite.reason for _, rewrite in rewrites))
    reason = reasons[0] if len(reasons) == 1 else None if None in reasons else "; ".join(map(str, reasons[:3]))
    is_listed = not rule.function or rule.function is RULES[rule.name].function  # one made from a premise is not
    certificate = Certificate(
        line,
        Inference.EQUALS,
        with_rewrites(line, rewrites),
        rule.name,
        rewrites=rewrites if is_listed else (),
        bindings=dict(vars(focus)),
        conditions=tuple(condition for _, rewrite in rewrites for condition in rewrite.conditions),
    )
    return Step.of(certificate, reason or rule.reason)
