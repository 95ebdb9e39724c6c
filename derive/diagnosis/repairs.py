"""What would make a wrong claim true: one edit, or an assumption that it does not state. And the mistake behind it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, combinations, islice
from typing import TypeVar

from derive import limits
from derive.algebra.canonical import same
from derive.diagnosis.assumptions import Proviso, of_laws, provisos
from derive.diagnosis.counterexamples import work_share
from derive.diagnosis.edits import Edit, edits
from derive.diagnosis.syntax_edits import Surroundings, syntax_edits
from derive.errors import ShapeError
from derive.expressions import build, nodes
from derive.expressions.node import Node
from derive.expressions.queries import node_count
from derive.expressions.walk import ordered_symbols
from derive.latex.syntax import Tree, operands
from derive.oracle.decide import Oracle
from derive.oracle.sample.draws import RIGID
from derive.rules.mistakes import Mistake, slips_in

_Edit = TypeVar("_Edit")
# The assumptions that a verdict may name, the mildest first.
_NAMED = (
    "symmetric",
    "invertible",
    "full rank",
    "positive",
    "positive definite",
    "uncorrelated",
    "commute",
    "diagonal",
    "orthogonal",
)


@dataclass(frozen=True)
class Repair:
    statement: Node  # the claim with the edit made
    edit: Edit


@dataclass(frozen=True)
class TextRepair:
    text: str  # the claim with the edit made
    description: str


def mending(
    edits: Iterable[_Edit], holds: Callable[[_Edit], object], tests: int, is_promising: Callable[[_Edit], object] = bool
) -> Iterator[_Edit]:
    """The edits after which a claim holds, among so many that pass the cheaper test `is_promising`."""
    for edit in edits:
        with suppress(ShapeError):
            if is_promising(edit):
                if holds(edit):
                    yield edit
                if (tests := tests - 1) <= 0:
                    return


def repair(claim: Node, oracle: Oracle, symbols: Iterable[Node] = ()) -> Repair | None:
    """The likeliest single edit that makes an equation, or an implication's conclusion, true."""
    sources = [claim, *oracle.statements, *symbols]
    if type(claim) is nodes.Implies:
        found = repair(claim.args[1], oracle.given(claim.args[0]), sources)
        if found and found.statement == claim.args[0]:
            return None
        return found and Repair(claim.rebuild((claim.args[0], found.statement)), found.edit)
    if type(claim) is nodes.Proportion:
        return _repaired_proportion(claim, oracle, sources)
    if type(claim) is not nodes.Equation:
        return None
    count = limits.EDITS * 100 // max(node_count(claim), 100)
    candidates = (edit for side in (1, 0) for edit in islice(edits(claim.args, side, sources), count))
    site = oracle.decide(claim).site  # an edit must work there, and not just add an inverse that does not exist there
    found_edits = mending(
        oracle.meter.within_limit(candidates, work_share(claim, oracle)),
        lambda edit: oracle.compare(*edit.sides).status == "equal",
        limits.EDITS // 100 + 1,
        lambda edit: oracle.might_equal(edit.sides[0], edit.sides[1], site) and not _evades(edit, claim),
    )
    return next((Repair(nodes.Equation(*edit.sides), edit) for edit in found_edits), None)


def _repaired_proportion(claim: Node, oracle: Oracle, sources: list[Node]) -> Repair | None:
    def edited(edit: Edit) -> Node:
        return claim.rebuild((*edit.sides, *claim.args[2:]))

    candidates = oracle.meter.within_limit(edits(claim.args[:2], 1, sources), work_share(claim, oracle))
    useful = (edit for edit in candidates if not same(*edit.sides))
    found = mending(useful, lambda edit: oracle.decide(edited(edit)).status == "equal", limits.EDITS // 20)
    return next((Repair(edited(edit), edit) for edit in found), None)


def repair_text(claim: Tree, holds: Callable[[str], bool]) -> TextRepair | None:
    """For a claim whose shapes clash, the first edit after which it reads and holds. Later parts are tried first."""
    source = claim.source
    parts = sorted((part for part in operands(claim) if part.source is source), key=lambda part: -part.end)
    candidates = syntax_edits(Surroundings(parts, (part for part in parts if part.kind == "name")))
    splices = list(dict.fromkeys(edit.splice for edit in islice(candidates, limits.EDITS)))
    tests = limits.EDITS * 20 // max(len(source), 200)

    def spliced(spans: Iterable[tuple[int, int]], old: str, new: str, each: str = "") -> TextRepair:
        text = source
        for start, end in sorted(spans, reverse=True):
            text = f"{text[:start]}{new}{' ' * text[end : end + 1].isalpha()}{text[end:]}"
        return TextRepair(text, f"replace {each}${old}$ by ${new}$")

    single = (spliced([(start, end)], source[start:end], new) for start, end, new in splices[:tests])
    repeated = (  # the same slip, made more than once
        spliced({(part.start, part.end) for part in parts if source[part.start : part.end] == old}, old, new, "each ")
        for (old, new), count in Counter((source[start:end], new) for start, end, new in splices[:tests]).items()
        if count > 1
    )
    return next(mending(chain(single, repeated), lambda edit: holds(edit.text), 2 * tests), None)


def _evades(edit: Edit, claim: Node) -> bool:
    """Whether the edit only wipes the claim out, as in turning x = 2 into x = x, or M - m = 0 into m - m = 0."""
    side, other = claim.args[edit.side], claim.args[1 - edit.side]
    if build.is_zero(other) and type(side) is nodes.Covariance:
        return True
    if edit.kind == "condition":
        return edit.node == other or build.is_zero(other) or not claim.symbols <= nodes.Listed(*edit.sides).symbols
    if edit.kind not in ("symbol", "term", "function", "factor") or type(edit.node) is nodes.Number:
        return False
    if edit.node == other:
        return not (side.args and other.args)
    return build.is_zero(other) and edit.kind != "factor" and not Oracle().refutes(edit.node, other)


def known_mistake(claim: Node, oracle: Oracle) -> Mistake | None:
    """The mistake that leads from one side of a wrong claim to the other."""
    if type(claim) is nodes.Implies:
        before, after = claim.args
        moves = (slip for slip in slips_in(before) if type(after) is type(slip.line) is nodes.Equation)
        return next((slip.mistake for slip in moves if all(map(same, slip.line.args, after.args))), None)
    if type(claim) is nodes.Equation:
        for start, end in (claim.args, claim.args[::-1]):
            for slip in oracle.meter.within_limit(
                islice(slips_in(start), limits.EDITS // 20), work_share(claim, oracle)
            ):
                if oracle.might_equal(slip.line, end) and oracle.compare(slip.line, end).status == "equal":
                    return slip.mistake
    return None


def would_hold_if(claim: Node, oracle: Oracle) -> Proviso | None:
    """The mildest assumption under which the claim holds: of one symbol, of two, or of all that can have it."""
    premises = oracle.sampler.premises
    used = premises.reach(claim.symbols) | {s for premise in premises.checks for s in premise.symbols}
    symbols = [s for s in ordered_symbols(claim, *oracle.statements) if s in used and not s.is_counter]
    # Beside a structure, another property could leave only a trivial case, such as Q = I.
    bound = {s for premise in premises.checks for s in premise.symbols if s.shape[1] != 1}
    symbols = [s for s in symbols if s not in premises.definitions and s not in bound and not s.properties & RIGID][:12]
    if premises.by_laws:  # a variable of a law has no property that an author would take for granted
        symbols = [symbol for symbol in symbols if "random" not in symbol.properties]
    # Tables are slow to meet two independences of the same variables.
    laws = (each for each in of_laws(claim, premises.named) if each.name == "disjoint" or not premises.independences)
    found = chain(laws if premises.by_laws else (), _provisos(symbols))
    tried = oracle.meter.within_limit(found, work_share(claim, oracle))
    return next((each for each in tried if _holds(claim, oracle, each)), None)


def _provisos(symbols: list[nodes.Symbol]) -> Iterator[Proviso]:
    for name in _NAMED:
        yield from (found := provisos(name, [symbol for symbol in symbols if name not in symbol.properties]))
        able = [proviso.subjects[0] for proviso in found if len(proviso.subjects) == 1]
        groups = dict.fromkeys([*islice(combinations(able, 2), 10), tuple(able)])
        yield from (Proviso(group, name) for group in groups if len(group) > 1)


def _holds(claim: Node, oracle: Oracle, proviso: Proviso) -> bool:
    premises, domain = ([*map(proviso.applied, part)] for part in (oracle.statements, oracle.domain))
    return oracle.under([*premises, *proviso.premises], domain).decide(proviso.applied(claim)).status == "equal"
