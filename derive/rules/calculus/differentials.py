"""The rules of d. Each serves differentials, derivatives by a scalar and, between scalars, gradients."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from derive.algebra.conditions import needing
from derive.algebra.index_ranges import is_outside
from derive.algebra.rational import vanishes
from derive.algebra.terms import Term, join, rebuilt, split
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, mul, neg, number, power, subtract, transpose, value_of, zero
from derive.expressions.node import Node
from derive.expressions.queries import depends, is_derivative, root
from derive.expressions.walk import fresh_index, rename_index, substitute, subterms
from derive.rules.matrix.entrywise import entrywise, hadamard
from derive.rules.parts import whole_exponent
from derive.rules.patterns import ALONG, derivative_like, keeps_order
from derive.rules.rule import Focus, Rewrite, Rule, Topic, touching
from derive.rules.scalar.special_functions import as_gammas

RULES = Topic()

_Change = n.Derivative | n.Differential
_SOFTMAX = r"\operatorname{softmax}"
_U, _UV, _TR = "U: n x n", "U: m x n; V: n x p", r"\operatorname{tr}"
_DX, _DY = r"\frac{\partial}{\partial x}", r"\frac{\partial}{\partial y}"


def _uses(f: Node, variable: Node) -> set[Node]:
    """Where the variable is one member or entry: the others of its kind in f."""
    return {sub for sub in subterms(f) if sub.args and sub.args[0] == root(variable)} if variable.args else set()


def _pushed_in_jacobian(node: Node, d: Callable[[Node], Node]) -> Node:
    """A constant matrix comes out on the left. A constant column times a scalar gives an outer product."""
    f, variable = node.args
    term = split(f)
    if f.scalar or not term.chain:
        return node
    if term.scalars and not any(depends(factor, variable) for factor in term.chain):
        return mul(*term.chain, transpose(d(join(term.scale))))
    last = term.chain[-1]
    if term.scalars or last in (f, variable) or any(depends(factor, variable) for factor in term.chain[:-1]):
        return node
    return mul(*term.chain[:-1], d(last))


def _pushed(node: Node) -> Node:
    """The derivative, moved inside every linear operation."""
    if not is_derivative(node):
        return node
    f, variable = node.args

    def d(operand: Node) -> Node:
        return _pushed(derivative_like(node, operand))

    if not depends(f, variable):
        return zero(node.shape)
    if f == variable:
        return derivative_like(node, f)
    if isinstance(f, n.Binder | n.Antiderivative) and isinstance(f, n.Functional):
        return node  # Leibniz's rule has its own line, and a limit must be worked out first
    if type(f) in (n.Add, n.Neg, n.Expectation):
        return rebuilt(f, [d(arg) for arg in f.args])
    if type(f) is n.Conditional and type(f.moment) is n.Expectation and not depends(f.args[1], variable):
        return f.rebuild([d(f.args[0]), f.args[1]])
    if type(f) is n.Sum:
        if type(node) is n.Derivative and any(f.index in use.symbols for use in _uses(f, variable)):
            return node  # only some terms have this member: see `_one_member`
        f = rename_index(f, fresh_index(node)) if f.index in variable.symbols else f
        return rebuilt(f, [d(f.args[0]), *f.args[1:]])
    if type(f) is n.Div and f.args[1].scalar and not depends(f.args[1], variable):
        return join(split(n.Div(d(f.args[0]), f.args[1])))
    if type(f) in (n.Mul, n.Div):
        varying, constant = split(f).part(lambda base: depends(base, variable))
        if constant != Term():
            return join(constant.times(split(d(join(varying)))))
    if not keeps_order(node):
        return _pushed_in_jacobian(node, d)
    if type(f) is n.Trace and type(f.arg) is n.Pow and not depends(f.arg.args[1], variable):
        return node  # it has a rule of its own
    if type(f) is n.Entry and type(variable) is n.Entry:
        return node
    if type(f) is n.Average and depends(f.law, variable):
        return node
    if isinstance(f, n.Linear | n.Block):
        count = len(f.args) if type(f) is n.Block else 1
        return rebuilt(f, [*map(d, f.args[:count]), *f.args[count:]])
    if isinstance(f, n.Multilinear):
        places = [k for k, factor in enumerate(f.args) if depends(factor, variable)]
        if len(places) == 1:
            return rebuilt(f, [d(factor) if k in places else factor for k, factor in enumerate(f.args)])
    if type(f) is n.Div and not depends(f.args[1], variable):
        return rebuilt(f, [d(f.args[0]), f.args[1]])
    return node


@RULES.computed(
    "linearity",
    r"\mathrm{d}(2U + V) = 2 \, \mathrm{d}U + \mathrm{d}V",
    "U: m x n; V: m x n",
    "differentiate term by term",
)
def _linearity(node: _Change, _: Focus) -> Node | Rewrite | None:
    if not is_derivative(node):
        return None
    f = node.args[0]
    if type(f) is n.Add or any(type(base) in (n.Add, n.Sum) for base in (*split(f).chain, *dict(split(f).scalars))):
        return _pushed(node)
    return Rewrite(
        _pushed(node), r"$\mathrm{d}$ is linear" if type(node) is n.Differential else "the derivative is linear"
    )


@RULES.computed(
    "one-member",
    r"\frac{\partial}{\partial x_k} \sum_{i=1}^n x_i^2 = \frac{\partial}{\partial x_k} x_k^2",
    "x_i: scalar",
    "only one term of the sum has the variable",
    "d-scalars",
)
def _one_member(node: n.Derivative, _: Focus) -> Node | Rewrite | None:
    f, variable = node.args
    if type(f) is not n.Sum or len(variable.args) != 2 or f.conditions:
        return None
    own = variable.rebuild([root(variable), f.index])
    if depends(substitute(f.arg, {own: zero(own.shape)}), variable):
        return None
    if is_outside(f, variable.args[1]):
        return Rewrite(zero(node.shape), "no term of the sum has the variable")
    return node.rebuild((substitute(f.arg, {f.index: variable.args[1]}), variable))


def _d(name: str, f: str, result: str, let: str, says: str = "", stage: str = "d-matrices") -> Rule:
    return Rule(f"d-{name}", rf"\mathrm{{d}}{f} = {result}".replace("D", r"\mathrm{d}"), let, says, stage)


RULES += [
    _d("log-det-inverse", r"(\log \det(U^{-1}))", "-" + _TR + r"(U^{-1} \, DU)", _U),
    _d("log-det", r"(\log \det U)", _TR + r"(U^{-1} \, DU)", _U),
    _d("log-abs-det", r"(\log |\det U|)", _TR + r"(U^{-1} \, DU)", _U),
    _d("log-softmax", rf"(\log {_SOFTMAX}(u))", rf"Du - \mathbf{{1}} {_SOFTMAX}(u)^T \, Du", "u: n"),
]


def _one_less(exponent: Node) -> Node:
    k = value_of(exponent)
    return subtract(exponent, ONE) if k is None else number(k - 1)


@RULES.computed(
    "d-trace-power",
    rf"\mathrm{{d}}({_TR}(U^3)) = 3 {_TR}(U^2 \, \mathrm{{d}}U)",
    _U,
    rf"$\mathrm{{d}} {_TR}(U^k) = k {_TR}(U^{{k-1}} \, \mathrm{{d}}U)$",
    "d-matrices",
)
def _trace_of_power(node: _Change, _: Focus) -> Node | None:
    f = node.args[0]
    if not is_derivative(node) or not keeps_order(node) or type(f) is not n.Trace or type(f.arg) is not n.Pow:
        return None
    base, exponent = f.arg.args
    if depends(exponent, node.args[1]):
        return None
    return mul(exponent, n.Trace(mul(power(base, _one_less(exponent)), derivative_like(node, base))))


RULES += [
    _d("det", r"(\det U)", r"\det(U) " + _TR + r"(U^{-1} \, DU)", _U),
    _d("square", r"(\|u\|^2)", r"2 u^T \, Du", "u: n"),
    _d("frobenius-square", r"(\|U\|_F^2)", "2 " + _TR + r"(U^T \, DU)", "U: m x n"),
    _d("norm", r"(\|u\|)", r"\frac{1}{\|u\|} u^T \, Du", "u: n"),
    _d("frobenius", r"(\|U\|_F)", r"\frac{1}{\|U\|_F} " + _TR + r"(U^T \, DU)", "U: m x n"),
    _d("inner-square", "(u^T u)", r"2 u^T \, Du", "u: n"),
]
RULES.add(
    "d-symmetric-form",
    r"\mathrm{d}(u^T A u) = 2 u^T A \, \mathrm{d}u",
    "u: n; A: n x n, symmetric",
    "{} for a symmetric $A$",
    "d-matrices",
    constant="A",
)
RULES += [
    _d(
        "log-logistic",
        r"(\log \sigma(u))",
        r"(1 - \sigma(u)) \, Du",
        "u: scalar",
        r"$(\log \sigma(u))' = (1 - \sigma(u)) u'$",
        "d-scalars",
    ),
    _d("log-gamma", r"(\log \Gamma(u))", r"\psi(u) \, Du", "u: scalar", r"$(\log \Gamma)' = \psi$", "d-scalars"),
    _d("reciprocal", "(u^{-1})", r"-\frac{1}{u^2} Du", "u: scalar", "chain rule: $(1/u)' = -u'/u^2$", "d-scalars"),
    _d("inverse", "(U^{-1})", "-U^{-1} (DU) U^{-1}", _U),
]


def _function(name: str, f: str, result: str, slope: str, has_kink: bool = False) -> Rule:
    rule = _d(name, f"({f})", result, "u: scalar", f"chain rule: $({f})' = {slope}$", "d-scalars")
    return replace(rule, needs={"u": "nonzero"}) if has_kink else rule


def _is_no_score(before: Node, _: Node) -> bool:
    """The derivative of the logarithm of a law is best left as it is."""
    return type(before.args[0].args[0]) is not n.Law


_FUNCTIONS = [
    _function("exp", r"\exp u", r"\exp(u) \, Du", r"u' \exp u"),
    replace(_function("log", r"\log u", r"\frac{1}{u} Du", "u'/u"), guard=_is_no_score),
    _function("sqrt", r"\sqrt{u}", r"\frac{1}{2 \sqrt{u}} Du", r"u'/(2 \sqrt{u})"),
    _function("abs", "|u|", r"\operatorname{sign}(u) \, Du", r"u' \operatorname{sign} u", has_kink=True),
    _function("sign", r"\operatorname{sign} u", r"0 \, Du", "0", has_kink=True),
    _function("sin", r"\sin u", r"\cos(u) \, Du", r"u' \cos u"),
    _function("cos", r"\cos u", r"-\sin(u) \, Du", r"-u' \sin u"),
    _function("tan", r"\tan u", r"(1 + \tan^2 u) \, Du", r"(1 + \tan^2 u) u'"),
    _function("arcsin", r"\arcsin u", r"\frac{1}{\sqrt{1 - u^2}} Du", r"u'/\sqrt{1 - u^2}"),
    _function("arccos", r"\arccos u", r"-\frac{1}{\sqrt{1 - u^2}} Du", r"-u'/\sqrt{1 - u^2}"),
    _function("arctan", r"\arctan u", r"\frac{1}{1 + u^2} Du", "u'/(1 + u^2)"),
    _function("sinh", r"\sinh u", r"\cosh(u) \, Du", r"u' \cosh u"),
    _function("cosh", r"\cosh u", r"\sinh(u) \, Du", r"u' \sinh u"),
    _function("tanh", r"\tanh u", r"(1 - \tanh^2 u) \, Du", r"(1 - \tanh^2 u) u'"),
    _function("sigmoid", r"\sigma(u)", r"\sigma(u) (1 - \sigma(u)) \, Du", r"\sigma(u) (1 - \sigma(u)) u'"),
    _function("gamma", r"\Gamma(u)", r"\Gamma(u) \psi(u) \, Du", r"\Gamma(u) \psi(u) u'"),
    _function("factorial", "u!", r"u! \, \psi(u + 1) \, Du", r"u! \, \psi(u + 1) u'"),
    _function("digamma", r"\psi(u)", r"\psi'(u) \, Du", r"\psi'(u) u'"),
    _function("erf", r"\operatorname{erf}(u)", r"\frac{2}{\sqrt{\pi}} e^{-u^2} Du", r"2 u' e^{-u^2} / \sqrt{\pi}"),
    _function("Phi", r"\Phi(u)", r"\frac{e^{-u^2/2}}{\sqrt{2 \pi}} Du", r"u' e^{-u^2/2} / \sqrt{2 \pi}"),
]
RULES += _FUNCTIONS


@RULES.computed(
    "d-gamma-quotient",
    r"\mathrm{d}(B(u, v)) = B(u, v) ((\psi(u) - \psi(u + v)) \, \mathrm{d}u + (\psi(v) - \psi(u + v)) \, \mathrm{d}v)",
    "u: scalar, positive; v: scalar, positive",
    r"it is a quotient of gamma functions, and $(\log \Gamma)' = \psi$",
    "d-scalars",
)
def _gamma_quotient(node: _Change, _: Focus) -> Node | None:
    f = node.args[0]
    if not is_derivative(node) or not isinstance(f, n.BetaFunction | n.Binomial):
        return None
    return mul(f, add(*(mul(number(k), n.Call("digamma", a), derivative_like(node, a)) for a, k in as_gammas(f))))


@RULES.computed(
    "product-rule", r"\mathrm{d}(UV) = (\mathrm{d}U) V + U \, \mathrm{d}V", _UV, "product rule", "d-scalars"
)
def _product(node: _Change, _: Focus) -> Node | None:
    f, variable = node.args
    if not is_derivative(node) or not isinstance(f, n.Multilinear):
        return None
    operands = f.args
    if not keeps_order(node):
        operands = tuple(join(Term(1, (p,))) for p in split(f).scalars)
        if type(f) is not n.Mul or not f.scalar or len(operands) < 2:
            return None
    parts = []
    for k, factor in enumerate(operands):
        if depends(factor, variable):
            d, before, after = derivative_like(node, factor), operands[:k], operands[k + 1 :]
            parts.append(rebuilt(f, [*before, d, *after]) if keeps_order(node) else mul(*before, *after, d))
    return add(*parts)


@RULES.computed(
    "quotient-rule",
    r"\mathrm{d}\left(\frac{u}{v}\right) = \frac{1}{v} \mathrm{d}u - \frac{u}{v^2} \mathrm{d}v",
    "u: scalar; v: scalar",
    "quotient rule",
    "d-scalars",
)
def _quotient(node: _Change, _: Focus) -> Node | Rewrite | None:
    f, variable = node.args
    if not is_derivative(node) or type(f) is not n.Div or not (keeps_order(node) or f.scalar):
        return None
    u, v = f.args
    if u == ONE and type(v) is n.Pow and value_of(v.args[1]):
        return None  # the power rule is shorter
    du, dv = derivative_like(node, u), derivative_like(node, v)
    if not v.scalar:
        return subtract(rebuilt(f, [du, v]), n.Div(hadamard(u, dv), hadamard(v, v)))
    second = (
        neg(join(split(n.Div(u, power(v, 2))).times(split(dv)))) if u.scalar else neg(mul(n.Div(dv, power(v, 2)), u))
    )
    if not depends(u, variable):
        return Rewrite(second, "$(1/v)' = -1/v^2$" if v == variable else "chain rule: $(1/v)' = -v'/v^2$")
    return add(mul(n.Div(ONE, v), du), second)


@RULES.computed(
    "power-rule",
    r"\mathrm{d}(u^3) = 3 u^2 \, \mathrm{d}u",
    "u: scalar",
    "chain rule: $(u^k)' = k u^{k-1} u'$",
    "d-scalars",
)
def _power(node: _Change, _: Focus) -> Node | Rewrite | None:
    f, variable = node.args
    if type(f) is n.Div and f.args[0] == ONE and type(f.args[1]) is n.Pow and value_of(f.args[1].args[1]):
        f = n.Pow(f.args[1].args[0], neg(f.args[1].args[1]))
    if not is_derivative(node) or type(f) is not n.Pow:
        return None
    base, exponent = f.args
    if not base.scalar:
        if (k := whole_exponent(f)) is None or not keeps_order(node):
            return None
        unit, count = (base, k) if k > 0 else (n.Inverse(base), -k)
        du = derivative_like(node, unit)
        terms = [mul(power(unit, j), du, power(unit, count - 1 - j)) for j in range(count)]
        return Rewrite(add(*terms) if terms else zero(f.shape), "product rule, factor by factor")
    by_base = mul(exponent, join(split(power(base, _one_less(exponent)))), derivative_like(node, base))
    if not depends(exponent, variable):
        return Rewrite(by_base, "power rule") if base == variable else by_base
    by_exponent = mul(f, n.Call("log", base), derivative_like(node, exponent))
    return Rewrite(add(by_base, by_exponent), r"$u^v = e^{v \log u}$, and the chain rule")


@RULES.computed(
    "d-repeated-product",
    r"\frac{\partial}{\partial t} \prod_{i=1}^n (t + a_i) = "
    r"\left(\prod_{i=1}^n (t + a_i)\right) \sum_{j=1}^n \frac{\frac{\partial}{\partial t} (t + a_j)}{t + a_j}",
    "t: scalar; a_i: scalar",
    "product rule, factor by factor",
    "d-scalars",
)
def _repeated_product(node: _Change, _: Focus) -> Node | None:
    f = node.args[0]
    if not is_derivative(node) or type(f) is not n.Product or not f.scalar:
        return None
    if vanishes(f.arg):
        return zero(node.shape)
    fresh = rename_index(f, fresh_index(node))
    return mul(f, n.Sum(n.Div(derivative_like(node, fresh.args[0]), fresh.args[0]), *fresh.args[1:]))


@RULES.computed(
    "chain-rule",
    r"\mathrm{d}(f(u)) = f'(u) \, \mathrm{d}u",
    "f(x): scalar; u: scalar",
    "chain rule",
    "d-scalars",
    by_hand=touching(n.Derivative),
)
def _unknown_function(node: _Change, _: Focus) -> Node | None:
    f = node.args[0]
    if not is_derivative(node) or type(f) is not n.Apply or len(f.args) != 2 or not f.args[1].scalar:
        return None
    if not (f.scalar or keeps_order(node)):
        return None
    return mul(n.Apply(*f.args, primes=f.primes + 1), derivative_like(node, f.args[1]))


@RULES.computed("d-entrywise", r"\mathrm{d}(\exp U) = \exp(U) \odot \mathrm{d}U", "U: m x n", stage="d-matrices")
def _entrywise(node: _Change, _: Focus) -> Rewrite | None:
    f = node.args[0]
    if not is_derivative(node) or type(f) is not n.Call or f.scalar or not keeps_order(node):
        return None
    rule = next((rule for rule in _FUNCTIONS if rule.name == f"d-{f.name}"), None)
    if rule is None:
        return None
    u = rule.statement.args[0].args[0].args[0]
    slope = join(split(substitute(rule.statement.args[1], {n.Derivative(u, ALONG): ONE})))
    lifted = entrywise(slope, f.shape, lambda part: f.arg if part == u else None)
    needs = needing(f.arg, "nonzero in every entry") if rule.needs else ()
    return Rewrite(hadamard(lifted, derivative_like(node, f.arg)), f"{rule.reason}, entry by entry", needs)


RULES.add(
    "d-softmax",
    rf"\mathrm{{d}}({_SOFTMAX} u) = "
    rf"(\operatorname{{diag}}({_SOFTMAX} u) - {_SOFTMAX}(u) {_SOFTMAX}(u)^T) \, \mathrm{{d}}u",
    "u: n",
    r"$\mathrm{d}s = (\operatorname{diag}(s) - s s^T) \, \mathrm{d}u$ for $s = \operatorname{softmax}(u)$",
    "d-matrices",
)


@RULES.computed(
    "mixed-partials",
    f"{_DX} {_DY} f(x, y) = {_DY} {_DX} f(x, y)",
    "f(x, y): scalar; x: scalar; y: scalar",
    "partial derivatives commute",
    "lemmas",
)
def _mixed_partials(node: n.Derivative, _: Focus) -> Node | None:
    inner, y = node.args
    scalars = type(inner) is n.Derivative and y.scalar and inner.variable.scalar
    return inner.rebuild([node.rebuild([inner.args[0], y]), inner.args[1]]) if scalars else None


RULES.add(
    "compound-variable",
    r"\frac{\partial}{\partial s^2} s^4 = 2 s^2",
    "s: scalar",
    "treat the power as one variable",
    by_hand=touching(n.Pow, n.Inverse, n.Call),
)
