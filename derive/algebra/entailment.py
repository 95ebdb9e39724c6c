"""What follows from some statements, as far as the signs of expressions show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from derive.algebra.canonical import multiple
from derive.algebra.rational import Field
from derive.algebra.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NOUGHT,
    POSITIVE,
    Signs,
    has_property,
    properties,
    signs,
)
from derive.algebra.terms import Term, join, ratio, scaled, split
from derive.errors import LimitError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, add, having, is_zero, neg, power, subtract, terms
from derive.expressions.node import Node, memoised
from derive.expressions.queries import conjuncts, has
from derive.expressions.walk import ordered_symbols, substitute, subterms, transform
from derive.latex.distributions import parameter_conditions, support_conditions

_NAMED = {POSITIVE: "positive", NONNEGATIVE: "nonnegative", NONZERO: "nonzero"}
_MOST_FACTS = 12


def follows(statement: Node, facts: Sequence[Node] = ()) -> bool:
    return truth(statement, facts) is True


def independent(statements: Sequence[Node], premises: Sequence[Node]) -> list[Node]:
    """The statements, less those that follow from the premises and the others. Weaker and later ones go first."""
    kept = list(statements)
    weak = [statement for statement in statements if statement.data in ((r"\ne",), (r"\ge",), ("invertible",))]
    for statement in dict.fromkeys([*reversed(weak), *reversed(statements)]):
        others = [other for other in kept if other is not statement]
        kept = others if follows(statement, [*premises, *others]) else kept
    return kept


def truth(statement: Node, facts: Sequence[Node] = ()) -> bool | None:
    """Whether the statement holds wherever it has a value and the facts hold. None if that is not shown either way."""
    facts = [fact for fact in _spelt_out(facts) if not fact.symbols.isdisjoint(statement.symbols)]
    if statement in facts:
        return True
    if type(statement) is n.System:
        truths = [truth(part, facts) for part in statement.args]
        return False if False in truths else None if None in truths else True
    if type(statement) is n.HasProperty:
        subject = statement.args[0]
        is_regular = statement.name == "invertible" and follows(having(n.Det(subject), "nonzero"), facts)
        return is_regular or any(has_property(form, statement.name) for form in _forms(subject, facts)) or None
    if not isinstance(statement, n.Relation) or not (gap := _gap(statement)):
        return None
    found, allowed = signs_given(gap, facts), statement.sign.gaps
    return True if found <= allowed else False if found.isdisjoint(allowed) else None


def at_given_values(node: Node, facts: Sequence[Node]) -> Node:
    """With each scalar that a fact fixes written out. A circle of definitions is followed only so far."""
    fixing = (fact for fact in conjuncts(*facts) if type(fact) is n.Equation and type(fact.lhs) is n.Symbol)
    values = {e.lhs: e.rhs for e in fixing if e.lhs.scalar and e.lhs not in e.rhs.symbols}
    for _ in values:
        node = substitute(node, values)
    return node


def signs_given(node: Node, facts: Sequence[Node] = ()) -> Signs:
    """The signs that it can take where the facts hold."""
    found = ANY
    for form in _forms(node, _spelt_out(facts)):
        found &= signs(form)
        if len(found) > 1 and form.scalar and has(form, n.Add):
            found &= _by_fractions(form)
        if len(found) <= 1:
            break
    return found or ANY  # the facts contradict each other, or it has no value


def _spelt_out(facts: Sequence[Node]) -> list[Node]:
    return [part for fact in conjuncts(*facts) for part in (fact, *_consequences(fact))]


@memoised
def _consequences(fact: Node) -> list[Node]:
    """What |x| < 1 says of a square, and what a distribution says of its variable and constant parameters."""
    if type(fact) is n.Comparison and fact.sign == "<" and fact.lhs.data == ("abs",) and fact.rhs == ONE:
        return [n.Comparison("<", power(fact.lhs.args[0], 2), ONE)] if fact.lhs.scalar else []
    if type(fact) is not n.Distributed:
        return []
    x, law = fact.args[:2]
    constant = [c for c in parameter_conditions(law) if not any("random" in s.properties for s in c.symbols)]
    return [c for c in (*constant, *support_conditions(law, x)) if c.symbols and not follows(c)]


def _gap(comparison: Node) -> Node | None:
    left, right = comparison.lhs, comparison.rhs
    return left if is_zero(right) else subtract(left, right) if left.shape == right.shape else None


def _forms(node: Node, facts: Sequence[Node]) -> Iterator[Node]:
    """The node in new symbols, whose properties say what the facts do."""
    yield node
    if facts:
        yield _with_parts_named(node, facts[:_MOST_FACTS])
    if node.scalar and (facts or has(node, n.Add)):
        yield _with_symbols_shifted(node, facts[:_MOST_FACTS])


def _excess(fact: Node) -> tuple[Node, str] | None:
    """An expression, and the property that the fact gives it."""
    if type(fact) is n.HasProperty:
        return fact.args[0], fact.name
    if type(fact) is not n.Comparison or not (gap := _gap(fact)):
        return None
    if fact.sign.gaps in _NAMED:
        return gap, _NAMED[fact.sign.gaps]
    return add(*map(neg, terms(gap))), _NAMED[fact.sign.turned.gaps]


def _new(like: Node, count: int, *held: str) -> Node:
    """A new symbol with these properties. It has the free indices of what it stands for."""
    indices = [s for s in ordered_symbols(like) if s.is_index]
    symbol = n.Symbol(rf"\square_{{{count}{'#' * len(indices)}}}", like.shape, held)
    return n.Member(symbol, *indices) if indices else symbol


def _with_parts_named(node: Node, facts: Sequence[Node]) -> Node:
    held: dict[Node, set[str]] = {}
    for part, name in filter(None, map(_excess, facts)):
        held.setdefault(part, set()).add(name)
        if name in ("nonzero", "positive") and part.scalar:
            for base, k in split(part).scalars:
                is_root = k.denominator % 2 == 0
                held.setdefault(base, set()).add("positive" if is_root and k > 0 else "nonzero")
        if name == "nonzero" and type(part) is n.Norm:
            held.setdefault(part.arg, set()).add(name)

    def named(part: Node, within: tuple[Node, ...] = ()) -> Node | None:
        for count, (known, names) in enumerate(held.items()):
            is_open = known not in within and part.shape == known.shape and part.symbols == known.symbols
            if is_open and (times := multiple(part, known)):
                inside = known.rebuild([transform(arg, partial(named, within=(*within, known))) for arg in known.args])
                own = {name for name in _KEPT if has_property(inside, name)} | properties(known)
                strict = {"positive"} if {"nonzero", "nonnegative"} <= names | own and known.scalar else set()
                return scaled(_new(known, count, *names, *own, *strict), times)
        return None

    return transform(node, named)


_KEPT = ("positive", "nonnegative", "negative", "nonpositive", "symmetric")


def _is_whole_name(node: Node) -> bool:
    return type(node) is n.Member or (type(node) is n.Symbol and not node.places)


def _with_symbols_shifted(node: Node, facts: Sequence[Node]) -> Node:
    """Where x > a, x is a + t for a positive t. Where also x < b, t is a part 1/(1 + u) of b - a."""
    units = [part for part in dict.fromkeys(subterms(node)) if part.scalar and "probability" in properties(part)]
    bounds = [(subtract(ONE, part), "positive") for part in units if _is_whole_name(part)]
    bounds += [b for b in map(_excess, facts) if b and b[0].scalar and b[1] in ("positive", "nonnegative")]
    for count in range(len(bounds)):
        gap, name = bounds[count]
        slack = _new(gap, count, name)
        for k, term in enumerate(terms(gap)):
            rest, (c, scalars, _) = add(*terms(gap)[:k], *terms(gap)[k + 1 :]), split(term)
            x = scalars[0][0] if len(scalars) == 1 and scalars[0][1] == 1 else None
            if x is None or not x.symbols or x in subterms(rest) or x not in subterms(node):
                continue
            if c < 0 and signs(x) == POSITIVE:
                value = n.Div(scaled(rest, ratio(-1, c)), add(ONE, slack))
            else:
                value = scaled(subtract(slack, rest), ratio(1, c))
            node = substitute(node, {x: value})
            bounds = [(substitute(other, {x: value}), kind) for other, kind in bounds]
            break
    return node


def _by_fractions(scalar: Node) -> Signs:
    """Its signs as one fraction in lowest terms, where each factor is multiplied out."""
    try:
        field = Field(scalar)
        factored = field.factored(*field.quotient(scalar))
    except (LimitError, ZeroDivisionError):
        return ANY
    term = split(factored)
    stand_ins = [(_of_signs(_of_sum(base), k), j) for k, (base, j) in enumerate(term.scalars)]
    return signs(join(Term(term.coefficient, tuple(stand_ins))))


def _of_signs(found: Signs, count: int) -> Node:
    names = {**_NAMED, NEGATIVE: "negative", NONPOSITIVE: "nonpositive"}
    return _new(ONE, count, *([names[found]] if found in names else []))


def _of_sum(total: Node) -> Signs:
    """A + c sqrt(B) has the sign of whichever term has the larger square."""
    found = signs(total)
    roots = [term for term in terms(total) if any(k.denominator == 2 for _, k in split(term).scalars)]
    if len(found) == 1 or len(roots) != 1 or type(total) is not n.Add:
        return found
    rest = add(*(term for term in total.args if term is not roots[0]))
    excess = _by_fractions(subtract(join(split(roots[0]).raised(2)), power(rest, 2)))
    larger = signs(roots[0]) if excess == POSITIVE else signs(rest) if excess == NEGATIVE else ANY
    return found & (larger - NOUGHT if larger != ANY else ANY) or ANY
