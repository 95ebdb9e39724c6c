"""The verbs. An expression is LaTeX or stock SymPy, and every option has its command-line name."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict, Unpack

from derive.api.derivation import Derivation
from derive.api.identities import identities
from derive.engine.inputs import Formula, Formulas, listed
from derive.engine.requests import run
from derive.latex.scope import Scope


class Options(TypedDict, total=False):
    let: str | Sequence[str]  # declarations, such as "X: n x p"
    given: Formulas  # definitions and premises
    subject_to: Formulas  # equality constraints
    detail: str  # "brief", "normal" or "full"
    layout: str  # "numerator" gives row gradients
    route: str  # "expand" first, or go by the "chain" rule
    stack: str | Sequence[str]  # such as r"\phi_n as \Phi"
    small_case: str  # such as "N=1, M=2"


def _derive(verb: str, expr: Formulas, wrt: Formulas, options: Options) -> Derivation:
    others = {name: value for name, value in options.items() if name != "let"}
    return Derivation.of(run(verb, expr, Scope(listed(options.get("let"))), wrt=wrt, rules=identities(), **others))


def expand(expr: Formula, **options: Unpack[Options]) -> Derivation:
    """Writes out the definitions, multiplies out and collects."""
    return _derive("expand", expr, None, options)


def simplify(expr: Formula, **options: Unpack[Options]) -> Derivation:
    """Looks for a shorter form, and works out derivatives and moments on the way."""
    return _derive("simplify", expr, None, options)


def diff(expr: Formula, wrt: Formulas = None, **options: Unpack[Options]) -> Derivation:
    """A derivative, a gradient in its variable's shape, or an m x n Jacobian."""
    return _derive("diff", expr, wrt, options)


def hessian(expr: Formula, wrt: Formulas = None, **options: Unpack[Options]) -> Derivation:
    """The second derivative of a scalar, in blocks for several variables."""
    return _derive("hessian", expr, wrt, options)


def solve(equation: Formula | Sequence[Formula], wrt: Formulas = None, **options: Unpack[Options]) -> Derivation:
    """Solves an equation, or as many as there are unknowns."""
    return _derive("solve", equation, wrt, options)


def minimize(expr: Formula, wrt: Formulas = None, **options: Unpack[Options]) -> Derivation:
    """Finds the stationary points, and shows as far as it can that the result is a minimum."""
    return _derive("minimize", expr, wrt, options)


def maximize(expr: Formula, wrt: Formulas = None, **options: Unpack[Options]) -> Derivation:
    """As `minimize`. A product, such as a likelihood, has its logarithm taken first."""
    return _derive("maximize", expr, wrt, options)


def complete_square(expr: Formula, wrt: Formulas = None, **options: Unpack[Options]) -> Derivation:
    """Writes a quadratic in a scalar or a vector as a square plus a constant."""
    return _derive("complete-square", expr, wrt, options)


def mle(wrt: Formulas = None, **options: Unpack[Options]) -> Derivation:
    """The maximum likelihood estimate, from the model that `given` states."""
    return _derive("mle", None, wrt, options)


def fisher(wrt: Formulas = None, **options: Unpack[Options]) -> Derivation:
    """The Fisher information in all the data of the model that `given` states: a matrix for several parameters."""
    return _derive("fisher", None, wrt, options)


def posterior(wrt: Formulas = None, **options: Unpack[Options]) -> Derivation:
    """The distribution of one variable of a model, given all the others. `lambdify` returns its parameters."""
    return _derive("posterior", None, wrt, options)


def start(line: Formula, **options: Unpack[Options]) -> Derivation:
    """A derivation of one line, to go on from with `apply`, `both_sides` and `then`."""
    return _derive("start", line, None, options)
