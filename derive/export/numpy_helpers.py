"""The functions that NumPy lacks, as source. Exported code carries those that it calls, and so needs no SciPy."""

from __future__ import annotations

import re

_SOURCE = """
def softmax(z):
    grown = np.exp(z - z.max())
    return grown / grown.sum()

def real_power(matrix, exponent):
    values, vectors = np.linalg.eig(matrix)
    return np.linalg.solve(vectors.T, (vectors * (values + 0j) ** exponent).T).T.real

def log_det(matrix):
    sign, size = np.linalg.slogdet(matrix)
    return size if sign >= 0 else np.nan

def odd_root(x, degree):
    return np.sign(x) * np.abs(x) ** (1 / degree)

def binomial(n, k):
    if np.ndim(n) or np.ndim(k):
        return np.vectorize(binomial, otypes=[float])(n, k)
    if k % 1 == 0:
        k = min(k, n - k) if n % 1 == 0 and n >= 0 else k
        return math.prod((n - j) / (j + 1) for j in range(int(k))) if k >= 0 else 0.0
    return gamma_ratio([n + 1], [k + 1, n - k + 1])

def gamma_function(x):
    return np.vectorize(math.gamma, otypes=[float])(x)[()]

def signed_log_gamma(x):
    size = np.vectorize(lambda t: np.inf if t <= 0 and t % 1 == 0 else math.lgamma(t), otypes=[float])(x)
    return np.where((x < 0) & (np.floor(x) % 2 == 1), -1.0, 1.0), size

def log_gamma(x):
    sign, size = signed_log_gamma(x)
    return np.where(sign > 0, size, np.nan)[()]

def gamma_ratio(above, below):
    above, below = ([signed_log_gamma(x) for x in side] for side in (above, below))
    size = sum(size for _, size in above) - sum(size for _, size in below)
    return math.prod(sign for sign, _ in above + below) * np.exp(size)

def digamma(x):
    y = np.where(x > 0, x, 1.0 - x) + 20.0  # reflected, and moved to where the asymptotic series holds
    series = np.log(y) - 1 / (2 * y) - np.polyval([1 / 132, -1 / 240, 1 / 252, -1 / 120, 1 / 12, 0], y**-2)
    series -= sum(1 / (np.where(x > 0, x, 1.0 - x) + k) for k in range(20))
    return np.where(x > 0, series, series - np.pi / np.tan(np.pi * np.where(x > 0, 0.5, x % 1)))[()]

def trigamma(x):
    y = np.where(x > 0, x, 1.0 - x) + 20.0  # reflected, and moved to where the asymptotic series holds
    series = 1 / (2 * y**2) + np.polyval([5 / 66, -1 / 30, 1 / 42, -1 / 30, 1 / 6, 1], y**-2) / y
    series += sum(1 / (np.where(x > 0, x, 1.0 - x) + k) ** 2 for k in range(20))
    return np.where(x > 0, series, (np.pi / np.sin(np.pi * np.where(x > 0, 0.5, x % 1))) ** 2 - series)[()]

def erf(x):
    return np.vectorize(math.erf, otypes=[float])(x)[()]

def normal_cdf(x):
    return np.vectorize(math.erfc, otypes=[float])(-x / np.sqrt(2)) / 2

def times_log(k, x):
    return k * np.log(np.where(k == 0, 1.0, x))
"""
HELPERS = {code[len("def ") : code.index("(")]: code for code in _SOURCE.strip().split("\n\n")}


def called_by(code: str) -> list[str]:
    """The source of each helper that the code calls, directly or through another."""
    names: set[str] = set()
    while new := set(re.findall(r"(?<![\w.])(\w+)\(", code)) & HELPERS.keys() - names:
        names |= new
        code = "".join(HELPERS[name] for name in new)
    return [source for name, source in HELPERS.items() if name in names]
