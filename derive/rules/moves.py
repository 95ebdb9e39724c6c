"""Moves that a strategy makes for a purpose, rather than wherever they fit."""

from __future__ import annotations

from derive.algebra.canonical import same
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.walk import subterms
from derive.rules.rule import Rule, touching

_AB, _TR = "A: m x n; B: m x n", r"\operatorname{tr}"


def _is_substitution(before: Node, after: Node) -> bool:
    """What is put in came from elsewhere, so the lines are not merely arranged differently."""
    return not same(before, after) or before.symbols != after.symbols


def _has_components(before: Node, after: Node) -> bool:
    return any(not part.scalar or isinstance(part, n.Binder | n.Member) for part in subterms(n.System(before, after)))


RULES = [
    Rule("substitute", r"A = B \implies C A = C B", _AB + "; C: p x m", "substitute", by_hand=_is_substitution),
    Rule("both-sides", r"A = B \implies \exp(A) = \exp(B)", _AB, "do the same to both sides"),
    Rule("move-terms", r"A + C = B \implies A = B - C", _AB + "; C: m x n", "move terms across"),
    Rule("scale-sides", r"c A = c B \implies A = B", _AB + "; c: scalar, positive", "divide both sides"),
    Rule("multiply-sides", r"C A = B \implies A = C^{-1} B", _AB + "; C: m x m, invertible", "multiply both sides"),
    Rule("transpose-sides", r"A^T = B^T \implies A = B", _AB, "transpose both sides"),
    Rule("take-root", r"x^2 = a \implies x = \sqrt{a}", "x: scalar, positive; a: scalar", "take the root"),
    Rule(
        "zero-product",
        r"a b = 0 \implies b = 0",
        "a: scalar, positive; b: scalar",
        "a product is zero only where a factor is",
    ),
    Rule(
        "quadratic-formula",
        r"x = \frac{-b + \sqrt{b^2 - 4ac}}{2a} \implies a x^2 + b x + c = 0",
        "x: scalar; a: scalar; b: scalar; c: scalar",
        "quadratic formula",
    ),
    Rule(
        "no-root",
        r"x^2 = 1 \implies x = 1",
        "x: scalar, positive",
        "a case with no solution is left out",
    ),
    Rule(
        "take-out-unknown",
        "A X + B X = (A + B) X",
        _AB + "; X: n x p",
        "factor out the unknown",
        by_hand=touching(n.Mul, n.Div),
    ),
    Rule(
        "inverse-outside",
        "C^{-1} A + B = C^{-1} (A + C B)",
        _AB + "; C: m x m, invertible",
        "take the inverse outside",
        by_hand=touching(n.Inverse),
    ),
    Rule(
        "complete-square",
        "x^T A x - 2 b^T x = (x - A^{-1} b)^T A (x - A^{-1} b) - b^T A^{-1} b",
        "x: n; b: n; A: n x n, positive definite",
        "complete the square",
        by_hand=touching(n.Add),
    ),
    Rule(
        "trace-turn",
        rf"{_TR}(A B C) = {_TR}(C A B)",
        "A: m x n; B: n x p; C: p x m",
        rf"${_TR}(AB) = {_TR}(BA)$",
        by_hand=touching(n.Trace, n.Differential, n.Derivative),
    ),
    Rule(
        "hadamard-across", r"x^T (y \odot z) = (x \odot y)^T z", "x: n; y: n; z: n", by_hand=touching(n.Hadamard, n.Div)
    ),
    Rule(
        "diag-across",
        rf"{_TR}(A \operatorname{{diag}}(x)) = \operatorname{{diag}}(A)^T x",
        "A: n x n; x: n",
        by_hand=touching(n.Diag),
    ),
    Rule(
        "kronecker-across",
        r"x \otimes y = (x \otimes I_n) y",
        "x: m; y: n",
        "move the Kronecker product across",
        by_hand=touching(n.Kronecker),
    ),
    Rule(
        "select",
        r"\begin{pmatrix} x \\ y \end{pmatrix} = "
        r"\begin{pmatrix} I_m \\ 0 \end{pmatrix} x + \begin{pmatrix} 0 \\ I_n \end{pmatrix} y",
        "x: m; y: n",
        "pick out the entries",
        by_hand=touching(n.Entry, n.Block, n.Member, n.Stack),
    ),
    Rule(
        "read-gradient",
        rf"\frac{{\partial}}{{\partial X}} {_TR}(G^T X) = G",
        "X: m x n; G: m x n",
        rf"$\mathrm{{d}}f = {_TR}(G^T \, \mathrm{{d}}X)$ means that the gradient is $G$",
        by_hand=touching(n.Derivative),
    ),
    Rule(
        "second-differential",
        r"\frac{d^2}{dt^2} (x + t h)^T A (x + t h) = 2 h^T A h",
        "t: scalar; x: n; h: n; A: n x n",
        "take the differential twice",
    ),
    Rule("components", r"x^T y = x_1 y_1 + x_2 y_2", "x: 2; y: 2", "write out the components", by_hand=_has_components),
    Rule(
        "stack",
        r"\sum_{i=1}^n x_i y_i = x^T y",
        "x: n; y: n",
        "a sum over rows is a matrix product",
        by_hand=touching(n.Sum),
    ),
]
