"""An evaluator of nodes in NumPy, with finite differences. It shares no code with the oracle or the rules.

    values = draw([f], seed=3)      # sizes by letter, and a value for each symbol
    evaluate(f, values)             # always a 2-D array
    agree(left, right)              # True, False, or None where no point told

It knows no premises and no moments.
"""

import math
import zlib
from functools import reduce

import mpmath
import numpy as np

from derive.expressions import nodes as n
from derive.expressions.build import value_of
from derive.expressions.shapes import letters, size_of
from derive.expressions.walk import subterms

STEP = 2e-3
FUNCTIONS = {
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "factorial": np.vectorize(lambda x: math.gamma(x + 1)),
    "relu": lambda x: np.maximum(x, 0),
    "gamma": np.vectorize(math.gamma),
    "digamma": np.vectorize(lambda x: float(mpmath.psi(0, x))),
    "trigamma": np.vectorize(lambda x: float(mpmath.psi(1, x))),
    "erf": np.vectorize(math.erf),
    "Phi": np.vectorize(lambda x: float(mpmath.ncdf(x))),
}


class Values(dict):
    """Keyed by (symbol, indices). What is missing is drawn."""

    def __init__(self, sizes, seed, known=()):
        super().__init__(known)
        self.sizes, self.seed = sizes, seed

    def rng(self, *name):
        return np.random.default_rng([self.seed, zlib.crc32(repr(name).encode())])

    def extent(self, shape):
        return size_of(shape[0], self.sizes), size_of(shape[1], self.sizes)

    def having(self, key, value):
        return Values(self.sizes, self.seed, {**self, key: value})

    def __missing__(self, key):
        symbol, indices = key
        rng = self.rng(symbol.name, indices)
        if "size" in symbol.properties:
            value = np.array([[float(self.sizes[symbol.name])]])
        elif "index" in symbol.properties:
            value = np.array([[float(rng.integers(1, 3))]])
        else:
            value = _random(rng, self.extent(symbol.shape), symbol.properties)
        self[key] = value
        return value


def _random(rng, extent, properties):
    x = rng.uniform(0.3, 1.3, extent) * rng.choice([-1, 1], extent)
    if min(extent) > 1:  # well conditioned
        u, _, vt = np.linalg.svd(x, full_matrices=False)
        s = np.ones(min(extent)) if "orthogonal" in properties else rng.uniform(0.6, 1.6, min(extent))
        if properties & {"positive definite", "positive semidefinite"}:
            x = (u * s) @ u.T
        else:
            x = (u * s * rng.choice([-1, 1], s.size)) @ (u.T if "symmetric" in properties else vt)
    if properties & {"positive", "nonnegative", "probability", "simplex"} or (
        extent == (1, 1) and "positive definite" in properties
    ):
        x = np.abs(x)
    if "probability" in properties:
        x = x / (1 + x)
    if "simplex" in properties:
        x = x / x.sum()
    if "binary" in properties:
        x = (x > 0).astype(float)
    return np.diag(np.diag(x)) if "diagonal" in properties else x


def draw(expressions, seed=0):
    """Distinct sizes from 2 up, in random order."""
    found = {}
    for node in (node for expression in expressions for node in subterms(expression)):
        found.update(dict.fromkeys(letters(node.shape[0]) + letters(node.shape[1])))
        if isinstance(node, n.Symbol) and "size" in node.properties:
            found[node.name] = None
    sizes = np.random.default_rng(seed).permutation(max(4, len(found))) + 2
    return Values(dict(zip(found, map(int, sizes), strict=False)), seed)


def agree(left, right, points=4, tolerance=1e-6):
    """Whether two expressions are equal at random points. None if they are defined at too few, or it is close."""
    if left.shape != right.shape:
        return False
    gaps = []
    for seed in range(12 * points):
        values = draw([left, right], seed)
        try:
            a, b = evaluate(left, values), evaluate(right, values)
        except (np.linalg.LinAlgError, IndexError, ValueError, OverflowError):
            continue
        scale = max(np.abs(a).max(), np.abs(b).max(), 1e-2)
        if np.isfinite(a).all() and np.isfinite(b).all() and scale < 1e6:
            gaps.append(np.abs(a - b).max() / scale)
        if len(gaps) == points:
            break
    if len(gaps) < 2:
        return None
    # Differences lose digits near a pole, so one moderate gap among small ones tells nothing.
    if sorted(gaps)[-2] > 1e3 * tolerance:
        return False
    return True if sorted(gaps)[-2] < tolerance and max(gaps) < 1e3 * tolerance else None


def holds(statement, values, slack=0.0):
    """Whether a condition is met, with `slack` in its favour. One that has no value is not."""
    if isinstance(statement, n.System):
        return all(holds(part, values, slack) for part in statement.args)
    if isinstance(statement, n.HasProperty):
        x = evaluate(statement.args[0], values)
        return bool(np.isfinite(x).all() and _PROPERTIES[statement.name](x, slack))
    with np.errstate(all="ignore"):
        gap = evaluate(statement.args[0], values) - evaluate(statement.args[1], values)
    if isinstance(statement, n.Equation):
        return bool((np.abs(gap) <= max(slack, 1e-9)).all())
    gap = np.abs(gap) if statement.sign == r"\ne" else -gap if statement.sign in ("<", r"\le") else gap
    return bool(
        np.isfinite(gap).all() and (gap >= -slack if statement.sign in (r"\le", r"\ge") else gap > -slack).all()
    )


_PROPERTIES = {
    "invertible": lambda x, slack: np.linalg.cond(x) < 1e6,
    "symmetric": lambda x, slack: np.allclose(x, x.T),
    "positive definite": lambda x, slack: np.allclose(x, x.T) and np.linalg.eigvalsh(x)[0] > -slack,
    "positive semidefinite": lambda x, slack: np.allclose(x, x.T) and np.linalg.eigvalsh(x)[0] >= -slack,
    "diagonal": lambda x, slack: np.allclose(x, np.diag(np.diag(x))),
    "positive": lambda x, slack: (x > -slack).all(),
    "nonnegative": lambda x, slack: (x >= -slack).all(),
    "nonzero in every entry": lambda x, slack: (np.abs(x) > -slack).all(),
    "probability": lambda x, slack: ((x > -slack) & (x < 1 + slack)).all(),
    "integer": lambda x, slack: np.allclose(x, np.round(x)),
}


def evaluate(node, values):
    with np.errstate(all="ignore"):
        return np.atleast_2d(np.asarray(_evaluate(node, values), dtype=float))


def _whole(node, values):
    return round(evaluate(node, values).item())


def _key(node, values):
    if isinstance(node, n.Member):
        return node.args[0], tuple(_whole(index, values) for index in node.args[1:])
    return node, ()


def _place(node, values):
    place = [_whole(index, values) - 1 for index in node.args[1:]]
    if min(place) < 0:
        raise IndexError(place)
    return tuple(place) if len(place) == 2 else (place[0], 0) if node.arg.shape[1] == 1 else (0, place[0])


def _inverse(x):
    if np.linalg.cond(x) > 1e5:
        raise np.linalg.LinAlgError
    return np.linalg.inv(x)


def _terms(node, values):
    tests = {"<": np.less, ">": np.greater, r"\le": np.less_equal, r"\ge": np.greater_equal, r"\ne": np.not_equal}
    for k in range(_whole(node.lower, values), _whole(node.upper, values) + 1):
        inner = values.having((node.index, ()), np.array([[float(k)]]))
        if all(tests[c.sign](*(evaluate(side, inner) for side in c.args)) for c in node.conditions):
            yield evaluate(node.arg, inner)


def _assigned(variable, value, values):
    """The values at which the variable, which may be a compound, has this value."""
    match variable:
        case n.Inverse():
            return _assigned(variable.arg, _inverse(value), values)
        case n.Pow():
            root = np.abs(value) ** (1 / evaluate(variable.args[1], values))
            return _assigned(variable.arg, root * np.sign(evaluate(variable.arg, values)), values)
        case n.Entry():
            array = evaluate(variable.arg, values).copy()
            array[_place(variable, values)] = value.item()
            return _assigned(variable.arg, array, values)
    return values.having(_key(variable, values), value)


def _difference(f):
    return (8 * (f(STEP) - f(-STEP)) - (f(2 * STEP) - f(-2 * STEP))) / (12 * STEP)


def _along(f, variable, direction, values):
    x = evaluate(variable, values)
    return _difference(lambda h: evaluate(f, _assigned(variable, x + h * direction, values)))


def _derivative(node, values):
    f, variable = node.args
    extent = values.extent(variable.shape)
    slopes = [_along(f, variable, unit.reshape(extent), values) for unit in np.eye(extent[0] * extent[1])]
    result = slopes[0] if variable.scalar else np.reshape(slopes, extent) if f.scalar else np.hstack(slopes)
    return result.T if node.flipped else result


def _applied(node, values):
    symbol, indices = _key(node.args[0], values)
    point = np.concatenate([evaluate(argument, values).ravel() for argument in node.args[1:]])
    rng, extent = values.rng(symbol.name, indices), values.extent(symbol.shape)
    first, second = rng.normal(size=(2, *extent, point.size)) / 2

    def f(x, primes):
        if primes:
            return _difference(lambda h: f(x + h, primes - 1))
        return np.sin(first @ x + 1) + np.cos(second @ x) ** 3

    return f(point, node.primes)


def _evaluate(node, values):
    match node:
        case n.Symbol() | n.Member():
            return values[_key(node, values)]
        case n.Number():
            return float(node.value)
        case n.Constant():
            return getattr(np, node.name)
        case n.Identity():
            return np.eye(*values.extent(node.shape))
        case n.Zero() | n.Ones():
            return np.full(values.extent(node.shape), float(isinstance(node, n.Ones)))
        case n.Apply():
            return _applied(node, values)
        case n.Entry():
            return evaluate(node.arg, values)[_place(node, values)]
        case n.Sum():
            return sum(_terms(node, values), np.zeros(values.extent(node.shape)))
        case n.Product():
            return reduce(np.matmul, _terms(node, values), np.eye(*values.extent(node.shape)))
        case n.Stack():
            return np.vstack(list(_terms(node, values)))
        case n.Block():
            return np.block([[evaluate(cell, values) for cell in row] for row in node.rows])
        case n.Derivative():
            return _derivative(node, values)
        case n.Differential():
            symbol, indices = _key(node.variable, values)
            direction = values.rng("d", str(symbol), indices).uniform(-1, 1, values.extent(node.variable.shape))
            return direction if node.arg == node.variable else _along(node.arg, node.variable, direction, values)
    return _combine(node, [evaluate(arg, values) for arg in node.args])


def _combine(node, operands):
    x = operands[0]
    match node:
        case n.Add():
            return sum(operands)
        case n.Neg():
            return -x
        case n.Mul():
            pairs = list(zip(node.args, operands, strict=True))
            matrices = [value for arg, value in pairs if not arg.scalar] or [1.0]
            return math.prod(value.item() for arg, value in pairs if arg.scalar) * reduce(np.matmul, matrices)
        case n.Div():
            return x / operands[1]
        case n.Pow() if node.scalar and (k := value_of(node.args[1])) and k.denominator % 2:  # an odd root is real
            return np.abs(x) ** float(k) * np.where(x < 0, (-1) ** (k.numerator % 2), 1)
        case n.Pow() if node.scalar:
            return x ** operands[1]
        case n.Pow() if (exponent := operands[1].item()).is_integer():
            return np.linalg.matrix_power(x if exponent >= 0 else _inverse(x), int(abs(exponent)))
        case n.Pow():
            eigenvalues, vectors = np.linalg.eigh(x)
            return (vectors * eigenvalues ** operands[1].item()) @ vectors.T
        case n.Call():
            return (FUNCTIONS.get(node.name) or getattr(np, node.name))(x)
        case n.Binomial():
            top, bottom = x.item(), operands[1].item()
            if bottom.is_integer():
                return math.prod((top - j) / (j + 1) for j in range(int(bottom))) * (bottom >= 0)
            return math.gamma(top + 1) / math.gamma(bottom + 1) / math.gamma(top - bottom + 1)
        case n.Transpose():
            return x.T
        case n.Inverse():
            return _inverse(x)
        case n.Trace():
            return np.trace(x)
        case n.Det():
            return np.linalg.det(x)
        case n.Norm():
            return np.linalg.norm(x)
        case n.Hadamard():
            return reduce(np.multiply, operands)
        case n.Kronecker():
            return np.kron(*operands)
        case n.Diag():
            return np.diag(x.ravel()) if node.arg.shape[1] == 1 else np.diag(x)[:, None]
        case n.Vec():
            return x.T.reshape(-1, 1)
        case n.Softmax():
            return np.exp(x) / np.exp(x).sum()
    raise NotImplementedError(type(node).__name__)
