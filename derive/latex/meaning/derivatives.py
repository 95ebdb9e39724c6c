"""Derivatives: their variable, their operand and their layout."""

from __future__ import annotations

from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import root
from derive.latex.meaning.context import Context
from derive.latex.meaning.pending import Pending, shape_error
from derive.latex.meaning.sizes import Size
from derive.latex.meaning.table import never, spelling
from derive.latex.meaning.usage import core, with_core
from derive.latex.syntax import Tree, spanning, unbracketed


def derivative(cx: Context, tree: Tree) -> Pending:
    above, below = tree.parts
    sign, by_row = tree.text.removesuffix("T"), tree.text.endswith("T")
    if sign == "d" and not tree.tex and (letter := _cancelling_d(cx, tree)):
        return cx.term(spanning("frac", *(spanning("mul", part, letter).having(letter, part) for part in tree.parts)))
    cx.spell("derivative", sign)
    if tree.tex and (product := _narrowed(cx, tree)):
        return cx.term(product)
    if below.kind == "empty":
        below = _implied_variable(cx, tree)
    function, variable = cx.term(above), cx.term(below)
    if sign == r"\nabla":
        variable.suggest_array()
        function.suggest_number()
    elif above.kind == "name":
        function.suggest_number()
    result = Pending(tree, lambda: make(), Size(), Size())

    def flipped() -> bool:
        if variable.scalar:
            return False
        is_open = above.kind != "derivative" and not by_row  # whether the author's layout is left open
        if function.scalar:
            return by_row or (is_open and cx.is_it("layout", "transposed", "as the variable", False))
        return not function.column or (is_open and cx.is_it("Jacobian", "n x m", "m x n", False))

    def decide() -> bool:
        if not (function.settled and variable.settled):
            return False
        rows, columns = (variable.rows, variable.columns) if function.scalar else (function.rows, function.columns)
        if not function.scalar and not variable.scalar:
            if not (function.vector and variable.column):
                cx.hopeless = tree if cx.lenient else None
                hint = "That derivative has more than two indices. Differentiate one entry, or vec of it."
                raise shape_error(
                    "write as a matrix the derivative of {} by {}", function, variable, hint=hint, usual=True
                )
            rows, columns = function.rows if function.column else function.columns, variable.rows
        cx.shaped(tree, result, *((columns, rows) if flipped() else (rows, columns)))
        return True

    def make() -> Node:
        f, x = function.build(), variable.build()
        cx.table.notation.note_sign(root(x).data[0], sign)
        if type(x.args[0] if type(x) in (n.Pow, n.Inverse) else x) not in (n.Symbol, n.Member, n.Entry, n.Apply):
            hint = r"Differentiate by a symbol, an entry, or a power or inverse of a symbol such as \sigma^2."
            raise cx.unclear(tree, f"cannot differentiate by {below.written}", hint, below)
        return n.Derivative(build.transpose(f) if f.shape[1] != 1 and not x.scalar else f, x, flipped())

    cx.sizes.when_ready(decide)
    return result


def _cancelling_d(cx: Context, tree: Tree) -> Tree | None:
    """The declared scalar d of a plain fraction da/db, in which nothing makes a depend on b."""
    declaration, (above, below) = cx.table.declarations.get("d"), tree.parts
    if not declaration or declaration.soft or declaration.shape != (1, 1) or r"\mathrm" in tree.written:
        return None
    dependent = below.stems | cx.usage.defined.keys() | cx.usage.applied.keys() | cx.table.functions
    return None if above.stems & dependent else declaration.name


def _narrowed(cx: Context, tree: Tree) -> Tree | None:
    """The product that this is, if its operator acts only on the first of the factors after it."""
    operators = [tree]  # one for each order
    while (inner := operators[-1].parts[0]).kind == "derivative" and inner.start == tree.start:
        operators.append(inner)
    if inner.kind != "mul":
        return None
    factors = inner.parts
    on_call = _acts_on_call(cx, operators[-1])
    cut = 2 if on_call else _operand_end(cx, operators[-1]) if cx.lenient else 0
    if not cut:
        return None
    taken = (factors[0], core(factors[1])) if on_call else factors[:cut]
    operand = spanning("mul", *taken) if cut > 1 else taken[0]
    for operator in reversed(operators):
        operand = operator.having(operand, operator.parts[1])
        operand.tex = ""
    return inner.having(with_core(factors[1], operand) if on_call else operand, *factors[cut:])


def _acts_on_call(cx: Context, tree: Tree) -> bool:
    r"""Whether a \nabla takes only the call after it, as in \nabla f(x)^T d."""
    (name, bracket, *rest), variable = tree.parts[0].parts, tree.parts[1]
    if tree.text != r"\nabla" or name.kind != "name" or core(bracket).kind != "group":
        return False
    if not rest and bracket.kind not in ("transpose", "prime"):
        return False
    if variable.kind == "empty":
        return True
    own = any(part.key == variable.key for part in core(bracket).parts)
    return own and cx.is_it(f"operand of the gradient at {tree.start}", "call", "all", cx.lenient)


def _operand_end(cx: Context, tree: Tree) -> int:
    """How many factors an operator acts on if not on all: those before another derivative, or its bracket."""
    factors, question = tree.parts[0].parts, f"operand of the derivative at {tree.start}"
    chained = next((k for k, factor in enumerate(factors) if k and core(factor).kind == "derivative"), 0)
    if chained:
        return chained - (factors[chained - 1].kind == "times") if cx.choose(question, "part", "all") == "part" else 0
    if factors[0].kind != "group":
        return 0
    likely = factors[0].text == "[" or factors[1].kind == "times"
    return int(cx.is_it(question, "part", "all", likely))


def _implied_variable(cx: Context, tree: Tree) -> Tree:
    r"""The variable of a \nabla with no subscript: the argument of the function that it stands before."""
    operand = unbracketed(tree.parts[0])
    while operand.kind == "derivative":
        operand = operand.parts[0]
    for part in operand.walk():
        for bracket in cx.usage.applied.get(spelling(part, never), ()) if part.kind == "name" else ():
            if bracket.parts[0].kind == "name":
                return bracket.parts[0]
    varied = {part.key: part for part in operand.walk() if part.plain and part.text in cx.usage.varied}
    if cx.lenient and len(varied) == 1:
        return next(iter(varied.values()))
    raise cx.unclear(tree, "cannot tell the variable of this gradient", r"Name it, as in \nabla_x.")
