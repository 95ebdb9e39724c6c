"""The meaning of each kind of tree."""

from __future__ import annotations

from derive.errors import DeriveError
from derive.latex.meaning import (
    analysis,
    arithmetic,
    blocks,
    calls,
    derivatives,
    differentials,
    enclosures,
    events,
    factors,
    laws,
    moments,
    named_operators,
    names,
    opaque,
    powers,
    primes,
    products,
    ranges,
    statements,
    transposes,
)
from derive.latex.meaning.context import Context, Meaning
from derive.latex.meaning.pending import Pending
from derive.latex.syntax import Tree


def _misplaced(cx: Context, tree: Tree) -> Pending:
    raise DeriveError(f"cannot read {tree.written or 'this'} here", tree.place)


def _accent(cx: Context, tree: Tree) -> Pending:
    wide = {r"\bar": r"\overline", r"\hat": r"\widehat", r"\tilde": r"\widetilde"}
    return opaque.opaque_term(cx, tree, wide.get(tree.text, tree.text) + "{#}", tree.parts)


MEANINGS: dict[str, Meaning] = {
    "name": calls.name_or_call,
    "plain name": names.name,
    "shaped": names.shaped,
    "number": arithmetic.number,
    "add": ranges.terms,
    "neg": arithmetic.negative,
    "mul": factors.product,
    "frac": arithmetic.fraction,
    "binom": arithmetic.binomial,
    "oslash": arithmetic.oslash,
    "pow": powers.power,
    "transpose": transposes.transpose,
    "group": enclosures.group,
    "bars": enclosures.bars,
    "norm": enclosures.norm,
    "hadamard": products.hadamard,
    "kronecker": products.kronecker,
    "call": named_operators.call,
    "sum": ranges.big_operator,
    "prod": ranges.big_operator,
    "derivative": derivatives.derivative,
    "differential": differentials.differential,
    "prime": primes.prime,
    "matrix": blocks.matrix,
    "list": blocks.listed,
    "entry": blocks.entry,
    "opaque": opaque.opaque,
    "unclear": opaque.unclear,
    "tuple": blocks.bracketed_list,
    "accent": _accent,
    "relation": statements.relation,
    **dict.fromkeys(("system", "either", "implies"), statements.compound),
    **dict.fromkeys(("integral", "antiderivative"), analysis.integral),
    "total": analysis.total,
    "limit": analysis.limit,
    "evaluated": analysis.evaluated,
    "extremum": analysis.extremum,
    "cases": analysis.cases,
    "special": analysis.special,
    "probability": moments.probability,
    "indicator": events.indicator,
    **dict.fromkeys(("entropy", "information"), events.information),
    "independent": events.independent,
    "law": laws.law,
    "density": laws.density,
    "average": laws.average,
    "divergence": laws.divergence,
    "distributed": lambda cx, tree: (laws.with_moments if tree.tex else laws.distributed)(cx, tree),
    "solved": lambda cx, tree: cx.solved[tree],
    **dict.fromkeys(("dots", "label", "empty", "times", "complement", "occurs"), _misplaced),
}
