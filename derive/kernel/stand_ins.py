"""Symbols that stand in while the work is done: for a variable such as sigma^2, or with what a given implies."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import partial

from derive.algebra.conditions import needing
from derive.algebra.signs import has_property, properties
from derive.algebra.terms import HALF
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, power, value_of
from derive.expressions.node import Node
from derive.expressions.walk import substitute, transform
from derive.kernel.large_sizes import LargeSizes
from derive.latex.printing.write import latex


def _as_power(node: Node) -> tuple[Node, Fraction]:
    if type(node) is n.Inverse:
        return node.arg, Fraction(-1)
    if type(node) is n.Call and node.name == "sqrt" and node.scalar:
        return node.arg, HALF
    k = value_of(node.args[1]) if type(node) is n.Pow else None
    return (node, Fraction(1)) if k is None else (node.args[0], k)


def _has_odd_power(node: Node, base: Node) -> bool:
    own, k = _as_power(node)
    owner = own.arg if type(own) is n.Member else own
    return k.numerator % 2 == 1 if owner == base else any(_has_odd_power(arg, base) for arg in node.args)


def _implied_properties(premises: tuple[Node, ...]) -> Iterator[tuple[n.Symbol, set[str]]]:
    """As `a > 0` makes a positive, and `A = B^T B` makes A positive semidefinite."""
    for premise in premises:
        match premise:
            case n.Comparison(sign=">" | r"\ge", args=(n.Symbol() as symbol, bound)) if symbol.scalar:
                if has_property(bound, "nonnegative"):
                    yield symbol, {"positive" if premise.sign == ">" else "nonnegative"}
            case n.Equation(args=(n.Symbol() as symbol, meaning)) if (
                not symbol.scalar and symbol not in meaning.symbols
            ):
                kinds = ("positive definite", "positive semidefinite", "symmetric")
                yield symbol, set([kind for kind in kinds if has_property(meaning, kind)][:1])


class StandIns:
    """Maps expressions to and from those in the stand-ins."""

    def __init__(
        self,
        variables: tuple[Node, ...],
        premises: tuple[Node, ...] = (),
        others: tuple[Node, ...] = (),
        retyped: Mapping[Node, Node] | None = None,
    ) -> None:
        self._retyped = dict(retyped or {})  # symbols that the work takes with other properties
        self._as_typed = {new: old for old, new in self._retyped.items()}
        variables, premises, others = (tuple(map(self._retype, nodes)) for nodes in (variables, premises, others))
        self._sizes = LargeSizes((*variables, *premises, *others))
        variables, premises = (tuple(map(self._sizes.forward, nodes)) for nodes in (variables, premises))
        self._forward: dict[Node, tuple[Node, Fraction]] = {}
        self._backward: dict[Node, tuple[Node, Fraction]] = {}
        self.conditions: list[Node] = []  # under which a stand-in such as sigma^2 fixes its base
        self.positive_bases = [base for base, k in map(_as_power, variables) if k.numerator % 2 == 0]
        for variable in variables:
            base, k = _as_power(variable)
            if not isinstance(base, n.Symbol | n.Member | n.Entry) or not k or (k not in (1, -1) and not base.scalar):
                hint = r"Name a symbol, a member such as x_k, or a power such as \sigma^2 or \Sigma^{-1}."
                raise DeriveError(f"{latex(variable)} cannot be the variable", hint=hint)
            if k != 1:
                held = properties(base) - {"probability"} | (
                    {"positive"} if k.numerator % 2 == 0 or "probability" in properties(base) else set()
                )
                notation = next((s.notation for s in base.symbols if s.notation), None)
                owner, tex = base, latex(variable)
                if type(base) is n.Member:  # the whole family changes with it
                    owner, tex = base.arg, tex.replace(latex(base), base.arg.tex)
                elif type(base) is n.Entry and any(base.arg in substitute(o, {base: ONE}).symbols for o in others):
                    raise DeriveError(f"{tex} cannot be the variable where other entries of {latex(base.arg)} occur")
                symbol = n.Symbol(f"{{{tex}}}", base.shape, held, notation=notation)
                self._forward[owner], self._backward[symbol] = (symbol, 1 / k), (owner, k)
                if k.numerator % 2 == 0 and any(_has_odd_power(node, owner) for node in others):
                    self.conditions += needing(base, "positive")

        for symbol, implied in _implied_properties(premises):
            if symbol not in self._forward and not implied <= symbol.properties:
                richer = n.Symbol(symbol.name, symbol.shape, symbol.properties | implied, symbol.tex, symbol.notation)
                self._forward[symbol], self._backward[richer] = (richer, Fraction(1)), (symbol, Fraction(1))

    @property
    def premises(self) -> list[Node]:
        return self._sizes.order

    def __bool__(self) -> bool:
        return bool(self._forward or self._sizes or self._retyped)

    def _retype(self, node: Node) -> Node:
        return transform(node, self._retyped.get) if self._retyped else node

    def forward(self, node: Node) -> Node:
        return transform(self._sizes.forward(self._retype(node)), partial(_mapped, self._forward)) if self else node

    def backward(self, node: Node) -> Node:
        node = self._sizes.backward(transform(node, partial(_mapped, self._backward))) if self else node
        return transform(node, self._as_typed.get) if self._as_typed else node


def _mapped(powers: dict[Node, tuple[Node, Fraction]], node: Node) -> Node | None:
    base, j = _as_power(node)
    owner = base.arg if type(base) is n.Member else base
    if owner not in powers:
        return None
    new, k = powers[owner]
    new = new if owner is base else base.rebuild((new, *base.args[1:]))
    return substitute(node, {base: new}) if k == 1 else n.Call("sqrt", new) if j * k == HALF else power(new, j * k)
