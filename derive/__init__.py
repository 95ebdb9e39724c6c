"""Derive, verify and hand out the matrix calculus of statistics and machine learning.

Each name is imported on first use, so that `import derive` and `derive --help` need no SymPy.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from derive.errors import DeriveError as DeriveError

if TYPE_CHECKING:
    from derive.api.check import Report as Report
    from derive.api.check import check as check
    from derive.api.derivation import Derivation as Derivation
    from derive.api.handouts import build as build
    from derive.api.identities import add_rule as add_rule
    from derive.api.identities import identities as identities
    from derive.api.verbs import complete_square as complete_square
    from derive.api.verbs import diff as diff
    from derive.api.verbs import expand as expand
    from derive.api.verbs import fisher as fisher
    from derive.api.verbs import hessian as hessian
    from derive.api.verbs import maximize as maximize
    from derive.api.verbs import minimize as minimize
    from derive.api.verbs import mle as mle
    from derive.api.verbs import posterior as posterior
    from derive.api.verbs import simplify as simplify
    from derive.api.verbs import solve as solve
    from derive.api.verbs import start as start
    from derive.api.verdict import Verdict as Verdict
    from derive.api.verdict import verify as verify
    from derive.expressions.stock import to_sympy as to_sympy

__version__ = "0.1.0"
_EXPORTS = {
    "api.verbs": "expand simplify diff hessian solve minimize maximize complete_square mle fisher posterior start",
    "api.derivation": "Derivation",
    "api.identities": "identities add_rule",
    "api.verdict": "verify Verdict",
    "api.check": "check Report",
    "api.handouts": "build",
    "expressions.stock": "to_sympy",
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = ["DeriveError", "latex", *_MODULES]


def __getattr__(name: str) -> Any:
    if name == "latex":  # the package, which is also the function
        return import_module("derive.latex")
    if name not in _MODULES:
        raise AttributeError(f"module 'derive' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"derive.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
