"""What a name is: a symbol, a constant, a size, an index, a member of a family or an entry."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.errors import DeriveError, LimitError
from derive.expressions import build
from derive.expressions.nodes import Constant, Member
from derive.latex.meaning.context import Context
from derive.latex.meaning.declarations import dimension
from derive.latex.meaning.entries import as_entry, entry, index_terms, merged, numbered_entry
from derive.latex.meaning.pending import Pending
from derive.latex.meaning.sizes import LOOSE, ONE, Size
from derive.latex.meaning.symbols import indexing, is_known, leaf, natural_indexing, symbol
from derive.latex.meaning.table import if_lettered, never, spelling, unless_label
from derive.latex.syntax import Tree, spanning

_FILLED = {"I": "I", r"\mathbb{I}": "I", r"\mathrm{Id}": "I", "0": "0", "1": "1", r"\mathbb{1}": "1"}


def _is_defined(cx: Context, name: str) -> bool:
    """A claim that gives a name a plain value is about that name's usual meaning, and does not replace it."""
    equation = cx.usage.defined.get(name)
    is_claim = equation is cx.usage.trees[0] and equation.parts[1].stems <= {"e", r"\pi"} and not cx.lenient
    return bool(equation) and not is_claim


def constant(cx: Context, tree: Tree) -> str | None:
    """The name of the constant that this is, if it is e or pi."""
    name, usage = tree.text, cx.usage
    if not tree.plain or name not in ("e", r"\pi") or is_known(cx, name):
        return None
    if any(held & {"random", "probability", "simplex"} for each, held in usage.implied.get(name, ()) if each.plain):
        return None
    if _is_defined(cx, name) or name in usage.arrays or name in usage.varied or name in usage.bound:
        return None
    is_constant = cx.is_it(f"meaning of {name}", "constant", "symbol", name not in cx.table.declarations)
    return name.lstrip("\\") if is_constant else None


def name(cx: Context, tree: Tree) -> Pending:
    text, usage = tree.text, cx.usage
    if not tree.parts:
        if text in cx.bound:
            return leaf(tree, build.index(text))
        if text in usage.sizes and not _outranks_size(cx, text):
            return leaf(tree, build.size(text))
        if text in usage.indices:
            return leaf(tree, build.index(text))
        if which := constant(cx, tree):
            cx.spell(which, tree.stem.tex)
            return leaf(tree, Constant(which))
        if text in (r"\infty", r"\cdot") and not cx.lenient:
            raise DeriveError(f"cannot work with {text} here", tree.place)
    if tree.stem.letter in _FILLED and not tree.part("tag") and set(tree.stem.accents) <= {r"\vec", r"\underline"}:
        literal = spelling(tree, never)
        is_drawn = any("random" in held for _, held in usage.implied.get(text, ()))  # as an indicator I may be
        is_number = text == "I" and usage.is_of_scalars and not cx.lenient  # a current, or a moment of area
        if (
            not (is_known(cx, literal) or is_drawn or is_number)
            and spelling(tree, if_lettered) not in cx.table.families
        ):
            return filled(cx, tree, _FILLED[tree.stem.letter], tree.stem.tex, tree.items)
    return _scripted(cx, tree) if tree.parts else symbol(cx, tree, never)


def _outranks_size(cx: Context, letter: str) -> bool:
    """Whether a letter that names a size is also declared as something else, as p is in `p: n, probability`."""
    declaration = cx.table.declarations.get(letter)
    if any(name.plain and "random" in held for name, held in cx.usage.implied.get(letter, ())):
        return True
    if not declaration or declaration.soft:
        return letter in cx.table.symbols or letter in cx.usage.varied
    return declaration.shape != (1, 1) or not declaration.properties <= {"positive", "nonnegative"}


def filled(cx: Context, tree: Tree, which: str, tex: str, script: Sequence[Tree] = ()) -> Pending:
    """I, or a vector or matrix of zeros or ones, with the size in its subscript or else from its context."""
    if tex:
        cx.spell(which, tex)
    if len(script) > 1 and ((which == "I" and script[0].key != script[1].key) or script[0].kind == "number"):
        script = [merged(cx, script)]
    stated = _sizes(cx, tree, script)
    if which == "I" and len({size.dim for size in stated}) > 1:
        raise cx.unclear(tree, "an identity matrix is square")
    cx.take(tree)
    rows = stated[0] if stated else cx.open_size(LOOSE)
    if which == "I":
        return Pending(tree, lambda: build.identity(rows.dim), rows, rows)
    columns = stated[1] if len(stated) > 1 else ONE
    make = build.zero if which == "0" else build.ones
    return Pending(tree, lambda: make((rows.dim, columns.dim)), rows, columns)


def _sizes(cx: Context, tree: Tree, script: Sequence[Tree]) -> list[Size]:
    r"""The sizes in a subscript such as `n`, `n, p` or `n \times p`."""
    if len(script) == 1 and script[0].kind == "mul" and (times := script[0].part("times")):
        at = script[0].parts.index(times)
        sides = script[0].parts[:at], script[0].parts[at + 1 :]
        script = [spanning("mul", *side) if len(side) > 1 else side[0] for side in sides]
    try:
        if len(script) > 2:
            raise DeriveError("a shape has at most two sizes")
        return [Size(dimension(item)) for item in script]
    except LimitError:
        raise
    except DeriveError as error:
        raise cx.unclear(tree, error.message) from None


def shaped(cx: Context, tree: Tree) -> Pending:
    r"""A term in the shape that its subscript gives, as in X_{n \times p}."""
    assert tree.sizes
    term, sizes = cx.meanings[tree.kind](cx, tree), _sizes(cx, tree, tree.sizes.parts)
    cx.require(f"give {{}} the shape {' x '.join(str(size.dim) for size in sizes)}", term, sizes[0], sizes[-1])
    return term


def _scripted(cx: Context, tree: Tree) -> Pending:
    is_index = indexing(cx, tree)
    declared = is_index is not None and (is_index is not never or is_known(cx, spelling(tree, never)))
    if not declared and not cx.lenient and tree.parts[-1].key in ("tag#(+)", r"tag#(\dagger)") and tree.stem.capital:
        hint = "Write a pseudo-inverse out, as in (A^T A)^{-1} A^T, or declare this as a matrix of its own."
        raise DeriveError(f"cannot work with {tree.written}", tree.place, hint)
    if not declared and (power := _bracketed_power(cx, tree)):
        return cx.term(power)
    if not declared and _is_kronecker_delta(cx, tree):
        return entry(cx, tree, filled(cx, tree, "I", ""), _two_indices(cx, tree))
    if not declared and (term := as_entry(cx, tree) or _with_one_index(cx, tree)):
        return term
    is_index = is_index or natural_indexing(cx, tree)
    term = member(cx, tree, is_index)
    return term if declared or cx.lenient or any(map(is_index, tree.items)) else numbered_entry(cx, tree, term)


def _bracketed_power(cx: Context, tree: Tree) -> Tree | None:
    """The power that a^{(b + c)} is, where `a` is declared or the bracket holds no index."""
    tag = tree.parts[-1]
    if tag.kind != "tag" or tag.text != "(#)" or tag.parts[0].kind in ("label", "name", "number"):
        return None
    base, exponent = tree.having(*tree.parts[:-1]), tag.parts[0]
    declaration = cx.table.declaration(spelling(base, cx.usage.may_be_index))
    number = declaration and not declaration.soft and not declaration.function and declaration.shape == (1, 1)
    iterate = any(each.text == tree.text and each.part("tag") and each.items[-1].plain for each in cx.usage.scripted)
    if (number and not iterate) or not cx.usage.is_index(exponent):
        return spanning("pow", spanning("group", base, text="("), exponent)
    return None


def _two_indices(cx: Context, tree: Tree) -> Sequence[Tree]:
    """The items of a subscript, where the digits on one side of its comma are one number."""
    script = tree.parts[0]
    cut = script.text.partition(",")[0].count("#")
    sides = (script.parts[:cut], script.parts[cut:]) if script.text.count(",") == 1 else ()
    return [merged(cx, side) if len(side) > 1 else side[0] for side in sides if side] or script.parts


def _is_kronecker_delta(cx: Context, tree: Tree) -> bool:
    if tree.text != r"\delta" or len(tree.parts) != 1 or not any(map(cx.usage.is_index, tree.items)):
        return False
    indices = _two_indices(cx, tree)
    if len(indices) != 2 or not all(index.kind == "number" or cx.usage.is_index(index) for index in indices):
        return False
    return not _is_defined(cx, spelling(tree, never))


def _with_one_index(cx: Context, tree: Tree) -> Pending | None:
    """x_{10} and x_{2k}, where x is a family with one index."""
    script = tree.parts[0]
    if len(script.parts) > 1 and "," not in script.text and script.parts[0].kind == "number":
        single = Tree(script.kind, (merged(cx, script.parts),), script.source, script.start, script.end, "#")
        joined = tree.having(single, *tree.parts[1:])
        key = spelling(joined, unless_label)
        if (key in cx.table.families or key in cx.usage.families or key in cx.table.symbols) and unless_label(
            script.parts[-1]
        ):
            return member(cx, joined, unless_label)
    return None


def member(cx: Context, tree: Tree, is_index: Callable[[Tree], bool], function: bool = False) -> Pending:
    family = symbol(cx, tree, is_index, function)
    cx.take(tree)
    indices = [item for item in tree.items if is_index(item)]
    if not indices:
        return family
    terms = index_terms(cx, indices)
    for k, item in enumerate(indices):
        if item.plain and item.text in cx.bound:
            extent = cx.extents.setdefault(f"{spelling(tree, is_index)} {k}", Size(LOOSE))
            cx.sizes.likely.append((extent, cx.bound[item.text]))
    return family.into(tree, lambda node: Member(node, *[term.build() for term in terms]))
