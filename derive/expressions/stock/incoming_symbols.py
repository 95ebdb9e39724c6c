"""Stock symbols as ours: distinct ones stay distinct, and each keeps its assumptions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain, count
from typing import Any

import sympy
from sympy.core.facts import InconsistentAssumptions
from sympy.matrices.expressions.matexpr import MatrixElement, MatrixExpr

from derive import limits
from derive.errors import DeriveError, LimitError
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.notation import Notation
from derive.expressions.shapes import SCALAR, Dim, Shape, add_dims, multiply_dims
from derive.expressions.walk import ordered_symbols

SIGNS = ("positive", "negative", "nonnegative", "nonpositive", "nonzero")  # the strongest first
ASSUMPTIONS = frozenset((*SIGNS, "integer"))  # those that are also properties


@dataclass
class StockNotation(Notation):
    """Remembers the user's own symbols and sizes, so that `to_sympy` gives the same ones back."""

    originals: dict[str, Any] = field(default_factory=dict)


def tex_of(name: str) -> str:
    """A stock name as LaTeX."""
    name = re.sub(r"^([A-Za-z]+)_(hat|bar|tilde)(?=_|$)", r"\1\2", "lambda" if name == "lambda_" else name)
    return re.sub(r"^[A-Za-z]{2,}", r"\\mathrm{\g<0>}", sympy.latex(sympy.Symbol(name)))


class Symbols:
    """The symbols of some expressions, of which some may be nodes already."""

    def __init__(self, exprs: Sequence[Any], declared: Iterable[n.Symbol]) -> None:
        exprs = list(_members(exprs))
        self.notation = StockNotation()
        self.declared = {symbol.name: symbol for symbol in declared}
        self.ours = {s.name: s for s in ordered_symbols(*(expr for expr in exprs if isinstance(expr, Node)))}
        self.bound: dict[Any, n.Symbol] = {}
        root = sympy.Tuple(*(expr for expr in exprs if not isinstance(expr, Node)))
        entries, binders = root.atoms(sympy.Indexed, MatrixElement), root.atoms(sympy.Sum, sympy.Product)
        self.indices = sympy.Tuple(*(k for entry in entries for k in entry.args[1:])).free_symbols
        lengths = sympy.Tuple(*(size for matrix in root.atoms(MatrixExpr) for size in matrix.shape)).free_symbols
        ends = sympy.Tuple(*(limit[-1] for binder in binders for limit in binder.limits)).free_symbols
        self.free = root.free_symbols | lengths
        self.sizes = lengths | (ends & self.free)

    def node(self, original: Any, places: int = 0) -> n.Symbol:
        """A symbol, a matrix symbol, a function, or a family with that many indices."""
        if original in self.bound:
            return self.bound[original]
        tex = self._claimed(original, places)
        shape = self.shape(original) if isinstance(original, MatrixExpr) else SCALAR
        held = _properties(original)
        if role := "size" if original in self.sizes else "index" if original in self.indices else None:
            if held & {"negative", "nonpositive"}:
                raise DeriveError(f"{original} counts from 1, and so cannot be assumed {min(held - {'integer'})}")
            held = {role}
        known = self.ours.get(tex) or self.declared.get(tex)
        is_other = known and tex in self.ours and (known.shape != shape or not held <= known.properties | {role})
        if is_other or (known and known.scalar != (shape == SCALAR)):
            raise DeriveError(f"SymPy's {original} has another shape or other assumptions than {known} has here")
        if tex in self.ours:
            return self.ours[tex]
        return n.Symbol(tex, shape, held | known.properties if known and not role else held, notation=self.notation)

    @contextmanager
    def binding(self, index: Any, properties: Sequence[str] = ("index",)) -> Iterator[n.Symbol]:
        """A bound variable, under another letter where its own means something else."""
        outer = self.bound
        others = self.free - ({index} & self.indices - self.sizes)
        taken = {tex_of(s.name) for s in others} | {s.name for s in outer.values()}
        taken |= {name for name, s in self.ours.items() if not s.is_index}
        names = chain([_tex(index)], "ijklm" if "index" in properties else "tuvws", (f"i_{{{k}}}" for k in count(1)))
        name = next(name for name in names if name not in taken and self.notation.originals.get(name, index) == index)
        if name == _tex(index):
            self.notation.originals[name] = index
        self.bound = {**outer, index: n.Symbol(name, SCALAR, properties, notation=self.notation)}
        yield self.bound[index]
        self.bound = outer

    def shape(self, matrix: Any) -> Shape:
        return self._dim(matrix.shape[0]), self._dim(matrix.shape[1])

    def _dim(self, size: Any) -> Dim:
        size = sympy.sympify(size, strict=True)
        if size.is_Integer and abs(size) > limits.DECLARED_SIZE:
            raise LimitError(f"the size {size} is past the limit of {limits.DECLARED_SIZE}", hint="Use a symbol.")
        if size.is_Integer or size.is_Symbol:
            return int(size) if size.is_Integer else self.node(size).name
        if size.is_Add or size.is_Mul:
            return reduce(add_dims if size.is_Add else multiply_dims, map(self._dim, size.args))
        raise DeriveError(f"{size} cannot be the size of a matrix")

    def _claimed(self, original: Any, places: int) -> str:
        """Its LaTeX name, which no other symbol may have, as a reader could not tell the two apart."""
        tex = _tex(original)
        if places:
            tex = (f"{{{tex}}}" if "_" in tex else tex) + f"_{{{','.join('#' * places)}}}"
        if (other := self.notation.originals.setdefault(tex, original)) != original:
            both = f"{sympy.srepr(other)} and {sympy.srepr(original)}"
            raise DeriveError(f"two different SymPy symbols are written alike: {both}", hint="Rename one of them.")
        return tex


def _members(exprs: Iterable[Any]) -> Iterator[Any]:
    for expr in exprs:
        yield from _members(expr) if isinstance(expr, sympy.Tuple) else [expr]


def _tex(original: Any) -> str:
    name = original.name.replace("i_", "k_") if isinstance(original, sympy.Dummy) else original.name
    if not re.fullmatch(r"[\w\\{}^*' ]+", name) or name.count("{") != name.count("}"):
        raise DeriveError(f"the SymPy name {name!r} cannot be set as a symbol", hint="Use letters and digits.")
    return tex_of(name)


def _properties(original: Any) -> set[str]:
    """Those that say all that is assumed of a symbol. One with no assumptions is real, as every value is."""
    if isinstance(original, MatrixExpr | sympy.Idx):
        return set()
    assumed = original.default_assumptions if isinstance(original, sympy.FunctionClass) else original.assumptions0
    facts = {fact: value for fact, value in assumed.items() if value is not None}
    try:
        real = sympy.Dummy(**{"real": not facts.get("complex"), **facts}).assumptions0
    except (InconsistentAssumptions, ValueError):
        real = {}
    if not real.get("real"):
        raise DeriveError(f"SymPy's {original} need not be a real number, and derive knows only those")
    held = {*[sign for sign in SIGNS if real.get(sign)][:1], *(["integer"] if real.get("integer") else [])}
    kept = sympy.Dummy(real=True, **dict.fromkeys(held, True)).assumptions0
    if lost := sorted((not value, fact) for fact, value in real.items() if kept.get(fact) != value):
        hint = f"The assumptions that derive keeps are real, {', '.join(SIGNS)} and integer."
        raise DeriveError(f"the assumption {lost[0][1]}={not lost[0][0]} of {original} cannot be kept", hint=hint)
    return held
