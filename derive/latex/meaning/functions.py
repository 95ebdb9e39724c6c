"""Named operators such as log and tr, and the moments E, Var and Cov."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from derive import limits
from derive.errors import DeriveError, LimitError
from derive.expressions import build
from derive.expressions.functions import FUNCTIONS
from derive.expressions.node import Node
from derive.expressions.nodes import (
    Add,
    Call,
    Covariance,
    Det,
    Diag,
    Div,
    Expectation,
    Neg,
    Number,
    Pow,
    Softmax,
    Trace,
    Variance,
    Vec,
)
from derive.latex.meaning.context import Context
from derive.latex.meaning.entries import entry, merged
from derive.latex.meaning.opaque import bracket_template, opaque_term
from derive.latex.meaning.powers import constant_value
from derive.latex.meaning.sizes import ONE, Size
from derive.latex.meaning.terms import Term
from derive.latex.syntax import Tree, unbracketed

# Functions of a scalar that have no node of their own.
_COMPOSITES: dict[str, Callable[[Node], Node]] = {
    "sec": lambda x: Div(build.ONE, Call("cos", x)),
    "csc": lambda x: Div(build.ONE, Call("sin", x)),
    "cot": lambda x: Div(Call("cos", x), Call("sin", x)),
    "sech": lambda x: Div(build.ONE, Call("cosh", x)),
    "coth": lambda x: Div(Call("cosh", x), Call("sinh", x)),
    "logit": lambda x: Call("log", Div(x, Add(build.ONE, Neg(x)))),
    "softplus": lambda x: Call("log", Add(build.ONE, Call("exp", x))),
}


def call(cx: Context, tree: Tree) -> Term:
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
        return term.into(tree, lambda x: Call(name, x) if 1 in x.shape else Pow(x, Number(Fraction(1, 2))))
    if name == "factorial":
        return factorial(cx, tree, term)
    if name in FUNCTIONS:
        term.suggest_number()
        return term.into(tree, lambda node: Call(name, node))
    if name in _COMPOSITES:
        cx.require(f"take the {name} of {{}}", term, ONE, ONE)
        return term.into(tree, _COMPOSITES[name])
    term.suggest_array()
    if name == "vec":
        return Term(
            tree, lambda: Vec(term.build()), cx.sizes.combined(tree, [term.rows, term.columns], product=True), ONE
        )
    if name == "softmax":
        cx.require("take the softmax of {}", term, None, ONE)
        return term.into(tree, Softmax)
    if name == "diag":
        return _diagonal(cx, tree, term)
    cx.square(f"take the {'trace' if name == 'tr' else 'determinant'} of {{}}", term)
    makers: dict[str, Callable[[Node], Node]] = {"tr": Trace, "det": Det, "logdet": lambda x: Call("log", Det(x))}
    return Term(tree, lambda: makers[name](term.build()))


def factorial(cx: Context, tree: Tree, term: Term) -> Term:
    def make(node: Node) -> Node:
        if (value := constant_value(node)) and abs(value) > limits.EXPONENT:
            raise LimitError(f"a factorial may be of at most {limits.EXPONENT:,}", tree.place)
        return Call("factorial", node)

    cx.require("take the factorial of {}", term, ONE, ONE)
    return term.into(tree, make)


def _with_script(cx: Context, tree: Tree, term: Term, script: Tree) -> Term:
    """A logarithm to a base, or a root of a degree."""
    if tree.text == "sqrt":
        degree = cx.scalar("take {} as the degree of a root", script)
        cx.square("take a root of {}", term)
        whole = unbracketed(script).text
        reciprocal = Number(Fraction(1, int(whole))) if whole.isdigit() and int(whole) else None
        return term.into(tree, lambda node: Pow(node, reciprocal or Div(build.ONE, degree.build())))
    if tree.text == "softmax":
        cx.require("take the softmax of {}", term, None, ONE)
        return entry(cx, tree, term.into(tree, Softmax), script.parts)
    if tree.text != "log" or any(item.kind == "label" for item in script.parts):
        raise cx.unclear(tree, f"cannot read a subscript on {tree.tex}", at=script)
    if script.parts[0].text == "e":
        return term.into(tree, lambda node: Call("log", node))
    base = cx.scalar("take {} as the base of a logarithm", merged(script.parts))
    return term.into(tree, lambda node: Div(Call("log", node), Call("log", base.build())))


def _diagonal(cx: Context, tree: Tree, term: Term) -> Term:
    columns = Size()

    def decide() -> bool:
        if not term.settled:
            return False
        if not term.column:
            cx.square("take the diagonal of {}", term)
        cx.shaped(tree, result, term.rows, term.rows if term.column else ONE)
        return True

    result = Term(tree, lambda: Diag(term.build()), term.rows, columns)
    cx.sizes.when_ready(decide)
    return result


def moment(cx: Context, tree: Tree, name: str, argument: Tree, script: list[Tree]) -> Term:
    """E, Var or Cov. In notes, a condition may be left out, or make the moment a quantity of its own."""
    parts = argument.parts if argument.kind == "group" else (argument,)
    separators = argument.text.split()[1:] if argument.kind == "group" else []
    count = next((k + 1 for k, separator in enumerate(separators) if separator != ","), len(parts))
    if count > 1 + (name != "E"):
        raise DeriveError(f"{name} has too many arguments here", argument.place)
    if count < len(parts) or (script and cx.lenient):
        cx.conditions.add(" ".join(part.key for part in (*parts[count:], *script)))
        if count < len(parts) and (not cx.lenient or cx.choose("conditions", "dropped", "kept") == "kept"):
            template, found = bracket_template(argument, "[")
            return opaque_term(cx, tree, rf"\operatorname{{{name}}}{template}", found)
    else:
        cx.conditions.add("")
    outer, cx.under_moment = cx.under_moment, []
    terms = [cx.term(part) for part in parts[:count]]
    cx.moments.append(cx.under_moment)
    cx.under_moment = None if outer is None else outer + cx.under_moment
    for part, term in zip(parts, terms, strict=False):
        term.suggest_number()
        if unbracketed(part).kind == "name":
            cx.random.update(head.name for head in term.heads if not head.declared)
    if name == "E":
        return terms[0].into(tree, Expectation)
    for term in terms:
        cx.require(f"take the {'variance' if count == 1 else 'covariance'} of {{}}", term, None, ONE)
    make = Variance if count == 1 else Covariance
    return Term(tree, lambda: make(*[term.build() for term in terms]), terms[0].rows, terms[-1].rows)
