"""Numbers, sums of terms, quotients, powers, brackets and bars."""

from __future__ import annotations

from fractions import Fraction
from math import prod

from derive import limits
from derive.errors import DeriveError, LimitError
from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import (
    Add,
    Binomial,
    Call,
    Det,
    Div,
    Hadamard,
    Inverse,
    Mul,
    Neg,
    Norm,
    Number,
    Pow,
    Trace,
    Transpose,
)
from derive.latex.meaning import names
from derive.latex.meaning.context import Context
from derive.latex.meaning.opaque import bracket_template, opaque_term
from derive.latex.meaning.products import multiply, transposed
from derive.latex.meaning.sizes import ONE, Size
from derive.latex.meaning.table import never, spelling, unless_label
from derive.latex.meaning.terms import Term, misfit
from derive.latex.syntax import Tree, unbracketed


def number(cx: Context, tree: Tree) -> Term:
    text = tree.text
    node = Number(int(text)) if text.isdigit() else Number(Fraction(text), text)
    return Term(tree, lambda: node)


def flexible(cx: Context, tree: Tree) -> Term:
    """A term of a sum, a side of an equation or a block: there a 0, or a bold 1, has any shape."""
    inner = unbracketed(tree)
    if inner.kind == "neg" and inner.parts[0].kind in ("name", "number"):
        return flexible(cx, inner.parts[0]).into(tree, Neg)
    if inner.kind == "transpose" and inner.parts[0].plain and inner.parts[0].stem.letter == "0":
        inner = inner.parts[0]
    digit = inner.stem.letter if inner.plain else inner.text if inner.kind == "number" else ""
    if digit == "0" or (digit == "1" and inner.plain):
        cx.spell(digit, inner.stem.tex) if inner.plain else None
        rows, columns = cx.open_size(None), cx.open_size(None)
        make = build.zero if digit == "0" else build.ones
        return Term(tree, lambda: make((rows.dim, columns.dim)), rows, columns)
    return cx.term(tree)


def add(cx: Context, tree: Tree) -> Term:
    terms = [flexible(cx, part) for part in tree.parts]
    ones = [k for k, part in enumerate(tree.parts) if (part.parts[0] if part.kind == "neg" else part).text == "1"]
    others = [term for k, term in enumerate(terms) if k not in ones] or terms
    first = others[0]
    for term in others[1:]:
        cx.alike("add {} and {}", first, term)
    if not first.scalar:
        for k in ones:
            terms[k] = _broadcast(cx, terms[k], first)
    heads = tuple([head for term in terms for head in term.heads])
    return Term(tree, lambda: Add(*[term.build() for term in terms]), first.rows, first.columns, heads)


def _broadcast(cx: Context, one: Term, other: Term) -> Term:
    """A plain 1 beside a vector, or beside an entrywise function, is 1 in every entry."""

    def check() -> bool:
        if not other.settled:
            return False
        inner = other.tree.parts[0] if other.tree.kind == "neg" else other.tree
        if not (other.scalar or other.vector or inner.kind in ("call", "hadamard")):
            raise misfit("add {} and {}", *sorted((one, other), key=lambda t: t.tree.start), hint="Did you mean I?")
        return True

    def make() -> Node:
        node = build.ones((other.rows.dim, other.columns.dim))
        cx.liberties.update(() if node.scalar else ["broadcast"])
        return Neg(node) if one.tree.kind == "neg" else node

    cx.sizes.when_ready(check)
    return Term(one.tree, make, other.rows, other.columns)


def negative(cx: Context, tree: Tree) -> Term:
    return cx.term(tree.parts[0]).into(tree, Neg)


def fraction(cx: Context, tree: Tree) -> Term:
    above, below = tree.parts
    if above.kind == below.kind == "number" and (above.text + below.text).isdigit() and int(below.text) > 1:
        value = Fraction(int(above.text), int(below.text))
        if value.denominator == int(below.text):
            return names.leaf(tree, Number(value))
    top, bottom = cx.term(above), cx.term(below)
    if above.plain and (below.kind == "number" or not above.stem.capital):
        top.suggest_number()
    if bottom.column and (top.column or above.text == "1") and (cx.lenient or _is_entrywise(below)):
        cx.liberties.add("broadcast")
        return _divide_entries(cx, tree, _broadcast(cx, top, bottom) if top.scalar else top, bottom)
    if not (cx.sizes.unify(bottom.rows, ONE) and cx.sizes.unify(bottom.columns, ONE)):
        raise misfit(
            "divide {} by {}", top, bottom, hint=r"Multiply by an inverse, or divide entry by entry with \oslash."
        )
    return top.into(tree, lambda node: Div(node, bottom.build()))


def _is_entrywise(tree: Tree) -> bool:
    return any(part.kind == "call" or (part.kind == "pow" and part.parts[0].text == "e") for part in tree.walk())


def _divide_entries(cx: Context, tree: Tree, top: Term, bottom: Term) -> Term:
    cx.alike("divide {} by {} entry by entry", top, bottom)
    return top.into(tree, lambda node: Div(node, bottom.build()))


def oslash(cx: Context, tree: Tree) -> Term:
    bottom = cx.term(tree.parts[1])
    bottom.suggest_array()
    top = flexible(cx, tree.parts[0])
    return _divide_entries(cx, tree, _broadcast(cx, top, bottom) if top.tree.text == "1" else top, bottom)


def binomial(cx: Context, tree: Tree) -> Term:
    n, k = (cx.scalar("take a binomial coefficient of {}", part) for part in tree.parts)
    return Term(tree, lambda: Binomial(n.build(), k.build()))


def power(cx: Context, tree: Tree) -> Term:
    below, above = tree.parts
    if below.plain and below.text == "e":
        if names.constant(cx, below) or (cx.lenient and above.kind != "number" and not names.is_known(cx, "e")):
            cx.spell("exponential", "e")
            cx.spell("e", below.stem.tex)
            return cx.term(above).into(tree, lambda node: Call("exp", node))
    elif below.kind == "norm" and len(below.parts) > 1 and above.text == "2":
        return _quadratic_form(cx, below)
    elif cx.lenient and below.kind == "name" and (tagged := _as_index(cx, tree)):
        return cx.term(tagged)
    return raised(cx, tree, cx.term(below))


def _as_index(cx: Context, tree: Tree) -> Tree | None:
    """The name that u^k or u^{t-1} is, if the superscript is taken for an index."""
    below, above = tree.parts[0], unbracketed(tree.parts[1])
    if below.part("tag") or not any(part.plain for part in above.walk()) or above.kind not in ("name", "add"):
        return None
    tagged = below.having(*below.parts, Tree("tag", (above,), above.source, above.start, above.end, "(#)"))
    key = spelling(tagged, unless_label)
    likely = key in cx.census.families or key in cx.table.families or (below.stem.bold and not below.stem.capital)
    options = ("index", "power") if likely else ("power", "index")
    return tagged if cx.choose(f"superscript of {spelling(below, never)}", *options) == "index" else None


def raised(cx: Context, tree: Tree, base: Term) -> Term:
    exponent = cx.scalar("take {} as an exponent", tree.parts[1])
    written = unbracketed(tree.parts[1])
    inverse = written.kind == "neg" and written.parts[0].text == "1"

    def make(node: Node) -> Node:
        return Inverse(node) if inverse else _checked(Pow(node, exponent.build()), tree)

    entrywise = unbracketed(base.tree).kind == "call" and unbracketed(base.tree).text != "diag"
    if written.text != "2" or base.scalar or not (cx.lenient or entrywise):
        cx.square("invert {}" if inverse else "take a power of {}", base)
        return base.into(tree, make)

    def square() -> Node:
        node = base.build()
        if node.shape[0] == node.shape[1]:
            return make(node)
        cx.liberties.add("square")
        return Hadamard(node, node) if entrywise else Pow(Norm(node), build.TWO)

    result = Term(tree, square, Size(), Size(), base.heads)

    def decide() -> bool:
        if not base.settled:
            return False
        if not base.vector:
            cx.square("take a power of {}", base)
        cx.shaped(tree, result, *((ONE, ONE) if base.vector and not entrywise else (base.rows, base.columns)))
        return True

    cx.sizes.when_ready(decide)
    return result


def _checked(node: Pow, tree: Tree) -> Node:
    """Refuses a power that is too large to work with, such as 9^{9^9} or (9^{999})^{999}."""
    exponent = constant_value(node.args[1])
    if exponent is not None and (abs(exponent) > limits.EXPONENT or _growth(node) > 10 * limits.EXPONENT):
        raise LimitError(f"an exponent may be at most {limits.EXPONENT:,}", tree.parts[1].place)
    return node


def _growth(node: Node) -> Fraction:
    """The largest product of exponents that stand over one another."""
    inner = max(map(_growth, node.args), default=Fraction(1))
    return inner * abs(constant_value(node.args[1]) or Fraction(1)) if type(node) is Pow else inner


def constant_value(node: Node) -> Fraction | None:
    """The value of arithmetic on numbers."""
    if type(node) is Number:
        return node.value
    if type(node) not in (Neg, Add, Mul, Div, Pow, Inverse):
        return None
    values = []
    for arg in node.args:
        if (value := constant_value(arg)) is None:
            return None
        values.append(value)
    if type(node) in (Neg, Add):
        return sum(values, Fraction(0)) * (-1 if type(node) is Neg else 1)
    if type(node) is Mul:
        return prod(values, start=Fraction(1))
    if type(node) is Pow:
        whole = values[1].denominator == 1 and abs(values[1]) <= limits.EXPONENT
        return values[0] ** int(values[1]) if whole and (values[0] or values[1] >= 0) else None
    return (values[0] if type(node) is Div else 1) / values[-1] if values[-1] else None


def transpose(cx: Context, tree: Tree) -> Term:
    base = tree.parts[0]
    if tree.text == "T" and "T" in cx.census.sizes and _is_horizon(cx, base):
        exponent = names.leaf(tree, build.size("T"))
        return cx.term(base).into(tree, lambda node: Pow(node, exponent.build()))
    cx.spell("transpose", tree.text)
    term = cx.term(base)
    term.suggest_array()
    return transposed(tree, term)


def _is_horizon(cx: Context, base: Tree) -> bool:
    r"""Whether this is a scalar to the power T, as \gamma^T is beside a sum that runs to T."""
    if base.kind == "number" or base.text == "e":
        return True
    declaration = cx.table.declarations.get(base.text) if base.plain else None
    if declaration and declaration.shape == (1, 1):
        return True
    return base.plain and not base.stem.bold and cx.choose(f"{base.text}^T", "transpose", "power") == "power"


def group(cx: Context, tree: Tree) -> Term:
    opener, *separators = tree.text.split()
    if opener == r"\langle" and separators in ([","], ["|"]):
        return _inner_product(cx, tree)
    if separators or opener not in ("(", "[", "{", r"\{") or tree.parts[0].kind in ("relation", "system"):
        return opaque_term(cx, tree, *bracket_template(tree))
    inner = cx.term(tree.parts[0])
    return Term(tree if opener != "{" else inner.tree, inner.build, inner.rows, inner.columns, inner.heads)


def _inner_product(cx: Context, tree: Tree) -> Term:
    left, right = map(cx.term, tree.parts)
    cx.alike("take the inner product of {} and {}", left, right)
    left.suggest_array()
    right.suggest_array()

    def make() -> Node:
        a, b = left.build(), right.build()
        product = Mul(build.transpose(a), *build.factors(b))
        return product if product.scalar else Trace(product)

    return Term(tree, make)


def bars(cx: Context, tree: Tree) -> Term:
    """An absolute value or a determinant; in notes, also a vector's length."""
    inner = cx.term(tree.parts[0])

    def check() -> bool:
        if inner.vector and not cx.lenient:
            raise misfit("tell what the bars round {} mean", inner, hint=r"Write \|x\| or \operatorname{abs}(x).")
        if inner.settled and not inner.vector:
            cx.square("take the determinant of {}", inner)
        return inner.settled

    def make() -> Node:
        node = inner.build()
        if node.scalar or 1 in node.shape:
            return Call("abs", node) if node.scalar else Norm(node)
        cx.spell("determinant", "|")
        return Det(node)

    cx.sizes.when_ready(check)
    return Term(tree, make)


def norm(cx: Context, tree: Tree) -> Term:
    which = tree.text.replace(r"\ell", "").replace("Fro", "F").replace("fro", "F")
    if len(tree.parts) > 1:
        return _quadratic_form(cx, tree).into(tree, lambda node: Call("sqrt", node))
    inner = cx.term(tree.parts[0])
    inner.suggest_array()
    if which not in ("", "1", "2", "F"):
        return opaque_term(cx, tree, rf"\|#\|_{{{tree.text}}}", [tree.parts[0]], scalar=True)

    def make() -> Node:
        node = inner.build()
        if 1 not in node.shape and which in ("1", "2") and not cx.lenient:
            raise DeriveError(
                f"cannot work with the {which}-norm of a matrix", tree.place, r"The Frobenius norm is \|A\|_F."
            )
        if which == "1" and not node.scalar:
            return Mul(Transpose(build.ones((node.shape[0], 1))), Call("abs", node))
        cx.spell("norm", which) if 1 in node.shape and which != "F" else None
        return Norm(node)

    if which == "1":
        cx.require("take the 1-norm of {}", inner, None, ONE)
    return Term(tree, make)


def _quadratic_form(cx: Context, tree: Tree) -> Term:
    r"""The square of \|x\|_W."""
    vector, weight = map(cx.term, tree.parts)
    vector.suggest_array()
    weight.suggest_array()
    cx.require("take a weighted norm of {}", vector, None, ONE)
    return multiply(cx, tree, [transposed(vector.tree, vector), weight, vector])
