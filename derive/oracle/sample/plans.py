"""The ways to meet premises that define nothing: which symbols to solve each equation for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from math import inf

from derive.expressions import build, nodes
from derive.expressions.distributions import NORMALS
from derive.expressions.node import Node
from derive.expressions.shapes import SCALAR
from derive.expressions.walk import subterms
from derive.oracle.sample.defining_premises import free_indices, symbol_of
from derive.oracle.sample.draws import ORTHONORMAL, RIGID
from derive.oracle.sample.obeying import Premises

_PLANS = 8


@dataclass(frozen=True)
class Stage:
    """Equations that are affine in the unknowns, one scalar equation of any degree, or any that are smooth."""

    equations: tuple[Node, ...]
    unknowns: tuple[nodes.Symbol, ...]
    degree: float
    together: bool = False  # the last kind


Plan = tuple[Stage, ...]


def degree(node: Node, unknowns: frozenset[Node], premises: Premises) -> float:
    """A bound on the node's degree as a polynomial in the unknowns, or infinity."""
    affected = premises.affected(sorted(unknowns, key=lambda s: s.name))
    known: dict[Node, float] = {}

    def of(node: Node) -> float:
        if affected.isdisjoint(node.symbols):
            return 0
        if node not in known:
            known[node] = inf  # which is the answer for a recurrence
            known[node] = compute(node)
        return known[node]

    def of_any(parts: tuple[Node, ...]) -> bool:
        return any(not affected.isdisjoint(part.symbols) for part in parts)

    def compute(node: Node) -> float:
        match node:
            case nodes.Symbol() if node not in unknowns and (laws := premises.named.get(node)):
                is_shifted = all(law.args[1].name in NORMALS and not of(law.args[1].args[1]) for law in laws)
                return max(of(law.args[1].args[0]) for law in laws) if is_shifted else inf
            case nodes.Binder() if of_any(node.domain.args):
                return inf
            case nodes.Average() if of_any(node.args[1:]):
                return inf
            case nodes.Symbol():
                bodies = [definition.body for definition in premises.definitions.get(node, ())]
                return 1 if node in unknowns else max(map(of, bodies), default=inf)
            case nodes.Additive() | nodes.Equation():
                return max(map(of, node.args))
            case nodes.Multilinear() | nodes.Covariance():
                return sum(map(of, node.args))
            case nodes.Variance():
                return 2 * of(node.arg)
            case nodes.Div() if not of(node.args[1]):
                return of(node.args[0])
            case nodes.Derivative() | nodes.Differential():
                return max(0, of(node.arg) - (symbol_of(node.variable) in unknowns))
            case nodes.Pow(args=(base, build.TWO)) if (meant := premises.definitions.get(base)) and meant[
                0
            ].body.data == ("sqrt",):
                return of(meant[0].body.args[0])
            case nodes.Pow() if (count := build.value_of(node.args[1])) and count > 0 and count.denominator == 1:
                squared_norm = type(node.arg) is nodes.Norm and count % 2 == 0
                return int(count) * of(node.arg.args[0] if squared_norm else node.arg)
        return of(node.args[0]) if isinstance(node, nodes.Linear | nodes.Member) else inf

    return of(node)


def plans(premises: Premises) -> list[Plan]:
    """Solving for different symbols reaches different parts of the solution set: ax = ay has a = 0 and x = y."""
    return _Planner(premises, smooth=premises.loose).best()[:_PLANS] if premises.constraints else [()]


def smooth_plans(premises: Premises) -> list[Plan]:
    """Plans for the symbols that `plans` cannot solve for. Solved only for v, A^2 v = 3v would force v = 0."""
    if premises.loose or not premises.constraints:
        return []
    return [plan for plan in _Planner(premises, smooth=True).best() if plan and plan[-1].together][:3]


class _Planner:
    def __init__(self, premises: Premises, smooth: bool) -> None:
        self.premises, self.smooth = premises, smooth
        self.reach = {equation: premises.reach(equation.symbols) for equation in premises.constraints}
        functions = {symbol_of(n.arg) for s in premises.statements for n in subterms(s) if type(n) is nodes.Apply}
        fixed = (RIGID - ORTHONORMAL if smooth else RIGID) | {"random", "simplex"}
        self.candidates = [s for s in premises.unknowns if s not in functions and not premises.properties(s) & fixed]
        self.candidates.sort(key=lambda s: s.shape[1] != 1)
        self.budget = 400

    def best(self) -> list[Plan]:
        """A plan that ends in each symbol, then a second and a third."""
        equations = tuple(self.premises.constraints)
        firsts = [list(islice(self.plans(equations, symbol), 3)) for symbol in self.candidates]
        found = [plan for rank in range(3) for few in firsts for plan in few[rank : rank + 1]]
        if self.premises.loose and len(equations) > 1 and self.candidates:
            found.insert(0, (Stage(equations, tuple(self.candidates), inf, together=True),))
        unique = {frozenset((frozenset(s.equations), frozenset(s.unknowns)) for s in plan): plan for plan in found}
        return list(unique.values()) or [()]

    def plans(self, equations: tuple[Node, ...], symbol: nodes.Symbol) -> Iterator[Plan]:
        """The plans whose last stage solves for `symbol`, which no earlier stage may then mention."""
        for stage in self._stages(equations, symbol):
            rest = tuple(equation for equation in equations if equation not in stage.equations)
            if not any(s in self.reach[equation] for equation in rest for s in self.candidates):
                yield (stage,)
                continue
            for other in self.candidates:
                for earlier in self.plans(rest, other):
                    yield (*earlier, stage)

    def _stages(self, equations: tuple[Node, ...], symbol: nodes.Symbol) -> Iterator[Stage]:
        self.budget -= 1
        if self.budget < 0 or (stage := self._stage(equations, (symbol,))) is None:
            return
        rigid = self.premises.properties(symbol) & RIGID
        if stage.degree > 1 or rigid:
            if not rigid and len(stage.equations) == 1 and _is_one_scalar(stage.equations[0], symbol):
                yield stage
            elif self.smooth:
                yield replace(stage, degree=inf, together=True)
            return
        joint = stage
        if len(stage.equations) > 1:
            for other in self.candidates:
                free = other != symbol and not self.premises.properties(other) & RIGID
                if free and any(other in self.reach[equation] for equation in joint.equations):
                    wider = self._stage(equations, (*joint.unknowns, other))
                    joint = wider if wider is not None and wider.degree <= 1 else joint
        yield joint

    def _stage(self, equations: tuple[Node, ...], unknowns: tuple[nodes.Symbol, ...]) -> Stage | None:
        chosen = tuple(equation for equation in equations if not self.reach[equation].isdisjoint(unknowns))
        highest = max((degree(equation, frozenset(unknowns), self.premises) for equation in chosen), default=0)
        return Stage(chosen, unknowns, highest) if highest else None


def _is_one_scalar(equation: Node, symbol: Node) -> bool:
    """Whether each instance of the equation is one scalar condition on an unknown of its own."""
    indices = set(free_indices(equation))
    members = {n for n in subterms(equation) if type(n) is nodes.Member and n.arg == symbol}
    separate = len(members) == 1 and set(next(iter(members)).args[1:]) == indices
    return equation.shape == SCALAR and (not indices or separate)
