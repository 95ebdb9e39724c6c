"""The named distributions. The reader, the oracle, the rules, the exports and the manual are driven by this table."""

from __future__ import annotations

from dataclasses import dataclass, field

_POSITIVE, _LINE = ("0", r"\infty"), (r"-\infty", r"\infty")


@dataclass(frozen=True)
class Family:
    """Formulas are LaTeX in the variable x, the parameters, and t for the generating function."""

    name: str
    spellings: str  # the names that authors use, in any case; the first is printed
    parameters: dict[str, str]  # each as `let` would declare it
    variable: str  # the same for x
    support: tuple[str, str]  # of x, or of each of its entries
    density: str
    mean: str = ""
    variance: str = ""
    generating: str = ""  # E[e^{tx}]
    needs: tuple[str, ...] = ()  # of the parameters, or of them and x, beside their declarations
    exists: dict[str, str] = field(default_factory=dict)  # what a formula, named as its field is, needs to be finite
    power: str = ""  # E[x^t]
    means: dict[str, str] = field(default_factory=dict)  # of other functions of x
    cumulative: str = ""  # the probability of x or less
    adds: tuple[str, ...] = ()  # the same law in a family whose first parameter adds over independent terms
    entry: tuple[str, ...] = ()  # the family and the parameters of the entry j
    convention: str = ""  # which one is taken, where books differ
    rivals: tuple[dict[str, str], ...] = ()  # the others: for a parameter or x, ours in terms of theirs
    # A function whose logarithm is linear in these statistics, with coefficients u and v, has these parameters.
    statistics: tuple[str, ...] = ()
    from_coefficients: tuple[str, ...] = ()

    @property
    def is_discrete(self) -> bool:
        return "integer" in self.variable or "binary" in self.variable

    @property
    def is_vector(self) -> bool:
        return not self.variable.startswith("scalar")


_REAL, _ABOVE_0, _CHANCE = "scalar", "scalar, positive", "scalar, probability"
_COUNT, _FROM_1 = "scalar, integer, nonnegative", "scalar, integer, positive"

_ROWS = (
    Family(
        "Bernoulli", "Bernoulli Bern Ber", {"p": _CHANCE}, "scalar, binary", ("0", "1"),
        "p^x (1 - p)^{1 - x}", "p", "p (1 - p)", "1 - p + p e^t", adds=("binomial", "1", "p"),
        statistics=("x",), from_coefficients=(r"\frac{e^u}{1 + e^u}",),
    ),
    Family(
        "binomial", "Bin Binomial Binom B", {"n": _FROM_1, "p": _CHANCE}, _COUNT, ("0", "n"),
        r"\binom{n}{x} p^x (1 - p)^{n - x}", "n p", "n p (1 - p)", "(1 - p + p e^t)^n",
        adds=("binomial", "n", "p"),
    ),
    Family(
        "categorical", "Cat Categorical Multinoulli", {"p": "K, simplex"}, _FROM_1, ("1", "K"),
        "p_x", r"\sum_{k=1}^K k p_k", r"\sum_{k=1}^K k^2 p_k - \left(\sum_{k=1}^K k p_k\right)^2",
        r"\sum_{k=1}^K p_k e^{t k}", convention="a categorical variable counts from 1",
    ),
    Family(
        "multinomial", "Mult Multinomial Multi Mu", {"n": _FROM_1, "p": "K, simplex"}, "K, integer, nonnegative",
        ("0", "n"), r"n! \prod_{k=1}^K \frac{p_k^{x_k}}{x_k!}", "n p", r"n (\operatorname{diag}(p) - p p^T)",
        r"(p^T \exp(t))^n", needs=(r"\sum_{k=1}^K x_k = n",), entry=("binomial", "n", "p_j"),
    ),
    Family(
        "geometric", "Geom Geometric Geo", {"p": _CHANCE}, _FROM_1, ("1", r"\infty"),
        "p (1 - p)^{x - 1}", r"\frac{1}{p}", r"\frac{1 - p}{p^2}", r"\frac{p e^t}{1 - (1 - p) e^t}",
        exists={"generating": "(1 - p) e^t < 1"}, cumulative="1 - (1 - p)^x",
        convention="a geometric variable counts trials, from 1", rivals=({"x": "x + 1"},),
        statistics=("x",), from_coefficients=("1 - e^u",),
    ),
    Family(
        "negative binomial", "NegBin NegativeBinomial NegBinom NegBinomial NBin NBinom NB",
        {"r": _ABOVE_0, "p": _CHANCE}, _COUNT, _POSITIVE,
        r"\binom{x + r - 1}{x} p^r (1 - p)^x", r"\frac{r (1 - p)}{p}", r"\frac{r (1 - p)}{p^2}",
        r"\left(\frac{p}{1 - (1 - p) e^t}\right)^r", exists={"generating": "(1 - p) e^t < 1"},
        adds=("negative binomial", "r", "p"),
        convention="a negative binomial variable counts the failures before the last success",
        rivals=({"x": "x - r"}, {"p": "1 - p"}),
    ),
    Family(
        "Poisson", "Poisson Pois Poi Po", {r"\lambda": _ABOVE_0}, _COUNT, _POSITIVE,
        r"\frac{\lambda^x e^{-\lambda}}{x!}", r"\lambda", r"\lambda", r"e^{\lambda (e^t - 1)}",
        adds=("Poisson", r"\lambda"),
    ),
    Family(
        "uniform", "Unif Uniform U", {"a": _REAL, "b": _REAL}, _REAL, ("a", "b"),
        r"\frac{1}{b - a}", r"\frac{a + b}{2}", r"\frac{(b - a)^2}{12}", r"\frac{e^{t b} - e^{t a}}{t (b - a)}",
        needs=("a < b",), exists={"generating": r"t \ne 0", "power": r"t \ne -1"},
        power=r"\frac{b^{t + 1} - a^{t + 1}}{(t + 1) (b - a)}", cumulative=r"\frac{x - a}{b - a}",
    ),
    Family(
        "exponential", "Exp Exponential Expo Expon", {r"\lambda": _ABOVE_0}, _ABOVE_0, _POSITIVE,
        r"\lambda e^{-\lambda x}", r"\frac{1}{\lambda}", r"\frac{1}{\lambda^2}", r"\frac{\lambda}{\lambda - t}",
        exists={"generating": r"t < \lambda", "power": "t > -1"}, power=r"\frac{\Gamma(t + 1)}{\lambda^t}",
        cumulative=r"1 - e^{-\lambda x}", adds=("gamma", "1", r"\lambda"),
        convention="an exponential's parameter is its rate", rivals=({r"\lambda": r"\frac{1}{\lambda}"},),
    ),
    Family(
        "gamma", r"Gamma Gam Ga G \Gamma Erlang", {"a": _ABOVE_0, "b": _ABOVE_0}, _ABOVE_0, _POSITIVE,
        r"\frac{b^a}{\Gamma(a)} x^{a - 1} e^{-b x}", r"\frac{a}{b}", r"\frac{a}{b^2}",
        r"\left(\frac{b}{b - t}\right)^a", exists={"generating": "t < b", "power": "a + t > 0"},
        power=r"\frac{\Gamma(a + t)}{\Gamma(a) b^t}", adds=("gamma", "a", "b"),
        means={r"\log x": r"\psi(a) - \log b", r"(\log x)^2": r"\psi'(a) + (\psi(a) - \log b)^2"},
        convention="a gamma's second parameter is its rate", rivals=({"b": r"\frac{1}{b}"},),
        statistics=(r"\log x", "x"), from_coefficients=("u + 1", "-v"),
    ),
    Family(
        "inverse gamma", "InvGamma InverseGamma InvGam IG", {"a": _ABOVE_0, "b": _ABOVE_0}, _ABOVE_0, _POSITIVE,
        r"\frac{b^a}{\Gamma(a)} x^{-a - 1} e^{-b/x}", r"\frac{b}{a - 1}", r"\frac{b^2}{(a - 1)^2 (a - 2)}",
        exists={"mean": "a > 1", "variance": "a > 2", "power": "a > t"},
        power=r"\frac{b^t \Gamma(a - t)}{\Gamma(a)}", means={r"\log x": r"\log b - \psi(a)"},
        convention="an inverse gamma's second parameter is its scale", rivals=({"b": r"\frac{1}{b}"},),
        statistics=(r"\log x", r"\frac{1}{x}"), from_coefficients=("-u - 1", "-v"),
    ),
    Family(
        "beta", "Beta Be Bet", {"a": _ABOVE_0, "b": _ABOVE_0}, _CHANCE, ("0", "1"),
        r"\frac{x^{a - 1} (1 - x)^{b - 1}}{B(a, b)}", r"\frac{a}{a + b}", r"\frac{a b}{(a + b)^2 (a + b + 1)}",
        exists={"power": "a + t > 0"}, power=r"\frac{B(a + t, b)}{B(a, b)}",
        means={r"\log x": r"\psi(a) - \psi(a + b)", r"\log(1 - x)": r"\psi(b) - \psi(a + b)"},
        statistics=(r"\log x", r"\log(1 - x)"), from_coefficients=("u + 1", "v + 1"),
    ),
    Family(
        "Dirichlet", "Dir Dirichlet", {"a": "K, positive"}, "K, simplex", ("0", "1"),
        r"\Gamma\left(\sum_{k=1}^K a_k\right) \prod_{k=1}^K \frac{x_k^{a_k - 1}}{\Gamma(a_k)}",
        r"\frac{a}{\sum_{k=1}^K a_k}",
        r"\frac{\left(\sum_{k=1}^K a_k\right) \operatorname{diag}(a) - a a^T}"
        r"{\left(\sum_{k=1}^K a_k\right)^2 \left(\sum_{k=1}^K a_k + 1\right)}",
        entry=("beta", "a_j", r"\sum_{k=1}^K a_k - a_j"),
    ),
    Family(
        "normal", "N Normal Norm Gaussian Gauss", {"m": _REAL, "s": _ABOVE_0}, _REAL, _LINE,
        r"\frac{1}{\sqrt{2 \pi s}} \exp\left(-\frac{(x - m)^2}{2 s}\right)", "m", "s",
        r"\exp\left(m t + \frac{s t^2}{2}\right)", cumulative=r"\Phi\left(\frac{x - m}{\sqrt{s}}\right)",
        means={"|x - m|": r"\sqrt{\frac{2 s}{\pi}}"},
        convention="a normal's second parameter is its variance", rivals=({"s": "s^2"}, {"s": r"\frac{1}{s}"}),
        statistics=("x", "x^2"), from_coefficients=(r"-\frac{u}{2 v}", r"-\frac{1}{2 v}"),
    ),
    Family(
        "multivariate normal", "N MVN MvNormal", {"m": "K", "S": "K x K, positive definite"}, "K", _LINE,
        r"(2 \pi)^{-K/2} \det(S)^{-1/2} \exp\left(-\frac{1}{2} (x - m)^T S^{-1} (x - m)\right)", "m", "S",
        r"\exp\left(m^T t + \frac{1}{2} t^T S t\right)", entry=("normal", "m_j", "S_{jj}"),
    ),
    Family(
        "log-normal", "LogNormal LogN LN", {"m": _REAL, "s": _ABOVE_0}, _ABOVE_0, _POSITIVE,
        r"\frac{1}{x \sqrt{2 \pi s}} \exp\left(-\frac{(\log x - m)^2}{2 s}\right)",
        r"e^{m + s/2}", r"(e^s - 1) e^{2 m + s}", power=r"\exp\left(m t + \frac{s t^2}{2}\right)",
        means={r"\log x": "m", r"(\log x)^2": "s + m^2"}, cumulative=r"\Phi\left(\frac{\log x - m}{\sqrt{s}}\right)",
        convention="a log-normal's second parameter is the variance of its logarithm", rivals=({"s": "s^2"},),
    ),
    Family(
        "chi-squared", r"\chi ChiSq ChiSquare ChiSquared", {"k": _ABOVE_0}, _ABOVE_0, _POSITIVE,
        r"\frac{x^{k/2 - 1} e^{-x/2}}{2^{k/2} \Gamma(k/2)}", "k", "2 k", "(1 - 2 t)^{-k/2}",
        exists={"generating": "2 t < 1", "power": "k + 2 t > 0"}, power=r"\frac{2^t \Gamma(k/2 + t)}{\Gamma(k/2)}",
        means={r"\log x": r"\psi(k/2) + \log 2"}, adds=("chi-squared", "k"),
    ),
    Family(
        "Student's t", "t Student StudentT St", {r"\nu": _ABOVE_0}, _REAL, _LINE,
        r"\frac{\Gamma((\nu + 1)/2)}{\sqrt{\nu \pi} \Gamma(\nu/2)} \left(1 + \frac{x^2}{\nu}\right)^{-(\nu + 1)/2}",
        "0", r"\frac{\nu}{\nu - 2}", exists={"mean": r"\nu > 1", "variance": r"\nu > 2", "power": r"\nu > t"},
    ),
    Family(
        "Laplace", "Laplace Lap DE", {"m": _REAL, "b": _ABOVE_0}, _REAL, _LINE,
        r"\frac{1}{2 b} \exp\left(-\frac{|x - m|}{b}\right)", "m", "2 b^2", r"\frac{e^{m t}}{1 - b^2 t^2}",
        exists={"generating": "b^2 t^2 < 1"}, means={"|x - m|": "b"},
        convention="a Laplace's second parameter is its scale", rivals=({"b": r"\frac{1}{b}"},),
    ),
    Family(
        "Pareto", "Pareto Par Pa", {"a": _ABOVE_0, "m": _ABOVE_0}, _ABOVE_0, ("m", r"\infty"),
        r"\frac{a m^a}{x^{a + 1}}", r"\frac{a m}{a - 1}", r"\frac{a m^2}{(a - 1)^2 (a - 2)}",
        exists={"mean": "a > 1", "variance": "a > 2", "power": "a > t"}, power=r"\frac{a m^t}{a - t}",
        means={r"\log x": r"\log m + \frac{1}{a}"}, cumulative=r"1 - \left(\frac{m}{x}\right)^a",
        convention="a Pareto has its shape and then its least value", rivals=({"a": "m", "m": "a"},),
    ),
    Family(
        "Weibull", "Weibull Weib Wei", {"k": _ABOVE_0, "b": _ABOVE_0}, _ABOVE_0, _POSITIVE,
        r"\frac{k}{b^k} x^{k - 1} \exp\left(-\frac{x^k}{b^k}\right)", r"b \Gamma(1 + 1/k)",
        r"b^2 (\Gamma(1 + 2/k) - \Gamma(1 + 1/k)^2)", exists={"power": "k + t > 0"}, power=r"b^t \Gamma(1 + t/k)",
        means={r"\log x": r"\log b + \frac{\psi(1)}{k}"}, cumulative=r"1 - \exp\left(-\frac{x^k}{b^k}\right)",
        convention="a Weibull has its shape and then its scale",
        rivals=({"k": "b", "b": "k"}, {"b": r"\frac{1}{b}"}, {"b": "b^{-1/k}"}),
    ),
    Family(
        "Rayleigh", "Rayleigh", {"b": _ABOVE_0}, _ABOVE_0, _POSITIVE,
        r"\frac{x}{b^2} \exp\left(-\frac{x^2}{2 b^2}\right)", r"b \sqrt{\frac{\pi}{2}}", r"\frac{4 - \pi}{2} b^2",
        exists={"power": "t > -2"}, power=r"2^{t/2} b^t \Gamma(1 + t/2)",
        cumulative=r"1 - \exp\left(-\frac{x^2}{2 b^2}\right)",
        convention="a Rayleigh's parameter is its scale, which is its mode", rivals=({"b": r"\sqrt{b}"},),
    ),
    Family(
        "Cauchy", "Cauchy", {"m": _REAL, "b": _ABOVE_0}, _REAL, _LINE,
        r"\frac{b}{\pi (b^2 + (x - m)^2)}", exists={"power": "t < 1"},
        cumulative=r"\frac{1}{2} + \frac{1}{\pi} \arctan\left(\frac{x - m}{b}\right)",
    ),
    Family(
        "logistic", "Logistic Logis", {"m": _REAL, "b": _ABOVE_0}, _REAL, _LINE,
        r"\frac{e^{-(x - m)/b}}{b (1 + e^{-(x - m)/b})^2}", "m", r"\frac{\pi^2 b^2}{3}",
        r"e^{m t} \Gamma(1 + b t) \Gamma(1 - b t)", exists={"generating": "b^2 t^2 < 1"},
        cumulative=r"\frac{1}{1 + e^{-(x - m)/b}}", convention="a logistic's second parameter is its scale",
    ),
    Family(
        "Gumbel", "Gumbel", {"m": _REAL, "b": _ABOVE_0}, _REAL, _LINE,
        r"\frac{1}{b} \exp\left(-\frac{x - m}{b} - e^{-(x - m)/b}\right)", r"m - b \psi(1)", r"\frac{\pi^2 b^2}{6}",
        r"e^{m t} \Gamma(1 - b t)", exists={"generating": "b t < 1"}, cumulative=r"\exp\left(-e^{-(x - m)/b}\right)",
        convention="a Gumbel is that of a maximum, and its second parameter is its scale",
    ),
    Family(
        "F", "F Snedecor", {"a": _ABOVE_0, "b": _ABOVE_0}, _ABOVE_0, _POSITIVE,
        r"\frac{a^{a/2} b^{b/2} x^{a/2 - 1}}{B(a/2, b/2) (b + a x)^{(a + b)/2}}", r"\frac{b}{b - 2}",
        r"\frac{2 b^2 (a + b - 2)}{a (b - 2)^2 (b - 4)}",
        exists={"mean": "b > 2", "variance": "b > 4", "power": "b > 2 t"},
        convention="F is Snedecor's distribution, with its two degrees of freedom",
    ),
    Family(
        "hypergeometric", "Hypergeom Hypergeometric", {"N": _FROM_1, "m": _FROM_1, "n": _FROM_1}, _COUNT, ("0", "n"),
        r"\frac{\binom{m}{x} \binom{N - m}{n - x}}{\binom{N}{n}}", r"\frac{n m}{N}",
        r"\frac{n m (N - m) (N - n)}{N^2 (N - 1)}", needs=("m < N", r"n \le N"),
        convention="a hypergeometric has the size of the population, its successes, and then the number drawn",
        rivals=({"N": "N + m", "m": "N"},),
    ),
)  # fmt: skip
FAMILIES = {family.name: family for family in _ROWS}
# For the oracle alone: skewed mixtures, which stand for any smooth density on the line or on the half line.
SMOOTH = (
    Family(
        "any density", "", {"a": _CHANCE, "b": _CHANCE}, _REAL, _LINE,
        r"\frac{a}{\sqrt{2 \pi}} e^{-(x + b)^2/2} + \frac{1 - a}{\sqrt{\pi}} e^{-(x - 1)^2}",
    ),
    Family(
        "any density above 0", "", {"a": _CHANCE, "b": _CHANCE}, _ABOVE_0, _POSITIVE,
        r"a (1 + b) e^{-(1 + b) x} + \frac{1 - a}{2} x^2 e^{-x}",
    ),
)  # fmt: skip
STATED = "stated"  # a density that a given writes out. Its parameters are that formula, and the variable in it
EVERY_FAMILY = FAMILIES | {family.name: family for family in SMOOTH}
EVERY_FAMILY[STATED] = Family(STATED, "", {"f": _REAL, "u": _REAL}, _REAL, _LINE, "f")
NORMALS = ("normal", "multivariate normal")
