"""Unnamed laws and named distributions, and the means and divergences that are taken under them."""

from __future__ import annotations

from derive.errors import DeriveError
from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.distributions import EVERY_FAMILY
from derive.expressions.node import Node
from derive.expressions.samples import uncorrelated
from derive.expressions.walk import subterms
from derive.latex.meaning.arithmetic import flexible
from derive.latex.meaning.context import Context
from derive.latex.meaning.declarations import dimension
from derive.latex.meaning.events import listed
from derive.latex.meaning.pending import Pending, shape_error
from derive.latex.meaning.powers import constant_value
from derive.latex.meaning.sizes import MANY, ONE, Size
from derive.latex.syntax import Tree
from derive.latex.vocabulary import IID


def law(cx: Context, tree: Tree) -> Pending:
    measure, of, given = tree.parts
    cx.laws.add("a law")
    parameters = listed(cx, measure)
    sides = [[_takes(cx, item) for item in side.parts] for side in (of, given)]

    def make() -> Node:
        of, given = ([item.build() for item in side] for side in sides)
        return n.Law(n.Measure(measure.text, *parameters.build().args, tex=measure.tex), of, given)

    return Pending(tree, make)


def _takes(cx: Context, tree: Tree) -> Pending:
    value, variable = map(cx.term, tree.parts)
    cx.alike("take {} as a value of {}", value, variable)
    variable.suggest_number()

    def make() -> Node:
        if type(node := variable.build()) not in (n.Symbol, n.Member) or getattr(node, "is_counter", False):
            hint = "If it is one, declare it. A law cannot be of a vector and of its entries too."
            raise DeriveError(f"{variable.tree.written} is not a variable of its own here", tree.place, hint)
        return n.Takes(node, value.build())

    return Pending(tree, make)


def distribution(cx: Context, tree: Tree, x: Pending) -> Pending:
    """That of x, whose shape goes with those of the parameters."""
    family = EVERY_FAMILY[tree.text]
    cx.spell(f"distribution {family.spellings.partition(' ')[0]}", tree.tex)
    terms = [flexible(cx, part) for part in tree.parts[: len(family.parameters)]]
    if family.name == "normal":
        _shape_normal(cx, x, terms[0], terms[1], *tree.parts[2:])
    else:
        size = Size(MANY)
        for term, declaration in zip((x, *terms), (family.variable, *family.parameters.values()), strict=True):
            rows = ONE if declaration.startswith("scalar") else size
            cx.require(f"use {{}} so in the {family.name} distribution", term, rows, ONE, usual=True)

    def make() -> Node:
        parameters = [term.build() for term in terms]
        if family.name == "normal" and not x.scalar:
            spread = build.mul(parameters[1], build.identity(x.rows.dim)) if parameters[1].scalar else parameters[1]
            return n.Distribution("multivariate normal", parameters[0], spread)
        for term, node, declaration in zip(terms, parameters, family.parameters.values(), strict=True):
            _refuse_outside_domain(family.name, term.tree, node, declaration)
        ends = list(map(constant_value, parameters))
        if family.name == "uniform" and None not in ends and ends[0] >= ends[1]:  # type: ignore[operator]
            raise DeriveError("a uniform distribution needs its lower end first", tree.place)
        return n.Distribution(family.name, *parameters)

    return Pending(tree, make)


def _shape_normal(cx: Context, x: Pending, mean: Pending, spread: Pending, size: Tree | None = None) -> None:
    cx.require("take {} as a random vector", x, None, ONE)
    cx.alike("give {} the mean {}", x, mean)
    if size:  # as in N_p(0, I)
        cx.take(size)
        cx.require(f"give {{}} the size {size.written}", x, Size(dimension(size)), ONE)

    def check() -> bool:
        if cx.lenient and not spread.settled:
            return False
        if not (cx.lenient and spread.scalar) and not all(
            cx.sizes.unify(x.rows, s) for s in (spread.rows, spread.columns)
        ):
            raise shape_error("give {} the covariance {}", x, spread)
        return True

    cx.sizes.when_ready(check)


def _refuse_outside_domain(family: str, written: Tree, node: Node, declaration: str) -> None:
    value = constant_value(node)
    inner = node.args[0] if type(node) is n.Neg else node
    opposite = {"positive", "nonnegative"} if inner is not node else {"negative", "nonpositive"}
    is_low = value <= 0 if value is not None else not opposite.isdisjoint(getattr(inner, "properties", ()))
    faults = {
        "positive": ("positive", is_low),
        "probability": ("strictly between 0 and 1", is_low or (value is not None and value >= 1)),
        "integer": ("a whole number", value is not None and value.denominator > 1),
    }
    for wanted, is_missed in (faults[name] for name in faults if name in declaration):
        if is_missed:
            raise DeriveError(f"this parameter of the {family} distribution must be {wanted}", written.place)


def density(cx: Context, tree: Tree) -> Pending:
    x = flexible(cx, tree.parts[0])
    named = distribution(cx, tree.parts[1], x)
    return Pending(tree, lambda: n.Density(x.build(), named.build()))


def distributed(cx: Context, tree: Tree) -> Pending:
    written, named, given, *count = tree.parts
    x, is_independent = cx.term(written), tree.text == IID
    leading = {part.parts[0].key for part in named.walk() if part.kind == "mul"}
    designs = {item.key for item in given.parts if item.kind == "name" and item.stem.capital and item.key in leading}
    terms = distribution(cx, named, x), listed(cx, given, designs)  # the X of y | X ~ N(X b, S) may be a matrix
    cx.take(*count)

    def make() -> Node:
        variable, members = x.build(), dimension(count[0]) if count else None
        named = (part for part in subterms(variable) if type(part) in (n.Member, n.Entry))
        is_family = any(s.is_counter for part in named for s in part.symbols)
        if is_independent and not is_family and type(variable) not in (n.Symbol, n.Member):
            raise DeriveError("iid needs a family with an index, such as x_i", written.place)
        return n.Distributed(
            variable,
            terms[0].build(),
            *terms[1].build().args,
            independent=is_independent and is_family,
            members=members,
        )

    return Pending(tree, make)


def with_moments(cx: Context, tree: Tree) -> Pending:
    r"""x \sim (m, v), which states only a mean and a variance, and of a sample that it is uncorrelated."""
    normal = distributed(cx, tree)

    def make(law: Node) -> Node:
        x, (mean, spread) = law.args[0], law.args[1].args
        stated = n.Equation(n.Expectation(x), mean), n.Equation(n.Variance(x), spread)
        return n.System(*stated, *uncorrelated(law, cx.usage.taken()))

    return normal.into(tree, make)


def _averaging(written: Tree, node: Node) -> Node:
    assert isinstance(node, n.Law | n.Density)
    if any(type(value) not in (n.Symbol, n.Member) for value in node.values):
        raise DeriveError("a mean is over whole variables", written.place, r"Write it as in E_{z \sim q}.")
    return node


def average(cx: Context, tree: Tree) -> Pending:
    spelled, _, style = tree.tex.partition(" ")
    if spelled and not tree.text:
        cx.spell("E", spelled)
        cx.spell("average", style)
    body, under = map(cx.term, tree.parts)
    body.suggest_number()
    if tree.text:
        cx.require("take the variance of {}", body, ONE, ONE, usual=True)

    def make(node: Node) -> Node:
        mean = n.Average(node, _averaging(tree.parts[1], under.build()))
        return n.Average(n.Pow(n.Add(node, n.Neg(mean)), build.TWO), mean.law) if tree.text else mean

    return body.into(tree, make)


def divergence(cx: Context, tree: Tree) -> Pending:
    cx.spell("KL", tree.tex)
    terms = list(map(cx.term, tree.parts))

    def make() -> Node:
        first, second = (_averaging(term.tree, term.build()) for term in terms)
        if set(first.values) != set(second.values):
            raise DeriveError("a divergence compares two laws of the same variables", tree.place)
        return n.Divergence(first, second)

    return Pending(tree, make)
