"""Gamma functions overflow long before their ratios and logarithms do, so they are taken out of products."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.algebra.indices import collected
from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.node import Node


@dataclass
class Factors:
    """A scalar as a quotient. Each pair has what stands above the line and what stands below it."""

    gammas: tuple[list[Node], list[Node]] = field(default_factory=lambda: ([], []))  # their arguments
    others: tuple[list[Node], list[Node]] = field(default_factory=lambda: ([], []))

    @classmethod
    def of(cls, node: Node, with_binomials: bool = False) -> Factors:
        """A binomial coefficient is a ratio of gamma functions only where it is positive."""
        found = cls()
        pending = [(node, 0)]
        while pending:
            part, side = pending.pop(0)
            if type(part) is n.BetaFunction:
                pending.append((part.written_out(), side))
            elif type(part) is n.Binomial and with_binomials:
                top, k = part.args
                factorials = [n.Call("factorial", x) for x in (top, k, build.subtract(top, k))]
                pending += zip(factorials, (side, 1 - side, 1 - side), strict=True)
            elif type(part) in (n.Mul, n.Div) and all(arg.scalar for arg in part.args):
                pending += [(x, 1 - side if type(part) is n.Div and k else side) for k, x in enumerate(part.args)]
            elif type(part) is n.Call and part.name in ("gamma", "factorial"):
                found.gammas[side].append(part.arg if part.name == "gamma" else _successor(part.arg))
            elif part != build.ONE:
                found.others[side].append(part)
        return found

    @property
    def count(self) -> int:
        return sum(map(len, self.gammas))

    @property
    def rest(self) -> Node:
        above, below = (build.mul(*side) for side in self.others)
        return above if below == build.ONE else n.Div(above, below)


def _successor(node: Node) -> Node:
    return collected(build.add(node, build.ONE))
