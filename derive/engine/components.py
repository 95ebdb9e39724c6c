"""An expression at small sizes, entry by entry."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import chain
from typing import Any

from derive import limits
from derive.algebra.canonical import SYMMETRIC
from derive.algebra.indices import collected
from derive.algebra.rational import shortest_fraction
from derive.algebra.signs import properties
from derive.algebra.terms import join, rebuilt, split
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, ZERO, add, mul, neg, number, power, subtract, value_of
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.shapes import Shape, letters, size_of
from derive.expressions.walk import substitute, subterms
from derive.latex.printing.write import latex
from derive.rules.matrix.blocks import as_block
from derive.rules.scalar.brackets import opened_sum

Grid = list[list[Node]]
DEFAULT_SIZE = 2
_SCALAR_PROPERTIES = frozenset({"positive", "nonnegative", "probability", "binary"})


def _map(function: Callable[..., Node], *grids: Grid) -> Grid:
    return [[function(*cells) for cells in zip(*rows, strict=True)] for rows in zip(*grids, strict=True)]


def _turned(grid: Grid) -> Grid:
    return [list(column) for column in zip(*grid, strict=True)]


def _cells(grid: Grid) -> list[Node]:
    """Column by column."""
    return [*chain(*_turned(grid))]


def _product(a: Grid, b: Grid) -> Grid:
    if len(a[0]) != len(b) or len(a) == len(a[0]) == 1 or len(b) == len(b[0]) == 1:
        scalar, other = (a, b) if len(a) == len(a[0]) == 1 else (b, a)
        return _map(lambda cell: mul(scalar[0][0], cell) if scalar is a else mul(cell, scalar[0][0]), other)
    return [[opened_sum(*map(mul, row, column)) for column in _turned(b)] for row in a]


def _minor(grid: Grid, row: int, column: int) -> Node:
    rest = [cells[:column] + cells[column + 1 :] for k, cells in enumerate(grid) if k != row]
    return neg(_determinant(rest)) if (row + column) % 2 else _determinant(rest)


def _determinant(grid: Grid) -> Node:
    return opened_sum(*(mul(cell, _minor(grid, 0, k)) for k, cell in enumerate(grid[0]))) if grid else ONE


class Components:
    """Sizes that are not given are `DEFAULT_SIZE`. A component's subscript has the sample, then the entry."""

    def __init__(self, sizes: Mapping[str, int]) -> None:
        self._sizes = dict(sizes)
        self.names: dict[Node, Grid] = {}

    def _dims(self, shape: Shape) -> tuple[int, int]:
        for letter in (letter for dim in shape for letter in letters(dim)):
            self._sizes.setdefault(letter, DEFAULT_SIZE)
        return size_of(shape[0], self._sizes), size_of(shape[1], self._sizes)

    def _whole(self, node: Node) -> int:
        value = value_of(collected(self.of(node)[0][0]))
        if value is None or value.denominator != 1:
            raise DeriveError(f"the small case needs a whole number for {latex(node)}")
        return int(value)

    def written(self, node: Node) -> Node:
        """The expression as it stands, with sums unrolled and each vector and matrix written out."""
        if isinstance(node, n.Counted) and type(node) is not n.Stack:
            parts = [self.written(part) for part in self._unrolled(node)]
            if isinstance(node, n.Largest | n.Smallest):
                return _extreme(node, parts)
            return add(*parts) if type(node) is n.Sum else mul(*parts)
        if not node.args or isinstance(node, n.Member | n.Apply | n.Entry | n.Stack | n.Indicator | n.Density):
            return as_block(self.of(node))
        args = [self.written(arg) for arg in node.args]
        return args[0] if isinstance(node, n.Diag | n.Vec | n.Trace | n.Det) and args[0].scalar else rebuilt(node, args)

    def _unrolled(self, binder: n.Counted) -> list[Node]:
        parts = []
        for k in range(self._whole(binder.lower), self._whole(binder.upper) + 1):
            body, *conditions = (substitute(arg, {binder.index: number(k)}) for arg in (binder.arg, *binder.conditions))
            parts += [body] if all(map(self._holds, conditions)) else []
        return parts

    def _holds(self, comparison: Node) -> bool:
        gap = self._whole(subtract(*comparison.args))
        return (gap > 0) - (gap < 0) in comparison.sign.gaps

    def _named(self, node: Node) -> Grid:
        (rows, columns), held = self._dims(node.shape), properties(node)

        def component(i: int, j: int) -> Node:
            place = sorted((i, j)) if held & SYMMETRIC else (i, j)
            at = [k + 1 for k, dim in zip(place, node.shape, strict=True) if dim != 1]
            return ZERO if i != j and "diagonal" in held else self._component(node, at)

        return self.names.setdefault(node, [[component(i, j) for j in range(columns)] for i in range(rows)])

    def _component(self, node: Node, at: list[int]) -> Node:
        """A new symbol for one entry."""
        symbol = node if isinstance(node, n.Symbol) else node.args[0]
        assert isinstance(symbol, n.Symbol)
        sample = next((part.args[1:] for part in subterms(node) if type(part) is n.Member), ())
        if not (subscript := "".join(map(str, [*map(self._whole, sample), *at]))):
            return node
        stem = re.sub(r"[_^](\{[(#, )]*\}|#)", "", symbol.name)
        stem = re.sub(r"\\(mathbf|boldsymbol)\{([^{}]*)\}", r"\2", stem)
        name = f"{{{stem}}}_{{{subscript}}}" if "_" in stem else f"{stem}_{{{subscript}}}"
        return n.Symbol(name, properties=symbol.properties & _SCALAR_PROPERTIES, notation=symbol.notation)

    def of(self, node: Node) -> Grid:
        self._dims(node.shape)
        node = node.written_out() if isinstance(node, n.Composite) else node
        if (grid := entries(self, node) if (entries := ENTRIES_OF.get(type(node))) else None) is None:
            raise DeriveError(f"{latex(node)} cannot be written out in components")
        return grid

    def _symbol(self, node: n.Symbol) -> Grid:
        return [[number(self._sizes.setdefault(node.name, DEFAULT_SIZE))]] if node.is_size else self._named(node)

    def _filled(self, node: Node, diagonal: Node, elsewhere: Node) -> Grid:
        rows, columns = self._dims(node.shape)
        return [[diagonal if i == j else elsewhere for j in range(columns)] for i in range(rows)]

    def _each_term(self, binder: n.Counted) -> list[Grid]:
        return [self.of(part) for part in self._unrolled(binder)]

    def _block(self, node: n.Block) -> Grid:
        return [[*chain(*parts)] for cells in node.rows for parts in zip(*map(self.of, cells), strict=True)]

    def _inside(self, part: Node) -> Node:
        """An event or a distribution, in the components of its operands."""
        is_whole = isinstance(part, n.Statement | n.Part)
        return part.rebuild([self._inside(arg) for arg in part.args]) if is_whole else as_block(self.of(part))

    def _indicator(self, node: n.Indicator) -> Grid:
        (event,) = node.args
        if node.scalar:
            return [[n.Indicator(self._inside(event))]]
        return _map(lambda *sides: n.Indicator(event.rebuild(sides)), *map(self.of, event.args))

    def _cases(self, node: n.Cases) -> Grid:
        conditions = [self._inside(condition) for condition in node.args[1::2]]

        def cell(*values: Node) -> Node:
            return n.Cases(*chain(*zip(values, conditions, strict=False)), *values[len(conditions) :])

        return _map(cell, *map(self.of, node.args[::2]))

    def _entry(self, node: n.Entry) -> Grid:
        grid, at = self.of(node.arg), [self._whole(k) - 1 for k in node.args[1:]]
        rows, (i, j) = (grid, at) if len(at) == 2 else ([_cells(grid)], (0, at[0]))
        if not (0 <= i < len(rows) and 0 <= j < len(rows[0])):
            raise DeriveError(f"the small case is too small to have the entry {latex(node)}")
        return [[rows[i][j]]]


def _extreme(node: Node, parts: Sequence[Node]) -> Node:
    if not parts:
        raise DeriveError(f"the small case leaves {latex(node)} nothing to compare")
    return n.Extremum("max" if type(node) is n.Largest else "min", *parts) if parts[1:] else parts[0]


def _cell_by_cell(node: Node, *grids: Grid) -> Grid:
    """A scalar operand goes with each cell."""
    rows, columns = len(grids[0]), len(grids[0][0])
    spread = ([grid[0] * columns] * rows if arg.scalar else grid for grid, arg in zip(grids, node.args, strict=True))
    return _map(lambda *operands: rebuilt(node, operands), *spread)


def _multiplied(node: Node, *grids: Grid) -> Grid:
    matrices = [grid for grid, arg in zip(grids, node.args, strict=True) if not arg.scalar]
    scalars = [grid for grid, arg in zip(grids, node.args, strict=True) if arg.scalar]
    return reduce(_product, [*scalars, *([reduce(_product, matrices)] if matrices else [])])


def _inverse(a: Grid) -> Grid:
    return [[n.Div(_minor(a, j, i), _determinant(a)) for j in range(len(a))] for i in range(len(a))]


def _power(_: Node, base: Grid, exponent: Grid) -> Grid | None:
    if len(base) == 1:
        return [[join(split(power(base[0][0], exponent[0][0])))]]
    k = value_of(exponent[0][0])
    return reduce(_product, [base if k > 0 else _inverse(base)] * abs(int(k))) if k and k.denominator == 1 else None


def _diag(node: n.Diag, a: Grid) -> Grid:
    if node.arg.shape[1] != 1:
        return [[row[k]] for k, row in enumerate(a)]
    return [[row[0] if i == j else ZERO for j in range(len(a))] for i, row in enumerate(a)]


_Writer = Callable[[Components, Any], Grid | None]


def _from_operands(operation: Callable[..., Grid | None]) -> _Writer:
    return lambda components, node: operation(node, *map(components.of, node.args))


ENTRIES_OF: dict[type[Node], _Writer] = {
    n.Symbol: Components._symbol,
    **dict.fromkeys((n.Member, n.Apply), lambda c, node: c._named(node)),
    **dict.fromkeys((n.Number, n.Constant), lambda _, node: [[node]]),
    n.Identity: lambda c, node: c._filled(node, ONE, ZERO),
    n.Zero: lambda c, node: c._filled(node, ZERO, ZERO),
    n.Ones: lambda c, node: c._filled(node, ONE, ONE),
    n.Sum: lambda c, node: _map(opened_sum, c.of(n.Zero(node.shape)), *c._each_term(node)),
    n.Product: lambda c, node: reduce(_product, c._each_term(node), [[ONE]]),
    n.Stack: lambda c, node: [*chain(*c._each_term(node))],
    **dict.fromkeys((n.Largest, n.Smallest), lambda c, x: c.of(_extreme(x, c._unrolled(x)))),
    n.Indicator: Components._indicator,
    n.Cases: Components._cases,
    n.Density: lambda c, node: [[node.rebuild([c._inside(arg) for arg in node.args])]],
    n.Block: Components._block,
    n.Entry: Components._entry,
    n.Add: _from_operands(lambda _, *grids: _map(opened_sum, *grids)),
    n.Mul: _from_operands(_multiplied),
    n.Hadamard: _from_operands(lambda _, *grids: _map(mul, *grids)),
    **dict.fromkeys((n.Neg, n.Call, n.Div, n.Binomial, n.Extremum), _from_operands(_cell_by_cell)),
    n.Pow: _from_operands(_power),
    n.Transpose: _from_operands(lambda _, a: _turned(a)),
    n.Trace: _from_operands(lambda _, a: [[opened_sum(*(row[k] for k, row in enumerate(a)))]]),
    n.Det: _from_operands(lambda _, a: [[_determinant(a)]]),
    n.Inverse: _from_operands(lambda _, a: _inverse(a)),
    n.Norm: _from_operands(lambda _, a: [[n.Call("sqrt", opened_sum(*(power(cell, 2) for cell in _cells(a))))]]),
    n.Diag: _from_operands(_diag),
    n.Vec: _from_operands(lambda _, a: [[cell] for cell in _cells(a)]),
    n.Kronecker: _from_operands(lambda _, a, b: [[mul(x, y) for x in top for y in row] for top in a for row in b]),
}


def is_small(node: Node, largest: int) -> bool:
    """Whether every size in it is a number up to that one."""
    small = all(isinstance(dim, int) and dim <= largest for part in subterms(node) for dim in part.shape)
    return small and not has(node, n.Counted) and not any(symbol.is_size for symbol in node.symbols)


def worked_out(node: Node) -> Node | None:
    """The value, entry by entry, of an expression whose matrices are all small and written out."""
    is_named = has(node, n.Member, n.Apply) or any(not symbol.scalar for symbol in node.symbols)
    if is_named or not has(node, n.Block) or not is_small(node, limits.SMALL_CASE):
        return None
    return as_block(_map(shortest_fraction, Components({}).of(node)))
