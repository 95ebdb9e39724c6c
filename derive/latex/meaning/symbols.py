"""Which symbol or family a name spells, by the declarations and by what earlier readings fixed."""

from __future__ import annotations

from collections.abc import Callable

from derive import limits
from derive.errors import LimitError
from derive.expressions.node import Node
from derive.expressions.nodes import Symbol
from derive.latex.meaning.context import Context
from derive.latex.meaning.declarations import Declaration
from derive.latex.meaning.pending import Pending, Unknown
from derive.latex.meaning.sizes import ONE, Size
from derive.latex.meaning.table import if_lettered, never, spelling
from derive.latex.syntax import Tree
from derive.latex.vocabulary import IF_UNDECLARED

_COUNTS = ("N",)  # capitals that are numbers unless their use says otherwise


def leaf(tree: Tree, node: Node) -> Pending:
    rows, columns = node.shape
    return Pending(tree, lambda: node, ONE if rows == 1 else Size(rows), ONE if columns == 1 else Size(columns))


def is_known(cx: Context, name: str) -> bool:
    """Whether a name was declared, or met in an earlier reading."""
    declaration = cx.table.declarations.get(name)
    return name in cx.table.symbols or (declaration is not None and not declaration.soft)


def symbol(cx: Context, tree: Tree, is_index: Callable[[Tree], bool], function: bool = False) -> Pending:
    """The symbol, family or function that a name spells."""
    table = cx.table
    key = spelling(tree, is_index) if tree.parts else tree.text
    declaration = table.declaration(key)
    if cx.lenient and (not declaration or declaration.soft) and (bold := _same_but_for_bold(cx, tree, key, is_index)):
        return symbol(cx, bold, is_index, function)
    if cx.under_moment is None:
        cx.outside_moments.add(key)
    else:
        cx.under_moment.append(key)
    if any(tree.text == each.text and key == spelling(each, is_index) for each in cx.usage.random):
        cx.random.add(key)
    known = cx.symbols.get(key) or table.symbols.get(key)
    implied = _implied(cx, tree, key, is_index, declaration) if tree.text in cx.usage.implied else frozenset[str]()
    if not known and declaration and declaration.complete and declaration.shape:
        if "positive definite" in implied and declaration.shape == (1, 1):
            implied = implied - {"positive definite"} | {"positive"}
        properties = declaration.properties | implied | ({"random"} if key in cx.random else set())
        known = Symbol(key, declaration.shape, properties, spelling(tree, is_index, tex=True), table.notation)
    if known:
        cx.symbols[key] = known
        return leaf(tree, known)
    unknown = cx.unknowns.get(key)
    if not unknown:
        if len(cx.unknowns) >= limits.UNDECLARED:
            raise LimitError(f"there are more than {limits.UNDECLARED} undeclared symbols here", tree.place)
        unknown = cx.unknowns[key] = Unknown(tree, key, spelling(tree, is_index, tex=True), tree.stem.capital)
        unknown.array = tree.stem.bold or r"\vec" in tree.stem.accents or r"\underline" in tree.stem.accents
        unknown.number = function or tree.text in _COUNTS or tree.stem.is_word or r"\mathcal" in tree.text
        unknown.number |= cx.usage.is_of_scalars and not cx.lenient and not declaration
        plain = table.declarations.get(tree.stem._replace(accents=()).name)
        if plain and plain.shape and not tree.part("sub") and r"\bar" not in tree.stem.accents:
            unknown.follows = plain.shape[0] != 1 == plain.shape[1]  # \hat\beta and \beta^* are like \beta
        _describe(cx, unknown, declaration)
        unknown.properties |= implied
    return Pending(tree, lambda: unknown.symbol, unknown.rows, unknown.columns, (unknown,))  # type: ignore[arg-type,return-value]


def _implied(
    cx: Context, tree: Tree, key: str, is_index: Callable[[Tree], bool], declaration: Declaration | None
) -> frozenset[str]:
    """What laws and events say of a name. A declared sign or structure stands in place of one that they suggest."""
    said = (held for name, held in cx.usage.implied[tree.text] if spelling(name, is_index) == key)
    found = frozenset[str]().union(*(held for held in said if not (declaration and IF_UNDECLARED in held)))
    found -= {IF_UNDECLARED}
    return found & {"random", "integer"} if declaration and declaration.properties - {"random", "integer"} else found


def _same_but_for_bold(cx: Context, tree: Tree, key: str, is_index: Callable[[Tree], bool]) -> Tree | None:
    """Authors drop the bold now and then, so a plain letter may be the bold one beside it."""
    if tree.stem.bold or tree.stem._replace(bold=True).name not in cx.usage.letters:
        return None
    other = spelling(bold := restyled(tree, bold=True), is_index)
    used = other in cx.usage.bare or other in cx.usage.families
    return bold if used and cx.is_it(f"{key} and {other}", "same", "differ", False) else None


def restyled(tree: Tree, bold: bool, upper: bool = False) -> Tree:
    letter = tree.stem.letter
    if upper:
        letter = letter.upper() if len(letter) == 1 else letter[:2].upper() + letter[2:]
    other = tree.having(*tree.parts)
    other.stem = tree.stem._replace(letter=letter, bold=bold)
    other.stem = other.stem._replace(tex=other.stem.name)
    other.text = other.stem.name
    return other


def _describe(cx: Context, unknown: Unknown, declaration: Declaration | None) -> None:
    if not declaration:
        return
    unknown.properties, unknown.declared = declaration.properties, not declaration.soft
    if declaration.soft:
        unknown.hint, unknown.square = declaration.shape, declaration.square
    elif declaration.shape:
        unknown.rows = Size(declaration.shape[0])
        unknown.columns = unknown.rows if declaration.square else Size(declaration.shape[1])
        unknown.hint = declaration.shape


def indexing(cx: Context, tree: Tree) -> Callable[[Tree], bool] | None:
    """Which items of a name's scripts are indices, if the name is declared, or known from an earlier reading."""
    if tree.key not in cx.usage.indexings:
        cx.usage.indexings[tree.key] = _indexing(cx, tree)
    return cx.usage.indexings[tree.key]


def _indexing(cx: Context, tree: Tree) -> Callable[[Tree], bool] | None:
    table, usage = cx.table, cx.usage
    literal = spelling(tree, never)
    if literal in table.symbols or (literal in table.declarations and not _declares_family(cx, tree)):
        return never
    for is_index in (usage.may_be_index, usage.is_lettered_index, usage.is_index, usage.can_be_index):
        key = spelling(tree, is_index)
        if key in table.symbols or any(not each.soft for each in table.families.get(key, ())):
            return is_index
    return None


def _declares_family(cx: Context, tree: Tree) -> bool:
    """`x_i: d` declares a family. `S_w: d x d` declares one matrix, unless w is seen to be an index."""
    key = spelling(tree, if_lettered)
    siblings = cx.table.families.get(key, ())
    lettered = [item for each in siblings for item in each.name.items if if_lettered(item)]
    if any(item.text in cx.usage.bound for item in lettered) or key in cx.table.symbols:
        return bool(siblings)
    if len(siblings) == 1 or all(each.soft for each in siblings):
        return bool(siblings) and (key in cx.usage.families or all(map(cx.usage.is_index, lettered)))
    return all(map(cx.usage.is_index, lettered)) and len({(e.shape, e.properties) for e in siblings}) == 1


def natural_indexing(cx: Context, tree: Tree) -> Callable[[Tree], bool]:
    usage = cx.usage
    key = spelling(tree, usage.may_be_index)
    return usage.may_be_index if key in usage.families or key in cx.table.families else usage.is_index


def index_test(cx: Context, name: Tree) -> Callable[[Tree], bool]:
    """Which items of a name's scripts are indices: as it was declared, or else as it is used."""
    return (indexing(cx, name) or natural_indexing(cx, name)) if name.parts else never


def key_of(cx: Context, name: Tree) -> str:
    """The name of the symbol or family."""
    return spelling(name, index_test(cx, name))


def is_declared(cx: Context, name: Tree) -> bool:
    return is_known(cx, key_of(cx, name)) or (bool(name.parts) and indexing(cx, name) not in (None, never))
