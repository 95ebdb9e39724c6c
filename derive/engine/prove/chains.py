"""A chain of steps, each equal to the one before, and what can be done with one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from derive.algebra.chances import chance_of
from derive.engine.certified_steps import has_aside, placed
from derive.expressions.node import Node
from derive.expressions.relations import Sign
from derive.expressions.walk import Path, subterms
from derive.kernel.record import Step
from derive.kernel.transcript import merged
from derive.latex.printing.write import latex

Chain = tuple[Step, ...]


# Steps that share a line with their neighbour.
_SLIGHT = frozenset({"arithmetic", "rearrange", "rename-index"})

# What a run of these rules comes to, if it has the first of them.
_ROUTINE = {
    "write out the entries": (
        "entry-product",
        "entry-stack",
        "as-entries",
        "entry-entrywise",
        "entry-transpose",
        "entry-constant",
        "entry-symmetric",
        "entry-diagonal",
        "sifting",
        "sum-scalar",
    ),
    "carry out the transposes": (
        "transpose-product",
        "transpose-sum",
        "symmetric",
        "inverse-transpose",
        "double-transpose",
    ),
    "split the sum, and take out what is constant": (
        "sum-split",
        "sum-constant",
        "sum-factor",
        "sum-scalar",
        "sum-inner-product",
    ),
    "expand the logarithms, and average term by term": (
        "log-of-laws",
        "average-linear",
        "minus-bracket",
        "collect",
    ),
    "average term by term, and collect": ("average-linear", "minus-bracket", "collect"),
    "multiply out and collect": (
        "multiply-out",
        "minus-bracket",
        "powers",
        "collect",
        "scalar-transpose",
        "trace-like-terms",
    ),
    "simplify the fractions": ("lowest-terms", "common-denominator", "powers", "collect"),
    "expand the logarithms": ("log-product", "log-exp", "log-number", "known-value", "minus-bracket"),
    "work out the inverses": ("inverse-product", "cancel-inverse", "inverse-transpose", "orthogonal-inverse"),
    "work out the traces": ("trace-identity", "trace-multiple", "trace-transpose", "trace-sum"),
    "collect like terms": ("collect", "scalar-transpose", "trace-like-terms", "powers", "minus-bracket"),
}

# How a reason reads when its step is taken from right to left. An identity reads both ways.
_BACKWARDS = {
    "multiply out": "factor",
    "take out what is constant": "move the constant inside",
    "take it term by term": "join the terms under one sign",
    "join the ranges": "split the range",
    "find an antiderivative": "the fundamental theorem of calculus",
    "put in the limits": "write it as a change between the limits",
    "multiply out and collect": "regroup and factor",
    "work out the inverses": "take the inverses outside",
    "write out the entries": "collect the entries into matrices",
    "carry out the transposes": "take the transposes outside",
    "split the sum, and take out what is constant": "write as one sum",
    "expand the logarithms": "combine the logarithms",
    "combine the logarithms": "expand the logarithm",
    "expand the logarithm": "combine the logarithms",
    "expand the logarithms, and average term by term": "gather the terms into means of logarithms",
    "average term by term, and collect": "add and subtract a term, and gather the means",
    "take out what is known": "take in what is known",
    "sum out the variables that do not occur": "average over more variables, which changes nothing",
    "write as one mean of one logarithm": "split the logarithm, and average term by term",
    "factor the argument": "multiply out the argument",
    "work entry by entry": "read this as matrix operations",
    "remove the bracket": "bracket the terms",
    "divide term by term": "write as one fraction",
    "collect like terms": "split a term",
    "like terms cancel": "add and subtract the same term",
    "combine powers": "split the power",
    "split the sum": "join the sums",
    "join the sums": "split the sum",
    "split the product": "join the products",
    "take constant factors out of the sum": "move the factors into the sum",
    "move the factors into the sum": "take constant factors out of the sum",
    "take out the common factor": "multiply out",
    "simplify the fractions": "rewrite the fraction",
    "use a common denominator": "split the fraction",
    "reduce to lowest terms": "rewrite the fraction",
    "write the sum in matrix notation": "write the product as a sum",
    "write the product as a sum": "write the sum in matrix notation",
    "write out the components": "collect the components",
    "write out the power": "write the product as a power",
    "write out the terms": "write the terms as a sum",
    "take the root": "move the factor under the root",
    "split off the terms at the ends": "take the terms into the sum",
    "multiply block by block": "factor into block matrices",
    "move the scalar to the front": "a scalar may stand anywhere in a product",
}


def end(start: Node, chain: Chain) -> Node:
    return chain[-1].expr if chain else start


def start_of(link: Step) -> Node:
    assert link.before is not None
    return link.before


def backwards(chain: Chain) -> Chain:
    def turned(link: Step) -> Step:
        parts = link.substeps if has_aside(link) else backwards(link.substeps)
        reason = _uncancelled(link) or _BACKWARDS.get(link.reason, link.reason)
        return replace(
            link, expr=start_of(link), before=link.expr, reason=reason, substeps=parts, sign=link.sign.turned
        )

    return tuple(map(turned, reversed(chain)))


def _uncancelled(link: Step) -> str | None:
    """The reason for putting back the laws that a step cancels."""
    if link.rule != "powers":
        return None
    kept = set(subterms(link.expr))
    gone = dict.fromkeys(f"${latex(p)}$" for p in subterms(start_of(link)) if chance_of(p) and p not in kept)
    return f"multiply and divide by {' and '.join(gone)}" if gone else None


def inside(line: Node, path: Path, chain: Chain) -> Chain:
    """The same steps, taken at one place in a longer line."""
    return tuple(placed(link, line, path) for link in chain)


def with_aside(link: Step, start: Node, note: str, work: Chain) -> Step:
    return replace(link, substeps=(Step(start, note=note), *compact(work)))


def lines(chain: Chain) -> int:
    """About how many lines a reader will see."""
    shown = [link for link in chain if link.rule not in _SLIGHT]
    own = sum(not k or not _continues(shown[k - 1], link) for k, link in enumerate(shown))
    return own + sum(len(link.substeps) for link in shown if has_aside(link))


def _continues(last: Step, link: Step) -> bool:
    again = link.reason == last.reason and link.rule != "substitute" and not link.substeps
    return (again and link.sign is last.sign is Sign.EQUAL) or (
        last.rule == "multiply-out" and link.rule in ("minus-bracket", "powers")
    )


def compact(chain: Chain, joins: Callable[[Step, Step], bool] = lambda *_: False) -> Chain:
    """Gives no line of its own to a slight step, to one that `joins` the step before, or to a detour."""
    kept: list[Step] = []
    for link in chain:
        last = kept[-1] if kept else None
        if last and (_SLIGHT & {link.rule, last.rule} or joins(last, link)):
            main = link if last.rule in _SLIGHT and link.rule not in _SLIGHT else last
            other = last if main is link else link
            kept[-1] = main.widened(last.before, link.expr, other.evidence)
        else:
            kept.append(link)
        del kept[next((k for k, earlier in enumerate(kept) if earlier.before == link.expr), len(kept)) :]
    return tuple(kept)


def condensed(chain: Chain, long: bool) -> Chain:
    """Gives one line to a rule that is repeated and, in a long proof, to a run of routine steps of one kind."""
    chain = compact(chain, _continues)
    for reason, rules in _ROUTINE.items() if long else ():
        shorter: list[Step] = []
        for routine, group in groupby(chain, lambda link: link.rule in rules):  # noqa: B023
            run = list(group)
            typical = any(link.rule == rules[0] for link in run)
            shorter += [merged(run, reason)] if routine and typical and len(run) > 1 else run
        chain = tuple(shorter)
    return chain
