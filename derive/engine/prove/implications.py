"""Proving that one equation follows from another, by moves on both sides."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from derive import limits
from derive.algebra.gap import difference, gap, reduced
from derive.algebra.length import length
from derive.algebra.likeness import multiple, same, signature
from derive.algebra.rational import Field
from derive.algebra.signs import NONNEGATIVE, invertible, signs
from derive.algebra.terms import Term, flipped, is_inner_product, join, split
from derive.engine.prove.calculus import differentiated
from derive.engine.prove.chains import Chain, backwards, compact, end, step
from derive.engine.prove.routes import OUTWARD, TIDY
from derive.engine.prove.tactics import equal
from derive.engine.prove.workshop import Route, SpentError, Workshop
from derive.engine.prove.writing import write
from derive.engine.record import Step
from derive.engine.sheet import Sheet
from derive.errors import LimitError
from derive.expressions import nodes as n
from derive.expressions.build import ONE, TWO, add, inverse, is_zero, mul, neg, power, terms, transpose, zero
from derive.expressions.node import Node
from derive.expressions.walk import Path, positions, replace_at
from derive.latex.write import latex
from derive.rules.rule import needing

_MOST_EQUATIONS = 30  # that are derived from the premise
_MOVES = frozenset(
    {"both-sides", "move-terms", "scale-sides", "multiply-sides", "transpose-sides", "take-root", "zero-norm"}
)
_UNDO = {"exp": "log", "log": "exp"}
_ONE_TO_ONE = frozenset({"sigmoid", "tanh", "sinh", "arctan", "arcsin", "arccos"})


class Move(NamedTuple):
    """What is done to both sides."""

    operation: Callable[[Node], Node]
    rule: str
    reason: str
    conditions: tuple[str, ...] = ()

    def on(self, equation: Node) -> Step:
        return step(equation, n.Equation(*map(self.operation, equation.args)), *self[1:])


def implied(shop: Workshop, sheet: Sheet, goal: Node) -> bool:
    """Continues from the sheet's last line to the goal."""
    premise = sheet.line
    if type(goal) is not n.Equation:
        return False
    derived: list[Chain] = []
    if type(premise) is n.Equation:
        with suppress(SpentError), shop.sharing(limits.PROOF_WORK // 2):
            for chain in _consequences(shop, premise, goal):
                derived.append(chain)
                if (rest := _rearranged(shop, end(premise, chain), goal)) is not None:
                    _write_equations(sheet, (*chain, *rest))
                    return True
    simplest = sorted(derived[1:], key=lambda chain: min(map(length, chain[-1].expr.args)))
    for chain in ((), *simplest[:3]):
        known = end(premise, chain)
        with suppress(SpentError), shop.sharing(limits.PROOF_WORK // 4):
            if (proof := equal(shop.assuming(known), *goal.args)) is not None:
                _write_equations(sheet, chain) if chain else None
                _write_using(sheet, known, proof, goal)
                return True
    return False


def _write_equations(sheet: Sheet, chain: Chain) -> None:
    for link in compact(chain) or [step(sheet.line, sheet.line, "notation")]:
        assert link.rule
        claims = [(sheet.line, link.expr)] if link.rule in _MOVES else None
        sheet.advance(link.expr, link.rule, link.reason, [c.prose for c in link.conditions], claims)


def _write_using(sheet: Sheet, known: Node, proof: Chain, goal: Node) -> None:
    """Goes from one side of the goal to the other, with the premise as one more given."""
    aside = Sheet(goal.args[0])
    write(aside, proof)
    sheet.steps += [replace(aside.steps[0], note="Use this to go from one side of the conclusion to the other.")]
    sheet.steps += aside.steps[1:]
    sheet.conclude(goal, "transitive", [(known, n.Equation(*claim)) for claim in aside.claims])


def _on_sides(equation: Node, left: Chain, right: Chain) -> Chain:
    """Two chains at once, with a step on both sides where it has the same reason."""
    chain: list[Step] = []
    waiting, line = [list(compact(left)), list(compact(right))], equation
    while any(waiting):
        first = (waiting[0] or waiting[1])[0]
        taken = [side.pop(0) if side and side[0].reason == first.reason else None for side in waiting]
        new = n.Equation(*(link.expr if link else old for link, old in zip(taken, line.args, strict=True)))
        conditions = tuple(c for link in taken if link for c in link.conditions)
        chain.append(replace(first, expr=new, before=line, conditions=conditions, substeps=()))
        line = new
    return tuple(chain)


def _followed(shop: Workshop, equation: Node, route: Route) -> Chain:
    return _on_sides(equation, *(shop.follow(side, route) for side in equation.args))


def _opened(shop: Workshop, equation: Node) -> Chain:
    """With derivatives worked out and definitions written out."""
    chain = _on_sides(equation, *(differentiated(shop, side) for side in equation.args))
    return (*chain, *shop.unfold(end(equation, chain)))


def _consequences(shop: Workshop, premise: Node, goal: Node) -> Iterator[Chain]:
    """Equations that follow from the premise, those of the fewest moves first."""
    nonzero = shop.nonzero(premise, goal)
    waiting, seen = deque[Chain]([(), _opened(shop, premise)]), set()
    while waiting and len(seen) < _MOST_EQUATIONS:
        chain = waiting.popleft()
        line = end(premise, chain)
        if (key := tuple(map(signature, line.args))) in seen:
            continue
        seen.add(key)
        yield chain
        for move in _moves(line, goal, nonzero):
            moved = move.on(line)
            waiting.append((*chain, moved, *_followed(shop, moved.expr, (*TIDY, "log-product", "exp-log-term"))))
        for moved in _isolated(line, goal):
            waiting.append((*chain, moved))
        waiting.append((*chain, *_followed(shop, line, OUTWARD)))


def _moves(line: Node, goal: Node, nonzero: Sequence[Node]) -> Iterator[Move]:
    for side, other in (line.args, line.args[::-1]):
        yield from _as_in_goal(side, goal)
        yield from _undoing(side, other)
        yield from _cancelling(side, nonzero)
    if not line.scalar:
        yield Move(transpose, "transpose-sides", "transpose both sides")
        yield from _factors_of_goal(line, goal)


def _as_in_goal(side: Node, goal: Node) -> Iterator[Move]:
    """Whatever the goal does to one side of the line."""

    def around(whole: Node, path: Path) -> Callable[[Node], Node]:
        return lambda part: replace_at(whole, path, part)

    for whole in goal.args if side.symbols else ():
        for path, part in positions(whole):
            if path and part == side:
                yield Move(around(whole, path), "both-sides", "do the same to both sides")


def _undoing(side: Node, other: Node) -> Iterator[Move]:
    if isinstance(side, n.Call) and side.name in _UNDO:
        name = _UNDO[side.name]
        said = "take the logarithm of both sides" if name == "log" else "exponentiate both sides"
        yield Move(lambda part: n.Call(name, part), "both-sides", said)
    elif type(side) is type(other) is n.Call and side.data == other.data and side.data[0] in _ONE_TO_ONE:
        yield Move(lambda part: part.args[0], "both-sides", "the function is one-to-one")
    elif type(side) is n.Inverse:
        yield Move(inverse, "both-sides", "invert both sides")
    elif side.scalar and any(k.denominator == 2 or (type(b) is n.Norm and k == 1) for b, k in split(side).scalars):
        yield Move(lambda part: power(part, TWO), "both-sides", "square both sides")
    elif side.scalar and len(powers := split(side).scalars) == 1:
        base, k = powers[0]
        if k > 1 and (signs(base) <= NONNEGATIVE or k % 2 or is_zero(other)):
            yield Move(lambda part: _root(part, int(k)), "take-root", "take the root of both sides")
        if type(base) is n.Pow or (type(base) is n.Call and base.name == "exp"):
            yield Move(lambda part: n.Call("log", part), "both-sides", "take the logarithm of both sides")
    if is_zero(other) and (vector := _normed(side)) is not None:
        yield Move(lambda part: vector if part is side else zero(vector.shape), "zero-norm", "only zero has norm zero")


def _root(part: Node, degree: int) -> Node:
    term = split(part)
    if is_zero(part) or (term.coefficient == 1 and all(k % degree == 0 for _, k in term.scalars) and degree % 2):
        return join(Term(term.coefficient, tuple((base, k // degree) for base, k in term.scalars)))
    return n.Call("sqrt", part) if degree == 2 else n.Pow(part, n.Div(ONE, n.Number(degree)))


def _normed(side: Node) -> Node | None:
    """The u of a side that is |u|, u^T u or tr(u^T u)."""
    inner = side.args[0] if isinstance(side, n.Trace | n.Pow) else side
    if type(inner) is n.Norm:
        return inner.arg
    chain = inner.args if is_inner_product(inner) else split(inner).chain
    half = mul(*chain[len(chain) // 2 :])
    return half if side.scalar and chain and len(chain) % 2 == 0 and same(mul(flipped(half), half), inner) else None


def _multiplying(factor: Node, place: int, conditions: tuple[str, ...] = ()) -> Move:
    said = f"multiply on the {'right' if place else 'left'} by ${latex(factor)}$"
    return Move(lambda part: mul(*(factor, part)[:: place or 1]), "multiply-sides", said, conditions)


def _cancelling(side: Node, nonzero: Sequence[Node]) -> Iterator[Move]:
    """Takes an invertible matrix off either end, or a scalar that is not zero."""
    term = split(side)
    for place in (0, -1):
        for width in range(1, len(term.chain)):
            run = mul(*(term.chain[-width:] if place else term.chain[:width]))
            if invertible(run) or any(multiple(run, other) for other in nonzero):
                yield _multiplying(inverse(run), place, needing(run, "invertible"))
    scale = Term(term.coefficient, tuple(p for p in term.scalars if p[1] < 0 or (not p[0].args and invertible(p[0]))))
    if scale.coefficient and scale != Term() and scale != term:
        by = scale.raised(-1)
        yield Move(lambda part: join(by.times(split(part))), "scale-sides", f"multiply by ${latex(join(by))}$")


def _factors_of_goal(line: Node, goal: Node) -> Iterator[Move]:
    """Multiplies by what stands at an end of one of the goal's products, where the shapes then agree."""
    for place in (0, -1) if length(line) <= length(goal) else ():
        chains = [split(t).chain or t.args * is_inner_product(t) for side in goal.args for t in terms(side)]
        for factor in dict.fromkeys(chain[place] for chain in chains if chain):
            if factor.shape[place + 1] == line.shape[place] and factor.shape[place] == goal.shape[place]:
                yield _multiplying(factor, place)


def _isolated(line: Node, goal: Node) -> Iterator[Step]:
    """Moves to the left the terms with a symbol that the goal has on one side only, and the rest to the right."""
    left, right = sorted(goal.args, key=length)
    wanted = {s for s in left.symbols - right.symbols if not s.properties & {"size", "index"}}
    parts = [*terms(line.args[0]), *map(neg, terms(line.args[1]))]
    held = [part for part in parts if part.symbols & wanted]
    others = [neg(part) for part in parts if not part.symbols & wanted]
    if held and all(type(part) is n.Neg for part in held):
        held, others = [neg(part) for part in held], [neg(part) for part in others]
    if held:
        nothing = zero(line.shape)
        yield step(
            line, n.Equation(add(*held), add(nothing, *sorted(others, key=lambda t: type(t) is n.Neg))), "move-terms"
        )


def _rearranged(shop: Workshop, line: Node, goal: Node) -> Chain | None:
    """The steps to a goal that says the same as the line, but for terms moved and a factor."""
    if line.shape != goal.shape:
        return None
    for target in (goal, n.Equation(*goal.args[::-1])):
        if all(a == b or shop.plausible(a, b) for a, b in zip(line.args, target.args, strict=True)):
            left, right = (equal(shop, a, b, 2) for a, b in zip(line.args, target.args, strict=True))
            if left is not None and right is not None:
                swap = [step(target, goal, "move-terms", "swap the sides")] * (target is not goal)
                return (*_on_sides(line, left, right), *swap)
    for route in ((), OUTWARD):
        forth, back = _followed(shop, line, route), _opened(shop, goal) if route else ()
        back += _followed(shop, end(goal, back), route)
        if moved := _scaled(shop, end(line, forth), end(goal, back), shop.nonzero(line, goal)):
            return (*forth, *moved, *backwards(back))
    return None


def _scaled(shop: Workshop, line: Node, goal: Node, nonzero: Sequence[Node]) -> Chain | None:
    """Where the goal's sides differ by a multiple of what the line's do, and nothing that may be zero divides."""
    shop.budget.spend(length(line) + length(goal))
    ours, theirs = difference(*line.args), difference(*goal.args)
    try:
        key = next((key for key in ours if key in theirs and reduced(ours[key].scalar)[1] != 0), None)
        if key is None:
            return None
        quotient = mul(
            n.Div(theirs[key].scalar, ours[key].scalar), join(Term(multiple(theirs[key].chain, ours[key].chain) or 1))
        )
        field = Field(quotient)
        factor = split(field.factored(*field.quotient(quotient)))
    except (LimitError, ZeroDivisionError):
        return None
    below = [base for base, k in factor.scalars if k < 0]
    if not factor.coefficient or not all(invertible(b) or any(multiple(b, x) for x in nonzero) for b in below):
        return None

    def times(side: Node) -> Node:
        return add(*(join(factor.times(split(term))) for term in terms(side)))

    if gap(
        n.Add(*terms(times(line.args[0])), *map(neg, terms(times(line.args[1])))),
        add(goal.args[0], *map(neg, terms(goal.args[1]))),
    ):
        return None
    if abs(factor.coefficient) == 1 and not factor.scalars:
        return (step(line, goal, "move-terms"),)
    divides = factor.coefficient.numerator in (1, -1) and all(k < 0 for _, k in factor.scalars)
    said = f"divide by ${latex(join(factor.raised(-1)))}$" if divides else f"multiply by ${latex(join(factor))}$"
    said += "" if not gap(times(line.args[0]), goal.args[0]) else ", and move terms across"
    return (step(line, goal, "scale-sides", said, [c for base in below for c in needing(base, "nonzero")]),)
