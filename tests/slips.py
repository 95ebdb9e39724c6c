"""The slips of a careless hand."""

from derive.expressions import build
from derive.expressions import nodes as n


def slips(part, parent, symbols):
    """What a careless hand might write for this part, by kind. It shares no code with the search for repairs."""

    if type(parent) is n.Add or parent is None:
        yield "sign", lambda: build.neg(part)
        yield "factor", lambda: build.mul(build.TWO, part)
    if type(part) is n.Number and type(parent) is n.Mul:
        yield "factor", lambda: build.number(part.value + 1)
    if type(part) is n.Transpose:
        yield "transpose", lambda: part.arg
    elif type(part) in (n.Symbol, n.Member, n.Inverse) and not part.scalar and type(parent) is not n.Transpose:
        yield "transpose", lambda: n.Transpose(part)
    if type(part) is n.Inverse:
        yield "inverse", lambda: part.arg
    if type(part) is n.Pow and type(part.args[1]) is n.Number:
        yield "power", lambda: build.power(part.arg, part.args[1].value - 1)
        yield "power", lambda: build.power(part.arg, part.args[1].value + 1)
    if type(part) is n.Mul:
        for k in range(len(part.args) - 1):
            yield "order", lambda k=k: n.Mul(*part.args[:k], part.args[k + 1], part.args[k], *part.args[k + 2 :])
    if type(part) is n.Member:
        yield "index", lambda: n.Member(part.arg, build.add(part.args[1], build.ONE))
    if type(part) in (n.Sum, n.Product):
        yield "limit", lambda: part.rebuild((*part.args[:2], n.Range(build.ZERO, *part.domain.args[1:])))
        yield (
            "limit",
            lambda: part.rebuild((*part.args[:2], n.Range(part.lower, build.subtract(part.upper, build.ONE)))),
        )
    if part in symbols:
        for other in symbols:
            if other.shape == part.shape and other != part:
                yield "symbol", lambda other=other: other


def slips_of_analysis(part):
    """The same for probability, integrals and inequalities."""
    if type(part) is n.Number:
        yield "number", lambda: build.number(part.value + 1)
        yield "number", lambda: build.number(part.value / 2 - (not part.value))
    if not isinstance(part, n.Statement | n.Part) and part.args:
        yield "sign", lambda: build.neg(part)
    if type(part) in (n.Add, n.Mul, n.Listed) and len(part.args) > 1:
        for k in range(len(part.args)):
            rest = [*part.args[:k], *part.args[k + 1 :]]
            yield "lost", lambda rest=rest: part.rebuild(rest) if rest[1:] or type(part) is n.Listed else rest[0]
    if type(part) in (n.Div, n.Divergence, n.Interval, n.BetaFunction) or (
        type(part) is n.Distribution and part.args[1:] and part.args[1].scalar
    ):
        yield "order", lambda: part.rebuild(part.args[::-1])
    if type(part) in (n.Call, n.Complement, n.Expectation, n.Average, n.Integral, n.Series, n.Total):
        yield "lost", lambda: part.args[0]
    if type(part) is n.Law and part.given:
        yield "bar", lambda: n.Law(part.measure, part.given, part.of)
        yield "bar", lambda: n.Law(part.measure, [*part.of, *part.given])
        yield "bar", lambda: n.Law(part.measure, part.of)
    if type(part) is n.Conditional:
        yield "bar", lambda: part.moment
    if type(part) is n.Variance:
        yield "moment", lambda: n.Expectation(part.arg)
    if type(part) is n.Extremum:
        yield "order", lambda: n.Extremum({"max": "min", "min": "max"}[part.name], *part.args)
    if type(part) is n.Comparison:
        yield "order", lambda: n.Comparison(part.sign.turned, *part.args)
        yield "edge", lambda: n.Comparison(part.sign.strict, *part.args)
