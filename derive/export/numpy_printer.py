"""Expressions as NumPy code. Rows and columns are both 1-D arrays, and a family has its index axes first."""

from __future__ import annotations

import keyword
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from derive.algebra.indices import collected
from derive.errors import DeriveError
from derive.export.axes import family_axes, whole_range
from derive.export.large_factors import Factors
from derive.export.numpy_helpers import HELPERS
from derive.export.products import grouped, inverted
from derive.export.snippets import ATOM, POWER, PRODUCT, SUM, TEST, UNARY, Snippet, called, joined
from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.functions import FUNCTIONS
from derive.expressions.identifiers import Identifiers
from derive.expressions.node import Node
from derive.expressions.shapes import Dim, Shape, is_anonymous
from derive.expressions.walk import ordered_symbols, subterms
from derive.latex.distributions import density, support_conditions

_RESERVED = [*keyword.kwlist, *HELPERS, "np", "math", "functools", "sum", "len", "range", "int", "abs"]


class _NeedsLoopError(Exception):
    """A sum's term cannot be computed for every index at once."""


def _rank(shape: Shape) -> int:
    return sum(size != 1 for size in shape)


class NumpyPrinter:
    def __init__(self, values: Sequence[Node]) -> None:
        self.symbols = ordered_symbols(*values)
        self.names = Identifiers(_RESERVED)
        for symbol in sorted(self.symbols, key=lambda symbol: symbol.is_size):
            self.names[symbol.name]  # the user's symbols have first claim on their names
        everything = [node for value in values for node in subterms(value)]
        self.functions = {node.arg for node in everything if type(node) is n.Apply}
        self.passed_on = {s for node in everything if type(node) is n.Apply for s in node.symbols}
        self.lengths, self.firsts = family_axes(values)
        self.sizes: dict[str, None] = {}  # the dimension letters that the code uses
        self.each: n.Symbol | None = None  # the index along the first axis, while a sum is being vectorised
        self.count: Dim | None = None  # the size that it runs to

    # The signature

    def _dims(self, symbol: n.Symbol) -> list[Dim | None]:
        lengths = [self.lengths.get((symbol, k)) for k in range(symbol.places)]
        return [*lengths, *(size for size in symbol.shape if size != 1)]

    def array_axes(self) -> dict[str, list[str]]:
        """The sizes along each axis of the parameters that are arrays, unless a user's function takes them."""
        dims = {s.name: self._dims(s) for s in self.symbols if s not in self.passed_on}
        return {self.names[name]: list(map(self._axis, axes)) for name, axes in dims.items() if axes}

    def early_starts(self) -> dict[str, int]:
        """The families whose first member has an index below 1."""
        return {self.names[family.name]: first for (family, _), first in self.firsts.items()}

    def _axis(self, dim: Dim | None) -> str:
        if isinstance(dim, str) and not is_anonymous(dim):
            return self.names[dim]
        return str(dim) if isinstance(dim, int) else "any"

    def parameters(self) -> tuple[list[str], list[str]]:
        """The parameters, and the lines that read sizes from arrays. Call this after `code`."""
        shown: dict[str, str] = {}
        for symbol in reversed([s for s in self.symbols if s not in self.functions]):
            for axis, dim in enumerate(self._dims(symbol)):
                if isinstance(dim, str):
                    name = self.names[symbol.name]
                    shown[dim] = f"{name}.shape[{axis}]" if axis else f"len({name})"
        required = [s.name for s in self.symbols if not s.is_size and s.name not in shown]
        required += [size for size in self.sizes if size not in shown and size not in required]
        written = {s.name for s in self.symbols}
        optional = [size for size in self.sizes if size in shown and size in written]
        lines = []
        for size in filter(shown.__contains__, self.sizes):
            name = self.names[size]
            lines.append(f"{name} = {shown[size]}" + (f" if {name} is None else {name}" if size in optional else ""))
        return [*(self.names[name] for name in required), *(f"{self.names[size]}=None" for size in optional)], lines

    def size(self, dim: Dim) -> str:
        return self.code(build.size(dim)).text

    # Expressions

    def varies(self, node: Node) -> bool:
        return self.each in node.symbols

    def code(self, node: Node) -> Snippet:
        if self.varies(node) and not isinstance(node, _VECTORISED):
            raise _NeedsLoopError
        if isinstance(node, n.Mul | n.Div) and node.scalar and Factors.of(node).count > 1:
            return self.gamma_ratio(node)
        write = CODE.get(type(node))
        if (code := write and write(self, node)) is None:
            raise _no_code(node)
        return code

    def for_one_index(self, node: Node) -> Snippet:
        """The code of an operand that cannot have an axis for the index."""
        if self.varies(node):
            raise _NeedsLoopError
        return self.code(node)

    def symbol(self, node: n.Symbol) -> Snippet:
        if node.is_size or node.name in self.lengths.values():
            self.sizes[node.name] = None
        return Snippet(self.names[node.name])

    def filled(self, node: n.Filled) -> Snippet:
        sizes = ", ".join(self.size(size) for size in node.shape if size != 1)
        return called("np.zeros" if type(node) is n.Zero else "np.ones", f"({sizes})" if "," in sizes else sizes)

    def add(self, node: Node) -> Snippet:
        text = self.code(node.args[0]).text
        for term in node.args[1:]:
            text += f" - {self.code(term.arg).at(PRODUCT)}" if type(term) is n.Neg else f" + {self.code(term).text}"
        return Snippet(text, SUM)

    def neg(self, node: n.Neg) -> Snippet:
        inner = self.code(node.arg)
        return Snippet(f"-{inner.at(PRODUCT)}", PRODUCT if inner.binding == PRODUCT else UNARY)

    def entrywise(self, node: Node) -> Snippet:
        return joined("/" if type(node) is n.Div else "*", [self.spread(arg, node) for arg in node.args])

    def power(self, node: n.Pow) -> Snippet:
        exponent = build.value_of(node.args[1])
        if node.scalar and exponent and exponent.denominator > 1 and exponent.denominator % 2:
            root = called("odd_root", self.code(node.arg), str(exponent.denominator))
            return root if exponent.numerator == 1 else Snippet(f"{root.text} ** {exponent.numerator}", POWER)
        if node.scalar:
            return Snippet(f"{self.code(node.arg).at(ATOM)} ** {self.code(node.args[1]).at(UNARY)}", POWER)
        is_whole = exponent is not None and exponent.denominator == 1
        return called("np.linalg.matrix_power" if is_whole else "real_power", *map(self.for_one_index, node.args))

    def inverse(self, node: n.Inverse) -> Snippet:
        if node.scalar:
            return joined("/", [Snippet("1"), self.code(node.arg)])
        return called("np.linalg.inv", self.for_one_index(node.arg))

    def call(self, node: n.Call) -> Snippet:
        if node.name == "log" and type(node.arg) is n.Det and not node.arg.arg.scalar:
            return called("log_det", self.for_one_index(node.arg.arg))
        if node.name == "log" and type(node.arg) is n.Density:
            return self.density(node.arg, as_logarithm=True)
        if node.name == "log" and Factors.of(node.arg, with_binomials=True).count:
            return self.logarithm(node.arg)
        return Snippet(FUNCTIONS[node.name].numpy.format(self.code(node.arg).text))

    def transpose(self, node: n.Transpose) -> Snippet:
        return self.code(node.arg) if _rank(node.shape) < 2 else self.for_one_index(node.arg).T

    def norm(self, node: n.Norm) -> Snippet:
        if _rank(node.arg.shape) == 1 and self.varies(node):
            return called("np.linalg.norm", self.code(node.arg), "axis=1")
        return called("abs" if node.arg.scalar else "np.linalg.norm", self.for_one_index(node.arg))

    def assembled(self, node: n.Block | n.Kronecker) -> Snippet:
        cells = [self.two_dimensional(arg).text for arg in node.args]
        if isinstance(node, n.Block):
            rows = [", ".join(cells[k : k + node.data[0]]) for k in range(0, len(cells), node.data[0])]
            cells = ["[[" + "], [".join(rows) + "]]"]
        whole = called("np.block" if isinstance(node, n.Block) else "np.kron", *cells)
        return whole.then((".item()", ".ravel()", "")[_rank(node.shape)])

    def two_dimensional(self, node: Node) -> Snippet:
        code = self.code(node)
        return code.then("[:, None]" if node.shape[1] == 1 else "[None, :]") if _rank(node.shape) == 1 else code

    def subscripted(self, node: n.Member | n.Entry) -> Snippet:
        whole, indices = node.arg, list(node.args[1:])
        if type(node) is n.Entry and len(indices) == 2 and _rank(whole.shape) < 2:
            indices = [index for index, size in zip(indices, whole.shape, strict=True) if size != 1]
        if self.varies(node) and (self.varies(whole) or [k for k in indices if self.varies(k)] != [self.each]):
            raise _NeedsLoopError
        places = []
        for axis, index in enumerate(indices):
            first = self.firsts.get((whole, axis), 1)
            if index == self.each:
                dims = self._dims(whole) if isinstance(whole, n.Symbol) else [s for s in whole.shape if s != 1]
                if dims[axis] != self.count or first != 1:
                    raise _NeedsLoopError
                places.append(":")
            elif (value := build.value_of(index)) is not None:
                places.append(str(value - first))
            else:
                places.append(self.code(collected(build.subtract(index, build.number(first)))).text)
        while places[-1:] == [":"]:
            places.pop()
        return self.code(whole).then(f"[{', '.join(places)}]") if places else self.code(whole)

    def spread(self, part: Node, whole: Node) -> Snippet:
        """A part that multiplies or divides the whole, with axes added where it holds one scalar for each index."""
        code = self.code(part)
        added = _rank(whole.shape) if part.scalar and self.varies(part) else 0
        return code.then(f"[:{', None' * added}]") if added else code

    # Gamma functions and densities

    def gamma_ratio(self, node: Node) -> Snippet:
        factors = Factors.of(node)
        ratio = called("gamma_ratio", *(f"[{', '.join(self.code(x).text for x in side)}]" for side in factors.gammas))
        return ratio if factors.rest == build.ONE else joined("*", [self.code(factors.rest), ratio])

    def logarithm(self, node: Node, of_positive_factors: bool = False) -> Snippet:
        """A sum of logarithms, in which no gamma function is computed."""
        factors = Factors.of(node, with_binomials=True)
        above, below = ([called("log_gamma", self.code(x)) for x in side] for side in factors.gammas)
        if of_positive_factors:
            above += map(self.log_of_positive, factors.others[0])
            below += map(self.log_of_positive, factors.others[1])
        elif factors.rest != build.ONE:
            above.append(called("np.log", self.code(factors.rest)))
        text = " + ".join(code.text for code in above) or "0"
        return Snippet(" - ".join([text, *(code.at(PRODUCT) for code in below)]), SUM)

    def log_of_positive(self, node: Node) -> Snippet:
        match node:
            case n.Call(name="exp") | n.Pow(args=(n.Constant(name="e"), _)):
                return self.code(node.args[-1])
            case n.Pow(args=(base, exponent)) if type(base) is n.Det:
                return self.code(n.Mul(exponent, n.Call("log", base)))
            case n.Pow(args=(base, exponent)):
                return called("times_log", self.code(exponent), self.code(base))
            case n.Product():
                return called("sum", self.loop(node, self.logarithm(node.arg, of_positive_factors=True)))
        return called("np.log", self.code(node))

    def density(self, node: n.Density, as_logarithm: bool = False) -> Snippet:
        x, distribution = node.args[0], node.distribution
        formula = density(distribution, x)
        if as_logarithm or Factors.of(formula, with_binomials=True).count:
            inside = self.logarithm(formula, of_positive_factors=True)
            inside = inside if as_logarithm else called("np.exp", inside)
        else:
            inside = self.code(formula)
        if not (conditions := support_conditions(distribution, x)):
            return inside
        return Snippet(f"({inside.text} if {self.test(n.System(*conditions)).text} else {_OUTSIDE[as_logarithm]})")

    # Pieces

    def test(self, statement: Node, by_entry: bool = False) -> Snippet:
        """Whether a statement holds: of each entry, or of them all."""
        match statement:
            case n.Equation() | n.Comparison():
                code = Snippet(f" {statement.sign.code} ".join(self.code(side).text for side in statement.args), TEST)
            case n.HasProperty() if statement.name in _TESTS:
                code = Snippet(_TESTS[statement.name].format(self.code(statement.args[0]).at(ATOM)), TEST)
            case n.System() | n.Either():
                parts = [self.test(part) for part in statement.args]
                sign = " & " if type(statement) is n.System else " | "
                return parts[0] if len(parts) == 1 else Snippet(sign.join(part.at(ATOM) for part in parts), TEST)
            case n.Complement():
                return called("np.logical_not", self.test(statement.args[0]))
            case n.Occurs():
                return self.code(statement.args[0])
            case _:
                raise _no_code(statement)
        if not statement.args[0].scalar and self.varies(statement):
            raise _NeedsLoopError
        return code if by_entry or statement.args[0].scalar else called("np.all", code)

    def cases(self, node: n.Cases) -> Snippet:
        """Only the case that applies is computed, as the others may have no value."""
        parts = [self.code(x).text + (f" if {self.test(when).text}" if when else "") for x, when in node.branches]
        return Snippet(f"({' else '.join([*parts, *['np.nan'] * (len(node.args) % 2 == 0)])})")

    def extremum(self, node: n.Extremum) -> Snippet:
        return reduce(partial(called, f"np.{node.name}imum"), map(self.code, node.args))

    # Products

    def product(self, node: Node) -> Snippet:
        scalars, arrays = grouped(node)
        codes = [self.spread(s, node) if s is not None else self.chain(chain, node) for s, chain in scalars]
        if len(arrays) == 2 and self.varies(node):
            left, right = (self.chain(chain) for chain in arrays)
            codes += [left.then("[..., None]"), right.then("[..., None, :]")]
        elif arrays:
            chains = [self.chain(chain) for chain in arrays]
            codes.append(called("np.outer", *chains) if len(chains) == 2 else chains[0])
        return joined("*", codes)

    def chain(self, factors: Sequence[Node], scaling: Node | None = None) -> Snippet:
        """Matrices that multiply with `@`. An inverse becomes a system to solve."""
        if any(map(self.varies, factors)):
            code = self.varying_chain(factors)
            added = _rank(scaling.shape) if scaling else 0
            return code.then(f"[:{', None' * added}]") if added else code
        k = next((k for k, factor in enumerate(factors) if inverted(factor)), None)
        if k is None or len(factors) == 1:
            return joined("@", [self.code(factor) for factor in factors])
        matrix = self.code(inverted(factors[k]) or factors[k])
        if k + 1 < len(factors):
            return joined(
                "@", [*map(self.code, factors[:k]), called("np.linalg.solve", matrix, self.chain(factors[k + 1 :]))]
            )
        left = self.chain(factors[:k])
        if factors[0].shape[0] == 1:
            return called("np.linalg.solve", matrix.T, left)
        return called("np.linalg.solve", matrix.T, left.T).T

    def varying_chain(self, factors: Sequence[Node]) -> Snippet:
        """The same, where a vector at either end has a row for each index."""
        first, last = factors[0], factors[-1]
        if len(factors) == 1:
            return self.code(first)
        if any(_rank(f.shape) == 2 and self.varies(f) for f in factors):
            raise _NeedsLoopError
        if self.varies(first) and self.varies(last):
            return called("np.sum", joined("*", [self.varying_chain(factors[:-1]), self.code(last)]), "axis=1")
        rest = factors[1:] if self.varies(first) else [build.transpose(f) for f in reversed(factors[:-1])]
        return joined("@", [self.code(first if self.varies(first) else last), self.chain(rest)])

    # Sums

    def binder(self, node: n.Counted) -> Snippet:
        extreme = {n.Largest: "np.max", n.Smallest: "np.min"}.get(type(node))
        if (
            (extreme or type(node) is n.Sum)
            and not node.conditions
            and whole_range(node)
            and node.index in node.arg.symbols
        ):
            outer, sizes = (self.each, self.count), dict(self.sizes)
            self.each, self.count = node.index, whole_range(node)
            try:
                return called(extreme, self.code(node.arg), "axis=0") if extreme else self.summed(node.arg)
            except _NeedsLoopError:
                self.sizes = sizes
            finally:
                self.each, self.count = outer
        loop = self.loop(node, self.code(node.arg))
        if extreme:
            return called(extreme, f"[{loop}]", "axis=0")
        if type(node) is n.Sum:
            return called("sum", loop)
        if type(node) is n.Product:
            return called("math.prod", loop) if node.scalar else called("functools.reduce", "np.matmul", f"[{loop}]")
        return called("np.hstack" if _rank(node.shape) == 1 and node.arg.shape[1] == 1 else "np.vstack", f"[{loop}]")

    def loop(self, node: n.Counted, term: Snippet) -> str:
        stop = (self.code(node.upper).text + " + 1").removesuffix(" - 1 + 1")
        index, start = self.names[node.index.name], self.code(node.lower).text
        tests = "".join(f" if {self.test(condition).text}" for condition in node.conditions)
        return f"{term.text} for {index} in range({start}, {stop}){tests}"

    def summed(self, term: Node) -> Snippet:
        """The sum over the first axis. That of weighted vectors or outer products is a product of matrices."""
        scalars, arrays = grouped(term)
        weights = [self.code(s) if s is not None else self.chain(chain) for s, chain in scalars]
        varying = [any(map(self.varies, chain)) for chain in arrays]
        if varying == [True, True]:
            left, right = (self.chain(chain) for chain in arrays)
            return joined("@", [Snippet(joined("*", [left.T, *weights]).at(ATOM)), right])
        if varying == [True] and _rank(term.shape) == 1 and any(self.varies(s or n.Mul(*c)) for s, c in scalars):
            return joined("@", [self.chain(arrays[0]).T, joined("*", weights)])
        return called("np.sum", self.code(term), *["axis=0"] * (not term.scalar))


def _on_array(form: str, on_scalar: str | None = None) -> Callable[[NumpyPrinter, Any], Snippet]:
    """A format for the operand's code. Most of these operations leave a scalar as it is."""

    def write(printer: NumpyPrinter, node: Node) -> Snippet:
        inner = printer.code(node.arg)
        if node.arg.scalar:
            return Snippet(on_scalar) if on_scalar else inner
        return Snippet(form.format(inner.at(ATOM) if form.startswith("{}") else inner.text))

    return write


CODE: dict[type[Node], Callable[[NumpyPrinter, Any], Snippet | None]] = {
    n.Symbol: NumpyPrinter.symbol,
    n.Number: lambda _, x: Snippet(str(x.value).replace("/", " / "), ATOM if x.value.denominator == 1 else PRODUCT),
    n.Constant: lambda _, node: Snippet("np.inf" if node == build.INFINITY else f"np.{node.name}"),
    n.Identity: lambda printer, node: called("np.eye", printer.size(node.shape[0])),
    **dict.fromkeys((n.Zero, n.Ones), NumpyPrinter.filled),
    **dict.fromkeys((n.Member, n.Entry), NumpyPrinter.subscripted),
    n.Apply: lambda printer, node: None if node.primes else called(*(printer.code(arg).text for arg in node.args)),
    n.Add: NumpyPrinter.add,
    n.Neg: NumpyPrinter.neg,
    n.Mul: NumpyPrinter.product,
    **dict.fromkeys((n.Div, n.Hadamard), NumpyPrinter.entrywise),
    n.Pow: NumpyPrinter.power,
    n.Inverse: NumpyPrinter.inverse,
    n.Call: NumpyPrinter.call,
    n.Binomial: lambda printer, node: called("binomial", *map(printer.code, node.args)),
    n.Transpose: NumpyPrinter.transpose,
    n.Norm: NumpyPrinter.norm,
    n.Trace: _on_array("np.trace({})"),
    n.Det: _on_array("np.linalg.det({})"),
    n.Diag: _on_array("np.diag({})"),
    n.Vec: _on_array('{}.ravel(order="F")'),
    n.Softmax: _on_array("softmax({})", on_scalar="1"),
    **dict.fromkeys((n.Block, n.Kronecker), NumpyPrinter.assembled),
    **dict.fromkeys((n.Sum, n.Product, n.Stack, n.Largest, n.Smallest), NumpyPrinter.binder),
    n.BetaFunction: NumpyPrinter.gamma_ratio,
    n.Density: NumpyPrinter.density,
    n.Indicator: lambda printer, x: called("np.where", printer.test(x.args[0], by_entry=not x.scalar), "1.0", "0.0"),
    n.Cases: NumpyPrinter.cases,
    n.Extremum: NumpyPrinter.extremum,
}
_VECTORISED: tuple[type[Node], ...] = (
    n.Member,
    n.Entry,
    n.Add,
    n.Neg,
    n.Mul,
    n.Div,
    n.Hadamard,
    n.Pow,
    n.Inverse,
    n.Call,
    n.Transpose,
    n.Norm,
)
_VECTORISED += (n.BetaFunction, n.Indicator)
_OUTSIDE = ("0.0", "-np.inf")  # a density outside its support, and its logarithm
_TESTS = {
    "integer": "{0} % 1 == 0",
    "binary": "({0} == 0) | ({0} == 1)",
    "probability": "(0 < {0}) & ({0} < 1)",
    "simplex": "({0} > 0) & np.isclose(np.sum({0}), 1)",
}
_UNFINISHED = {
    (n.Integral, n.Antiderivative): "an integral",
    (n.Series,): "an infinite series",
    (n.Limit, n.Evaluated): "a limit",
    (n.Total,): "a sum or an integral over all values",
    (n.Law, n.Averaging): "a law that has no formula",
    (n.Moment, n.Conditional): "a mean or a probability",
}


def _no_code(node: Node) -> DeriveError:
    kind = next((name for kinds, name in _UNFINISHED.items() if isinstance(node, kinds)), None)
    message = f"NumPy cannot compute {node}" + (f": the result still has {kind} in it" if kind else "")
    return DeriveError(message, hint="Only a result of numbers and arrays is exported.")
