"""Stock SymPy as shaped nodes. Each node keeps its meaning, or is refused."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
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
from derive.expressions.as_stock import Tuple
from derive.expressions.functions import FUNCTIONS
from derive.expressions.node import Node
from derive.expressions.relations import Sign
from derive.expressions.shapes import SCALAR
from derive.expressions.stock.contraction import as_product
from derive.expressions.stock.incoming_symbols import Symbols

_STATEMENTS = (sympy.core.relational.Relational, sympy.logic.boolalg.BooleanFunction)
_FUNCTION_NAMES = {getattr(sympy, f.sympy): name for name, f in FUNCTIONS.items() if f.sympy}


def from_sympy(expr: Any) -> Node:
    """A stock expression as shaped nodes. Our own nodes pass through."""
    return expr if isinstance(expr, Node) else all_from_sympy([expr])[0]


def all_from_sympy(exprs: Sequence[Any], declared: Iterable[n.Symbol] = ()) -> list[Node]:
    """The parts of one problem, in which a name means one symbol. What is `declared` of a name holds of it too."""
    if all(isinstance(expr, Node) for expr in exprs):
        return list(exprs)
    plain = (int, float, Fraction, sympy.MatrixBase)
    exprs = [sympy.sympify(expr, strict=True) if isinstance(expr, plain) else expr for expr in exprs]
    for expr in exprs:
        if not isinstance(expr, sympy.Basic):
            raise DeriveError(f"expected LaTeX or a SymPy expression, not a {type(expr).__name__}")
    try:
        symbols = Symbols(exprs, declared)
        return [_Importer(symbols, isinstance(expr, _STATEMENTS)).node(expr) for expr in exprs]
    except RecursionError:
        raise LimitError("the SymPy expression is nested too deeply") from None


class _Importer:
    def __init__(self, symbols: Symbols, is_statement: bool) -> None:
        self.symbols, self.is_statement = symbols, is_statement
        self.entrywise: dict[Any, Node] = {}  # the variable of the `applyfunc` that is being read

    def node(self, expr: Any) -> Node:
        match expr:
            case Node():
                return expr
            case sympy.Tuple():
                return Tuple(*map(self.node, expr))
            case sympy.Equality():
                left, right = map(self.node, expr.args)
                return n.Equation(left, build.zero(left.shape) if build.is_zero(right) else right)
            case sympy.core.relational.Relational():
                return n.Comparison(next(sign for sign in Sign if sign.code == expr.rel_op), *map(self.node, expr.args))
            case sympy.And() | sympy.Or():
                return (n.System if isinstance(expr, sympy.And) else n.Either)(*map(self.node, expr.args))
            case sympy.Not():
                return n.Complement(self.node(expr.args[0]))
            case sympy.Implies() | sympy.Equivalent() if len(expr.args) == 2:
                premise, conclusion = map(self.node, expr.args)
                return n.Implies(premise, conclusion, both_ways=isinstance(expr, sympy.Equivalent))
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
            case sympy.Integral() | sympy.Limit() | sympy.Subs() if not self.entrywise:
                return self.analysis(expr)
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
        if getattr(exponent, "is_Matrix", False):
            raise _unsupported(exponent, "as an exponent")
        if (entrywise or base.scalar) and exponent.is_Number and exponent.is_negative:
            return self.quotient(build.ONE, self.power(base, -exponent, entrywise))
        if (entrywise or base.scalar) and exponent == sympy.S.Half:
            return n.Call("sqrt", base)
        times = self.node(exponent)
        if not entrywise or (base.scalar and times.scalar) or exponent == 1:
            return build.power(base, times)
        if (whole := build.value_of(times)) is not None and whole.denominator == 1:
            return n.Hadamard(base, *[base] * int(whole - 1)) if whole > 1 else base if whole else n.Ones(base.shape)
        multiplied = build.mul if base.scalar or times.scalar else n.Hadamard
        return n.Call("exp", multiplied(times, n.Call("log", base)))

    def binder(self, expr: Any) -> Node:
        if isinstance(expr, sympy.Sum) and (product := as_product(expr)) is not None:
            return self.node(product)
        *inner, (index, lower, upper) = expr.limits
        body = expr.func(expr.function, *inner) if inner else expr.function
        if upper == sympy.oo and isinstance(expr, sympy.Sum) and lower.is_integer is not False and lower != -upper:
            ends = self.node(lower), build.INFINITY
            with self.symbols.binding(index) as bound:
                return n.Series(self.node(body), bound, n.Range(*ends))
        if not all(end.is_Integer for end in (lower, upper) if end.is_number):
            raise _unsupported(expr, "between limits that are not whole numbers")
        is_sum = isinstance(expr, sympy.Sum)
        if (upper - lower + 1).is_negative:  # SymPy takes away the terms that lie between the limits
            between = self.node(expr.func(body, (index, upper + 1, lower - 1)))
            return n.Neg(between) if is_sum else build.inverse(between)
        if any(index in k.free_symbols for entry in body.atoms(MatrixElement) for k in entry.args[1:]):
            body, lower, upper = body.subs(index, index - 1), lower + 1, upper + 1  # SymPy counts entries from 0
        ends = self.node(lower), self.node(upper)
        with self.symbols.binding(index) as bound:
            return (n.Sum if is_sum else n.Product)(self.node(body), bound, n.Range(*ends))

    def end(self, expr: Any) -> Node:
        """A limit, which may be infinite."""
        return {sympy.oo: build.INFINITY, -sympy.oo: n.Neg(build.INFINITY)}.get(expr) or self.node(expr)

    def analysis(self, expr: Any) -> Node:
        kind: type[Node]
        if isinstance(expr, sympy.Integral):
            *inner, (variable, *ends) = expr.limits
            body = expr.func(expr.function, *inner) if inner else expr.function
            if not ends:
                return n.Antiderivative(self.node(body), self.node(variable))
            kind, domain = n.Integral, n.Interval(*map(self.end, ends)) if len(ends) == 2 else None
        elif isinstance(expr, sympy.Limit):
            body, variable, target, side = expr.args
            from_side = 0 if target.is_infinite else {"+": 1, "-": -1}.get(str(side), 0)
            kind, domain = n.Limit, n.Target(self.end(target), from_side)
        else:
            body, (variable, *others), (value, *_) = expr.args
            kind, domain = n.Evaluated, None if others else n.Target(self.node(value))
        if domain is None or not variable.is_Symbol:
            raise _unsupported(expr, "of this form")
        is_sequence = kind is n.Limit and variable.is_integer and target.is_infinite
        with self.symbols.binding(variable, ["integer"] if is_sequence else []) as bound:
            return kind(self.node(body), bound, domain)

    def piecewise(self, expr: Any) -> Node:
        parts = [self.node(part) for branch in expr.args for part in branch if part is not sympy.true]
        return n.Indicator(parts[1]) if parts[::2] == [build.ONE, build.ZERO] and len(parts) == 3 else n.Cases(*parts)

    def scalar(self, expr: Any) -> Node:
        match expr:
            case sympy.Rational():
                return build.number(Fraction(expr.p, expr.q))
            case sympy.Float():
                return n.Neg(_decimal(-expr)) if expr < 0 else _decimal(expr)
            case sympy.NumberSymbol() if expr in (sympy.E, sympy.pi):
                return n.Constant("pi" if expr == sympy.pi else "e")
            case sympy.Symbol() | sympy.Idx():
                return self.entrywise.get(expr) or self.symbols.node(expr)
            case sympy.Indexed():
                family = self.symbols.node(expr.base, places=len(expr.indices))
                return n.Member(family, *map(self.node, expr.indices))
            case MatrixElement():
                matrix = self.node(expr.parent)
                places = zip(expr.args[1:], expr.parent.shape, strict=True)
                indices = [self.node(k + 1 + (size if k.is_negative else 0)) for k, size in places if size != 1]
                return n.Entry(matrix, *indices) if indices else matrix
            case sympy.Pow() if expr.base.is_negative and expr.exp.is_integer is False:
                raise DeriveError(f"SymPy's {expr} is not a real number", hint="For the real root, use real_root.")
            case sympy.Pow() if self.is_statement and is_odd_root(*expr.args):  # so it has no value below 0
                return self.power(n.Call("sqrt", self.node(expr.base)), 2 * expr.exp, bool(self.entrywise))
            case sympy.Pow():
                return self.power(self.node(expr.base), expr.exp, bool(self.entrywise) and not expr.base.is_Matrix)
            case stock.Trace() | stock.Determinant():
                matrix = self.node(expr.arg)
                return matrix if matrix.scalar else (n.Trace if isinstance(expr, stock.Trace) else n.Det)(matrix)
            case stock.DotProduct():
                left, right = (self.node(v if v.shape[1] == 1 else v.T) for v in expr.args)
                return build.mul(build.transpose(left), right)
            case AppliedUndef() if not expr.has(*self.entrywise):
                return n.Apply(self.symbols.node(expr.func), *map(self.node, expr.args))
            case sympy.Derivative() if all(count.is_Integer for _, count in expr.variable_count):
                return reduce(_derivative, map(self.node, expr.variables), self.node(expr.expr))
            case sympy.Function() if any(getattr(arg, "is_Matrix", False) and arg.shape != SCALAR for arg in expr.args):
                raise _unsupported(expr, "of a matrix", "For the function of each entry, write A.applyfunc(f).")
            case sympy.binomial() if not expr.has(*self.entrywise):
                return n.Binomial(*map(self.node, expr.args))
            case sympy.beta() if not expr.has(*self.entrywise):
                return n.BetaFunction(self.node(expr.args[0]), self.node(expr.args[-1]))
            case sympy.Piecewise() if not expr.has(*self.entrywise):
                return self.piecewise(expr)
            case sympy.Max() | sympy.Min():
                operands = sorted(expr.args, key=lambda operand: (operand.is_number, sympy.default_sort_key(operand)))
                return n.Extremum(type(expr).__name__.lower(), *self.broadcast([*map(self.node, operands)]))
            case sympy.polygamma() if expr.args[0] in (0, 1):
                return n.Call(("digamma", "trigamma")[expr.args[0]], self.node(expr.args[1]))
            case sympy.loggamma():
                return n.Call("log", n.Call("gamma", self.node(expr.args[0])))
            case sympy.erfc():
                return self.node(expr.rewrite(sympy.erf))
            case sympy.Heaviside():
                return self.node(expr.rewrite(sympy.Piecewise))
        if type(expr) in _FUNCTION_NAMES and len(expr.args) == 1:
            return n.Call(_FUNCTION_NAMES[type(expr)], self.node(expr.args[0]))
        raise _unsupported(expr)

    def matrix(self, expr: Any) -> Node:
        if self.entrywise and expr.has(*self.entrywise):
            raise _unsupported(expr, "as a function of each entry")
        match expr:
            case stock.MatrixSymbol():
                return self.symbols.node(expr)
            case stock.Identity():
                return build.identity(self.symbols.shape(expr)[0])
            case stock.OneMatrix() if expr.rows == 1:
                return build.transpose(build.ones(self.symbols.shape(expr)[::-1]))
            case stock.ZeroMatrix() | stock.OneMatrix():
                return (build.zero if isinstance(expr, stock.ZeroMatrix) else build.ones)(self.symbols.shape(expr))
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
                outer, self.entrywise = self.entrywise, {expr.function.variables[0]: self.node(expr.expr)}
                node, self.entrywise = self.node(expr.function.expr), outer
                return build.mul(node, build.ones(self.symbols.shape(expr))) if node.scalar else node
            case stock.BlockMatrix() | sympy.MatrixBase() if 0 not in expr.shape:
                self.symbols.shape(expr)
                cells = expr.blocks if isinstance(expr, stock.BlockMatrix) else expr
                return n.Block([[self.node(cell) for cell in row] for row in cells.tolist()])
        raise _unsupported(expr)


def is_odd_root(base: Any, exponent: Any) -> bool:
    """Whether it may be an odd root of a negative number, which is real here and complex in SymPy."""
    is_odd = exponent.is_Rational and exponent.q > 1 and exponent.q % 2
    return bool(is_odd and not base.is_Matrix and not base.is_nonnegative)


def _decimal(number: sympy.Float) -> Node:
    """The digits that SymPy prints, which are as many as the number's precision holds."""
    if number and not sympy.Integer(10) ** -limits.EXPONENT < number < sympy.Integer(10) ** limits.EXPONENT:
        raise LimitError(f"the exponent of {number} is past the limit of {limits.EXPONENT}")
    exact = sympy.Rational(number)
    if exact.is_Integer and exact < 2**53:
        return n.Number(exact.p, str(exact))
    digits = sympy.sstr(number, full_prec=False)
    return n.Number(Fraction(digits), None if "e" in digits else digits)


def _derivative(f: Node, variable: Node) -> Node:
    if not (f.scalar or variable.scalar):
        raise DeriveError("SymPy's derivative of one matrix by another is a tensor", hint="Use derive.diff.")
    return n.Derivative(f, variable)


def _unsupported(expr: Any, how: str = "", hint: str | None = None) -> DeriveError:
    return DeriveError(
        f"SymPy's {f'{type(expr).__name__} {how}'.strip()} is not supported: {str(expr)[:80]}", None, hint
    )
