"""A scope: declarations, macros and spellings, under which formulas are read."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from derive.errors import DeriveError, LimitError, ShapeError
from derive.expressions.node import Clash, Node
from derive.expressions.nodes import Symbol
from derive.expressions.notation import Notation
from derive.expressions.shapes import Dim, Shape, letters
from derive.latex.ambiguity import AmbiguityError
from derive.latex.macros.expansion import Macros
from derive.latex.meaning import guesses
from derive.latex.meaning.constructs import MEANINGS
from derive.latex.meaning.context import Context
from derive.latex.meaning.declarations import KINDS, SQUARE_PROPERTIES, Declaration, read_declarations
from derive.latex.meaning.pending import UnusualShapeError
from derive.latex.meaning.sizes import MANY, ONE
from derive.latex.meaning.table import INDEX_LETTERS, NameTable, if_lettered, never, spelling
from derive.latex.meaning.usage import Usage, core
from derive.latex.parsing.parser import parse
from derive.latex.recognition import implied_properties, recognised
from derive.latex.syntax import STATEMENTS, Tree
from derive.latex.tokens import tokenize


@dataclass(frozen=True)
class Reading:
    """One way to understand some formulas."""

    nodes: list[Node]
    symbols: dict[str, Symbol]
    choices: Mapping[str, str]  # the ambiguities that were not settled in the likeliest way
    liberties: frozenset[str]  # what was bent to make it fit, such as "hint" or "broadcast"
    functions: frozenset[str]
    sizes: frozenset[str]
    indices: frozenset[str]
    shrunk: frozenset[str]  # the symbols that are written as arrays, but fit only as scalars


class Scope:
    """Reads LaTeX into nodes. A symbol keeps its shape from one reading to the next.

    A strict scope refuses what it cannot be sure of. A `lenient` one is for other people's notes: it takes
    hints, makes an opaque quantity of what it cannot evaluate, and offers each plausible reading.
    """

    def __init__(
        self,
        let: Iterable[str] | str = (),
        macros: Macros | Mapping[str, str] | str | None = None,
        lenient: bool = False,
    ) -> None:
        self.macros = macros if isinstance(macros, Macros) else Macros(macros or "")
        self.lenient = lenient
        self._table = NameTable()
        for text in [let] if isinstance(let, str) else let:
            self.declare(text)

    def copy(self) -> Scope:
        other = Scope((), self.macros.copy(), self.lenient)
        other._table = self._table.copy()
        return other

    @property
    def notation(self) -> Notation:
        return self._table.notation

    @property
    def declared(self) -> tuple[Symbol, ...]:
        """The symbols whose shapes were declared in full, used or not."""
        table, found = self._table, {}
        for literal, each in table.declarations.items():
            family = spelling(each.name, if_lettered)
            indexed = all(item.text in INDEX_LETTERS for item in each.name.items if if_lettered(item))
            is_index = if_lettered if literal not in table.symbols and (indexed or family in table.symbols) else never
            name, tex = spelling(each.name, is_index), spelling(each.name, is_index, tex=True)
            if each.complete and each.shape and not (name in table.sizes and name not in table.symbols):
                found[name] = table.symbols.get(name) or Symbol(name, each.shape, each.properties, tex, table.notation)
        return tuple(found.values())

    @property
    def inferred(self) -> tuple[Symbol, ...]:
        """The other symbols that have been read."""
        declared = {symbol.name for symbol in self.declared} | self._table.adopted
        return tuple(symbol for name, symbol in self._table.symbols.items() if name not in declared)

    def declare(self, text: str) -> None:
        """Takes in one `let`. It replaces what was known of that name."""
        for declaration in read_declarations(text, self.macros):
            self._enter(declaration)

    def hint(
        self, name: Tree | str, shape: Shape | str | None = None, properties: Iterable[str] = (), function: bool = False
    ) -> None:
        """Suggests a shape, or a kind such as "vector". Unlike a declaration, it gives way to use."""
        tree = self.parse(name.replace("#", "i")) if isinstance(name, str) else name
        if tree.kind != "name":
            return
        held = frozenset(properties)
        square = shape == "square" or (shape in (None, "matrix") and not held.isdisjoint(SQUARE_PROPERTIES))
        sizes = KINDS["square"] if square else KINDS[shape] if isinstance(shape, str) else shape
        sizes = sizes and (_plausible(sizes[0], tree), _plausible(sizes[1], tree))
        earlier = self._table.declarations.get(spelling(tree, never))
        if not earlier or earlier.soft:
            self._enter(Declaration(tree, sizes, held, function, square, soft=True))

    def _enter(self, declaration: Declaration) -> None:
        table, name = self._table, declaration.name
        literal = family = spelling(name, never)
        if name.parts:
            family = spelling(name, if_lettered)
        if family != literal:
            others = [each for each in table.families.get(family, ()) if each.name.key != name.key]
            table.families[family] = (*others, declaration)
        table.declarations[literal] = declaration
        for key in (literal, family):
            table.functions.add(key) if declaration.function else table.functions.discard(key)
            if not declaration.soft:
                table.symbols.pop(key, None)
        if not declaration.soft:
            table.sizes.update(declaration.letters)

    def adopt(self, symbols: Iterable[Symbol]) -> None:
        """Takes in symbols that were made elsewhere, so that their names mean them."""
        table = self._table
        for symbol in symbols:
            if symbol.is_size:
                table.sizes.add(symbol.name)
            elif symbol.is_index:
                table.indices.add(symbol.name)
            else:
                table.symbols[symbol.name] = symbol
                table.adopted.add(symbol.name)
                table.sizes.update(letter for dim in symbol.shape for letter in letters(dim))

    def parse(self, text: str) -> Tree:
        return parse(self.macros.expand(tokenize(text), text), text, self.lenient, self._table.declarations.keys())

    def read(self, text: str) -> Node:
        """An expression or a statement."""
        return self.read_all([text])[0]

    def read_all(self, texts: Iterable[str], variables: Iterable[str] = (), scalar: bool = False) -> list[Node]:
        """A node for each text, then one for each variable, with shapes inferred from them all.

        With `scalar`, the first text must be a scalar, and a variable is a vector where its uses allow.
        """
        trees, unknowns = [self.parse(text) for text in texts], [self.parse(text) for text in variables]
        try:
            reading = next(self._readings(trees, unknowns, scalar, limit=1, passes=8))
        except ShapeError as error:
            used = frozenset().union(*[tree.stems for tree in trees])
            if earlier := [symbol.tex for symbol in self.inferred if symbol.name in used]:
                error.hint = f"Earlier formulas fixed the shape of {', '.join(earlier)}. To change one, declare it."
            if isinstance(error, UnusualShapeError):  # no clash, so no claim is wrong for it
                raise DeriveError(error.message, error.place, error.hint) from None
            raise
        self.accept(reading)
        return reading.nodes

    def readings(self, trees: Sequence[Tree], limit: int = 8, passes: int | None = None) -> Iterator[Reading]:
        """The distinct readings of the trees together, the likeliest first. Raises only if there is none.

        `passes` bounds how many ways to settle the ambiguities are tried.
        """
        return self._readings(trees, (), False, limit, passes or 2 * limit + 6)

    def accept(self, reading: Reading) -> None:
        """Fixes a reading's symbols for those that follow."""
        table = self._table
        table.symbols.update(reading.symbols)
        table.functions |= reading.functions
        table.sizes |= reading.sizes
        table.indices |= reading.indices

    def _readings(
        self, trees: Sequence[Tree], variables: Sequence[Tree], scalar: bool, limit: int, passes: int
    ) -> Iterator[Reading]:
        """Breadth first, so a reading with fewer unlikely choices comes sooner."""
        trees = trees if self.lenient else recognised(trees, variables, self._table)
        usage = Usage([*trees, *variables], self._table, [core(v) for v in variables])
        usage.implied = {} if self.lenient else implied_properties(trees)
        queue: deque[dict[str, str]] = deque([{}])
        tried: set[frozenset[tuple[str, str]]] = set()
        found: list[list[Node]] = []
        failure = None
        for _ in range(passes):
            cx = Context(MEANINGS, usage, self.lenient, queue.popleft())
            try:
                reading = _read(cx, trees, variables, scalar)
            except (LimitError, AmbiguityError):
                raise
            except DeriveError as error:
                failure = failure or error
                cx.give_up()
            else:
                if reading.nodes not in found:
                    found.append(reading.nodes)
                    yield reading
            for question, options in cx.ambiguities.items():
                for option in options[1:] if question not in cx.forced else ():
                    choices = {**cx.forced, question: option}
                    if (key := frozenset(choices.items())) not in tried:
                        tried.add(key)
                        queue.insert(0 if option == "opaque" else len(queue), choices)
            if not queue or len(found) == limit:
                break
        if failure and not found:
            raise failure


def _plausible(dim: Dim, name: Tree) -> Dim:
    """A hinted size, left open if it is "?", or a letter that is unlikely to count anything."""
    return MANY if any(letter[0] in "?\\" or letter == name.text for letter in letters(dim)) else dim


def _read(cx: Context, trees: Sequence[Tree], variables: Sequence[Tree], scalar: bool) -> Reading:
    terms = [cx.term(tree) for tree in (*trees, *variables)]
    if scalar and trees[0].kind not in STATEMENTS:
        cx.require("use {} here: it must be a scalar", terms[0], ONE, ONE)
        for variable in terms[len(trees) :]:
            for unknown in variable.heads:
                unknown.follows = True
    for tree in (*trees, *variables):
        cx.account_for(tree)
    guesses.prefer_coefficients(cx)
    cx.solve()
    if not cx.lenient:
        guesses.refuse_initials(cx)
    if not cx.lenient and not variables:
        guesses.refuse_unlikely_shapes(cx)
    nodes = []
    for term in terms:
        try:
            nodes.append(term.build())
        except Clash as clash:
            raise ShapeError(clash.message, term.tree.place) from None
    cx.account_for_names()
    usage = cx.usage
    dims = {
        letter for each in cx.unknowns.values() for size in (each.rows, each.columns) for letter in letters(size.dim)
    }
    return Reading(
        nodes,
        cx.symbols,
        cx.forced,
        frozenset(cx.liberties),
        frozenset(cx.functions),
        frozenset(usage.sizes) | {letter for letter in dims if letter in "nN"},
        frozenset(usage.bound - usage.sizes),
        frozenset(unknown.name for unknown in guesses.shrunk(cx)),
    )
