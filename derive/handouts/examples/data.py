"""The symbols of a worked example that need numbers, and those that the teacher gives."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from derive import limits
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.shapes import Dim, letters, size_of
from derive.handouts.examples.arrays import Array, is_whole
from derive.handouts.examples.exact_values import index_of, key_of
from derive.handouts.examples.typed import table_of
from derive.handouts.exercises.tasks import without_spacing
from derive.handouts.source.directives import Instruction
from derive.latex.macros.expansion import Macros
from derive.latex.printing.unicode import to_unicode
from derive.latex.printing.write import latex
from derive.latex.tokens import spell, tokenize


@dataclass(eq=False)
class Datum:
    """A symbol that needs numbers. `written` is how it occurs; a family has `count` members."""

    written: Node
    count: Dim | None = None
    given: list[Array] | None = None  # None stands for each entry that is left to be drawn
    directive: Instruction | None = None

    @property
    def key(self) -> Node:
        return key_of(self.written)

    @property
    def properties(self) -> frozenset[str]:
        symbol = self.written
        while not isinstance(symbol, n.Symbol):
            symbol = symbol.args[0]
        return frozenset() if getattr(self.written, "primes", 0) else symbol.properties

    @property
    def is_fixed(self) -> bool:
        return bool(self.given) and not any(x is None for value in self.given or () for x in value.flat)


def data_in(nodes: Iterable[Node], definitions: Mapping[Node, Node], known: Sequence[Datum] = ()) -> list[Datum]:
    """The symbols that the nodes need, through the definitions too, in order of appearance."""
    found: dict[Node, Datum | None] = {}
    uncounted: dict[Node, Node] = {}
    opened: set[Node] = set()

    def visit(node: Node, counts: Mapping[Node, Node]) -> None:
        if node in definitions:
            if node not in opened:
                opened.add(node)
                visit(definitions[node], {})
        elif isinstance(node, n.Symbol) and not node.is_counter:
            found.setdefault(node, Datum(node))
        elif isinstance(node, n.Member | n.Apply):
            count, key = counts.get(index_of(node) or node), key_of(node)
            dim = count.name if isinstance(count, n.Symbol) else int(count.value) if type(count) is n.Number else None
            found[key] = found.get(key) or (Datum(node, dim) if dim else None)
            uncounted[key if index_of(node) else node] = node
        else:
            inner = {**counts, node.index: node.upper} if isinstance(node, n.Counted) else counts
            for arg in node.args:
                visit(arg, inner)

    for node in nodes:
        visit(node, {})
    found |= {datum.key: datum for datum in known if datum.key in found}
    for key, node in uncounted.items():
        if not found.get(key):
            raise DeriveError(f"{to_unicode(latex(node))} cannot be given numbers")
    return [datum for datum in found.values() if datum]


def take_numbers(
    assignments: Sequence[Instruction], data: Sequence[Datum], size_names: Iterable[str], macros: Macros
) -> dict[str, int]:
    """Enters the teacher's numbers in the data, and gives the sizes that they settle."""
    sizes: dict[str, int] = {}
    named_sizes = {without_spacing(name): name for name in size_names}
    named = {without_spacing(latex(datum.written)): datum for datum in data}
    families = {re.split(r"[_^(]", name)[0]: datum for name, datum in named.items() if datum.count}
    named = families | named
    for assignment in assignments:
        written, _, numbers = assignment.text.partition("=")
        name = without_spacing(spell(macros.expand(tokenize(written), written)))
        if name not in named and name not in named_sizes:
            wanted = ", ".join(to_unicode(latex(datum.written)) for datum in data)
            sizes_wanted = ", ".join(name for name in named_sizes if name[0] != "?")
            raise assignment.error(
                f"the example has no use for {written.strip()}",
                f"It takes {wanted}{' and the sizes ' * bool(sizes_wanted)}{sizes_wanted}.",
            )
        table = table_of(numbers, assignment)
        if table.size > 1 and name in named and named[name].written.scalar and not named[name].count:
            named[name] = families.get(name, named[name])  # the sample, and not the x of its density
        if name in named:
            if named[name].directive:
                raise assignment.error(f"{written.strip()} has been given numbers already")
            named[name].directive = assignment
            settled = list(_entered(named[name], table))
        elif table.size == 1 and is_whole(table[0, 0]) and 1 <= table[0, 0] <= limits.EXAMPLE_SIZE:
            settled = [(named_sizes[name], int(table[0, 0].p))]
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


def _entered(datum: Datum, table: Array) -> Iterator[tuple[Dim, int]]:
    """A column may be typed across. A family has a row for each member."""
    rows, columns = datum.written.shape
    if (datum.written.scalar if datum.count else columns == 1) and len(table) == 1:
        table = table.T
    datum.given = [table] if datum.count is None else [row.reshape(-1, 1) for row in table]
    yield from zip((rows, columns), datum.given[0].shape, strict=True)
    if datum.count:
        yield datum.count, len(table)
