"""The numbers of a worked example: those that the teacher gives, and small ones drawn for the rest."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

from derive import limits
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.shapes import Dim, letters, size_of
from derive.handouts.examples.arithmetic import ONE, Array, array, determinant
from derive.handouts.exercises.tasks import squeezed
from derive.handouts.source.directives import Directive
from derive.latex.macros import Macros
from derive.latex.plain import to_unicode
from derive.latex.tokens import spell, tokenize
from derive.latex.write import latex

_ENTRY = re.compile(r"\?|[-+]?(\d{1,9}(\.\d{0,9})?|\.\d{1,9})(/[1-9]\d{0,8})?")
_PROPERTIES: dict[str, Callable[[Array], Any]] = {
    "symmetric": lambda a: (a == a.T).all(),
    "positive definite": lambda a: (a == a.T).all() and all(determinant(a[:k, :k]) > 0 for k in range(1, len(a) + 1)),
    "positive semidefinite": lambda a: (a == a.T).all() and np.linalg.eigvalsh(a.astype(float)).min() > -1e-9,
    "diagonal": lambda a: not (a - np.diag(a.diagonal())).any(),
    "orthogonal": lambda a: (a.T.dot(a) == np.eye(a.shape[1], dtype=int)).all(),
    "invertible": lambda a: determinant(a) != 0,
    "full rank": lambda a: determinant(a.T.dot(a) if len(a) > a.shape[1] else a.dot(a.T)) != 0,
    "positive": lambda a: (a >= 0).all() and a.diagonal().all() and np.count_nonzero(a) in (a.size, min(a.shape)),
    "nonnegative": lambda a: (a >= 0).all(),
    "probability": lambda a: ((a > 0) & (a < 1)).all(),
    "simplex": lambda a: (a > 0).all() and a.sum() == 1,
    "binary": lambda a: ((a == 0) | (a == 1)).all(),
}


@dataclass
class Datum:
    """A symbol that needs numbers. `written` is how it occurs; a family has `count` members."""

    symbol: n.Symbol
    written: Node
    count: Dim | None = None
    given: list[Array] | None = None  # None stands for each entry that is left to be drawn
    directive: Directive | None = None

    @property
    def is_fixed(self) -> bool:
        return bool(self.given) and not any(x is None for value in self.given or () for x in value.flat)

    def draw(self, sizes: Mapping[str, int], random: Random, definite: bool) -> list[Array]:
        rows, columns = (size_of(dim, sizes) for dim in self.symbol.shape)
        properties = self.symbol.properties | ({"positive definite"} if definite and rows == columns > 1 else set())
        if self.given and self.is_fixed:
            return self.given
        count = 1 if self.count is None else size_of(self.count, sizes)
        drawn = [_drawn(rows, columns, properties, random, is_data=columns == 1 < rows * count) for _ in range(count)]
        for given, values in zip(self.given or (), drawn, strict=False):
            values.flat[:] = [
                value if fixed is None else fixed for fixed, value in zip(given.flat, values.flat, strict=True)
            ]
        return drawn

    def lacks(self, values: Sequence[Array]) -> str | None:
        """A declared property that the values do not have."""
        tests = [(name, _PROPERTIES[name]) for name in sorted(self.symbol.properties) if name in _PROPERTIES]
        return next((name for name, test in tests if not all(map(test, values))), None)


def _drawn(rows: int, columns: int, properties: frozenset[str], random: Random, is_data: bool) -> Array:
    """A list of data ranges more widely than the entries of a matrix, which get multiplied together."""

    def entries(least: int, most: int) -> Array:
        return array([[random.randint(least, most) for _ in range(columns)] for _ in range(rows)])

    identity = np.eye(rows, columns, dtype=int)
    if "binary" in properties:
        return entries(0, 1)
    if properties & {"probability", "simplex"}:
        weights = entries(1, 4)
        return array(weights * ONE / (weights.sum() if "simplex" in properties else 5))
    if "orthogonal" in properties:
        return array(identity[random.sample(range(rows), rows)] * ONE)
    if "diagonal" in properties:
        return array(entries(1, 4) * identity)
    if properties & {"symmetric", "positive definite", "positive semidefinite"}:
        upper = np.triu(entries(-1, 2), 1)
        return array(upper + upper.T + entries(1, 3 + rows) * identity)
    if "positive" in properties or (rows == columns == 1 and not is_data):
        return entries(1, 5)
    return entries(0, 7) if is_data else entries(0 if "nonnegative" in properties else -1, 3)


def data_in(nodes: Iterable[Node], definitions: Mapping[Node, Node]) -> list[Datum]:
    """The symbols that the nodes need, through the definitions too, in order of appearance."""
    found: dict[Node, Datum] = {}
    opened: set[Node] = set()

    def visit(node: Node, counts: Mapping[Node, Node]) -> None:
        if node in definitions:
            if node not in opened:
                opened.add(node)
                visit(definitions[node], {})
        elif isinstance(node, n.Symbol) and not node.properties & {"size", "index"}:
            found.setdefault(node, Datum(node, node))
        elif isinstance(node, n.Member | n.Apply):
            member = node.args[1] if type(node) is n.Apply and len(node.args) == 2 else node
            count = counts.get(member.args[1]) if type(member) is n.Member and len(member.args) == 2 else None
            if isinstance(count, n.Symbol | n.Number):
                dim = count.name if isinstance(count, n.Symbol) else int(count.value)
                found.setdefault(node.arg, Datum(node.arg, node, dim))
            elif node.arg not in found:
                raise DeriveError(f"{to_unicode(latex(node))} cannot be given numbers")
        else:
            inner = {**counts, node.index: node.upper} if isinstance(node, n.Binder) else counts
            for arg in node.args:
                visit(arg, inner)

    for node in nodes:
        visit(node, {})
    return list(found.values())


def take_numbers(
    assignments: Sequence[Directive], data: Sequence[Datum], size_names: Iterable[str], macros: Macros
) -> dict[str, int]:
    """Enters the teacher's numbers in the data, and gives the sizes that they settle."""
    sizes: dict[str, int] = {}
    named_sizes = {squeezed(name): name for name in size_names}
    named = {squeezed(latex(datum.written)): datum for datum in data}
    named |= {
        re.split(r"[_^(]", name)[0]: d
        for name, d in named.items()
        if d.count and re.split(r"[_^(]", name)[0] not in named
    }
    for assignment in assignments:
        written, _, numbers = assignment.text.partition("=")
        name = squeezed(spell(macros.expand(tokenize(written), written)))
        if name not in named and name not in named_sizes:
            wanted = ", ".join(to_unicode(latex(datum.written)) for datum in data)
            sizes_wanted = ", ".join(name for name in named_sizes if name[0] != "?")
            raise assignment.error(
                f"the example has no use for {written.strip()}",
                f"It takes {wanted}{' and the sizes ' * bool(sizes_wanted)}{sizes_wanted}.",
            )
        table = _table(numbers, assignment)
        if name in named:
            named[name].directive = assignment
            settled = list(_entered(named[name], table))
        elif table.size == 1 and table[0, 0] in range(1, limits.EXAMPLE_SIZE + 1):
            settled = [(named_sizes[name], int(table[0, 0]))]
        else:
            raise assignment.error(f"a size in an example is a whole number from 1 to {limits.EXAMPLE_SIZE}")
        for dim, size in settled:
            expected = sizes.setdefault(dim, size) if isinstance(dim, str) else dim if isinstance(dim, int) else None
            if expected is None:
                expected = size_of(dim, sizes) if set(letters(dim)) <= set(sizes) else None
            if expected != size:
                what = f"the size {dim}" if isinstance(dim, str) and dim[0] != "?" else "a size"
                raise assignment.error(f"these numbers make {what} {size}, where it is {expected or dim}")
    return sizes


def _table(text: str, assignment: Directive) -> Array:
    """`[1 2; 3 4]`, or a matrix in LaTeX."""
    text = re.sub(r"\\[dt]?frac\s*\{?(\d+)\}?\s*\{?(\d+)\}?", r"\1/\2", text.replace("−", "-"))
    text = re.sub(r"\\(begin|end)\{\w+\}|[\[\]()]", " ", re.sub(r"\\\\|\]\s*,?\s*\[", ";", text))
    rows = [re.findall(r"[^\s,&]+", row) for row in text.split(";") if row.strip()]
    if not rows or not all(_ENTRY.fullmatch(entry) for row in rows for entry in row):
        raise assignment.error("these numbers cannot be read", "Write them as in `X = [1 0; 1 2], y = [3 1/2], c = 2`.")
    if len(set(map(len, rows))) > 1:
        raise assignment.error("these rows differ in length")
    if max(len(rows), len(rows[0])) > limits.EXAMPLE_SIZE:
        raise assignment.error(f"an example has at most {limits.EXAMPLE_SIZE} rows and columns")
    return array([[_number(entry) for entry in row] for row in rows])


def _number(entry: str) -> Any:
    top, _, bottom = entry.partition("/")
    return None if entry == "?" else int(entry) if entry.isdigit() else Fraction(top) / int(bottom or 1)


def _entered(datum: Datum, table: Array) -> Iterator[tuple[Dim, int]]:
    """A column may be typed across. A family has a row for each member."""
    rows, columns = datum.symbol.shape
    if (datum.symbol.scalar if datum.count else columns == 1) and len(table) == 1:
        table = table.T
    datum.given = [table] if datum.count is None else [row.reshape(-1, 1) for row in table]
    yield from zip((rows, columns), datum.given[0].shape, strict=True)
    if datum.count:
        yield datum.count, len(table)
