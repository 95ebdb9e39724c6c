"""Proofs by the chain rule, through the named quantities that the other side differentiates by."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from derive.algebra.canonical import same
from derive.algebra.terms import flipped, rebuilt
from derive.engine.calculus.gradient import inner_product
from derive.engine.certified_steps import equal
from derive.engine.prove.chains import Chain, backwards, end, inside
from derive.engine.prove.derivatives_first import differentiated
from derive.engine.prove.frontier import bridge
from derive.engine.prove.proof_context import ProofContext
from derive.errors import ShapeError
from derive.expressions import nodes as n
from derive.expressions.build import add, mul, transpose
from derive.expressions.node import Node
from derive.expressions.queries import has, root
from derive.expressions.walk import positions, subterms, transform
from derive.latex.printing.write import latex
from derive.premises.definitions import depending_on
from derive.rules.rule_sets import PROOF_TIDY

_MOST_NAMES = 4  # that one derivative goes through
_MOST_ROUNDS = 12

Prove = Callable[[Node, Node], Chain | None]


def by_chain_rule(context: ProofContext, prove: Prove, left: Node, right: Node) -> Chain | None:
    if not context.definitions or not has(left, n.Derivative) or not has(right, n.Derivative):
        return None
    if (chain := _Links(context, right).proof(prove, left)) is not None:
        return chain
    chain = _Links(context, left).proof(prove, right)
    return None if chain is None else backwards(chain)


class _Links:
    """Takes a line toward a goal, whose derivatives are left as they are."""

    def __init__(self, context: ProofContext, goal: Node) -> None:
        self._context, self._goal = context, goal
        self._held = [part for part in subterms(goal) if type(part) is n.Derivative]
        variables = dict.fromkeys(part.variable for part in self._held)
        self._names = [name for name in variables if root(name) in context.definitions][:_MOST_NAMES]

    def proof(self, prove: Prove, start: Node) -> Chain | None:
        chain: Chain = ()
        for _ in range(_MOST_ROUNDS if self._names else 0):
            line = end(start, chain)
            places = sorted(positions(line), key=lambda place: -len(place[0]))
            found = (inside(line, path, self._opened(part)) for path, part in places if self._is_open(part))
            if not (more := next(filter(None, found), ())):
                break
            chain += more
        if not any(link.rule == "chain-rule" for link in chain):
            return None
        if same(line := end(start, chain), self._goal):
            return *chain, *bridge(self._context, line, self._goal)
        with self._context.holding(self._held):
            rest = prove(line, self._goal)
        return None if rest is None else (*chain, *rest)

    def _is_open(self, part: Node) -> bool:
        return type(part) is n.Derivative and part not in self._held

    def _opened(self, derivative: Node) -> Chain:
        context, (f, variable) = self._context, derivative.args
        is_composite = has(f, n.Derivative) and type(f) is not n.Derivative
        if is_composite:
            return self._by_rules(derivative)
        below = depending_on(context.definitions, [variable])
        names = [name for name in self._names if root(name) in below and name != f]
        for through in (each for count in range(len(names)) for each in combinations(names, count + 1)):
            for new in self._sums(derivative, through):
                if context.plausible(derivative, new):
                    said = " and ".join(f"${latex(name)}$" for name in through)
                    return (equal(derivative, new, "chain-rule", f"chain rule, through {said}"),)
        return () if has(f, n.Derivative) else differentiated(context, derivative)

    def _by_rules(self, derivative: Node) -> Chain:
        """Of a product that the chain rule has made. Its factors vary through names, which no rule of d sees."""
        f, variable = derivative.args
        varying = {variable, *depending_on(self._context.definitions, [variable])}

        def d(part: Node) -> Node:
            return derivative.rebuild([part, variable])

        with suppress(ShapeError):
            moving = [k for k, arg in enumerate(f.args) if not varying.isdisjoint(arg.symbols)]
            if type(f) is n.Mul:
                new = add(*(mul(*f.args[:k], d(f.args[k]), *f.args[k + 1 :]) for k in moving))
                return (
                    equal(derivative, new, "chain-rule", "product rule" if moving[1:] else "the derivative is linear"),
                )
            if isinstance(f, n.Add | n.Neg):
                return (equal(derivative, rebuilt(f, [*map(d, f.args)]), "chain-rule", "differentiate term by term"),)
        return ()

    def _sums(self, derivative: Node, through: Sequence[Node]) -> Iterator[Node]:
        """A term for each name: first as products of derivatives, and then with the inner ones worked out."""
        for form in (self._product, self._worked):
            terms = [form(derivative, name) for name in through]
            if all(terms):
                yield add(*filter(None, terms))

    def _outer(self, derivative: Node, name: Node) -> Node:
        written = (part for part in self._held if part.args == (derivative.args[0], name))
        return next(written, None) or n.Derivative(derivative.args[0], name)

    def _product(self, derivative: Node, name: Node) -> Node | None:
        variable = derivative.args[1]
        is_wanted = any(part.arg == name for part in self._held) or not derivative.args[0].scalar
        with suppress(ShapeError):
            outer, inner = (
                self._outer(derivative, name),
                n.Derivative(name, variable, derivative.data[0] and name.scalar),
            )
            is_row = derivative.data[0] or not derivative.args[0].scalar
            if is_wanted or name.scalar:
                if name.scalar or is_row:
                    return mul(outer, inner)
                return mul(transpose(outer), inner) if variable.scalar else mul(transpose(inner), outer)
        return None

    def _worked(self, derivative: Node, name: Node) -> Node | None:
        """The gradient of the name's inner product with a constant, which then stands for the outer gradient."""
        if not derivative.args[0].scalar:
            return None
        outer, weight = self._outer(derivative, name), n.Symbol(r"\square", name.shape)
        gradient = derivative.rebuild([inner_product(weight, name), derivative.args[1]])
        found = end(gradient, differentiated(self._context, gradient))
        found = end(found, self._context.follow(found, PROOF_TIDY))
        value = flipped(outer) if outer.data[0] else outer
        return None if has(found, n.Derivative) else transform(found, {weight: value}.get, rebuilt)
