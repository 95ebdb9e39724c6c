"""The formulas of the table of distributions, filled in for one distribution."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.distributions import EVERY_FAMILY, STATED
from derive.expressions.node import Node, memoised
from derive.expressions.walk import fresh_index, ordered_symbols, substitute
from derive.latex.scope import Scope

_ENDLESS = {r"\infty": build.INFINITY, r"-\infty": n.Neg(build.INFINITY)}


@cache
def template(name: str, text: str) -> Node:
    """One of a family's formulas, in the table's own letters. The size of its vectors is K."""
    family = EVERY_FAMILY[name]
    like_x = "K" if family.is_vector else "scalar"
    declared = {**family.parameters, "t": like_x, "u": "scalar", "v": "scalar"}
    scope = Scope([f"{letter}: {kind}" for letter, kind in declared.items()])
    if name == "categorical":  # x picks an entry
        return _ENDLESS.get(text) or substitute(scope.read(text.replace("_x", "_i")), {build.index("i"): n.Symbol("x")})
    scope.declare(f"x: {family.variable}")
    return _ENDLESS.get(text) or scope.read(text)


def filled(text: str, distribution: n.Distribution, **others: Node) -> Node:
    """The formula for this distribution's parameters, and for the `others`: x, t, u or v."""
    values = dict(zip(distribution.family.parameters, distribution.args, strict=False)) | others
    size = next((value.shape[0] for value in values.values() if not value.scalar), 1)
    if not distribution.family.is_vector and distribution.name != "categorical":
        return _put(template(distribution.name, text), values)
    return _put(template(distribution.name, text), values | {"K": build.size(size), "k": fresh_index(*values.values())})


def _put(formula: Node, values: dict[str, Node]) -> Node:
    """With no bracket, factor 1 or term 0 that the values make idle."""
    if type(formula) is n.Symbol:
        return values.get(formula.name, formula)
    args = [_put(arg, values) for arg in formula.args]
    if type(formula) is n.Div and args[1] == build.ONE:
        return args[0]
    builder = {n.Add: build.add, n.Mul: build.mul, n.Neg: build.neg, n.Pow: build.power}.get(type(formula))
    return builder(*args) if builder else formula.rebuild(args)  # type: ignore[operator]


def density(distribution: n.Distribution, x: Node) -> Node:
    """Its formula inside the support."""
    if distribution.name == STATED:
        return substitute(distribution.args[0], {distribution.args[1]: x})
    return filled(distribution.family.density, distribution, x=x)


def parameters_of(distribution: n.Distribution) -> Sequence[Node]:
    """All that it depends on."""
    if distribution.name == STATED:
        return [symbol for symbol in ordered_symbols(distribution) if symbol != distribution.args[1]]
    return distribution.args


def support(distribution: n.Distribution) -> Sequence[Node]:
    """The least and the greatest value, of the variable or of each of its entries."""
    return [filled(end, distribution) for end in distribution.family.support]


def properties_in(declaration: str) -> list[str]:
    return declaration.split(", ")[1:]


def _asked_of(value: Node, declaration: str) -> list[str]:
    """A number of trials that is itself a random count may be 0."""
    names = properties_in(declaration)
    is_drawn = "integer" in names and any("random" in symbol.properties for symbol in value.symbols)
    return [name.replace("positive", "nonnegative") for name in names] if is_drawn else names


def parameter_conditions(distribution: n.Distribution) -> list[Node]:
    """What the parameters must meet."""
    family = distribution.family
    declared = zip(distribution.args, family.parameters.values(), strict=True)
    found = [build.having(value, name) for value, declaration in declared for name in _asked_of(value, declaration)]
    return found + [filled(need, distribution) for need in family.needs if "x" not in need]


def support_conditions(distribution: n.Distribution, x: Node) -> list[Node]:
    """What a value must meet to lie in the support."""
    family, (least, greatest) = distribution.family, support(distribution)
    found = [build.having(x, name) for name in properties_in(family.variable)]
    found += [filled(need, distribution, x=x) for need in family.needs if "x" in need]
    if not family.is_vector:  # an end that is a number is told by the properties
        ends = zip(family.support, ((least, x), (x, greatest)), strict=True)
        found += [n.Comparison(r"\le", *pair) for end, pair in ends if end.isalpha()]
    return found


@memoised
def density_parts(node: Node) -> tuple[Node, Node, Node]:
    """Of a `Density`: what its parameters must meet, where it is not 0, and its formula there."""
    x, distribution = node.args
    conditions = parameter_conditions(distribution), support_conditions(distribution, x)
    return n.System(*conditions[0]), n.System(*conditions[1]), density(distribution, x)
