"""Derivatives, differentials, and the three meanings of a prime."""

from __future__ import annotations

from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import (
    Add,
    Apply,
    Derivative,
    Differential,
    Entry,
    Inverse,
    Member,
    Pow,
    Symbol,
    Transpose,
)
from derive.expressions.walk import ordered_symbols, subterms
from derive.latex.declarations import primed
from derive.latex.meaning import names, symbols
from derive.latex.meaning.census import core
from derive.latex.meaning.context import Context
from derive.latex.meaning.products import transposed
from derive.latex.meaning.sizes import Size
from derive.latex.meaning.table import never, spelling
from derive.latex.meaning.terms import Term, misfit
from derive.latex.syntax import Tree, spanning, unbracketed


def derivative(cx: Context, tree: Tree) -> Term:
    above, below = tree.parts
    sign, by_row = tree.text.removesuffix("T"), tree.text.endswith("T")
    if sign == "d" and not tree.tex and (letter := _cancelling_d(cx, tree)):
        return cx.term(spanning("frac", *(spanning("mul", part, letter).having(letter, part) for part in tree.parts)))
    cx.spell("derivative", sign)
    if cx.lenient and tree.tex and above.kind == "mul" and (cut := _operand_end(cx, tree)):
        operand = spanning("mul", *above.parts[:cut]) if cut > 1 else above.parts[0]
        return cx.term(above.having(tree.having(operand, below), *above.parts[cut:]))
    if below.kind == "empty":
        below = _implied_variable(cx, tree)
    function, variable = cx.term(above), cx.term(below)
    if sign == r"\nabla":
        variable.suggest_array()
        function.suggest_number()
    elif above.kind == "name":
        function.suggest_number()
    result = Term(tree, lambda: make(), Size(), Size())

    def other_layout() -> bool:
        return cx.choose("layout", "gradient as its variable", "transposed") == "transposed"

    def flipped() -> bool:
        if function.scalar and not variable.scalar:
            return by_row or (above.kind != "derivative" and other_layout())
        if function.scalar or variable.scalar:
            return False
        return not function.column or (not by_row and above.kind != "derivative" and jacobian_layout())

    def jacobian_layout() -> bool:
        return cx.choose("Jacobian", "m x n", "n x m") == "n x m"

    def decide() -> bool:
        if not (function.settled and variable.settled):
            return False
        rows, columns = (variable.rows, variable.columns) if function.scalar else (function.rows, function.columns)
        if not function.scalar and not variable.scalar:
            if not (function.vector and variable.column):
                hint = "That derivative has more than two indices. Differentiate one entry, or vec of it."
                raise misfit("write as a matrix the derivative of {} by {}", function, variable, hint=hint)
            rows, columns = function.rows if function.column else function.columns, variable.rows
        cx.shaped(tree, result, *((columns, rows) if flipped() else (rows, columns)))
        return True

    def make() -> Node:
        f, x = function.build(), variable.build()
        if type(x.args[0] if type(x) in (Pow, Inverse) else x) not in (Symbol, Member, Entry, Apply):
            hint = r"Differentiate by a symbol, an entry, or a power or inverse of a symbol such as \sigma^2."
            raise cx.unclear(tree, f"cannot differentiate by {below.written}", hint, below)
        return Derivative(build.transpose(f) if f.shape[1] != 1 and not x.scalar else f, x, flipped())

    cx.sizes.when_ready(decide)
    return result


def _cancelling_d(cx: Context, tree: Tree) -> Tree | None:
    """The declared scalar d of a plain fraction da/db, in which nothing makes a depend on b."""
    declaration, (above, below) = cx.table.declarations.get("d"), tree.parts
    if not declaration or declaration.soft or declaration.shape != (1, 1) or r"\mathrm" in tree.written:
        return None
    dependent = below.stems | cx.census.defined.keys() | cx.census.applied.keys() | cx.table.functions
    return None if above.stems & dependent else declaration.name


def _operand_end(cx: Context, tree: Tree) -> int:
    """How many factors an operator acts on if not on all: those before another derivative, or its bracket."""
    factors, question = tree.parts[0].parts, f"operand of the derivative at {tree.start}"
    chained = next((k for k, factor in enumerate(factors) if k and core(factor).kind == "derivative"), 0)
    if chained:
        return chained - (factors[chained - 1].kind == "times") if cx.choose(question, "part", "all") == "part" else 0
    if factors[0].kind != "group":
        return 0
    options = ("part", "all") if factors[0].text == "[" or factors[1].kind == "times" else ("all", "part")
    return int(cx.choose(question, *options) == "part")


def _implied_variable(cx: Context, tree: Tree) -> Tree:
    r"""The variable of a \nabla with no subscript: the argument of the function that it stands before."""
    operand = unbracketed(tree.parts[0])
    while operand.kind == "derivative":
        operand = operand.parts[0]
    for part in operand.walk():
        for bracket in cx.census.applied.get(spelling(part, never), ()) if part.kind == "name" else ():
            if bracket.parts[0].kind == "name":
                return bracket.parts[0]
    if (
        cx.lenient
        and len(varied := {part.key: part for part in operand.walk() if part.plain and part.text in cx.census.varied})
        == 1
    ):
        return next(iter(varied.values()))
    raise cx.unclear(tree, "cannot tell the variable of this gradient", r"Name it, as in \nabla_x.")


def is_differential(cx: Context, factor: Tree) -> bool:
    """Whether this is a plain d that stands for a differential: it is never alone, and acts on more than a letter."""
    census = cx.census
    if factor.text != "d" or not factor.plain or symbols.is_known(cx, "d") or "d" in cx.bound:
        return False
    if any(core(tree).text == "d" or tree.kind == "times" for tree in census.after_d):
        return False
    bare = sum(core(tree).kind in ("name", "group") for tree in census.after_d)
    compound = any(core(tree).kind in ("group", "call", "bars", "norm") for tree in census.after_d)
    evident = (
        len(census.after_d) > 1
        and bare
        and (compound or "d" not in census.sizes)
        and census.lone_d == len(census.after_d)
    )
    return (
        bool(evident)
        and cx.choose("meaning of d", *("differential", "symbol")[:: 1 if compound or cx.lenient else -1]) != "symbol"
    )


def differential(cx: Context, tree: Tree) -> Term:
    """dX is a change in X. d(f) is the change in f when each such X changes."""
    operand = tree.parts[0]
    if operand.kind in ("transpose", "prime") and operand.parts[0].kind == "name":
        return transposed(tree, differential(cx, tree.having(operand.parts[0])))
    term = cx.term(operand)
    census = cx.census
    written = [unbracketed(t) for t in (*census.differentials, *census.after_d)]
    changed = [t.parts[0] if t.kind in ("transpose", "prime") else t for t in written]
    free = {
        t.key: t for t in changed if t.kind == "name" and t.text != "d" and spelling(t, never) not in census.defined
    }
    variables = [cx.term(each) for each in free.values()]

    def make(node: Node) -> Node:
        found = [x for x in (variable.build() for variable in variables) if type(x) is not Apply]
        found = [x for x in found if x.symbols <= node.symbols] or found or _quantities(node)
        if not found or (len(found) > 1 and not variables):
            raise cx.unclear(tree, "cannot tell which symbol changes in this differential")
        changes = [Differential(node, x) for x in found]
        return Add(*changes) if len(changes) > 1 else changes[0]

    return term.into(tree, make)


def _quantities(node: Node) -> list[Node]:
    functions = {part.args[0] for part in subterms(node) if type(part) is Apply}
    return [s for s in ordered_symbols(node) if not s.properties & {"size", "index"} and s not in functions]


def prime(cx: Context, tree: Tree) -> Term:
    """A transpose, or on a scalar a derivative or another name."""
    base = tree.parts[0]
    if variable := _defining_variable(cx, base):
        return derivative(cx, spanning("derivative", base, variable, text="d"))
    if base.kind == "name" and _is_another_name(cx, base):
        return cx.term(primed(base))
    cx.turned.add(base)
    term = cx.term(base)
    if (base.kind == "name" and not _is_applied(cx, base)) or cx.census.matrices:
        term.suggest_array()

    def make() -> Node:
        node = term.build()
        if (
            not node.scalar
            or type(node) in (Symbol, Member)
            or len(base.parts) > 1
            or any(not part.scalar for part in subterms(node))
        ):
            cx.spell("transpose", "'")
            return Transpose(node)
        variables = _quantities(node)
        if len(variables) != 1:
            raise cx.unclear(tree, "cannot tell the variable of this derivative", r"Write \frac{d}{dx}.")
        return Derivative(node, variables[0])

    def check() -> bool:
        if term.scalar and base.kind == "name" and not _is_applied(cx, base):
            raise misfit(
                "transpose {}", term, hint=f"If {tree.written} is a quantity of its own, declare it with `let`."
            )
        return term.settled

    cx.sizes.when_ready(check)
    return Term(tree, make, term.columns, term.rows, term.heads)


def _is_applied(cx: Context, name: Tree) -> bool:
    brackets = cx.census.applied.get(name.key, ())
    return name.key in cx.table.functions or any(b.parts[0].plain and not name.stem.capital for b in brackets)


def _defining_variable(cx: Context, base: Tree) -> Tree | None:
    """The x of y' where the formulas have y = x^2: the one letter in a definition, with no matrix in sight."""
    while base.kind == "prime":
        base = base.parts[0]
    definition = cx.census.defined.get(base.key)
    if (
        not definition
        or definition.parts[0].kind != "name"
        or cx.census.matrices
        or base.key in cx.census.primed_factors
    ):
        return None
    letters = {part.text: part for part in definition.parts[1].walk() if part.plain and not names.constant(cx, part)}
    if len(letters) != 1 or base.key in letters or spelling(primed(base), never) in cx.table.declarations:
        return None
    return next(iter(letters.values()))


def _is_another_name(cx: Context, base: Tree) -> bool:
    key, census = spelling(base, never), cx.census
    if spelling(primed(base), never) in cx.table.declarations or key in census.indices or key in census.sizes:
        return True
    if _is_applied(cx, base):
        return False
    declaration = cx.table.declarations.get(key)
    if declaration and declaration.shape and not declaration.soft:
        return declaration.shape == (1, 1) and not declaration.function
    if key in cx.table.symbols or (base.parts and symbols.indexing(cx, base) not in (None, never)):
        return False
    if key in census.primed_factors and (base.stem.capital or base.stem.bold):
        return False
    alone = key not in census.primed_factors and not (base.stem.capital and census.matrices)
    options = (
        ("name", "transpose")
        if alone and not (declaration and declaration.shape != (1, 1)) and not base.stem.bold
        else ("transpose", "name")
    )
    return cx.choose(f"prime on {key}", *options, always=True) == "name"
