"""Each row of the table of distributions, against its own density and against SciPy."""

from fractions import Fraction
from inspect import signature

import numpy as np
import pytest
from scipy import stats

import derive
from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.distributions import FAMILIES
from derive.expressions.stock import to_sympy
from derive.latex.distributions import density, filled, properties_in, support
from derive.oracle.decide import Oracle

# Our parameters, SciPy's distribution, and two values in the support.
SCALARS = {
    "Bernoulli": ((0.25,), stats.bernoulli(0.25), (0, 1)),
    "binomial": ((5, 0.25), stats.binom(5, 0.25), (1, 3)),
    "geometric": ((0.625,), stats.geom(0.625), (1, 3)),
    "negative binomial": ((2.5, 0.625), stats.nbinom(2.5, 0.625), (0, 3)),
    "Poisson": ((1.5,), stats.poisson(1.5), (0, 3)),
    "uniform": ((0.5, 3), stats.uniform(0.5, 2.5), (1, 2)),
    "exponential": ((1.5,), stats.expon(scale=1 / 1.5), (0.5, 2)),
    "gamma": ((2.5, 1.5), stats.gamma(2.5, scale=1 / 1.5), (0.5, 2)),
    "inverse gamma": ((4.5, 1.5), stats.invgamma(4.5, scale=1.5), (0.5, 2)),
    "beta": ((2.5, 1.5), stats.beta(2.5, 1.5), (0.25, 0.5)),
    "normal": ((0.5, 2.25), stats.norm(0.5, 1.5), (-1, 2)),
    "log-normal": ((0.5, 0.5625), stats.lognorm(0.75, scale=np.exp(0.5)), (0.5, 2)),
    "chi-squared": ((3,), stats.chi2(3), (0.5, 2)),
    "Student's t": ((5,), stats.t(5), (-1, 2)),
    "Laplace": ((0.5, 1.5), stats.laplace(0.5, 1.5), (-1, 2)),
    "Pareto": ((4.5, 1.5), stats.pareto(4.5, scale=1.5), (2, 3)),
    "Weibull": ((2.5, 1.5), stats.weibull_min(2.5, scale=1.5), (0.5, 2)),
    "Rayleigh": ((1.5,), stats.rayleigh(scale=1.5), (0.5, 2)),
    "Cauchy": ((0.5, 1.5), stats.cauchy(0.5, 1.5), (-1, 2)),
    "logistic": ((0.5, 1.5), stats.logistic(0.5, 1.5), (-1, 2)),
    "Gumbel": ((0.5, 1.5), stats.gumbel_r(0.5, 1.5), (-1, 2)),
    "F": ((3, 9), stats.f(3, 9), (0.5, 2)),
    "hypergeometric": ((9, 4, 3), stats.hypergeom(9, 4, 3), (0, 2)),
}
SHARES, SHAPES, SPREAD = np.array([0.2, 0.3, 0.5]), np.array([1.5, 2.0, 3.5]), np.eye(3) + 0.25
VECTORS = {
    "multinomial": ({"m": 4, "p": SHARES}, stats.multinomial(4, SHARES), np.array([1, 0, 3])),
    "Dirichlet": ({"a": SHAPES}, stats.dirichlet(SHAPES), SHARES),
    "multivariate normal": ({"m": SHAPES, "S": SPREAD}, stats.multivariate_normal(SHAPES, SPREAD), SHARES),
}
T = build.number(Fraction(1, 4))


def exact(value):
    return build.number(Fraction(value))


def numeric(node):
    return float(to_sympy(node))


def member(name):
    return n.Distribution(name, *map(exact, SCALARS[name][0]))


def test_every_row_is_tested():
    assert {*SCALARS, *VECTORS, "categorical"} == set(FAMILIES)


@pytest.mark.parametrize("name", SCALARS)
def test_a_scalar_row_agrees_with_scipy(name):
    law, family, (_, theirs, values) = member(name), FAMILIES[name], SCALARS[name]
    for x in values:
        weight = theirs.pmf(x) if family.is_discrete else theirs.pdf(x)
        assert numeric(density(law, exact(x))) == pytest.approx(weight)
        assert not family.cumulative or numeric(filled(family.cumulative, law, x=exact(x))) == pytest.approx(
            theirs.cdf(x)
        )
    assert [numeric(end) for end in support(law)] == pytest.approx(theirs.support())
    moments = [numeric(filled(text, law)) if text else np.nan for text in (family.mean, family.variance)]
    assert moments == pytest.approx(theirs.stats(), nan_ok=True)


@pytest.mark.parametrize("name", SCALARS)
def test_a_scalar_row_follows_from_its_density(name):
    law, family = member(name), FAMILIES[name]
    x = n.Symbol("x", properties=properties_in(family.variable))
    centred = build.subtract(x, filled(family.mean or "0", law))
    means = {build.ONE: "1", x: family.mean, n.Pow(centred, build.TWO): family.variance}
    means |= {n.Call("exp", build.mul(T, x)): family.generating, n.Pow(x, T): family.power}
    means |= {filled(function, law, x=x): value for function, value in family.means.items()}
    for function, text in means.items():
        assert not text or Oracle().confirms(n.Average(function, n.Density(x, law)), filled(text, law, t=T)), text


@pytest.mark.parametrize("name", [name for name in SCALARS if FAMILIES[name].statistics])
def test_its_statistics_give_back_its_parameters(name):
    law, family, (parameters, theirs, _) = member(name), FAMILIES[name], SCALARS[name]
    points = np.unique(theirs.ppf([0.1, 0.5, 0.9]))
    rows = [[1, *(numeric(filled(text, law, x=exact(x))) for text in family.statistics)] for x in points]
    heights = theirs.logpmf(points) if family.is_discrete else theirs.logpdf(points)
    coefficients = dict(zip("uv", map(exact, np.linalg.lstsq(rows, heights, rcond=None)[0][1:]), strict=False))
    assert [numeric(filled(text, law, **coefficients)) for text in family.from_coefficients] == pytest.approx(
        parameters
    )


@pytest.mark.parametrize("name", [name for name in SCALARS if FAMILIES[name].adds])
def test_two_independent_terms_add_as_the_row_says(name):
    law, (kind, *texts) = member(name), FAMILIES[name].adds
    first, *others = (filled(text, law) for text in texts)
    total = n.Distribution(kind, build.mul(build.TWO, first), *others)
    each, both = (numeric(filled(d.family.generating, d, t=T)) for d in (law, total))
    assert both == pytest.approx(each**2)


WRITTEN = {"multinomial": r"\mathrm{Mult}(m, p)", "Dirichlet": r"\mathrm{Dir}(a)", "multivariate normal": "N(m, S)"}


@pytest.mark.parametrize("name", VECTORS)
def test_a_vector_row_agrees_with_scipy(name):
    """Each derivation is also confirmed by the oracle, from the density."""
    (values, theirs, x), given = VECTORS[name], rf"x \sim {WRITTEN[name]}"

    def value(expr, **more):
        function = derive.simplify(expr, given=given, let="x: K").lambdify()
        known = {"K": 3, **values, **more}
        return function(**{key: known[key] for key in signature(function).parameters})

    mean, spread = (theirs.mean, theirs.cov) if name == "multivariate normal" else (theirs.mean(), theirs.cov())
    assert np.allclose(np.ravel(value("E[x]")), mean)
    assert np.allclose(value(r"\operatorname{Var}(x)"), spread)
    assert np.allclose(value("p(x)", x=x), theirs.pmf(x) if name == "multinomial" else theirs.pdf(x))


@pytest.mark.parametrize(
    ("claim", "law"),
    [
        (r"E[e^{t^T x}] = (p^T \exp(t))^m", r"\mathrm{Mult}(m, p)"),
        (r"E[e^{t^T x}] = \exp(t^T m + t^T S t / 2)", "N(m, S)"),
        ("P(x_1 = 0) = (1 - p_1)^m", r"\mathrm{Mult}(m, p)"),
    ],
)
def test_generating_functions_and_entries_of_vectors(claim, law):
    assert derive.verify(claim, given=rf"x \sim {law}", let=["x: K", "t: K"])


def test_the_categorical_row_follows_from_its_probabilities():
    family, law = FAMILIES["categorical"], n.Distribution("categorical", n.Symbol("p", ("K", 1), ["simplex"]))
    x = n.Symbol("X", properties=["random", "integer", "positive"])
    moments = {"mean": n.Expectation(x), "variance": n.Variance(x)}
    for what, moment in (moments | {"generating": n.Expectation(n.Call("exp", build.mul(T, x)))}).items():
        assert Oracle([n.Distributed(x, law)]).confirms(moment, filled(getattr(family, what), law, t=T))
