"""The orders in which strategies apply rules. A new stage goes into the sets here that should use it."""

from __future__ import annotations

from dataclasses import replace

from derive.expressions import nodes as n
from derive.rules.catalogue import RULES, Catalogue
from derive.rules.rule import Rule

RuleSet = tuple[str, ...]  # names of rules and stages, the most urgent first

LIKE_TERMS = ("scalar-transpose", "trace-like-terms", "collect")

# These only make a line simpler. A few serve only the search for a short form, or only that for a proof.
_TIDYING = {
    "arithmetic": "short proof",
    "cancel-inverse": "proof",
    "transposes": "short proof",
    "inverses": "short proof",
    "traces": "short proof",
    "entrywise": "short proof",
    "functions": "short proof",
    "plain-values": "proof",
    "powers": "short proof",
    "sum-constant": "short proof",
    "sums": "short",
    "whole-sums": "proof",
    "own": "short proof",
    **dict.fromkeys(LIKE_TERMS, "short proof"),
}
TIDY = tuple(name for name, searches in _TIDYING.items() if "short" in searches)
PROOF_TIDY = tuple(name for name, searches in _TIDYING.items() if "proof" in searches)

# Toward a short form

OPEN = ("multiply-out", "minus-bracket", "transpose-sum", "trace-sum", "sum-split", "sum-transpose")
# Terms are collected while they still show where they came from.
EXPAND = ("squared-norm", *OPEN, *LIKE_TERMS, *TIDY[1:], "arithmetic")
_SHORTENING = ("fractions", "entrywise-fractions", "matrix-powers", "factor-number", "factor", "transpose-outside")
CLOSE = (*TIDY, "minus-bracket", *_SHORTENING)
# These take things apart, in case something then cancels.
UNPACK = (*TIDY, "inverse-product", "trace-cycle", "determinants", "kronecker", "diagonals", "diag-times-vector")
OPEN_FUNCTIONS = (*TIDY, "log-product", "exp-product", "product-split", "logistic", "softmax", "matrix-notation")
SPECIAL = (
    *TIDY,
    "blocks",
    "plain-values",
    "exponents",
    "factorials",
    "whole-sums",
    "closed-sums",
    "pythagoras",
    "period",
)
FIRST_MOMENTS = ("arithmetic", "inverses", "moments", *TIDY, "entry")
SECOND_MOMENTS = (*FIRST_MOMENTS, "squared-norm", *OPEN, "trace-cycle", "second-moments")

# Toward a closed form: the methods for integrals, series and limits, from the one that is tried first

_AT_SIGHT = (
    "empty-range",
    "constant-integrand",
    "total-probability-one",
    "split-integral",
    "mass-function",
    "split-series",
    "symmetric-range",
)
_KERNELS = ("gamma-integral", "square-in-exponent", "normal-integral", "centre", "beta-integral")
_OF_VECTORS = ("normal-vector-integral", "vector-square", "neumann-series")
_KNOWN_SERIES = (
    "cancel-factorial",
    "shift-series",
    "binomial-theorem",
    "finite-geometric",
    "polynomial-sum",
    "power-series",
    "arctangent-series",
    "zeta-value",
    "telescoping-series",
)
OPENING = (
    "open-integrand",
    "partial-fractions",
    "integral-sum",
    "even-integrand",
    "by-parts",
    "substitution",
    "product-to-sum",
)
ANALYSIS = (
    *_AT_SIGHT,
    "fundamental-theorem",
    "integral-factor",
    *_KERNELS,
    "wave-integral",
    "period-integral",
    "frullani-integral",
    "wallis-integral",
    "bose-integral",
    *_OF_VECTORS,
    *_KNOWN_SERIES,
    *OPENING,
    "limits",
)
BETWEEN_METHODS = ("arithmetic", "powers", "minus-bracket")
WORTH_DOING = ("split-integral", "bose-integral")  # even where no closed form follows
_VALUES = (
    "arithmetic",
    "powers",
    "beta-value",
    "gamma-ratio",
    "functions",
    "plain-values",
    "known-angle",
    "period",
    "exp-log-term",
)
AFTER_ANALYSIS = (*_VALUES, "same-base", "minus-bracket", "collect", "turn-bracket")
LINEAR_ANALYSIS = (
    "arithmetic",
    "at-ends",
    "constant-integrand",
    "from-zero",
    "integral-sum",
    "exponent-constant",
    "integral-factor",
    "reverse-range",
    "join-ranges",
)
METHODS_IN_PROOFS = (
    "square-in-exponent",
    "vector-square",
    "centre",
    "cancel-factorial",
    "shift-series",
    "split-range",
    "by-parts",
    "substitution",
    "lemmas-of-analysis",
)

# Toward a normal form, for a proof

_LINEAR = ("moments", "blocks", "kronecker", "kronecker-linear", "entry")
_PRODUCTS = ("log-product", "log-square", "power-product", "abs-product")
_BRACKETS = ("squared-norm", "transpose-sum", *OPEN)
# A product under a function is taken apart before it could be multiplied out.
_FIRST = (*_LINEAR, *_PRODUCTS, *_BRACKETS)
_MATRICES = ("write-out-power", "inverse-product", "trace-cycle", "determinants", "scalar-front", "diagonals")
_EXPONENTIALS = ("log-product", "product-split", "exponents", "logistic", "softmax")
_FUNCTIONS = (*_EXPONENTIALS, "trigonometry", "factorials", "factor-argument", "pythagoras", "pieces")
_SERIES = ("closed-sums", "ranges")
_LAST = (*_MATRICES, "norm-as-root", *_FUNCTIONS, *_SERIES, "matrix-exponents", "sum-swap", "second-moments")
_INTO_SUMS = (*PROOF_TIDY, "sum-scalar", *_FIRST, "sum-trace", "sum-inside")

# Factors come out of sums, and sums over entries become matrix products.
OUTWARD = (*PROOF_TIDY, "sum-factor", *_FIRST, "sum-inner-product", "sum-outer-product", "matrix-notation", *_LAST)
# Matrices go into sums.
INWARD = (*_INTO_SUMS, *_LAST)
# Matrix products become sums over entries.
ENTRIES = (*_INTO_SUMS, "as-entries", *_LAST)

# These leave most brackets shut, which often makes a shorter proof.
FRACTIONS = (*PROOF_TIDY, "logistic", "quotients", "common-denominator", "lowest-terms")
JOINING = (*PROOF_TIDY, "log-join", "matrix-powers", "exp-product", "sum-merge", "fractions", "factor")
_TERM_BY_TERM = ("minus-bracket", "sum-split", "trace-sum", "distribute")
_DISTRIBUTING = (*PROOF_TIDY, "sum-factor", "determinants", *_FUNCTIONS, *_SERIES, *_TERM_BY_TERM)
_MOMENTS = ("arithmetic", "inverses", "moments", *PROOF_TIDY)
_EXPANDING = ("arithmetic", "cancel-inverse", "moments", *_BRACKETS, *PROOF_TIDY, "sum-factor")
SHORTCUTS = (_MOMENTS, FRACTIONS, _DISTRIBUTING, JOINING, _EXPANDING)

# Each of these may be a whole proof: applied throughout a line, or else at one place.
THROUGHOUT = tuple(name for name in (*OUTWARD, *INWARD, *JOINING, "as-entries") if name != "norm-as-root")
AT_ONE_PLACE = ("lemmas", "vec-product", "covariance-by-means", "diag-times-vector")
# For the sides of an equation, once the same has been done to both.
AFTER_A_MOVE = (*PROOF_TIDY, "log-product", "exp-log-term")
# What shows how two lines that are alike come to be so.
SPELLING = ("arithmetic", "transposes", "transpose-sum", "trace-multiple", "powers", "minus-bracket", "collect")

# These shorten a line by undoing what a normal form does.
_CONTRARY = frozenset({"sine-over-cosine", "root-inner", "as-norm"})
# Multiplying out, but no power.
_DISTRIBUTE = replace(RULES["multiply-out"], on=(n.Mul, n.Neg, n.Div))


def rules_for_proofs(names: RuleSet, catalogue: Catalogue) -> list[Rule]:
    stages = ([_DISTRIBUTE] if name == "distribute" else catalogue.select(name) for name in names)
    return list(dict.fromkeys(rule for stage in stages for rule in stage if rule.name not in _CONTRARY))
