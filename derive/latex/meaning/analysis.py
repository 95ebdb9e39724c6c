"""Integrals, limits, evaluation, maxima, cases, and the functions that are written as letters."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derive.errors import DeriveError
from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.walk import bound_alone, subterms
from derive.latex.meaning.arithmetic import flexible
from derive.latex.meaning.context import Context
from derive.latex.meaning.events import event
from derive.latex.meaning.pending import Pending
from derive.latex.meaning.symbols import leaf
from derive.latex.syntax import Tree, names, unbracketed

_USUAL_VARIABLES = "xtuyzsv"
_BINDING = ("integral", "total", "limit")


def end(cx: Context, tree: Tree) -> Pending:
    """A limit, which may be infinite."""
    inner = unbracketed(tree)
    if inner.key not in (r"\infty", r"neg(\infty)"):
        return cx.scalar("take {} as a limit", tree)
    cx.take(tree)
    return leaf(tree, n.Neg(build.INFINITY) if inner.kind == "neg" else build.INFINITY)


def _variable(term: Pending) -> Node:
    if type(node := term.build()) not in (n.Symbol, n.Member):
        hint = "Declare it, or use another letter."
        raise DeriveError(f"{term.tree.written} cannot be the variable here", term.tree.place, hint)
    return node


def _binding(kind: Callable[..., Node], body: Node, variable: Node, rest: object) -> Node:
    return kind(*bound_alone(body, variable), rest)


def integral(cx: Context, tree: Tree) -> Pending:
    body, written, *limits = tree.parts
    cx.spell("measure", tree.tex)
    term, ends = cx.term(body), [end(cx, limit) for limit in limits]
    variable = cx.scalar("integrate between limits over {}", written) if ends else cx.term(written)

    def make(node: Node) -> Node:
        x = _variable(variable)
        if tree.kind == "antiderivative":
            return n.Antiderivative(node, x)
        if not ends and (not x.scalar or any(type(p) is n.Apply and x.symbols <= p.symbols for p in subterms(node))):
            return _binding(n.Total, node, x, r"\int")
        line = n.Interval(*([each.build() for each in ends] or _all_values(x)))
        is_value = any(type(part) is n.Takes and part.value == x for part in subterms(node))
        if is_value and line.args == (n.Neg(build.INFINITY), build.INFINITY):
            return _binding(n.Total, node, x, r"\int")
        return _binding(n.Integral, node, x, line)

    return term.into(tree, make)


def _all_values(x: Node) -> tuple[Node, Node]:
    held = (x.args[0] if x.args else x).properties
    lower = build.ZERO if held & {"positive", "nonnegative", "probability"} else n.Neg(build.INFINITY)
    return lower, build.ONE if "probability" in held else build.INFINITY


def total(cx: Context, tree: Tree) -> Pending:
    cx.spell("measure", tree.tex) if tree.tex else None
    body, variable = map(cx.term, tree.parts)
    return body.into(tree, lambda node: _binding(n.Total, node, _variable(variable), tree.text))


def limit(cx: Context, tree: Tree) -> Pending:
    body, variable, target = (
        cx.term(tree.parts[0]),
        cx.scalar("take a limit in {}", tree.parts[1]),
        end(cx, tree.parts[2]),
    )
    side = ("", "+", "-").index(tree.text)
    return body.into(
        tree, lambda f: _binding(n.Limit, f, _variable(variable), n.Target(target.build(), (0, 1, -1)[side]))
    )


def evaluated(cx: Context, tree: Tree) -> Pending:
    body, written, *values = tree.parts
    term, variable = cx.term(body), cx.term(_implied_variable(cx, tree) if written.kind == "empty" else written)
    is_at_one = len(values) == 1 and r"\infty" not in values[0].stems
    ends = [flexible(cx, values[0])] if is_at_one else [end(cx, value) for value in values]
    cx.alike("give {} the value {}", variable, ends[0])
    domain = n.Interval if ends[1:] else n.Target
    return term.into(
        tree, lambda f: _binding(n.Evaluated, f, _variable(variable), domain(*[each.build() for each in ends]))
    )


def _implied_variable(cx: Context, tree: Tree) -> Tree:
    """The one name in F, of [F]_a^b, that is free nowhere else; or among several, the one that is integrated."""
    free = {name.key for whole in cx.usage.trees for name in _free_names(whole)}
    found = {name.key: name for name in names(tree.parts[0]) if name.key not in {*free, *cx.usage.applied, "e", r"\pi"}}
    bound = [part.parts[1].key for kind in (*_BINDING, "derivative") for part in cx.usage.constructs[kind]]
    likely = [key for key in (*bound, *_USUAL_VARIABLES) if key in found] or list(found) * (len(found) == 1)
    if not likely:
        raise DeriveError("cannot tell which variable takes these values", tree.place, "Name it, as in [F]_{x=a}^{b}.")
    return found[likely[0]]


def _free_names(tree: Tree) -> Iterator[Tree]:
    if tree.kind == "name":
        yield tree
    for part in () if tree.kind == "name" else tree.parts[2 * (tree.kind in (*_BINDING, "evaluated")) :]:
        yield from _free_names(part)


def extremum(cx: Context, tree: Tree) -> Pending:
    terms = [flexible(cx, part) for part in tree.parts]
    for term in terms:
        term.suggest_number()
        cx.alike("compare {} and {}", terms[0], term)
    return Pending(
        tree, lambda: n.Extremum(tree.text, *[term.build() for term in terms]), terms[0].rows, terms[0].columns
    )


def cases(cx: Context, tree: Tree) -> Pending:
    terms = [(event if k % 2 else flexible)(cx, part) for k, part in enumerate(tree.parts)]
    for term in terms[::2]:
        cx.alike("take as cases {} and {}", terms[0], term)
    return Pending(tree, lambda: n.Cases(*[term.build() for term in terms]), terms[0].rows, terms[0].columns)


def _normal_density(x: Node) -> Node:
    height = n.Div(build.ONE, n.Call("sqrt", n.Mul(build.TWO, n.Constant("pi"))))
    return n.Mul(height, n.Call("exp", n.Neg(n.Div(n.Pow(x, build.TWO), build.TWO))))


_SPECIAL: dict[str, Callable[..., Node]] = {
    "beta function": n.BetaFunction,
    "Phi": lambda x: n.Call("Phi", x),
    "Phi'": _normal_density,
    "digamma": lambda x: n.Call("digamma", x),
    "digamma'": lambda x: n.Call("trigamma", x),
    "gamma'": lambda x: n.Mul(n.Call("gamma", x), n.Call("digamma", x)),
}


def special(cx: Context, tree: Tree) -> Pending:
    is_entrywise = tree.text in ("Phi", "digamma", "digamma'")
    terms = [cx.term(part) if is_entrywise else cx.scalar("take {} as an argument here", part) for part in tree.parts]
    terms[0].suggest_number()
    return terms[0].into(tree, lambda x: _SPECIAL[tree.text](x, *[term.build() for term in terms[1:]]))
