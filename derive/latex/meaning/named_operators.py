"""Named operators such as log and tr."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from derive import limits
from derive.errors import LimitError
from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.functions import FUNCTIONS
from derive.expressions.node import Node
from derive.latex.meaning.context import Context
from derive.latex.meaning.entries import entry, merged
from derive.latex.meaning.moments import moment
from derive.latex.meaning.pending import Pending
from derive.latex.meaning.powers import constant_value
from derive.latex.meaning.sizes import ONE, Size
from derive.latex.syntax import Tree, unbracketed
from derive.latex.vocabulary import MATRIX_LETTERS


def _one(x: Node) -> Node:
    return build.ones(x.shape)


def _log(x: Node) -> Node:
    return n.Call("log", x)


def _square(x: Node) -> Node:
    return n.Pow(x, build.TWO) if x.scalar else n.Hadamard(x, x)


_HALF = n.Number(Fraction(1, 2))
# Functions that have no node of their own. They act entry by entry.
_COMPOSITES: dict[str, Callable[[Node], Node]] = {
    "sec": lambda x: n.Div(_one(x), n.Call("cos", x)),
    "csc": lambda x: n.Div(_one(x), n.Call("sin", x)),
    "cot": lambda x: n.Div(n.Call("cos", x), n.Call("sin", x)),
    "sech": lambda x: n.Div(_one(x), n.Call("cosh", x)),
    "coth": lambda x: n.Div(n.Call("cosh", x), n.Call("sinh", x)),
    "logit": lambda x: _log(n.Div(x, n.Add(_one(x), n.Neg(x)))),
    "softplus": lambda x: _log(n.Add(_one(x), n.Call("exp", x))),
    "log2": lambda x: n.Div(_log(x), _log(build.TWO)),
    "log10": lambda x: n.Div(_log(x), _log(n.Number(10))),
    "log1p": lambda x: _log(n.Add(_one(x), x)),
    "expm1": lambda x: n.Add(n.Call("exp", x), n.Neg(_one(x))),
    "arsinh": lambda x: _log(n.Add(x, n.Call("sqrt", n.Add(_square(x), _one(x))))),
    "arcosh": lambda x: _log(n.Add(x, n.Call("sqrt", n.Add(_square(x), n.Neg(_one(x)))))),
    "artanh": lambda x: n.Mul(_HALF, _log(n.Div(n.Add(_one(x), x), n.Add(_one(x), n.Neg(x))))),
}


def call(cx: Context, tree: Tree) -> Pending:
    name, (argument, *script) = tree.text, tree.parts
    if tree.tex and name in ("exp", "det"):
        cx.spell("exponential" if name == "exp" else "determinant", "\\" + name)
    if tree.tex:
        cx.spell(name, tree.tex)
    if name in ("Var", "Cov"):
        return moment(cx, tree, name, argument, script)
    if name == "diag" and argument.kind == "group" and len(argument.parts) > 1:
        return _diagonal(cx, tree, cx.meanings["list"](cx, argument))
    term = cx.term(argument)
    if script:
        return _with_script(cx, tree, term, script[0])
    if name == "sqrt":
        return term.into(tree, lambda x: n.Call(name, x) if 1 in x.shape else n.Pow(x, _HALF))
    if name == "factorial":
        return factorial(cx, tree, term)
    if name in FUNCTIONS:
        term.suggest_number(unless=MATRIX_LETTERS if name == "exp" else ())
        return term.into(tree, lambda node: n.Call(name, node))
    if name in _COMPOSITES:
        term.suggest_number()
        return term.into(tree, _COMPOSITES[name])
    term.suggest_array()
    if name == "vec":
        return Pending(
            tree, lambda: n.Vec(term.build()), cx.sizes.combined(tree, [term.rows, term.columns], product=True), ONE
        )
    if name == "softmax":
        cx.require("take the softmax of {}", term, None, ONE, usual=True)
        return term.into(tree, n.Softmax)
    if name == "diag":
        return _diagonal(cx, tree, term)
    cx.square(f"take the {'trace' if name == 'tr' else 'determinant'} of {{}}", term)
    makers: dict[str, Callable[[Node], Node]] = {
        "tr": n.Trace,
        "det": n.Det,
        "logdet": lambda x: n.Call("log", n.Det(x)),
    }
    return Pending(tree, lambda: makers[name](term.build()))


def factorial(cx: Context, tree: Tree, term: Pending, name: str = "factorial") -> Pending:
    def make(node: Node) -> Node:
        if (value := constant_value(node)) and abs(value) > limits.EXPONENT:
            raise LimitError(f"a factorial may be of at most {limits.EXPONENT:,}", tree.place)
        return n.Call(name, node)

    cx.require("take the factorial of {}", term, ONE, ONE, usual=True)
    return term.into(tree, make)


def _with_script(cx: Context, tree: Tree, term: Pending, script: Tree) -> Pending:
    """A logarithm to a base, or a root of a degree."""
    if tree.text == "sqrt":
        degree = cx.scalar("take {} as the degree of a root", script)
        cx.square("take a root of {}", term)
        whole = unbracketed(script).text
        reciprocal = n.Number(Fraction(1, int(whole))) if whole.isdigit() and int(whole) else None
        return term.into(tree, lambda node: n.Pow(node, reciprocal or n.Div(build.ONE, degree.build())))
    if tree.text == "softmax":
        cx.require("take the softmax of {}", term, None, ONE, usual=True)
        return entry(cx, tree, term.into(tree, n.Softmax), script.parts)
    if tree.text != "log" or any(item.kind == "label" for item in script.parts):
        raise cx.unclear(tree, f"cannot read a subscript on {tree.tex}", at=script)
    if [item.key for item in script.parts] == ["e"]:
        cx.take(script)
        return term.into(tree, lambda node: n.Call("log", node))
    base = cx.scalar("take {} as the base of a logarithm", merged(cx, script.parts))
    return term.into(tree, lambda node: n.Div(n.Call("log", node), n.Call("log", base.build())))


def _diagonal(cx: Context, tree: Tree, term: Pending) -> Pending:
    columns = Size()

    def decide() -> bool:
        if not term.settled:
            return False
        if not term.column:
            cx.square("take the diagonal of {}", term)
        cx.shaped(tree, result, term.rows, term.rows if term.column else ONE)
        return True

    result = Pending(tree, lambda: n.Diag(term.build()), term.rows, columns)
    cx.sizes.when_ready(decide)
    return result
