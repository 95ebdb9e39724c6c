"""Entries of vectors and matrices, and when a name with a subscript is one."""

from __future__ import annotations

from collections.abc import Sequence

from derive.expressions.nodes import Entry
from derive.latex.meaning.context import Context
from derive.latex.meaning.sizes import LOOSE, Size
from derive.latex.meaning.symbols import restyled
from derive.latex.meaning.table import spelling
from derive.latex.meaning.terms import Term, misfit
from derive.latex.syntax import Tree, spanning


def merged(script: Sequence[Tree]) -> Tree:
    """The items of a subscript as one index: 10, or 2k."""
    if len(script) == 1:
        return script[0]
    if all(item.kind == "number" for item in script):
        return Tree("number", (), script[0].source, script[0].start, script[-1].end, "".join(i.text for i in script))
    return spanning("mul", *script)


def index_terms(cx: Context, indices: Sequence[Tree]) -> list[Term]:
    """The indices as terms. A letter in one that names nothing else is an index."""
    for item in indices:
        for part in item.walk():
            if part.plain and part.text not in cx.census.sizes and not cx.census.is_quantity(part.text):
                cx.census.indices.add(part.text)
    return [cx.scalar("take {} as an index", item) for item in indices]


def as_entry(cx: Context, tree: Tree) -> Term | None:
    """x_i as an entry of x, A_{ij} or a_{ij} as one of A, and x_{ij} as one of x_i, where those are in use."""
    script = tree.part("sub")
    if not script or not all(cx.census.may_be_index(item) and item.text != "0" for item in script.parts[-1:]):
        return None
    indices, tags = script.parts, [part for part in tree.parts if part is not script]
    whole = tree.having(*tags)
    candidates = [(whole, indices)] if all(map(cx.census.may_be_index, indices)) else []
    if candidates and not tree.stem.bold:
        candidates.append((restyled(whole, True), indices))
    if candidates and len(indices) == 2 and not tree.stem.capital:
        candidates += [(restyled(whole, bold, upper=True), indices) for bold in (False, True)]
    if len(indices) > 1:
        shorter = tree.having(
            Tree("sub", indices[:-1], script.source, script.start, script.end, script.text[:-1].rstrip(",")), *tags
        )
        candidates += [(shorter, indices[-1:]), (restyled(shorter, True), indices[-1:])]
    for base, taken in candidates:
        if len(taken) <= 2 and _is_array(cx, tree, base, taken):
            return entry(cx, tree, cx.meanings["plain name"](cx, base), taken)
    return None


def _is_array(cx: Context, tree: Tree, base: Tree, indices: Sequence[Tree]) -> bool:
    census, table = cx.census, cx.table
    key = spelling(base, census.may_be_index)
    declaration = table.declarations.get(key) or table.families.get(key, (None,))[-1]
    shape = table.symbols[key].shape if key in table.symbols else declaration and declaration.shape
    certain = key in table.symbols or bool(declaration and not declaration.soft)
    sure_index = all(map(census.is_index, indices)) or all(item.text in census.sizes for item in indices)
    question = f"meaning of {spelling(tree, census.may_be_index)}"
    if shape == (1, 1) or (not certain and key not in census.bare and key not in census.families):
        return False
    if certain and shape:
        if sure_index and base.text == tree.text and not cx.lenient:
            return True
        numbered = all(item.kind == "number" or census.is_index(item) or item.text in census.sizes for item in indices)
        fits = (len(indices) == 1) == (1 in shape) or (1 in shape and indices[0].kind == "number")
        return numbered and fits and cx.choose(question, "entry", "name", always=True) == "entry"
    if not sure_index and spelling(tree, census.may_be_index) not in census.families and not cx.lenient:
        return False
    if key in census.sizes or key in census.indices or (len(indices) == 1 and tree.stem.bold):
        return False
    evident = bool(shape) or base.stem.bold or key in census.arrays or (census.matrices and sure_index)
    likely = (
        (evident or not cx.lenient)
        and (len(indices) == 2) == base.stem.capital
        and (sure_index or not cx.lenient or spelling(tree, census.may_be_index) in census.families)
    )
    return cx.choose(question, *("entry", "member")[:: 1 if likely else -1], always=True) == "entry"


def entry(cx: Context, tree: Tree, base: Term, indices: Sequence[Tree]) -> Term:
    if len(indices) == 2 and base.vector and indices[0].kind == "number":
        indices = [merged(indices)]
    terms = index_terms(cx, indices)
    base.suggest_array()

    def check() -> bool:
        if not base.settled:
            return False
        if base.scalar or base.vector != (len(indices) == 1):
            how = "one index" if len(indices) == 1 else "two indices"
            hint = f"If {tree.written} is a quantity of its own, declare it with `let`."
            raise misfit(f"take with {how} an entry of {{}}", base, hint=hint)
        sizes = [size for size in (base.rows, base.columns) if size.known != 1]
        for item, size in zip(indices, sizes, strict=True):
            if item.kind == "number" and isinstance(size.known, int) and not 0 < float(item.text) <= size.known:
                raise misfit(f"take entry {item.text} of {{}}", base)
        return True

    cx.sizes.when_ready(check)
    for item, sizes in zip(
        indices, [[base.rows], [base.columns]] if len(indices) == 2 else [[base.rows, base.columns]], strict=True
    ):
        if item.plain:
            last = Size(item.text) if item.text in cx.census.sizes else None
            extent = cx.bound.get(item.text) or last or cx.extents.setdefault(f"free {item.text}", Size(LOOSE))
            cx.sizes.likely += [(size, extent) for size in sizes]
    return Term(tree, lambda: Entry(base.build(), *[term.build() for term in terms]))
