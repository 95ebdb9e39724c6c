"""What all copies of a worked example share: what is worked out, from what, and under what demands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from derive import limits
from derive.algebra.canonical import same
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.as_stock import Tuple
from derive.expressions.build import ZERO, zero
from derive.expressions.node import Node
from derive.expressions.shapes import letters
from derive.expressions.walk import substitute, subterms
from derive.handouts.blocks.working import Working
from derive.handouts.examples.data import data_in, take_numbers
from derive.handouts.examples.demands import Demand, declared, opened, single_values, smoothness, workable
from derive.handouts.examples.distributions import of_distributions
from derive.handouts.examples.exact_values import EVALUATED, Numbers
from derive.handouts.examples.supports import likelihood_factors, supports
from derive.handouts.source.directives import MODEL_VERBS, Instruction
from derive.kernel.transcript import Transcript
from derive.premises.definitions import definitions, unfolded

_OPTIMA = {"minimize": 1, "maximize": -1, "mle": -1}
_SIZES_TRIED = 2_000


class Example:
    def __init__(
        self, working: Working, assignments: Sequence[Instruction], further: Sequence[Node], plotted: bool
    ) -> None:
        """`further` has the statements that blocks after the derivation's own make."""
        derivation = working.derivation
        premises = [*map(_uninverted, derivation.premises)] if working.model else derivation.premises
        known = {name: e for name, e in definitions(premises).items() if not _is_size(name)}
        self._patterns = {name: equation for name, equation in known.items() if equation.lhs != name}
        self.definitions: dict[Node, Node] = {
            name: _grouped(self._unfolded(equation.rhs))
            for name, equation in known.items()
            if name not in self._patterns
        }
        solved = {each.rhs: each.lhs for each in working.values if each.rhs.args}  # one value may hold another
        if derivation.verb == "mle":  # under another index
            parts = (
                part for value in solved for part in subterms(value) if isinstance(part, n.Mul | n.Div | n.Counted)
            )
            solved |= {part: name for part in parts for value, name in solved.items() if same(part, value)}
        self.values = {
            name: _grouped(self._unfolded(value.rebuild([substitute(arg, solved) for arg in value.args])))
            for name, value in (each.args for each in working.values)
        }
        self.verb, self.unknowns = derivation.verb, derivation.unknowns
        self.subject = self._unfolded(derivation.subject)
        self.objective = n.Call("log", self.subject) if self.verb == "mle" else self.subject
        result = derivation.result
        self.posterior = self._unfolded(result) if isinstance(result, n.Distribution) else None
        self.last_line = derivation.record[-1].expr
        self.model = working.model
        self.sense = _OPTIMA.get(derivation.verb, 0)  # the sign of the objective that is least at the result
        self.needs_definite = any(c.statement.data == ("positive definite",) for c in derivation.conditions)
        self.is_global = derivation.optimum == "global"
        if plotted and not (self.sense and self.values) and not self.posterior:
            raise DeriveError("a plot needs a formula for a minimum or a maximum, or a posterior")
        if derivation.solved and not self.values and isinstance(derivation.result, Tuple):
            hint = "Leave one, by declaring the unknown's sign or with a `given`."
            raise DeriveError("an example works out one solution, and this derivation has several", hint=hint)
        if not derivation.solved or not (self.values or _is_expression(result)):
            raise DeriveError("this derivation ends in no formula to put numbers in")
        self.targets: list[Node] = list(self.values) or [
            _grouped(self._unfolded(each)) for each in (result.args if self.posterior else [result])
        ]
        used = [e for name, e in known.items() if name not in self.values]
        self.definitions |= self.values
        self.data = data_in([*self.targets, *([self.objective] if plotted else [])], self.definitions)
        if self.posterior:  # whose variable has no number, and whose prior comes before the sample
            self.data = sorted((d for d in self.data if d.written not in self.unknowns), key=lambda d: bool(d.count))
        shown = list(self.data)
        stated = [*(p for p in premises if p not in used), *further]
        self.demands = workable(list(self._demands(working, stated)), self.definitions, self.data)
        positive = (n.Comparison(">", factor, ZERO) for factor in likelihood_factors(self.subject, self.varies))
        self.region = workable([Demand(each, "support") for each in positive], self.definitions, list(self.data))
        self._choose_sizes(derivation, assignments, working, plotted)
        self.shown = [datum for datum in self.data if datum in shown or datum.given]
        self.is_fixed = all(datum.is_fixed for datum in self.shown)

    def _unfolded(self, node: Node) -> Node:
        return unfolded(node, self._patterns)

    def varies(self, node: Node) -> bool:
        """Whether it has an unknown, also by way of a name."""
        return any(part in self.values for part in opened(node, self.definitions))

    def _demands(self, working: Working, givens: Sequence[Node]) -> Iterator[Demand]:
        """In the order in which a fault is best explained."""
        derivation = working.derivation
        named = [*self.targets, self.objective, *givens, *derivation.premises]
        needed = [part for target in self.targets for part in opened(target, self.definitions)]
        for demand in of_distributions(derivation, self.model, givens, [*needed, *(d.written for d in self.data)]):
            yield replace(demand, statement=self._unfolded(demand.statement))
        for demand in declared([*named, *self.definitions.values()]):
            yield Demand(self._unfolded(demand.statement), demand.source)
        for given in givens:
            yield Demand(self._unfolded(given), "declaration" if type(given) is n.HasProperty else "given")
        for each in (*working.sources, derivation):
            yield from self._supports(each)
        yield from (Demand(target, "result") for target in self.targets)
        for each in (*working.sources, derivation):
            yield from (Demand(self._unfolded(condition.statement), "proviso") for condition in each.conditions)
        if derivation.verb in ("diff", "hessian"):
            yield from smoothness(self.targets[0])
        yield from single_values(self.data)
        yield from (Demand(self._unfolded(constraint), "constraint") for constraint in derivation.constraints)
        if derivation.verb == "solve":
            is_bare = _is_expression(self.objective)
            yield Demand(
                n.Equation(self.objective, zero(self.objective.shape)) if is_bare else self.objective, "problem"
            )
        elif not self.model or self.sense:
            yield from (Demand(part, "problem") for part in _with_values(self.objective))

    def _supports(self, derivation: Transcript) -> Iterator[Demand]:
        if derivation.verb in MODEL_VERBS:  # whose laws say it
            return
        unknowns = frozenset().union(*(unknown.symbols for unknown in derivation.unknowns))
        known = {name: e for name, e in definitions(derivation.premises).items() if name not in unknowns}
        likelihood, is_optimum = unfolded(derivation.subject, known), derivation.verb in _OPTIMA
        for is_negated in [derivation.verb == "minimize"] if is_optimum else [False, True]:
            for support in supports(likelihood, lambda node: not unknowns.isdisjoint(node.symbols), is_negated):
                yield Demand(support.statement, "support" if support.is_firm and is_optimum else "custom")

    def _choose_sizes(
        self, derivation: Transcript, assignments: Sequence[Instruction], working: Working, plotted: bool
    ) -> None:
        """`sizings` are the sizes to try, the smallest that the givens allow first."""
        nodes = [
            *self.targets,
            *[self.subject] * (plotted and bool(self.model)),
            *self.definitions.values(),
            *(demand.statement for demand in self.demands),
        ]
        parts = [part for node in nodes for part in subterms(node)]
        counted = [part.name for part in parts if isinstance(part, n.Symbol) and _is_size(part)]
        names = dict.fromkeys([*(name for part in parts for dim in part.shape for name in letters(dim)), *counted])
        typed = take_numbers(assignments, self.data, names, working.scope.macros)
        small = {name for node in (*self.targets, *derivation.unknowns) for dim in node.shape for name in letters(dim)}
        usual = {name: 2 if name in small else 4 if plotted else 3 for name in names}
        spare = min(limits.EXAMPLE_SIZE, max([3, *typed.values()]) + 2)
        roomy = {name: k if name in small else spare for name, k in usual.items()}
        fixed = {datum.key: datum.given for datum in self.data if datum.given and datum.is_fixed}
        of_sizes = [demand for demand in self.demands if not demand.data and demand.statement.symbols]
        of_sizes += [d for d in self.demands if d.source == "values" and all(x.key in fixed for x in d.data)]
        free = [name for name in names if name not in typed and any(name in _names(demand) for demand in of_sizes)]

        def nearest(start: dict[str, int]) -> dict[str, int]:
            ranges = ([*range(start[name], limits.EXAMPLE_SIZE + 1), *range(start[name] - 1, 0, -1)] for name in free)
            options = (start | dict(zip(free, values, strict=True)) for values in product(*ranges))
            for sizes in islice(options, _SIZES_TRIED):
                if not any(demand.failure(Numbers(sizes, fixed, self.definitions)) for demand in of_sizes):
                    return sizes
            return start

        first, second = nearest(usual | typed), nearest(roomy | typed)
        self.sizings = [first] if first == second else [first, second]


def _uninverted(premise: Node) -> Node:
    """A precision such as S^{-1} = A + B gives S its numbers."""
    if type(premise) is n.Equation and type(premise.lhs) is n.Inverse and type(premise.lhs.arg) is n.Symbol:
        return n.Equation(premise.lhs.arg, n.Inverse(premise.rhs))
    return premise


def _names(demand: Demand) -> set[str]:
    return {symbol.name for symbol in demand.statement.symbols}


def _is_size(node: Node) -> bool:
    return isinstance(node, n.Symbol) and node.is_size


def _is_expression(node: Node) -> bool:
    return isinstance(node, Node) and not isinstance(node, n.Statement)


def _with_values(node: Node) -> Iterator[Node]:
    """The largest parts that numbers can be put in: of a derivative, the function."""
    if _is_expression(node) and all(isinstance(part, EVALUATED) for part in subterms(node)):
        yield node
    elif isinstance(node, n.Derivative | n.Differential) or not isinstance(node, n.Functional):
        for arg in node.args:
            yield from _with_values(arg)


def _grouped(node: Node) -> Node:
    """Brackets the factors on either side of an inverse, as X^T y is worked out before the inverse multiplies it."""
    if not node.args or isinstance(node, n.Binder | n.Member | n.Apply):
        return node
    args = [_grouped(arg) for arg in node.args]
    inverses = [k for k, arg in enumerate(args) if type(arg) is n.Inverse and not arg.scalar and arg.arg.args]
    if type(node) is n.Mul and len(inverses) == 1:
        k = inverses[0]
        before, after = (
            [n.Mul(*side)] if len(side) > 1 and not n.Mul(*side).scalar and not side[0].scalar else side
            for side in (args[:k], args[k + 1 :])
        )
        args = [*before, args[k], *after]
    return node.rebuild(args)
