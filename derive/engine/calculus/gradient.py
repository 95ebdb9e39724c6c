"""From a scalar's differential to its gradient: bring each term to the form tr(G^T dX)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.algebra.terms import flipped, join, rebuilt, split, tidy_product
from derive.engine.sheet import Sheet
from derive.errors import DeriveError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, identity, mul, neg, ones, size, transpose, zero
from derive.expressions.node import Node
from derive.expressions.queries import has_differential
from derive.expressions.shapes import Dim, Shape
from derive.expressions.walk import fresh_index, rename_index, substitute
from derive.latex.printing.write import latex
from derive.rules.matrix.entrywise import NotEntrywiseError, hadamard
from derive.rules.parts import trace
from derive.rules.sums.to_matrices import column_of


class Piece(NamedTuple):
    """The inner product of `weight` with `inner`, which holds dX, under some sums or expectations (outermost first)."""

    weight: Node
    inner: Node
    sums: tuple[Node, ...] = ()

    def summed(self, body: Node) -> Node:
        for binder in reversed(self.sums):
            body = rebuilt(binder, [body, *binder.args[1:]])
        return body

    @property
    def shown(self) -> Node:
        return self.summed(inner_product(self.weight, self.inner))


def inner_product(a: Node, b: Node) -> Node:
    term = split(flipped(a))
    if b.scalar:
        return tidy_product(a, b)
    pair = mul(*term.chain, b) if b.shape[0] != 1 else mul(b, *term.chain)
    return tidy_product(join(term.scale), trace(pair))


def read_gradient(sheet: Sheet, wanted: n.Derivative) -> None:
    pieces = [Piece(ONE, sheet.line)]
    for rule, pieces in _rounds(sheet.line, wanted.variable):
        reason = None
        if rule == "trace-turn":
            matrices = any(1 not in piece.inner.shape for piece in pieces)
            reason = _TURNS if matrices else "a scalar is its own transpose, and can move"
        sheet.advance(add(*(piece.shown for piece in pieces)), rule, reason)
    gradient = add(zero(wanted.shape), *(p.summed(flipped(p.weight) if wanted.flipped else p.weight) for p in pieces))
    sheet.state(wanted)
    sheet.advance(gradient, "read-gradient", _reading(wanted))


_TURNS = r"$\operatorname{tr}(AB) = \operatorname{tr}(BA)$ and $\operatorname{tr}(A^T) = \operatorname{tr}(A)$"


def _reading(wanted: n.Derivative) -> str | None:
    if wanted.variable.shape[1] == 1:
        form = "g" if wanted.flipped else "g^T"
        return rf"$\mathrm{{d}}f = {form} \, \mathrm{{d}}x$ means that the gradient is $g$"
    return r"$\mathrm{d}f = \operatorname{tr}(G \, \mathrm{d}X)$ gives $G$ in this layout" if wanted.flipped else None


def gradient_of(differential: Node, variable: Node) -> Node:
    *_, (_, pieces) = _rounds(differential, variable)
    return add(zero(variable.shape), *(piece.summed(piece.weight) for piece in pieces))


def _rounds(differential: Node, variable: Node) -> Iterator[tuple[str, list[Piece]]]:
    """The pieces after each line of work, with the rule of that line."""
    bare = n.Differential(variable, variable)
    pieces = list(_turned(Piece(ONE, differential)))
    yield "trace-turn", pieces
    while blocked := next((piece for piece in pieces if piece.inner != bare), None):
        kind = type(blocked.inner)
        crossed = [
            q for p in pieces for q in (_across(p, variable) if type(p.inner) is kind and p.inner != bare else [p])
        ]
        yield _CROSSINGS.get(kind, "select"), crossed
        pieces = [turned for piece in crossed for turned in _turned(piece)]
        if pieces != crossed:
            yield "trace-turn", pieces


_CROSSINGS: dict[type[Node], str] = {
    n.Hadamard: "hadamard-across",
    n.Div: "hadamard-across",
    n.Diag: "diag-across",
    n.Kronecker: "kronecker-across",
    n.Vec: "vec-inner",
}


def _turned(piece: Piece) -> Iterator[Piece]:
    """Moves to the weight all that linearity, transposes and turning a trace can move."""
    weight, inner, sums = piece
    kind, args = type(inner), inner.args
    if not has_differential(inner):
        return
    if kind is n.Add:
        for term in args:
            yield from _turned(Piece(weight, term, sums))
    elif kind is n.Neg:
        yield from _turned(Piece(neg(weight), args[0], sums))
    elif kind is n.Transpose:
        yield from _turned(Piece(flipped(weight), args[0], sums))
    elif kind is n.Trace:
        yield from _turned(Piece(mul(weight, identity(args[0].shape[0])), args[0], sums))
    elif isinstance(inner, n.Sum):
        taken = inner.index in weight.symbols or any(inner.index in (*s.args[1:2], *s.symbols) for s in sums)
        binder = rename_index(inner, fresh_index(inner, weight, *sums)) if taken else inner
        yield from _turned(Piece(weight, binder.args[0], (*sums, binder)))
    elif kind is n.Expectation or inner.data == (n.Expectation,):
        yield from _turned(Piece(weight, args[0], (*sums, inner)))
    elif kind is n.Div and args[1].scalar:
        yield from _turned(Piece(join(split(n.Div(weight, args[1]))), args[0], sums))
    elif kind is n.Mul:
        before, held, after = parted(args)
        yield from _turned(Piece(_weight_of_factor(weight, before, held, after), held, sums))
    else:
        yield piece


def parted(operands: tuple[Node, ...]) -> tuple[tuple[Node, ...], Node, tuple[Node, ...]]:
    """Those before the first that holds a differential, that one, and those after it."""
    place = next((k for k, operand in enumerate(operands) if has_differential(operand)), 0)
    return operands[:place], operands[place], operands[place + 1 :]


def _weight_of_factor(weight: Node, before: tuple[Node, ...], factor: Node, after: tuple[Node, ...]) -> Node:
    if factor.scalar:
        return inner_product(weight, mul(*before, *after))
    scalars = [factor for factor in (*before, *after) if factor.scalar]
    left, right = ([flipped(f) for f in reversed(side) if not f.scalar] for side in (before, after))
    term = split(weight)
    return tidy_product(join(term.scale), *scalars, mul(*left, *term.chain, *right))


def _across(piece: Piece, variable: Node) -> Iterator[Piece]:
    """Moves to the weight one operation that needs an identity of its own."""
    weight, inner, sums = piece
    args = inner.args
    before, held, after = parted(args)
    term = split(weight)
    scale, body = join(term.scale), mul(*term.chain)
    if type(inner) is n.Hadamard:
        yield Piece(hadamard(weight, *before, *after), held, sums)
    elif type(inner) is n.Div:
        yield Piece(mul(scale, n.Div(body, args[1])), args[0], sums)
    elif type(inner) is n.Diag:
        yield Piece(mul(scale, n.Diag(body)) if term.chain else weight, args[0], sums)
    elif type(inner) is n.Vec:
        yield Piece(mul(scale, unvec(body, args[0].shape)), args[0], sums)
    elif type(inner) is n.Kronecker:
        yield Piece(mul(scale, _partial_sum(body, args, len(before))), held, sums)
    elif isinstance(inner, n.Block):
        for row, column, cell in ((r, c, cell) for r, cells in enumerate(inner.rows) for c, cell in enumerate(cells)):
            if has_differential(cell):
                left = selector([cells[0].shape[0] for cells in inner.rows], row)
                right = selector([top.shape[1] for top in inner.rows[0]], column)
                yield Piece(mul(scale, mul(transpose(left), body, right)), cell, sums)
    elif isinstance(inner, n.Stack) and inner.arg.scalar and inner.index not in weight.symbols:
        yield Piece(mul(scale, n.Entry(body, inner.index)), inner.arg, (*sums, n.Sum(*args)))
    elif type(inner) is n.Entry:
        yield _of_entry(piece)
    elif type(inner) is n.Differential and type(inner.arg) is type(variable) is n.Member:
        yield _of_member(piece, variable)
    else:
        raise DeriveError(f"the gradient cannot be read off {latex(inner)} in matrix notation")


def kronecker(a: Node, b: Node) -> Node:
    return mul(a, b) if a.scalar or b.scalar else n.Kronecker(a, b)


def unvec(column: Node, shape: Shape) -> Node:
    """The matrix of that shape whose vec is the column."""
    rows, columns = shape
    if type(column) is n.Vec and column.arg.shape == shape:
        return column.arg
    if 1 in shape:
        return column if columns == 1 else flipped(column)
    return mul(kronecker(transpose(n.Vec(identity(columns))), identity(rows)), kronecker(identity(columns), column))


def _partial_sum(weight: Node, operands: tuple[Node, ...], place: int) -> Node:
    """The weight of one operand of a Kronecker product: blocks of the whole weight, summed."""
    other, own = operands[1 - place], operands[place]

    def beside(fixed: Node, mine: Node) -> Node:
        return kronecker(fixed, mine) if place else kronecker(mine, fixed)

    if other.shape[1] == 1:
        return mul(beside(flipped(other), identity(own.shape[0])), weight)
    left = beside(ones((1, other.shape[0])), identity(own.shape[0]))
    right = beside(ones((other.shape[1], 1)), identity(own.shape[1]))
    return mul(left, hadamard(beside(other, ones(own.shape)), weight), right)


def selector(sizes: list[Dim], place: int) -> Node:
    """The tall matrix of blocks that has the identity at one place, and zeros elsewhere."""
    blocks = [[identity(dim) if k == place else zero((dim, sizes[place]))] for k, dim in enumerate(sizes)]
    return n.Block(blocks) if len(blocks) > 1 else blocks[0][0]


def _of_entry(piece: Piece) -> Piece:
    """The weights of all the entries, as a column or a matrix."""
    weight, inner, sums = piece
    array, *indices = inner.args
    dims = array.shape if len(indices) == 2 else [dim for dim in array.shape if dim != 1]
    binder = sums[-1] if sums and len(indices) == 1 else None
    if (
        isinstance(binder, n.Sum)
        and binder.args[1:] == (indices[0], n.Range(ONE, size(dims[0])))
        and binder.index not in array.symbols
    ):
        column, sums = _column(weight, binder.index, dims[0]), sums[:-1]
    else:
        units = [_unit(dim, at, inner) for dim, at in zip(dims, indices, strict=True)]
        column = mul(weight, units[0], *map(transpose, units[1:]))
    return Piece(column if column.shape == array.shape else flipped(column), array, sums)


def _column(entry: Node, index: n.Symbol, length: Dim) -> Node:
    def whole(part: Node) -> Node | None:
        fits = type(part) is n.Entry and part.args[1:] == (index,) and part.arg.shape == (length, 1)
        return part.args[0] if fits and index not in part.args[0].symbols else None

    try:
        return column_of(entry, index, length, whole)
    except NotEntrywiseError:
        return n.Stack(entry, index, n.Range(ONE, size(length)))


def _unit(length: Dim, at: Node, beside: Node) -> Node:
    k = fresh_index(beside)
    if isinstance(length, int) and isinstance(at, n.Number):
        return selector([1] * length, int(at.value) - 1)
    return n.Stack(n.Entry(identity(length), k, at), k, n.Range(ONE, size(length)))


def _of_member(piece: Piece, variable: Node) -> Piece:
    """Of all the members that a sum runs over, only the variable itself changes."""
    weight, inner, sums = piece
    at = dict(zip(inner.args[0].args[1:], variable.args[1:], strict=True))
    bound = {binder.args[1] for binder in sums if not binder.conditions and binder.args[1] in at}
    kept = [binder for binder in sums if bound.isdisjoint(binder.args[1:2])]
    if any(own not in (wanted, *bound) for own, wanted in at.items()) or any(bound & b.domain.symbols for b in kept):
        raise DeriveError(f"whether {latex(inner.args[0])} is {latex(variable)} depends on the indices")
    return Piece(substitute(weight, at), n.Differential(variable, variable), tuple(kept))
