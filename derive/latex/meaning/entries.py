"""Entries of vectors and matrices, and when a name with a subscript is one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.expressions.node import Node
from derive.expressions.nodes import Entry, Number
from derive.latex.meaning.context import Context
from derive.latex.meaning.pending import Pending, shape_error
from derive.latex.meaning.sizes import LOOSE, Size
from derive.latex.meaning.symbols import restyled
from derive.latex.meaning.table import never, spelling
from derive.latex.syntax import Tree, letter, spanning


def merged(cx: Context, script: Sequence[Tree]) -> Tree:
    """The items of a subscript as one index: 10, or 2k."""
    if len(script) == 1:
        return script[0]
    if all(item.kind == "number" for item in script):
        cx.take(*script)
        return Tree("number", (), script[0].source, script[0].start, script[-1].end, "".join(i.text for i in script))
    return spanning("mul", *script)


def index_terms(cx: Context, indices: Sequence[Tree]) -> list[Pending]:
    """The indices as terms. A letter in one that names nothing else is an index."""
    for item in indices:
        for part in item.walk():
            if part.plain and part.text not in cx.usage.sizes and not cx.usage.is_quantity(part.text):
                cx.usage.indices.add(part.text)
    return [cx.scalar("take {} as an index", item) for item in indices]


def as_entry(cx: Context, tree: Tree) -> Pending | None:
    """x_i as an entry of x, A_{ij} or a_{ij} as one of A, and x_{ij} as one of x_i, where those are in use."""
    script = tree.part("sub")
    if not script or script.parts[-1].key == "0" or not cx.usage.may_be_index(script.parts[-1]):
        return None
    for base, indices in _wholes(cx, tree, script):
        if _is_entry_of(cx, tree, base, indices):
            return entry(cx, tree, cx.meanings["plain name"](cx, base), indices)
    return None


def numbered_entry(cx: Context, tree: Tree, name: Pending) -> Pending:
    """x_1 is the first entry of x if it proves to be a scalar, and x a vector. So too A_{12} and a_{12}."""
    script = tree.part("sub")
    if not script or any(item.kind != "number" for item in script.parts):
        return name
    wholes = [(spelling(base, never), indices) for base, indices in _wholes(cx, tree, script) if not base.part("sub")]
    wholes = [(key, indices) for key, indices in wholes if key in cx.usage.bare]
    found: list[Node] = []

    def settle() -> None:
        for key, indices in wholes:
            whole = cx.symbols.get(key)
            numbers = [item.text for item in indices]
            numbers = ["".join(numbers)] if whole and 1 in whole.shape and "," not in script.text else numbers
            if name.scalar and whole and not whole.scalar and (1 in whole.shape) == (len(numbers) == 1):
                if not all(number.isdigit() and int(number) for number in numbers):
                    return
                found.append(Entry(whole, *[Number(int(number)) for number in numbers]))
                cx.symbols.pop(spelling(tree, never), None)

    cx.once_solved += [settle] * bool(wholes)
    for key, _ in wholes:  # a variable that occurs only through its entries
        if key in cx.usage.varied and sum(key in each.stems and _has_whole(each, key) for each in cx.usage.trees) == 1:
            cx.term(letter(key, tree)).suggest_array()
    return Pending(tree, lambda: found[0] if found else name.build(), name.rows, name.columns, name.heads)


def _has_whole(tree: Tree, key: str) -> bool:
    return any(part.key == key for part in tree.walk())


def _wholes(cx: Context, tree: Tree, script: Tree) -> Iterator[tuple[Tree, Sequence[Tree]]]:
    """Each name that this might be an entry of, and the indices that would pick it."""
    indices, tags = script.parts, [part for part in tree.parts if part is not script]
    if len(indices) <= 2 and all(map(cx.usage.may_be_index, indices)):
        yield (whole := tree.having(*tags)), indices
        yield restyled(whole, bold=True), indices
        if len(indices) == 2 and not tree.stem.capital:
            yield from ((restyled(whole, bold, upper=True), indices) for bold in (False, True))
    if len(indices) > 1:
        shorter = script.having(*indices[:-1])
        shorter.text = script.text[:-1].rstrip(",")
        yield (member := tree.having(shorter, *tags)), indices[-1:]
        yield restyled(member, bold=True), indices[-1:]


def _is_entry_of(cx: Context, tree: Tree, base: Tree, indices: Sequence[Tree]) -> bool:
    usage, table = cx.usage, cx.table
    key = spelling(base, usage.may_be_index)
    declaration = table.declaration(key)
    shape = table.symbols[key].shape if key in table.symbols else declaration and declaration.shape
    declared = key in table.symbols or bool(declaration and not declaration.soft)
    if shape == (1, 1) or not (declared or key in usage.bare or key in usage.families):
        return False
    counted = [usage.is_index(item) or item.text in usage.sizes for item in indices]
    family = spelling(tree, usage.may_be_index)
    if declared and shape:
        if all(counted) and base.text == tree.text and not cx.lenient:
            return True
        numbered = all(sure or item.kind == "number" for sure, item in zip(counted, indices, strict=True))
        fits = (len(indices) == 1) == (1 in shape) or (1 in shape and indices[0].kind == "number")
        return numbered and fits and cx.is_it(f"meaning of {family}", "entry", "name", True, always=True)
    indexed = all(counted) or family in usage.families
    if key in usage.sizes or key in usage.indices or (len(indices) == 1 and tree.stem.bold):
        return False
    if not indexed and not cx.lenient:
        return False
    array = not cx.lenient or bool(shape) or base.stem.bold or key in usage.arrays or (usage.matrices and all(counted))
    is_drawn = len(indices) == 1 and not cx.lenient and any(each.key == base.key for each in usage.random)
    is_drawn &= all(each.key == base.key for each in usage.random if each.text == base.text)
    likely = indexed and array and (is_drawn or (len(indices) == 2) == base.stem.capital)
    return cx.is_it(f"meaning of {family}", "entry", "member", likely, always=True)


def entry(cx: Context, tree: Tree, base: Pending, indices: Sequence[Tree]) -> Pending:
    if len(indices) == 2 and base.vector and indices[0].kind == "number":
        indices = [merged(cx, indices)]
    terms = index_terms(cx, indices)
    base.suggest_array()

    def check() -> bool:
        if not base.settled:
            return False
        if base.scalar or base.vector != (len(indices) == 1):
            how = "one index" if len(indices) == 1 else "two indices"
            hint = f"If {tree.written} is a quantity of its own, declare it with `let`."
            raise shape_error(f"take with {how} an entry of {{}}", base, hint=hint, usual=len(indices) == 1)
        sizes = [size for size in (base.rows, base.columns) if size.known != 1]
        for item, size in zip(indices, sizes, strict=True):
            if item.kind == "number" and isinstance(size.known, int) and not 0 < float(item.text) <= size.known:
                raise shape_error(f"take entry {item.text} of {{}}", base)
        return True

    cx.sizes.when_ready(check)
    axes = [[base.rows], [base.columns]] if len(indices) == 2 else [[base.rows, base.columns]]
    for item, sizes in zip(indices, axes, strict=False):
        if item.plain:
            last = Size(item.text) if item.text in cx.usage.sizes else None
            extent = cx.bound.get(item.text) or last or cx.extents.setdefault(f"free {item.text}", Size(LOOSE))
            cx.sizes.likely += [(size, extent) for size in sizes]
    return Pending(tree, lambda: Entry(base.build(), *[term.build() for term in terms]))
