"""Events, their probabilities and indicators, and what a moment is given."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager

from derive.errors import DeriveError
from derive.expressions import build
from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.latex.meaning.arithmetic import flexible
from derive.latex.meaning.context import Context
from derive.latex.meaning.pending import Pending
from derive.latex.meaning.symbols import key_of
from derive.latex.syntax import Tree, names
from derive.latex.vocabulary import RANDOM_CAPITALS

_EVENTS = ("relation", "system", "either", "complement", "occurs")


@contextmanager
def averaging(cx: Context) -> Iterator[None]:
    """The names that are read meanwhile stand under a moment, so some of them are random."""
    outer, cx.under_moment = cx.under_moment, []
    yield
    cx.moments.append(cx.under_moment)
    cx.under_moment = None if outer is None else outer + cx.under_moment


def event(cx: Context, tree: Tree) -> Pending:
    if tree.kind not in _EVENTS:
        raise DeriveError(f"{tree.written} is not an event", tree.place, "Write a comparison, such as X > 0.")
    if tree.kind == "relation":
        return _comparison(cx, tree)
    if tree.kind == "occurs":
        return cx.scalar("take {} as an event", tree.parts[0]).into(tree, n.Occurs)
    terms = [event(cx, part) for part in tree.parts]
    kind = {"system": n.System, "either": n.Either, "complement": n.Complement}[tree.kind]
    if len(terms) == 1 and kind is not n.Complement:
        return terms[0]
    return Pending(tree, lambda: kind(*[term.build() for term in terms]))


def _comparison(cx: Context, tree: Tree) -> Pending:
    """In X > c under a moment, the capitals are random, or else the left side is."""
    if tree.text not in ("=", "<", ">", r"\le", r"\ge", r"\ne"):
        raise DeriveError(f"cannot work with {tree.text} in an event", tree.place)
    left, right = (flexible(cx, part) for part in tree.parts)
    cx.alike("compare {} and {}", left, right)
    left.suggest_number()
    right.suggest_number()
    if cx.under_moment is not None:
        written = [name for name in names(tree) if key_of(cx, name) in cx.unknowns]
        told = [
            name for name in names(tree) if any("random" in held for _, held in cx.usage.implied.get(name.text, ()))
        ]
        capitals = [name for name in written if name.stem.capital]
        is_drawn = any(name.text == drawn.text for name in told for drawn in cx.usage.random)
        capitals = [name for name in capitals if name in told or name.text in RANDOM_CAPITALS or not is_drawn]
        random = capitals or told or list(names(tree.parts[0]))
        cx.outside_moments.update(key_of(cx, name) for name in written if name not in random)
        alone = [key_of(cx, side) for side in tree.parts if side in random]
        cx.random.update(key for key in alone[:1] if key in cx.unknowns and not cx.unknowns[key].declared)
    return Pending(tree, lambda: build.related(tree.text, left.build(), right.build()), left.rows, left.columns)


def conditional(cx: Context, moment: Pending, given: Sequence[Tree]) -> Pending:
    if not given:
        return moment
    with averaging(cx):
        terms = [event(cx, item) if item.kind in _EVENTS else cx.term(item) for item in given]
    for term in terms:
        term.suggest_number()
    return moment.into(moment.tree, lambda node: n.Conditional(node, *[term.build() for term in terms]))


def indicator(cx: Context, tree: Tree) -> Pending:
    cx.spell("indicator", tree.tex if len(tree.tex) > 1 else r"\mathbf{1}")
    term = event(cx, tree.parts[0])
    is_entrywise = tree.parts[0].kind == "relation" and tree.parts[0].text != "="
    return Pending(tree, lambda: n.Indicator(term.build()), *((term.rows, term.columns) if is_entrywise else ()))


def listed(cx: Context, tree: Tree, arrays: Container[str] = ()) -> Pending:
    """Its items are likely to be numbers, but for those with these keys."""
    terms = [cx.term(item) for item in tree.parts]
    for term in (term for term in terms if term.tree.key not in arrays):
        term.suggest_number()
    return Pending(tree, lambda: n.Listed(*[term.build() for term in terms]))


def information(cx: Context, tree: Tree) -> Pending:
    """An entropy, or a mutual information."""
    count = 1 if tree.kind == "entropy" else 2
    cx.spell("H" if count == 1 else "mutual", tree.tex)
    with averaging(cx):
        groups = [listed(cx, part) for part in tree.parts[:count]]

    def make() -> Node:
        first, *second = (group.build() for group in groups)
        return n.Information(first, *second) if second else n.Entropy(*first.args)

    return conditional(cx, Pending(tree, make), tree.parts[count:])


def independent(cx: Context, tree: Tree) -> Pending:
    """In a chain, each group is independent of all the later ones together."""
    terms = [listed(cx, part) for part in tree.parts]

    def make() -> Node:
        *groups, given = (term.build() for term in terms)
        rests = (n.Listed(*(item for later in groups[k:] for item in later.args)) for k in range(1, len(groups)))
        found = [n.Independent(group, rest, given) for group, rest in zip(groups, rests, strict=False)]
        return n.System(*found) if found[1:] else found[0]

    return Pending(tree, make)
