"""Equations, inequalities, distributions, and statements made of them."""

from __future__ import annotations

from derive.errors import DeriveError
from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import root
from derive.expressions.samples import uncorrelated
from derive.expressions.walk import subterms
from derive.latex.meaning.arithmetic import flexible
from derive.latex.meaning.context import Context
from derive.latex.meaning.laws import distributed
from derive.latex.meaning.pending import Pending
from derive.latex.syntax import STATEMENTS, Tree, spanning
from derive.latex.vocabulary import IID, ORDERS

_NORMAL = ("N", r"\mathcal{N}", r"\mathrm{Normal}", r"\mathrm{MVN}", r"\mathrm{Gaussian}", r"\mathrm{Norm}")


def relation(cx: Context, tree: Tree) -> Pending:
    if tree.text in (r"\sim", IID):
        return _normal(cx, tree)
    left, right = (_side(cx, part) for part in tree.parts)
    cx.alike("equate {} and {}" if tree.text == "=" else "compare {} and {}", left, right)
    start = cx.chain_starts[tree.parts[1].place] = cx.chain_starts.get(tree.parts[0].place, left)
    if tree.text == r"\propto":
        return Pending(tree, lambda: _proportion(tree, start.build(), left.build(), right.build()))
    if order := ORDERS.get(tree.text.replace("prec", "succ")):
        cx.square("order {} by definiteness", left)
        large, small = (left, right) if tree.text in ORDERS else (right, left)
        return Pending(tree, lambda: _ordered(order, large.build(), small.build()))
    return Pending(tree, lambda: build.related(tree.text, left.build(), right.build()))


def _ordered(order: str, large: Node, small: Node) -> Node:
    if large.scalar:
        return n.Comparison(r"\ge" if "semi" in order else ">", large, small)
    return n.HasProperty(order, build.subtract(large, small))


def _side(cx: Context, tree: Tree) -> Pending:
    """The middle of a = b = c is read once, so that an I or a 0 there has one size."""
    if tree not in cx.solved:
        cx.solved[tree] = flexible(cx, tree)
    return cx.solved[tree]


def _proportion(tree: Tree, start: Node, left: Node, right: Node) -> Node:
    """Its variables are those before the bar where its chain starts, or else those of a function or density in it."""
    for part in (part for side in (start, left, right) for part in subterms(side)):
        values = part.values if isinstance(part, n.Law | n.Density) else part.args[1:] if type(part) is n.Apply else ()
        if variables := [v if type(v) is n.Member else root(v) for v in values if type(root(v)) is n.Symbol]:
            return n.Proportion(left, right, *variables)
    hint = r"Start with a law or a function of them, as in p(\theta \mid x) \propto ..."
    raise DeriveError("cannot tell in which variables these are proportional", tree.place, hint)


def _normal(cx: Context, tree: Tree) -> Pending:
    """The one distribution that is read in notes. Of a sample, they keep that different members are uncorrelated."""
    left, right = tree.parts
    name, bracket = right.parts if right.kind == "mul" and len(right.parts) == 2 else (right, right)
    if name.kind != "name" or name.stem.letter not in _NORMAL or bracket.text not in ("( ,", "( ;", "[ ,"):
        raise DeriveError(
            "cannot read this distribution", right.place, "Write N(mean, covariance), or state E and Var."
        )
    cx.take(name.having())
    named = spanning("distribution", *bracket.parts, *name.items[: len(name.items) == 1], text="normal")
    named.tex = name.stem.tex
    law = distributed(cx, spanning("distributed", left, named, right.having(), text=tree.text))

    def make() -> Node:
        statement = law.build()
        apart = uncorrelated(statement, cx.usage.taken())
        return n.System(n.Distributed(*statement.args), *apart) if apart else statement

    return Pending(tree, make)


def compound(cx: Context, tree: Tree) -> Pending:
    if odd := next((part for part in tree.parts if part.kind not in STATEMENTS), None):
        raise DeriveError(f"{odd.written} is not an equation", odd.place)
    terms = [cx.term(part) for part in tree.parts]

    def make() -> Node:
        nodes = [term.build() for term in terms]
        if tree.kind == "implies":
            return n.Implies(nodes[0], nodes[1], tree.text == r"\iff")
        joiner = n.System if tree.kind == "system" else n.Either
        return joiner(*[part for node in nodes for part in (node.args if type(node) is joiner else [node])])

    return Pending(tree, make)
