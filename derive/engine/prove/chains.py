"""A chain of steps, each equal to the one before, and what can be done with one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from derive.engine.record import Condition, Step
from derive.expressions.node import Node
from derive.rules.catalogue import RULES

Chain = tuple[Step, ...]
Context = Callable[[Node], Node]  # puts a part back into its line

# Steps that share a line with their neighbour.
SLIGHT = frozenset({"arithmetic", "rearrange"})

# How a reason reads when its step is taken from right to left. An identity reads both ways.
_BACKWARDS = {
    "multiply out": "factor",
    "remove the bracket": "bracket the terms",
    "divide term by term": "write as one fraction",
    "collect like terms": "split a term",
    "like terms cancel": "add and subtract the same term",
    "combine powers": "split the power",
    "split the sum": "join the sums",
    "join the sums": "split the sum",
    "split the product": "join the products",
    "take constant factors out of the sum": "move the factors into the sum",
    "move the factors into the sum": "take constant factors out of the sum",
    "take out the common factor": "multiply out",
    "simplify the fractions": "rewrite the fraction",
    "use a common denominator": "split the fraction",
    "reduce to lowest terms": "rewrite the fraction",
    "write the sum in matrix notation": "write the product as a sum",
    "write the product as a sum": "write the sum in matrix notation",
    "write out the components": "collect the components",
    "write out the power": "write the product as a power",
    "write out the terms": "write the terms as a sum",
    "take the root": "move the factor under the root",
    "split off the terms at the ends": "take the terms into the sum",
    "multiply block by block": "factor into block matrices",
    "move the scalar to the front": "a scalar may stand anywhere in a product",
}


def step(before: Node, after: Node, rule: str, reason: str | None = None, conditions: Iterable[str] = ()) -> Step:
    return Step(after, rule, reason or RULES[rule].reason, before, tuple(map(Condition, dict.fromkeys(conditions))))


def end(start: Node, chain: Chain) -> Node:
    return chain[-1].expr if chain else start


def start_of(link: Step) -> Node:
    assert link.before is not None
    return link.before


def backwards(chain: Chain) -> Chain:
    return tuple(
        replace(link, expr=start_of(link), before=link.expr, reason=_BACKWARDS.get(link.reason, link.reason))
        for link in reversed(chain)
    )


def inside(context: Context, chain: Chain) -> Chain:
    """The same steps, taken on a part of a longer line."""
    return tuple(replace(link, expr=context(link.expr), before=context(start_of(link))) for link in chain)


def lines(chain: Chain) -> int:
    """How many lines a reader will see."""
    reasons = [link.reason for link in chain if link.rule not in SLIGHT]
    return sum(a != b for a, b in zip(reasons, [None, *reasons], strict=False))


def compact(chain: Chain) -> Chain:
    """Gives one line to a rule that is repeated, with the slight steps beside it, and none to a detour."""
    kept: list[Step] = []
    for link in chain:
        last = kept[-1] if kept else None
        if last and (SLIGHT & {link.rule, last.rule} or (link.reason == last.reason and not link.substeps)):
            main = link if last.rule in SLIGHT and link.rule != "rearrange" else last
            conditions = tuple(dict.fromkeys(last.conditions + link.conditions))
            kept[-1] = replace(main, expr=link.expr, before=last.before, conditions=conditions)
        else:
            kept.append(link)
        del kept[next((k for k, earlier in enumerate(kept) if earlier.before == link.expr), len(kept)) :]
    return tuple(kept)
