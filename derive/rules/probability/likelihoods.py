"""The steps from a model to its information or its posterior."""

from __future__ import annotations

from derive.expressions import nodes as n
from derive.rules.rule import Topic, touching

RULES = Topic()

RULES.add(
    "likelihood-times-prior",
    r"p(z \mid x) = \frac{p(x \mid z) p(z)}{p(x)}",
    "",
    "Bayes' rule: the likelihood times the prior",
    by_hand=touching(n.Law),
)
RULES.add(
    "gather-exponents",
    r"a^j e^{-s} a^k e^{-t} = a^{j + k} e^{-(s + t)}",
    "a: scalar, positive; j: scalar; k: scalar; s: scalar; t: scalar",
    "gather the exponents",
    by_hand=touching(n.Pow, n.Call, n.Mul, n.Div),
)
RULES.add(
    "regroup-factors",
    r"\frac{1}{p} + \frac{1}{1 - p} = \frac{1}{p (1 - p)}",
    "p: scalar, probability",
    "write it as one product",
    by_hand=touching(n.Add, n.Mul, n.Div, n.Neg),
)
RULES.add(
    "mean-sign-squared",
    r"E_{x \sim N(m, 1)}[\operatorname{sign}(x)^2] = 1",
    "m: scalar",
    "a sign squared is 1, but at one point",
    by_hand=touching(n.Average, n.Integral),
)
RULES.add(
    "exp-out-of-sum",
    r"\sum_{i=1}^n e^{a + b_i} = e^a \sum_{i=1}^n e^{b_i}",
    "a: scalar; b_i: scalar",
    "split the exponential, and take a factor out of the sum",
    by_hand=touching(n.Sum, n.Call),
)
