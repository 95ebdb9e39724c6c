"""Conversion from and to stock SymPy."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.matrices import expressions as stock
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derive import limits
from derive.errors import DeriveError, LimitError
from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.contraction import as_product
from derive.expressions.functions import FUNCTIONS
from derive.expressions.names import Names
from derive.expressions.node import Node
from derive.expressions.notation import Notation
from derive.expressions.shapes import SCALAR, Dim, Shape, add_dims, monomials, multiply_dims
from derive.expressions.walk import subterms

_FUNCTION_NAMES = {getattr(sympy, f.sympy): name for name, f in FUNCTIONS.items() if f.sympy}
_SIGNS = {"<": "<", ">": ">", "<=": r"\le", ">=": r"\ge", "!=": r"\ne"}


@dataclass
class _StockNotation(Notation):
    """Remembers the user's own symbols and sizes, so that `to_sympy` gives the same ones back."""

    originals: dict[str, Any] = field(default_factory=dict)


def from_sympy(expr: Any) -> Node:
    """A stock expression as shaped nodes. Our own nodes pass through, also inside stock ones."""
    if isinstance(expr, Node):
        return expr
    if isinstance(expr, int | float | Fraction | sympy.MatrixBase):
        expr = sympy.sympify(expr, strict=True)
    if not isinstance(expr, sympy.Basic):
        raise DeriveError(f"expected LaTeX or a SymPy expression, not a {type(expr).__name__}")
    try:
        return _Importer(expr).node(expr)
    except RecursionError:
        raise LimitError("the SymPy expression is nested too deeply") from None


def to_sympy(node: Node) -> Any:
    """The same value in stock SymPy, where a product such as y^T y is the `Trace` of its 1 x 1 matrix."""
    node = from_sympy(node)
    return _Exporter(node).stock(node)


class _Importer:
    def __init__(self, root: Any) -> None:
        self.notation = _StockNotation()
        self.indices = {
            k for entry in root.atoms(sympy.Indexed, MatrixElement) for a in entry.args[1:] for k in a.free_symbols
        }
        binders = root.atoms(sympy.Sum, sympy.Product)
        self.indices |= {limit[0] for binder in binders for limit in binder.limits}
        lengths = [size for matrix in root.atoms(stock.MatrixSymbol, stock.Identity) for size in matrix.shape]
        lengths += [limit[-1] for binder in binders for limit in binder.limits]
        bound = {limit[0] for binder in binders for limit in binder.limits}
        self.sizes = {letter for length in lengths for letter in sympy.sympify(length).free_symbols} - bound
        self.entrywise: dict[Any, Node] = {}  # the variable of each `applyfunc` that is being read

    def tex(self, original: Any, name: str, suffix: str = "") -> str:
        name = name if not isinstance(original, sympy.Dummy) else name.replace("i_", "k_")
        if not re.fullmatch(r"[\w\\{}^*' ]+", name) or name.count("{") != name.count("}"):
            raise DeriveError(f"the SymPy name {name!r} cannot be set as a symbol", hint="Use letters and digits.")
        tex: str = sympy.latex(sympy.Symbol("lambda" if name == "lambda_" else name))
        tex = re.sub(r"^[A-Za-z]{2,}", r"\\mathrm{\g<0>}", tex)
        tex = f"{{{tex}}}{suffix}" if suffix and "_" in tex else tex + suffix
        self.notation.originals[tex] = original
        return tex

    def symbol(self, original: Any, name: str, shape: Shape = SCALAR, suffix: str = "") -> n.Symbol:
        tex = self.tex(original, name, suffix)
        if original in self.sizes or original in self.indices:
            return n.Symbol(tex, SCALAR, ["size" if original in self.sizes else "index"], notation=self.notation)
        signs = [sign for sign in ("positive", "nonnegative") if getattr(original, f"is_{sign}", None) is True]
        return n.Symbol(tex, shape, signs[:1], notation=self.notation)

    def dim(self, size: Any) -> Dim:
        size = sympy.sympify(size, strict=True)
        if size.is_Integer and abs(size) > limits.DECLARED_SIZE:
            raise LimitError(f"the size {size} is past the limit of {limits.DECLARED_SIZE}", hint="Use a symbol.")
        if size.is_Integer or size.is_Symbol:
            return int(size) if size.is_Integer else self.tex(size, size.name)
        if size.is_Add or size.is_Mul:
            return reduce(add_dims if size.is_Add else multiply_dims, map(self.dim, size.args))
        raise DeriveError(f"{size} cannot be the size of a matrix")

    def shape(self, matrix: Any) -> Shape:
        return self.dim(matrix.shape[0]), self.dim(matrix.shape[1])

    def node(self, expr: Any) -> Node:
        match expr:
            case Node():
                return expr
            case sympy.Tuple():
                return sympy.Tuple(*map(self.node, expr))  # type: ignore[no-any-return]
            case sympy.Equality():
                left, right = map(self.node, expr.args)
                return n.Equation(left, build.zero(left.shape) if build.is_zero(right) else right)
            case sympy.core.relational.Relational():
                return n.Comparison(_SIGNS[expr.rel_op], *map(self.node, expr.args))
            case sympy.And() | sympy.Or():
                return (n.System if isinstance(expr, sympy.And) else n.Either)(*map(self.node, expr.args))
            case sympy.Implies():
                return n.Implies(*map(self.node, expr.args))
            case sympy.logic.boolalg.BooleanAtom():
                hint = "Write Eq(left, right, evaluate=False), and check that the two shapes agree."
                raise DeriveError(f"SymPy has already evaluated this statement to {expr}", hint=hint)
            case sympy.Add():
                terms = [self.node(term) for term in (expr.args if expr.is_Matrix else expr.as_ordered_terms())]
                first = next((k for k, term in enumerate(terms) if type(term) is not n.Neg), 0)
                return build.add(*self.broadcast([terms.pop(first), *terms]))
            case sympy.Mul():
                return self.product(expr)
            case sympy.Sum() | sympy.Product():
                return self.binder(expr)
        return self.matrix(expr) if getattr(expr, "is_Matrix", False) else self.scalar(expr)

    def broadcast(self, operands: list[Node]) -> list[Node]:
        """Inside `applyfunc`, a scalar stands for a matrix full of it."""
        shape = next((operand.shape for operand in operands if not operand.scalar), SCALAR)
        if not self.entrywise or shape == SCALAR:
            return operands
        return [build.mul(operand, n.Ones(shape)) if operand.scalar else operand for operand in operands]

    def product(self, expr: Any) -> Node:
        coefficient, rest = expr.as_coeff_Mul() if not expr.is_Matrix else (sympy.S.One, expr)
        scalars = [f for f in sympy.Mul.make_args(rest) if f.is_commutative]
        if expr.is_Matrix:
            scalar, matrices = expr.as_coeff_matrices()
            return build.mul(self.node(scalar), *map(self.node, matrices))
        below = [self.node(1 / f) for f in scalars if f.is_Pow and f.exp.is_negative]
        above = [
            self.node(f) for f in sympy.Mul.make_args(rest) if not (f in scalars and f.is_Pow and f.exp.is_negative)
        ]
        if self.entrywise and len(arrays := [f for f in above if not f.scalar]) > 1:
            above = [*(f for f in above if f.scalar), n.Hadamard(*arrays)]
        if not below:
            return build.mul(self.node(coefficient), *above)
        top, bottom = (self.node(abs(part)) for part in coefficient.as_numer_denom())
        quotient = self.quotient(build.mul(top, *above), build.mul(bottom, *below))
        return n.Neg(quotient) if coefficient < 0 else quotient

    def quotient(self, top: Node, bottom: Node) -> Node:
        return n.Div(build.mul(top, n.Ones(bottom.shape)) if top.scalar and not bottom.scalar else top, bottom)

    def power(self, base: Node, exponent: Any, entrywise: bool) -> Node:
        if exponent.is_Number and abs(exponent) > limits.EXPONENT:
            raise LimitError(f"the exponent {exponent} is past the limit of {limits.EXPONENT}")
        if (entrywise or base.scalar) and exponent.is_negative:
            return self.quotient(build.ONE, self.power(base, -exponent, entrywise))
        if (entrywise or base.scalar) and exponent == sympy.S.Half:
            return n.Call("sqrt", base)
        if entrywise and not base.scalar and exponent != 1:
            whole = exponent.is_Integer and exponent > 1
            logarithm = build.mul(self.node(exponent), n.Call("log", base))
            return n.Hadamard(*[base] * int(exponent)) if whole else n.Call("exp", logarithm)
        return build.power(base, self.node(exponent))

    def binder(self, expr: Any) -> Node:
        if isinstance(expr, sympy.Sum) and (product := as_product(expr)) is not None:
            return self.node(product)
        body = expr.function
        ranges: list[list[Any]] = []
        for index, lower, upper in expr.limits:
            if any(index in entry.free_symbols for entry in body.atoms(MatrixElement)):  # SymPy counts these from 0
                body, lower, upper = body.xreplace({index: index - 1}), lower + 1, upper + 1
                ranges = [[limit[0], *(end.xreplace({index: index - 1}) for end in limit[1:])] for limit in ranges]
            ranges.append([index, lower, upper])
        kind = n.Sum if isinstance(expr, sympy.Sum) else n.Product
        return reduce(lambda inner, limit: kind(inner, *map(self.node, limit)), ranges, self.node(body))

    def scalar(self, expr: Any) -> Node:
        match expr:
            case sympy.Rational():
                return build.number(Fraction(expr.p, expr.q))
            case sympy.Float():
                digits = f"{abs(float(expr)):.15g}"
                size = n.Number(Fraction(digits), None if "e" in digits else digits)
                return n.Neg(size) if expr < 0 else size
            case sympy.NumberSymbol() if expr in (sympy.E, sympy.pi):
                return n.Constant("pi" if expr == sympy.pi else "e")
            case sympy.Symbol() | sympy.Idx() if expr.is_commutative:
                return self.entrywise.get(expr) or self.symbol(expr, expr.name)
            case sympy.Indexed():
                places = ",".join("#" * len(expr.indices))
                family = self.symbol(expr.base, expr.base.name, suffix=f"_{{{places}}}")
                return n.Member(family, *map(self.node, expr.indices))
            case MatrixElement():
                matrix = self.node(expr.parent)
                indices = [self.node(k + 1) for k, size in zip(expr.args[1:], matrix.shape, strict=True) if size != 1]
                return n.Entry(matrix, *indices) if indices else matrix
            case sympy.Pow():
                return self.power(self.node(expr.base), expr.exp, bool(self.entrywise))
            case stock.Trace() | stock.Determinant():
                matrix = self.node(expr.arg)
                return matrix if matrix.scalar else (n.Trace if isinstance(expr, stock.Trace) else n.Det)(matrix)
            case stock.DotProduct():
                left, right = (self.node(v if v.shape[1] == 1 else v.T) for v in expr.args)
                return build.mul(build.transpose(left), right)
            case sympy.binomial():
                return n.Binomial(*map(self.node, expr.args))
            case AppliedUndef():
                return n.Apply(self.symbol(expr.func, expr.func.__name__), *map(self.node, expr.args))
            case sympy.Derivative():
                return reduce(n.Derivative, map(self.node, expr.variables), self.node(expr.expr))
        if type(expr) in _FUNCTION_NAMES and len(expr.args) == 1:
            return n.Call(_FUNCTION_NAMES[type(expr)], self.node(expr.args[0]))
        raise _unsupported(expr)

    def matrix(self, expr: Any) -> Node:
        match expr:
            case stock.MatrixSymbol():
                return self.symbol(expr, expr.name, self.shape(expr))
            case stock.Identity():
                return build.identity(self.shape(expr)[0])
            case stock.OneMatrix() if expr.rows == 1:
                return build.transpose(build.ones(self.shape(expr)[::-1]))
            case stock.ZeroMatrix() | stock.OneMatrix():
                return (build.zero if isinstance(expr, stock.ZeroMatrix) else build.ones)(self.shape(expr))
            case stock.Transpose() | stock.Adjoint():
                return build.transpose(self.node(expr.arg))
            case stock.MatPow() | stock.HadamardPower():
                return self.power(self.node(expr.base), expr.exp, isinstance(expr, stock.HadamardPower))
            case stock.HadamardProduct():
                return n.Hadamard(*map(self.node, expr.args))
            case stock.KroneckerProduct():
                return reduce(n.Kronecker, map(self.node, expr.args))
            case stock.DiagMatrix():
                vector = self.node(expr.args[0])
                return n.Diag(vector if vector.shape[1] == 1 else build.transpose(vector))
            case stock.DiagonalOf():
                return n.Diag(self.node(expr.arg))
            case ElementwiseApplyFunction():
                outer, self.entrywise = self.entrywise, {}
                self.entrywise = {expr.function.variables[0]: self.node(expr.expr)}
                node, self.entrywise = self.node(expr.function.expr), outer
                return build.mul(node, build.ones(self.shape(expr))) if node.scalar else node
            case stock.BlockMatrix() | sympy.MatrixBase() if 0 not in expr.shape:
                self.shape(expr)
                cells = expr.blocks if isinstance(expr, stock.BlockMatrix) else expr
                return n.Block([[self.node(cell) for cell in row] for row in cells.tolist()])
        raise _unsupported(expr)


def _unsupported(expr: Any) -> DeriveError:
    return DeriveError(f"SymPy's {type(expr).__name__} is not supported: {str(expr)[:80]}")


class _Exporter:
    def __init__(self, root: Node) -> None:
        notations = [s.notation for s in subterms(root) if type(s) is n.Symbol]
        self.originals = {
            k: v for each in notations if isinstance(each, _StockNotation) for k, v in each.originals.items()
        }
        self.names = Names()

    def letter(self, name: str, **assumptions: bool) -> Any:
        return self.originals[name] if name in self.originals else sympy.Symbol(self.names[name], **assumptions)

    def dim(self, dim: Dim) -> Any:
        return sum(k * sympy.prod(map(self.letter, names)) for names, k in monomials(dim))

    def matrix(self, node: Node) -> Any:
        value = self.stock(node)
        return sympy.ImmutableMatrix([[value]]) if node.scalar else value

    def stock(self, node: Node) -> Any:
        if isinstance(node, sympy.Tuple):
            return sympy.Tuple(*map(self.stock, node))
        rows, columns = map(self.dim, node.shape)
        match node:
            case n.Symbol() if node.scalar or node.name in self.originals:
                return self.letter(node.name, **dict.fromkeys(node.properties & {"positive", "nonnegative"}, True))
            case n.Symbol():
                return stock.MatrixSymbol(self.names[node.name], rows, columns)
            case n.Member() | n.Apply() if node.scalar and isinstance(head := node.args[0], n.Symbol):
                operands = map(self.stock, node.args[1:])
                if isinstance(node, n.Member):
                    return self.originals.get(head.name, sympy.IndexedBase(self.names[head.name]))[tuple(operands)]
                if not node.primes and all(arg.scalar for arg in node.args):
                    return self.originals.get(head.name, sympy.Function(self.names[head.name]))(*operands)
            case n.Number():
                return sympy.Rational(*node.data)
            case n.Constant():
                return sympy.pi if node.name == "pi" else sympy.E
            case n.Identity():
                return stock.Identity(rows)
            case n.Zero() | n.Ones():
                return (stock.ZeroMatrix if isinstance(node, n.Zero) else stock.OneMatrix)(rows, columns)
            case n.Mul():
                scalar = sympy.prod(self.stock(f) for f in node.args if f.scalar)
                matrices = [self.stock(f) for f in node.args if not f.scalar]
                product = stock.MatMul(*matrices) if len(matrices) > 1 else [*matrices, 1][0]
                return scalar * (stock.Trace(product) if matrices and node.scalar else product)
            case n.Block():
                rows_ = [
                    [self.stock(c) if all(a.scalar for a in node.args) else self.matrix(c) for c in r]
                    for r in node.rows
                ]
                return (sympy.ImmutableMatrix if all(a.scalar for a in node.args) else stock.BlockMatrix)(rows_)
            case n.Kronecker() if not any(arg.scalar for arg in node.args):
                return stock.KroneckerProduct(*map(self.stock, node.args))
            case _ if (value := self.operation(node, [self.stock(arg) for arg in node.args])) is not None:
                return value
        hint = "derive.latex() and lambdify() can still show and compute it."
        raise DeriveError(f"stock SymPy has no form for {node}", hint=hint)

    def operation(self, node: Node, args: list[Any]) -> Any:
        first, scalars = args[0], all(arg.scalar for arg in node.args)
        match node:
            case n.Add():
                return sum(args[1:], first)
            case n.Neg():
                return -first
            case n.Div() if not node.args[1].scalar:
                return stock.HadamardProduct(first, stock.HadamardPower(args[1], -1))
            case n.Div():
                return first / args[1]
            case n.Pow() | n.Inverse():
                return first ** [*args, -1][1]
            case n.Call():
                name = FUNCTIONS[node.name].sympy
                function = getattr(sympy, name) if name else lambda z: 1 / (1 + sympy.exp(-z))
                return function(first) if scalars else first.applyfunc(function)
            case n.Binomial():
                return sympy.binomial(*args)
            case n.Transpose() | n.Trace() | n.Det() | n.Diag() | n.Vec() | n.Entry() if node.args[0].scalar:
                return first
            case n.Transpose():
                return first.T
            case n.Trace() | n.Det():
                return (stock.Trace if isinstance(node, n.Trace) else stock.Determinant)(first)
            case n.Norm():
                return abs(first) if scalars else sympy.sqrt(stock.Trace(first.T * first))
            case n.Hadamard() | n.Kronecker():
                return sympy.prod(args) if scalars or isinstance(node, n.Kronecker) else stock.HadamardProduct(*args)
            case n.Diag():
                return (stock.DiagMatrix if node.shape[1] != 1 else stock.DiagonalOf)(first)
            case n.Softmax() if not scalars:
                grown = first.applyfunc(sympy.exp)
                return grown / stock.Trace(stock.OneMatrix(1, first.shape[0]) * grown)
            case n.Entry():
                place = args[1:] if len(args) == 3 else [args[1], 1] if first.shape[1] == 1 else [1, args[1]]
                return MatrixElement(first, place[0] - 1, place[1] - 1)
            case n.Sum() | n.Product() if len(args) == 4 and scalars:
                return (sympy.Sum if isinstance(node, n.Sum) else sympy.Product)(first, tuple(args[1:]))
            case n.Derivative() if scalars and isinstance(args[1], sympy.Symbol | sympy.Indexed):
                return sympy.Derivative(*args)
            case n.Equation():
                return sympy.Eq(*args, evaluate=False)
            case n.Comparison() if scalars:
                return sympy.Rel(*args, next(key for key, sign in _SIGNS.items() if sign == node.sign))
            case n.System() | n.Either():
                return (sympy.And if isinstance(node, n.System) else sympy.Or)(*args)
            case n.Implies():
                return (sympy.Equivalent if node.both_ways else sympy.Implies)(*args)
        return None
