"""The orders in which strategies apply the rules of unnamed laws, conditional moments and information."""

from __future__ import annotations

from collections.abc import Sequence

from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.rules.rule import Rule
from derive.rules.rule_sets import RuleSet

Stage = tuple[RuleSet, Sequence[Rule]]  # with the rules from the premises that come first


def is_about_laws(*nodes: Node) -> bool:
    return any(
        has(node, n.Law, n.Probability, n.Conditional, n.Entropy, n.Information, n.Independent) for node in nodes
    )


_TIDY = ("arithmetic", "known-value", "powers", "minus-bracket", "collect")
_TOTALS = ("sum-rule", "total-factor")

# Laws and probabilities

# Products are joined, and sums carried out.
JOINED = (*_TIDY, "exclusive-events", "product-of-laws", *_TOTALS, "ratio-of-laws")
# Only joint laws are left, and the probabilities of plain intersections.
JOINTS = (*_TIDY, "exclusive-events", "conditional-law", "complement", "inclusion-exclusion", *_TOTALS)

# Information

# Only joint entropies are left.
ENTROPIES = (*_TIDY, "entropy-of-known", "mutual-information", "entropy-chain")
_DEFINITIONS = ("no-divergence", "divergence", "mutual-information", "entropy", "sum-as-average")
_AVERAGING = ("score-mean", "average-tower", "change-of-law", "average-linear", "average-marginal")
# Only means of the logarithms of laws are left.
AVERAGES = (*_TIDY, *_DEFINITIONS, "log-of-laws", *_AVERAGING, "multiply-out")
# One mean of one logarithm is left.
GATHERED = ("arithmetic", *_DEFINITIONS, "minus-bracket", "average-tower", "gather-logarithms")
JOINT_AVERAGES = (*AVERAGES, "log-conditional")

# Derivatives

_CALCULUS = (
    "d-average",
    "d-total",
    "d-log-of-laws",
    "linearity",
    "gradients",
    "vector-chain",
    "d-scalars",
    "jacobian-of-multiple",
)
INTO_MEANS = ("arithmetic", "d-average", "d-total", "linearity")
DERIVATIVES = ("arithmetic", "powers", *_CALCULUS)
_SCORING = ("arithmetic", "powers", "log-derivative", "total-split", "sum-as-average", "score-mean", "average-linear")
SCORES = (*_SCORING, "transposes", "factor")

# Every mean is a sum, and every derivative that of a law.
_AS_SUMS = ("no-divergence", "divergence", "mutual-information", "entropy", "average-as-sum")
_SUMMING = ("sum-rule", "log-of-laws", "multiply-out", "total-split")
TOTALS = (*_TIDY, *_AS_SUMS, *_CALCULUS, "d-log-law", *_SUMMING, "total-factor")
NESTED_TOTALS = (*_TIDY, *_SUMMING, "total-inside", "total-swap")

# Conditional moments

_LINEAR = ("arithmetic", "inverses", "given-value", "take-out-known", "conditional-spread", "tower", "moments")
CONDITIONAL = (*_LINEAR, *_TIDY, "transposes", "entry")
# Only means of products are left.
_BY_MEANS = ("conditional-by-means", "covariance-by-means", "mean-given-event")
MEANS = (*CONDITIONAL, *_BY_MEANS, "squared-norm", "transpose-sum", "multiply-out", "condition-inside", "trace-sum")

# For the verbs

CANCELLING = (*_TIDY, "multiply-out", "lowest-terms")
NAMING = (*_TIDY, "as-divergence", "as-information", "join-variances")
_OPENING = ("divergence", "mutual-information", "log-of-laws", "average-linear", "total-split", "inclusion-exclusion")
EXPANDED = (*_TIDY, *_OPENING, "chain-of-laws", "take-out-known", "conditional-spread", "multiply-out")

# Each of these may be a whole proof.
NAMED_STEPS: RuleSet = (
    *dict.fromkeys(name for name in (*JOINED, *JOINTS, *ENTROPIES, *AVERAGES, *_AS_SUMS) if name not in _TIDY),
    *("given-value", "take-out-known", "conditional-spread", "tower", "conditional-by-means"),
    *("information-symmetric", "sum-rule-over-range", "d-average", "d-log-law"),
)
