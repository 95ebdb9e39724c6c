"""Moments, integrals and verdicts about them, beside the bare answers of SymPy and Math-Verify."""

import json
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

import sympy
from sympy import E, exp, log, oo, stats
from sympy.core.cache import clear_cache

import derive
from bench.peers import CASES, COLUMNS, by_math_verify, row
from bench.timing import processor_time
from derive.latex.scope import Scope

__all__ = ["COLUMNS", "rows"]
a, b, s = sympy.symbols("a b s", positive=True)
m, t = sympy.symbols("m t", real=True)
p, n = sympy.Symbol("p", positive=True), sympy.Symbol("n", integer=True, positive=True)

# What is asked, the distribution of X, and the same in SymPy.
MOMENTS: list[tuple[str, str, Callable[[], Any]]] = [
    ("E[X^3]", r"\mathrm{Exp}(a)", lambda: stats.E(stats.Exponential("X", a) ** 3)),
    (r"\mathrm{Var}(X)", r"\mathrm{Gamma}(a, b)", lambda: stats.variance(stats.Gamma("X", a, 1 / b))),
    ("E[X^2]", r"\mathrm{Beta}(a, b)", lambda: stats.E(stats.Beta("X", a, b) ** 2)),
    ("E[e^{t X}]", "N(m, s^2)", lambda: stats.E(E ** (t * stats.Normal("X", m, s)))),
    ("E[X^4]", "N(0, s^2)", lambda: stats.E(stats.Normal("X", 0, s) ** 4)),
    ("E[|X|]", "N(0, s^2)", lambda: stats.E(abs(stats.Normal("X", 0, s)))),
    ("E[X^2]", r"\mathrm{Pois}(a)", lambda: stats.E(stats.Poisson("X", a) ** 2)),
    (r"\mathrm{Var}(X)", "U(0, b)", lambda: stats.variance(stats.Uniform("X", 0, b))),
    ("E[X]", r"\mathrm{Geom}(p)", lambda: stats.E(stats.Geometric("X", p))),
    (r"E[\log X]", r"\mathrm{Exp}(a)", lambda: stats.E(log(stats.Exponential("X", a)))),
    ("E[e^{-X}]", r"\mathrm{Gamma}(a, b)", lambda: stats.E(exp(-stats.Gamma("X", a, 1 / b)))),
    ("P(X > s)", r"\mathrm{Exp}(a)", lambda: stats.P(stats.Exponential("X", a) > s)),
    ("E[X^2]", r"\chi^2_a", lambda: stats.E(stats.ChiSquared("X", n) ** 2)),
]
INTEGRALS = [
    r"\int_0^\infty x^2 e^{-a x} dx",
    r"\int_0^\infty x^{a - 1} e^{-b x} dx",
    r"\int_{-\infty}^\infty e^{-a x^2} dx",
    r"\int_{-\infty}^\infty x^2 e^{-x^2 / 2} dx",
    r"\int_{-\infty}^\infty e^{-a x^2 + b x} dx",
    r"\int_0^1 x^a (1 - x)^b dx",
    r"\int_0^b x e^{-a x} dx",
    r"\int_0^1 x \log x \, dx",
    r"\int_0^4 t^3 dt",
    r"\int_0^\infty \frac{1}{(1 + x)^3} dx",
    r"\int_0^\pi x \sin x \, dx",
    r"\int_a^\infty x e^{-x^2 / 2} dx",
    r"\int_0^1 \frac{x}{1 + x^2} dx",
]
POSITIVE = "a, b, s: scalar, positive"


def rows(folder: object) -> Iterator[tuple[str, ...]]:
    derive.simplify("E[Y]", given=r"Y \sim \mathrm{Exp}(2)")
    stats.E(stats.Exponential("Y", 2)) + sympy.integrate(exp(-t), (t, 0, oo))
    by_math_verify(r"\int_0^1 q dq", "1")
    times = [_both(peer, derive.simplify, ask, given=rf"X \sim {law}", let=POSITIVE) for ask, law, peer in MOMENTS]
    yield _medians("A moment with checked steps", "`sympy.stats`", times, 2)
    times = [
        _both(derive.to_sympy(Scope(POSITIVE).read(text)).doit, derive.simplify, text, let=POSITIVE)
        for text in INTEGRALS
    ]
    yield _medians("An integral with checked steps", "`sympy.integrate`", times, 2)
    claims = map(json.loads, (CASES / "probability-claims.jsonl").read_text(encoding="utf-8").splitlines())
    times = [
        _both(lambda: by_math_verify(*sides), derive.verify, claim["step"], let=claim["let"], given=claim["given"])
        for claim in claims
        if len(sides := claim["step"].split(" = ")) == 2
    ]
    yield _medians("`verify` on probability and integrals, to the verdict", "Math-Verify", times, 10)


def _both(peer: Callable[[], object], ours: Callable[..., object], *args: str, **options: Any) -> tuple[float, float]:
    clear_cache()
    theirs = processor_time(peer)
    clear_cache()
    return processor_time(ours, *args, **options), theirs


def _medians(job: str, peer: str, times: list[tuple[float, float]], target: float) -> tuple[str, ...]:
    ours, theirs = map(median, zip(*times, strict=True))
    return row(f"{job}, median of {len(times)}", ours, peer, theirs, target)
