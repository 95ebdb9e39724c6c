"""Named distributions. A step that rests on a premise cites the identity that it is a case of."""

from __future__ import annotations

from derive.algebra.entailment import follows
from derive.expressions import nodes as n
from derive.latex.distributions import density, support_conditions
from derive.rules.rule import Focus, Rewrite, Topic, touching

RULES = Topic()

_E, _RATE = r"\mathbb{E}", r"\lambda: scalar, positive"
_UNDER = _E + r"_{x \sim \mathrm{Exp}(\lambda)}"
_OF_MOMENTS = touching(n.Moment, n.Conditional, n.Averaging, n.Law, n.Density)


@RULES.computed(
    "density",
    r"\mathrm{Exp}(x \mid \lambda) = \lambda e^{-\lambda x}",
    _RATE + "; x: scalar, positive",
    "write out the density",
    "densities",
    by_hand=touching(n.Density, n.Law),
)
def _written_out(node: n.Density, _: Focus) -> Rewrite:
    x, distribution = node.args[0], node.distribution
    needs = tuple(need for need in support_conditions(distribution, x) if not follows(need) and need.symbols)
    what = "probability" if distribution.family.is_discrete else "density"
    return Rewrite(density(distribution, x), f"the {distribution.name} {what}", needs)


RULES.add(
    "known-moment",
    _UNDER + r"[x] = \frac{1}{\lambda}",
    _RATE,
    "a known moment of the distribution",
    by_hand=_OF_MOMENTS,
)
RULES.add(
    "generating-function",
    _UNDER + r"[e^{-t x}] = \frac{\lambda}{\lambda + t}",
    _RATE + "; t: scalar, positive",
    "the moment generating function",
    by_hand=_OF_MOMENTS,
)
