"""What is known of each name at the current place in a document, kept as hints for the reader."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from derive.checking.notes import prose
from derive.checking.notes.conventions import NORMALS, hatted
from derive.checking.notes.dependence import stem_of
from derive.checking.notes.finding import Premise
from derive.checking.notes.names import moment_operand, named
from derive.checking.notes.outline import Outline, Passage
from derive.checking.notes.prose import Description
from derive.errors import DeriveError
from derive.expressions.nodes import Symbol
from derive.latex.scope import Reading, Scope
from derive.latex.syntax import Tree, unbracketed

_INDEPENDENCE = re.compile(r"(?<!linearly )independen(?!t (variable|of ⟦))|uncorrelated|\bi\.?i\.?d\b", re.IGNORECASE)
# Where a document touches on one of these, some symbol may have that structure without a formula that says so.
_TOPICS = {
    "simplex": r"probabilit|one-hot|sums? (up )?to|add up to|weights|proportion|distribution",
    "centred": r"cent(er|re)|zero.mean|mean (of )?zero|standardi[sz]",
    "residual": r"residual|error",
    "binary": r"binary|indicator|bernoulli|one-hot|dummy",
    "orthogonal": r"orthog|orthonorm|eigen|svd|singular value|unit (vector|length|norm)|rotation",
    "idempotent": r"projection|idempotent|hat matrix|residual.forming|centering",
    "diagonal": r"diagonal|commut|eigen|singular value",
}
_DECOMPOSITION = re.compile(r"eigen|spectral|diagonali[sz]|svd|singular.value", re.IGNORECASE)
_BOLD = re.compile(r"^[^_^]*\\(mathbf|boldsymbol|vec)")
_MEMORY = 40  # steps after which a symbol that is used in another shape may just have a new meaning


def kind_of(symbol: Symbol) -> str:
    rows, columns = symbol.shape
    return ("scalar", "row", "vector", "matrix")[2 * (rows != 1) + (columns != 1)]


class Knowledge:
    def __init__(self, outline: Outline, let: Sequence[str]) -> None:
        self.scope = Scope(let, outline.macros, lenient=True)
        self.described: dict[str, Description] = {}  # by a name's key
        self.meanings: dict[str, tuple[str, Tree, Premise]] = {}
        self.random = _random_stems(outline)
        self.independent = bool(_INDEPENDENCE.search(outline.prose)) or any(
            step.relation == "distributed" and step.note.strip() for step, _ in outline.steps
        )
        self._seen: dict[str, tuple[Symbol, int, int]] = {}  # by name: as last read, in which section and step
        self.square: set[str] = set()  # the names that some step or phrase has made square
        self._sources: dict[str, Passage] = {}  # by stem: where it was last given a property
        self._readable: dict[str, bool] = {}
        self.topics = {topic for topic, words in _TOPICS.items() if re.search(words, outline.prose, re.IGNORECASE)}
        self._oblong: dict[str, int] = {}  # by name, the section that gives a matrix two sizes
        self._met: set[str] = set()
        self._settled: set[str] = set()  # arrays in the steps that hold
        self._due: dict[int, list[Description]] = defaultdict(list)
        every = [*prose.descriptions(outline), *_spreads(outline), *_factors(outline)]
        self._shapes: dict[tuple[str, int], set[object]] = defaultdict(set)  # by name and section
        for found in every:
            self._shapes[found.name.key, found.passage.section].update([found.shape] * isinstance(found.shape, tuple))
        for found in sorted(every, key=lambda each: each.passage.number):
            is_first = _subject(found.name).key not in self.described
            if is_first or self.described[_subject(found.name).key].passage.section == found.passage.section:
                self.describe(replace(found, meaning=found.meaning if found.meaning == "function" else ""))
            # "where X is ..." speaks of the display before it, too
            self._due[found.passage.display - (not found.passage.lead.lstrip()[:1].isupper())].append(found)
        self._display = -2
        if r"\sigma" not in self.described:
            self.scope.hint(r"\sigma", None, ["positive"])

    def reach(self, passage: Passage) -> None:
        """Takes in all that is said up to this formula, and just after it."""
        while self._display < passage.display:
            self._display += 1
            for found in self._due.pop(self._display, ()):
                self.describe(found)

    def describe(self, found: Description) -> None:
        name = _subject(found.name)
        earlier = self.described.get(name.key)
        if earlier and (earlier.passage.section == found.passage.section or not found.shape):
            shape = earlier.shape if isinstance(earlier.shape, tuple) and not isinstance(found.shape, tuple) else None
            properties = earlier.properties | found.properties
            found = replace(found, shape=shape or found.shape or earlier.shape, properties=properties)
        self.described[name.key] = found
        shapes = self._shapes[name.key, found.passage.section]
        self._oblong.pop(name.text, None)
        if name.plain and len(shapes) == 1 and isinstance(found.shape, tuple) and len({*found.shape, 1}) == 3:
            self._oblong[name.text] = found.passage.section
        if found.properties - (earlier.properties if earlier else set()):
            self._sources[name.text] = found.passage
        if found.meaning and name.stem.letter not in ("I", "0"):
            self.meanings[name.key] = found.meaning, found.name, Premise("", *place_of(found.passage))
        if "random" in found.properties:
            self.random.add(name.text)
        is_function = found.meaning == "function" or found.name.kind == "mul"
        shape = None if found.name.kind == "mul" and found.shape == "scalar" else found.shape
        properties = found.properties - {"random", "constant"}
        self.scope.hint(name, shape, properties, is_function)
        if (shape or properties) and not name.stem.accents and (estimate := hatted(name)).key not in self.described:
            self.scope.hint(estimate, shape, properties, is_function)

    def learn(self, reading: Reading, section: int, number: int, holds: bool) -> None:
        """Remembers the shapes of a step that made sense."""
        self._met.update(reading.symbols)
        self._settled.update(name for name, symbol in reading.symbols.items() if holds and not symbol.scalar)
        for name, symbol in reading.symbols.items():
            kind, last = kind_of(symbol), self._seen.get(name)
            if kind == "matrix" and symbol.shape[0] == symbol.shape[1]:
                self.square.add(name)
            if "opaque" in symbol.properties or symbol.properties & {"size", "index"} or kind == "scalar":
                self._seen.pop(name, None)
                continue
            self._seen[name] = symbol, section, number
            if not last or kind_of(last[0]) != kind:
                self._hint(symbol, kind, name in reading.functions)

    def _hint(self, symbol: Symbol, kind: str, is_function: bool) -> None:
        try:
            name = self.scope.parse(symbol.name.replace("#", "i"))
        except DeriveError:
            return
        described = self.described.get(name.key)
        if not described or not described.shape:
            shape = "row vector" if kind == "row" else kind
            self.scope.hint(name, shape, symbol.properties - {"random"}, is_function)

    def bent(self, reading: Reading, section: int, number: int) -> list[Symbol]:
        """The symbols that a reading takes in another shape than the steps just before did."""
        found = []
        for name, symbol in reading.symbols.items():
            last = self._seen.get(name)
            if last and name not in reading.functions and number - last[2] < _MEMORY:
                is_sure = (name in self._settled and last[1] == section) or (symbol.scalar and _BOLD.search(name))
                found += [symbol] * bool(is_sure and kind_of(last[0]) != kind_of(symbol))
        return found + self.squeezed(reading, section)

    def squeezed(self, reading: Reading, section: int) -> list[Symbol]:
        """The matrices that a reading makes square, though this section has given them two different sizes."""
        oblong = (symbol for name, symbol in reading.symbols.items() if self._oblong.get(name) == section)
        return [symbol for symbol in oblong if symbol.shape[0] == symbol.shape[1] != 1]

    def where_described(self, symbol: Symbol) -> tuple[int | None, int | None]:
        found = self._sources.get(stem_of(symbol))
        return place_of(found) if found else (None, None)

    def can_read(self, tree: Tree) -> bool:
        """Whether a fact makes sense by itself."""
        if tree.key not in self._readable:
            try:
                self._readable[tree.key] = bool(next(self.scope.readings([tree], 1, passes=3)))
            except DeriveError:
                self._readable[tree.key] = False
        return self._readable[tree.key]

    def note_reading(self, tree: Tree, readable: bool) -> None:
        self._readable[tree.key] = readable

    def has_met(self, symbol: Symbol) -> bool:
        return symbol.name in self._met

    def are_columns(self, names: Iterable[str]) -> bool:
        """Whether earlier steps or words have settled that these are no rows."""
        return all(name in self._settled for name in names)

    def is_array(self, symbol: Symbol) -> bool:
        """Whether there is more than a convention for a symbol's not being a scalar."""
        return symbol.name in self._seen or bool(_BOLD.search(symbol.name))

    def may_be_symmetric(self, symbol: Symbol) -> bool:
        """Whether it is square here and not known to be symmetric, and no step before has had it oblong."""
        was_oblong = symbol.name in self._seen and symbol.name not in self.square
        is_square = symbol.shape[0] == symbol.shape[1] != 1
        return is_square and not was_oblong and not symbol.properties & {"symmetric", "positive definite"}


def place_of(passage: Passage) -> tuple[int, int | None]:
    source = passage.formula.source
    return source.position(passage.formula.start)[0], source.cell


def _subject(side: Tree) -> Tree:
    return side if side.kind == "name" else side.parts[0]


def _spreads(outline: Outline) -> Iterator[Description]:
    """What stands as the covariance of a normal distribution is positive definite."""
    for step, passage in outline.steps:
        for part in step.right.tree.walk() if step.right.tree else ():
            for name, bracket in pairwise(part.parts) if part.kind == "mul" else ():
                if (
                    name.kind == "name"
                    and name.stem.letter in (*NORMALS, r"\mathcal{MN}")
                    and len(bracket.parts) > 1
                    and bracket.kind == "group"
                ):
                    is_matrix_normal = "MN" in name.text
                    for spread in bracket.parts[-2 if is_matrix_normal else -1 :]:
                        yield from _definite(spread, passage)


def _factors(outline: Outline) -> Iterator[Description]:
    """The factors of `A = Q Λ Q^T` or `X = U D V^T`, where the words call that a decomposition."""
    for step, passage in outline.steps:
        value = step.right.tree
        if value and value.kind == "mul" and [part.kind for part in value.parts] == ["name", "name", "transpose"]:
            first, middle, last = value.parts[0], value.parts[1], value.parts[2].parts[0]
            if last.kind == "name" and _DECOMPOSITION.search(passage.before + passage.trail):
                yield Description(middle, passage, "square", {"diagonal"})
                yield Description(last, passage, "square", {"orthogonal"})
                if first.key != last.key:
                    yield Description(first, passage, "matrix", meaning="orthonormal")


def _definite(spread: Tree, passage: Passage) -> Iterator[Description]:
    factors = spread.parts if spread.kind == "mul" else [spread]
    for name in filter(None, map(named, factors)) if len(factors) <= 2 else ():
        if name.stem.letter != "I":
            yield Description(name, passage, properties={"positive definite" if name.stem.capital else "positive"})


def _random_stems(outline: Outline) -> set[str]:
    """What is given a distribution, and each capital whose moment is taken."""
    stems = set()
    for step, _ in outline.steps:
        if step.relation == "distributed" and step.left.tree and (name := named(step.left.tree)):
            stems.add(name.text)
        for part in step.tree.walk() if step.tree else ():
            operand = moment_operand(part)
            if operand and (name := unbracketed(operand)).kind == "name" and name.stem.capital:
                stems.add(name.text)
    return stems
