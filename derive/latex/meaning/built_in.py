r"""Letters with a usual meaning before a bracket: E, \sigma and \Gamma, unless the formulas define them."""

from __future__ import annotations

from collections.abc import Callable

from derive.errors import DeriveError
from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import Add, Call, Derivative, Hadamard, Mul, Neg, Symbol
from derive.latex.meaning.context import Context
from derive.latex.meaning.moments import moment
from derive.latex.meaning.named_operators import factorial
from derive.latex.meaning.pending import Pending
from derive.latex.meaning.table import never, spelling
from derive.latex.syntax import Tree

MOMENTS = {"E": "E", r"\mathbb{E}": "E", r"\mathcal{E}": "E", r"\mathbb{V}": "Var", r"\mathbb{C}": "Cov"}


def built_in(cx: Context, tree: Tree, name: Tree, bracket: Tree, written: Tree) -> Callable[[], Pending] | None:
    """What makes the call's term, if the name has its usual meaning. `written` is the name with any prime or power."""
    if (
        name.stem.letter in MOMENTS
        and not name.stem.accents
        and written.kind != "prime"
        and written.kind != "transpose"
    ):
        if not _is_moment(cx, name, bracket):
            return None
        cx.spell(MOMENTS[name.stem.letter], name.stem.tex)
        return lambda: moment(cx, tree, MOMENTS[name.stem.letter], bracket, name.parts)
    if name.key not in (r"\sigma", r"\Gamma") or len(bracket.parts) > 1 or not _is_usual(cx, name, bracket, written):
        return None
    if name.key == r"\Gamma":
        return lambda: factorial(cx, tree, cx.term(bracket), "gamma")
    if written.kind != "prime":
        return lambda: cx.term(bracket).into(tree, lambda x: Call("sigmoid", x))
    if written.parts[0] is not name:
        hint = r"Write \frac{d^2}{dz^2} \sigma(z)."
        raise DeriveError(r"cannot read more than one prime on \sigma", written.place, hint)
    return lambda: cx.term(bracket).into(tree, _logistic_slope)


def _is_moment(cx: Context, name: Tree, bracket: Tree) -> bool:
    """E(w) is an error function where it is defined in terms of w, differentiated by w, or also written as E."""
    if name.stem.letter == r"\mathbb{E}" or bracket.text[0] != "(":
        return True
    usage, key = cx.usage, spelling(name, never)
    body = usage.defined[key].parts[1].stems if key in usage.defined else None
    defined = body is not None and name.text not in body and usage.defined[key].parts[0].stems - {name.text} <= body
    varied = bracket.parts[0].key in usage.varied
    own = defined or varied or key in cx.table.functions or key in usage.bare
    return cx.is_it(f"meaning of {key}", "moment", "function", not own)


def _is_usual(cx: Context, name: Tree, bracket: Tree, written: Tree) -> bool:
    usage, letter = cx.usage, name.text
    if written.kind == "transpose" or (written.kind, letter) == ("prime", r"\Gamma"):
        return False
    defined = letter in usage.defined and letter not in usage.defined[letter].parts[1].stems
    if defined and sum(letter in tree.stems for tree in usage.trees) > 1:
        return False
    number = letter in usage.bare and (written.kind == "pow" or bracket.parts[0].kind != "name")
    return cx.is_it(f"meaning of {letter}(..)", "built in", "other", not number)


def _logistic_slope(argument: Node) -> Node:
    value = Call("sigmoid", argument)
    if type(argument) is Symbol and argument.scalar:
        return Derivative(value, argument)
    return (Mul if argument.scalar else Hadamard)(value, Add(build.ones(value.shape), Neg(value)))
