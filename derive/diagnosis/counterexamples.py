"""The smallest counterexample, in numbers that a reader can check by hand."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import islice, product
from math import lcm, log1p
from typing import Any

from derive import limits
from derive.expressions import build, nodes
from derive.expressions.node import Node
from derive.expressions.queries import has
from derive.expressions.shapes import is_anonymous
from derive.expressions.walk import subterms
from derive.latex.printing.unicode import prose_to_unicode
from derive.latex.printing.write import latex, spelling
from derive.oracle.decide import Oracle, Outcome
from derive.oracle.sample.draws import Style
from derive.oracle.sample.requirements import Requirements, needs_laws
from derive.oracle.sample.schedule import Site
from derive.oracle.witness import Chances, Numeral, Table, Witness

_POOLS = ((1, 2), (0, 1), (0, 1, 2), (-1, 0, 1, 2), (-1, 1), (1, 2, 3), (-3, -2, -1, 0, 1, 2, 3))
_DRAWS = 4  # from each pool, at each choice of sizes
_CHOICES = 16  # of sizes
_COSTLY_SHARE = 0.06
_BY_HAND = 150  # numbers that are worth printing


@dataclass(frozen=True)
class Counterexample:
    """Values at which a claim fails. A `Fraction` is exact and a `Decimal` is rounded."""

    witness: Witness
    functions: tuple[Node, ...] = ()  # definitions chosen for the unknown functions

    @property
    def sizes(self) -> dict[str, int]:
        return {letter: size for letter, size in self.witness.sizes.items() if not is_anonymous(letter)}

    @property
    def values(self) -> dict[str, Any]:
        """By each symbol's LaTeX: a number, a list for a vector, or a list of rows."""
        return {latex(node): _nested(node, table) for node, table in self.witness.values.items()}

    @property
    def sides(self) -> list[Any]:
        """The value of each side, or None where it is undefined."""
        return [table and _nested(side, table) for side, table in self.witness.sides.items()]

    @property
    def assignments(self) -> list[str]:
        """Prose for each size, function and value."""
        found = self.witness
        lines = [f"${letter} = {size}$" for letter, size in self.sizes.items()]
        lines += [f"${latex(definition)}$" for definition in self.functions]
        lines += [f"a random smooth function ${spelling(symbol)}$" for symbol in found.functions]
        if len(_numerals(found)) > _BY_HAND:
            return [*lines, "random entries"]
        lines += map(_tabulated, found.laws)
        lines += [f"${latex(node)} {_related(table)}$" for node, table in found.values.items()]
        if found.outcomes:
            rows = [[latex(node) for node in found.outcomes]]
            rows += [[_written(table) for table in tables] for tables in zip(*found.outcomes.values(), strict=True)]
            names, *outcomes = (row[0] if len(row) == 1 else f"({', '.join(row)})" for row in rows)
            weights = ", ".join(f"${_numeral(weight)}$" for weight in found.weights)
            chances = "equally likely" if len(set(found.weights)) == 1 else f"with probabilities {weights}"
            lines.append(f"${names} = {'$ or $'.join(outcomes)}$ ({chances})")
        return lines

    @property
    def results(self) -> list[str]:
        """Prose for each side's value."""
        sides, gap = self.witness.sides, self.witness.gap
        if (level := self.witness.level) is not None:
            (variable, own), (law, named) = sides.items()
            chance = f"the chance that ${latex(variable)} \\le {_numeral(level)}$ {_stated(own)}"
            return [f"{chance}, but under ${latex(law)}$ it {_stated(named)}"]
        names = ("the left side", "the right side") if len(sides) == 2 else [f"${latex(side)}$" for side in sides]
        numbers = [x for table in sides.values() for row in table or () for x in row]
        rounded = [f"{Decimal(x.numerator) / x.denominator if isinstance(x, Fraction) else x:.3e}" for x in numbers]
        if gap and (rounded[: len(numbers) // 2] == rounded[len(numbers) // 2 :] or len(numbers) > _BY_HAND // 2):
            return [f"the sides differ by {'about ' * isinstance(gap, Decimal)}${_numeral(gap)}$"]
        found = [
            f"{name} {'diverges' if side in self.witness.divergent else _stated(table, self._is_estimated(side))}"
            for name, (side, table) in zip(names, sides.items(), strict=True)
        ]
        if there := self.witness.elsewhere:
            at = ", ".join(f"${latex(node)} {_related(table)}$" for node, table in there.items() if node not in sides)
            left, right = (_stated(there[side]) for side in sides)
            found[-1] += f"; but at {at} the left {left} and the right {right}, which is another ratio"
        return found

    def _is_estimated(self, side: Node) -> bool:
        return self.witness.is_estimate and has(side, nodes.Integral, nodes.Series, nodes.Limit, nodes.Functional)

    @property
    def prose(self) -> str:
        results = " and ".join(self.results)
        joint = "; " if self.witness.laws else ", "
        return f"with {joint.join(self.assignments)}{joint}{results}" if self.assignments else results

    @property
    def text(self) -> str:
        return prose_to_unicode(self.prose)

    def __str__(self) -> str:
        return self.text

    def as_json(self) -> dict[str, Any]:
        found: dict[str, Any] = {"sizes": self.sizes, "values": self.values, "sides": self.sides, "text": self.text}
        if self.functions:
            found["functions"] = [latex(definition) for definition in self.functions]
        if outcomes := self.witness.outcomes:
            found["outcomes"] = {latex(node): [_nested(node, t) for t in tables] for node, tables in outcomes.items()}
            found["probabilities"] = list(self.witness.weights)
        if self.witness.laws:
            found["laws"] = [
                {
                    "name": _name(law),
                    "variables": [latex(variable) for variable in law.variables],
                    "outcomes": [[*map(_nested, law.variables, outcome)] for outcome, _ in law.rows],
                    "probabilities": [weight for _, weight in law.rows],
                }
                for law in self.witness.laws
            ]
        if there := self.witness.elsewhere:
            found["elsewhere"] = {latex(node): _nested(node, table) for node, table in there.items()}
        if self.witness.divergent:
            found["diverges"] = [side in self.witness.divergent for side in self.witness.sides]
        if self.witness.is_estimate:
            found["estimated"] = True
        return _jsonable(found)  # type: ignore[no-any-return]


def smallest(claim: Node, oracle: Oracle, outcome: Outcome | None = None) -> Counterexample | None:
    """A counterexample with the least sizes and then the neatest numbers, or None if the claim is not refuted."""
    if type(claim) is nodes.Implies:
        premise, conclusion = claim.args
        cases = premise.args if type(premise) is nodes.Either else (premise,)
        return next(filter(None, (smallest(conclusion, oracle.given(case)) for case in cases)), None)
    outcome = outcome or oracle.decide(claim)
    if outcome.site is None:
        return None
    found: list[Counterexample] = []
    enough = oracle.meter.spent + work_share(claim, oracle) * limits.ORACLE_WORK
    for concrete, functions, site in oracle.meter.within_limit(_attempts(claim, oracle)):
        if found and (site is None or oracle.meter.spent > enough):
            break
        if site and (witness := concrete.witness(claim, site)):
            found.append(Counterexample(witness, functions))
    if found:
        return min(found, key=lambda example: _untidiness(example.witness))
    last = oracle.witness(claim, outcome.site)
    return Counterexample(last) if last else None


def work_share(claim: Node, oracle: Oracle) -> float:
    """Of one allowance, for a search that explains a verdict. Laws and integrals are slow for their count."""
    is_costly = (nodes.Integral, nodes.Series, nodes.Limit, nodes.Average, nodes.Divergence)
    return _COSTLY_SHARE if oracle.sampler.premises.by_laws or needs_laws(claim) or has(claim, *is_costly) else 1


def _attempts(claim: Node, oracle: Oracle) -> Iterator[tuple[Oracle, tuple[Node, ...], Site | None]]:
    """Sites to try, with None after each batch of equally small ones."""
    for functions in _simple_functions(claim, oracle):
        concrete = oracle.given(*functions) if functions else oracle
        for sites in _small_sites(oracle.sampler.requirements, len(concrete.sampler.plans)):
            yield from ((concrete, functions, site) for site in (*sites, None))


def _small_sites(requirements: Requirements, plans: int) -> Iterator[list[Site]]:
    letters, is_random = len(requirements.letters), bool(requirements.randoms)
    beyond = [sign * (int(c) + 1) for c in requirements.constants for sign in (1, -1)]
    pools = (*_POOLS, (0.5, -0.5, 4, 7, *beyond))
    choices = sorted(product(range(1, 5), repeat=min(letters, 4) or 1), key=lambda sizes: (max(sizes), sum(sizes)))
    # With many letters there are too many choices: go on to those where all grow together.
    chosen = dict.fromkeys([*islice(choices, _CHOICES), *((k,) * len(choices[0]) for k in range(2, 7))])
    for sizes in chosen if letters else [(1,)]:
        for outcomes in (2, 3, sum(sizes) + 2) if is_random else (0,):
            draws = product(range(_DRAWS if letters else 3 * _DRAWS), pools)
            yield [Site(k, Style("small", pool, outcomes), k % plans, sizes=sizes) for k, (_, pool) in enumerate(draws)]


def _simple_functions(claim: Node, oracle: Oracle) -> Iterator[tuple[Node, ...]]:
    """Low powers in place of the unknown functions of scalars, which a reader cannot evaluate otherwise."""
    uses = {node.arg: node for s in (claim, *oracle.statements) for node in subterms(s) if type(node) is nodes.Apply}
    unknown = [
        use
        for head, use in uses.items()
        if type(head) is nodes.Symbol and head not in oracle.sampler.premises.definitions and not head.properties
        if use.scalar and len(use.args) <= 4 and all(argument.scalar for argument in use.args)
    ]
    for least, shift in ((2, 0), (2, 1), (3, 1)) if unknown else ():
        definitions = []
        for exponent, use in enumerate(unknown, least):
            parameters = [nodes.Symbol(name) for name in "tsr"[: len(use.args) - 1]]
            body = build.mul(*(build.power(t, exponent + k) for k, t in enumerate(parameters)))
            definitions.append(nodes.Equation(nodes.Apply(use.arg, *parameters), build.add(body, build.number(shift))))
        yield tuple(definitions)
    yield ()


def _numerals(found: Witness) -> list[Numeral]:
    tables = [*found.values.values(), *(table for tables in found.outcomes.values() for table in tables)]
    tables += [table for law in found.laws for outcome, _ in law.rows for table in outcome]
    return [x for table in tables for row in table for x in row]


def _untidiness(found: Witness) -> tuple[int, float]:
    def cost(x: Numeral) -> float:
        return 100 if isinstance(x, Decimal) else abs(x.numerator) + 5 * (x.denominator - 1) + (x < 0) + (not x) * 0.9

    results = [x for table in found.sides.values() for row in table or () for x in row]
    undefined = sum(table is None for table in found.sides.values())
    laws = sum(
        _law_cost(law) - sum(cost(x) for outcome, _ in law.rows for t in outcome for row in t for x in row) / 2
        for law in found.laws
    )
    return undefined, sum(map(cost, _numerals(found))) + laws + log1p(sum(map(cost, results))) / 4


def _law_cost(law: Chances) -> int:
    """The denominator that its probabilities share."""
    return lcm(*(weight.denominator if isinstance(weight, Fraction) else 1_000 for _, weight in law.rows))


def _name(law: Chances) -> str:
    of, given = ([nodes.Takes(x, x) for x in variables] for variables in (law.variables, law.given))
    return latex(nodes.Law(nodes.Measure(law.measure.name, *law.measure.args, tex=_plain(law.measure.tex)), of, given))


def _plain(letter: str) -> str:
    """Without the subscript that lists a law's variables."""
    return letter.replace(f"_{nodes.Measure.VARIABLES}", "")


def _tabulated(law: Chances) -> str:
    def row(outcome: tuple[Table, ...], weight: Numeral) -> str:
        place = ("({})" if outcome[1:] else "{}").format(", ".join(map(_written, outcome)))
        return f"{'about ' * isinstance(weight, Decimal)}${_numeral(weight)}$ at ${place}$"

    return f"${_name(law)}$ equal to {', '.join(row(*each) for each in law.rows)}"


def _stated(table: Table | None, is_estimated: bool = False) -> str:
    return (
        "is undefined" if table is None else f"is {'about ' * (is_estimated or _is_rounded(table))}${_written(table)}$"
    )


def _is_rounded(table: Table) -> bool:
    return any(isinstance(x, Decimal) for row in table for x in row)


def _numeral(x: Numeral) -> str:
    if isinstance(x, Fraction):
        return str(x)
    digits, _, exponent = f"{x:.4g}".partition("e")
    return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits


def _written(table: Table) -> str:
    rows = [" & ".join(map(_numeral, row)) for row in table]
    return rows[0] if len(table) == len(table[0]) == 1 else r"\begin{bmatrix} " + r" \\ ".join(rows) + r" \end{bmatrix}"


def _related(table: Table) -> str:
    return (r"\approx " if _is_rounded(table) else "= ") + _written(table)


def _nested(node: Node, table: Table) -> Any:
    if node.scalar:
        return table[0][0]
    return [row[0] for row in table] if node.shape[1] == 1 else [list(row) for row in table]


def _jsonable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _jsonable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_jsonable(item) for item in value]
    if isinstance(value, Fraction):
        return value.numerator if value.denominator == 1 else float(value)
    if isinstance(value, Decimal):
        return float(value) if abs(value.adjusted()) < 300 else str(value)
    return value
