"""What a name is: a symbol, a constant, a size, an index, a member of a family or an entry."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.errors import DeriveError
from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import Constant, Entry, Member, Symbol
from derive.latex.declarations import Declaration, dimension
from derive.latex.meaning.context import Context
from derive.latex.meaning.sizes import LOOSE, ONE, Size
from derive.latex.meaning.table import INDEX_LETTERS, if_lettered, items, never, spelling, unless_label
from derive.latex.meaning.terms import Term, Unknown, misfit
from derive.latex.syntax import Tree, spanning

_FILLED = {"I": "I", r"\mathbb{I}": "I", r"\mathrm{Id}": "I", "0": "0", "1": "1", r"\mathbb{1}": "1"}
_COUNTS = ("N",)  # capitals that are numbers unless their use says otherwise


def leaf(tree: Tree, node: Node) -> Term:
    rows, columns = node.shape
    return Term(tree, lambda: node, ONE if rows == 1 else Size(rows), ONE if columns == 1 else Size(columns))


def is_known(cx: Context, name: str) -> bool:
    """Whether a name was declared, or met in an earlier reading."""
    declaration = cx.table.declarations.get(name)
    return name in cx.table.symbols or (declaration is not None and not declaration.soft)


def constant(cx: Context, tree: Tree) -> str | None:
    """ "e" or "pi", if this name is that number."""
    name, census = tree.text, cx.census
    if not tree.plain or name not in ("e", r"\pi") or is_known(cx, name):
        return None
    if name in census.defined or name in census.arrays or name in census.varied or name in census.bound:
        return None
    options = ("symbol", "constant") if name in cx.table.declarations else ("constant", "symbol")
    return name.lstrip("\\") if cx.choose(f"meaning of {name}", *options) == "constant" else None


def name(cx: Context, tree: Tree) -> Term:
    text, census = tree.text, cx.census
    if not tree.parts:
        if text in cx.bound:
            return leaf(tree, build.index(text))
        if text in census.sizes and not _outranks_size(cx, text):
            return leaf(tree, build.size(text))
        if text in census.indices or (text in census.bound and text in INDEX_LETTERS and not census.is_quantity(text)):
            return leaf(tree, build.index(text))
        if which := constant(cx, tree):
            cx.spell(which, tree.stem.tex)
            return leaf(tree, Constant(which))
        if text in (r"\infty", r"\cdot") and not cx.lenient:
            raise DeriveError(f"cannot work with {text} here", tree.place)
    if tree.stem.letter in _FILLED and not tree.part("tag") and set(tree.stem.accents) <= {r"\vec", r"\underline"}:
        literal = spelling(tree, never)
        if (
            not is_known(cx, literal)
            and literal not in census.defined
            and spelling(tree, if_lettered) not in cx.table.families
        ):
            return filled(cx, tree, _FILLED[tree.stem.letter], tree.stem.tex, items(tree))
    return _scripted(cx, tree) if tree.parts else symbol(cx, tree, never)


def _outranks_size(cx: Context, letter: str) -> bool:
    """Whether a letter that names a size is also declared as something else, as p is in `p: n, probability`."""
    declaration = cx.table.declarations.get(letter)
    if not declaration or declaration.soft:
        return letter in cx.table.symbols or letter in cx.census.varied
    return declaration.shape != (1, 1) or not declaration.properties <= {"positive", "nonnegative"}


def filled(cx: Context, tree: Tree, which: str, tex: str, script: Sequence[Tree] = ()) -> Term:
    """I, or a vector or matrix of zeros or ones, with the size in its subscript or else from its context."""
    cx.spell(which, tex)
    if len(script) == 1 and script[0].kind == "mul" and (times := script[0].part("times")):
        at = script[0].parts.index(times)
        script = [spanning("mul", *script[0].parts[:at]), spanning("mul", *script[0].parts[at + 1 :])]
    elif len(script) > 1 and ((which == "I" and script[0].key != script[1].key) or script[0].kind == "number"):
        script = [merged(script)]
    stated = [Size(dimension(item)) for item in script[:2]]
    rows = stated[0] if stated else cx.open_size(LOOSE)
    if which == "I":
        return Term(tree, lambda: build.identity(rows.dim), rows, rows)
    columns = stated[1] if len(stated) > 1 else ONE
    make = build.zero if which == "0" else build.ones
    return Term(tree, lambda: make((rows.dim, columns.dim)), rows, columns)


def merged(script: Sequence[Tree]) -> Tree:
    """The items of a subscript as one index: 10, or 2k."""
    if len(script) == 1:
        return script[0]
    if all(item.kind == "number" for item in script):
        return Tree("number", (), script[0].source, script[0].start, script[-1].end, "".join(i.text for i in script))
    return spanning("mul", *script)


def symbol(cx: Context, tree: Tree, is_index: Callable[[Tree], bool], function: bool = False) -> Term:
    """The symbol, family or function that a name spells."""
    table = cx.table
    key = spelling(tree, is_index) if tree.parts else tree.text
    declaration = table.declarations.get(key) or table.families.get(key, (None,))[-1]
    if cx.lenient and not declaration:
        tree, key, declaration = _same_but_for_bold(cx, tree, key, is_index)
    if cx.under_moment is None:
        cx.outside_moments.add(key)
    else:
        cx.under_moment.append(key)
    if any(tree.text == each.text and key == spelling(each, is_index) for each in cx.census.random):
        cx.random.add(key)
    known = cx.symbols.get(key) or table.symbols.get(key)
    if not known and declaration and declaration.complete and declaration.shape:
        properties = declaration.properties | ({"random"} if key in cx.random else set())
        known = Symbol(key, declaration.shape, properties, spelling(tree, is_index, tex=True), table.notation)
    if known:
        cx.symbols[key] = known
        return leaf(tree, known)
    unknown = cx.unknowns.get(key)
    if not unknown:
        unknown = cx.unknowns[key] = Unknown(key, spelling(tree, is_index, tex=True), tree.stem.capital)
        unknown.array = tree.stem.bold or r"\vec" in tree.stem.accents or r"\underline" in tree.stem.accents
        unknown.number = function or tree.text in _COUNTS or tree.text.startswith((r"\mathrm", r"\text", r"\mathcal"))
        plain = table.declarations.get(tree.stem._replace(accents=()).name)
        if plain and plain.shape and not tree.part("sub") and r"\bar" not in tree.stem.accents:
            unknown.follows = plain.shape[0] != 1 == plain.shape[1]  # \hat\beta and \beta^* are like \beta
        _describe(cx, unknown, declaration)
    return Term(tree, lambda: unknown.symbol, unknown.rows, unknown.columns, (unknown,))  # type: ignore[arg-type,return-value]


def _same_but_for_bold(
    cx: Context, tree: Tree, key: str, is_index: Callable[[Tree], bool]
) -> tuple[Tree, str, Declaration | None]:
    """Authors drop the bold now and then, so a plain letter may be the bold one beside it."""
    if not tree.stem.bold and (bold := restyled(tree, bold=True)).text in cx.census.letters:
        other = spelling(bold, is_index)
        if (other in cx.census.bare or other in cx.census.families) and cx.choose(
            f"{key} and {other}", "differ", "same"
        ) == "same":
            return bold, other, cx.table.declarations.get(other) or cx.table.families.get(other, (None,))[-1]
    return tree, key, None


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
    table, census = cx.table, cx.census
    literal = spelling(tree, never)
    if literal in table.symbols or (literal in table.declarations and not _declares_family(cx, tree)):
        return never
    for is_index in (census.may_be_index, if_lettered, census.is_index, unless_label):
        key = spelling(tree, is_index)
        if key in table.symbols or any(not each.soft for each in table.families.get(key, ())):
            return is_index
    return None


def _declares_family(cx: Context, tree: Tree) -> bool:
    """`x_i: d` declares a family. `S_w: d x d` declares one matrix, unless w is seen to be an index."""
    key = spelling(tree, if_lettered)
    siblings = cx.table.families.get(key, ())
    lettered = [item for each in siblings for item in items(each.name) if if_lettered(item)]
    if any(item.text in cx.census.bound for item in lettered) or key in cx.table.symbols:
        return bool(siblings)
    if len(siblings) == 1 or all(each.soft for each in siblings):
        return bool(siblings) and (key in cx.census.families or all(map(cx.census.is_index, lettered)))
    return all(map(cx.census.is_index, lettered)) and len({(e.shape, e.properties) for e in siblings}) == 1


def natural_indexing(cx: Context, tree: Tree) -> Callable[[Tree], bool]:
    census = cx.census
    key = spelling(tree, census.may_be_index)
    return census.may_be_index if key in census.families or key in cx.table.families else census.is_index


def _scripted(cx: Context, tree: Tree) -> Term:
    is_index = indexing(cx, tree)
    declared = is_index is not None and (is_index is not never or is_known(cx, spelling(tree, never)))
    if not declared and not cx.lenient and tree.parts[-1].key in ("tag#(+)", r"tag#(\dagger)") and tree.stem.capital:
        hint = "Write a pseudo-inverse out, as in (A^T A)^{-1} A^T, or declare this as a matrix of its own."
        raise DeriveError(f"cannot work with {tree.written}", tree.place, hint)
    if not declared and (term := _as_entry(cx, tree) or _with_one_index(cx, tree)):
        return term
    return member(cx, tree, is_index or natural_indexing(cx, tree))


def _with_one_index(cx: Context, tree: Tree) -> Term | None:
    """x_{10} and x_{2k}, where x is a family with one index."""
    script = tree.parts[0]
    if len(script.parts) > 1 and "," not in script.text and script.parts[0].kind == "number":
        single = Tree(script.kind, (merged(script.parts),), script.source, script.start, script.end, "#")
        joined = tree.having(single, *tree.parts[1:])
        key = spelling(joined, unless_label)
        if (key in cx.table.families or key in cx.census.families or key in cx.table.symbols) and unless_label(
            script.parts[-1]
        ):
            return member(cx, joined, unless_label)
    return None


def index_terms(cx: Context, indices: Sequence[Tree]) -> list[Term]:
    """The indices as terms. A letter in one that names nothing else is an index."""
    for item in indices:
        for part in item.walk():
            if part.plain and part.text not in cx.census.sizes and not cx.census.is_quantity(part.text):
                cx.census.indices.add(part.text)
    return [cx.scalar("take {} as an index", item) for item in indices]


def member(cx: Context, tree: Tree, is_index: Callable[[Tree], bool], function: bool = False) -> Term:
    family = symbol(cx, tree, is_index, function)
    indices = [item for item in items(tree) if is_index(item)]
    if not indices:
        return family
    terms = index_terms(cx, indices)
    for k, item in enumerate(indices):
        if item.plain and item.text in cx.bound:
            extent = cx.extents.setdefault(f"{spelling(tree, is_index)} {k}", Size(LOOSE))
            cx.sizes.likely.append((extent, cx.bound[item.text]))
    return family.into(tree, lambda node: Member(node, *[term.build() for term in terms]))


def _as_entry(cx: Context, tree: Tree) -> Term | None:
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
            return entry(cx, tree, name(cx, base), taken)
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
        if item.plain and item.text in cx.bound:
            cx.sizes.likely += [(size, cx.bound[item.text]) for size in sizes]
    return Term(tree, lambda: Entry(base.build(), *[term.build() for term in terms]))
