"""What depends on what, which notation leaves unsaid: the symbols that are random, and those that are functions."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, product

from derive.algebra.indices import is_index
from derive.expressions import nodes as n
from derive.expressions.node import Node, memoised
from derive.expressions.queries import has, owner
from derive.expressions.walk import ordered_symbols, subterms, transform
from derive.latex.printing.write import latex
from derive.notes.decide.unfolding import atoms
from derive.notes.parse.mentions import stem_of


def _quantities(node: Node) -> list[n.Symbol]:
    return [symbol for symbol in ordered_symbols(node) if atoms(symbol)]


def _outside_moments(node: Node) -> Iterator[n.Symbol]:
    if type(node) is n.Symbol:
        yield node
    elif not isinstance(node, n.Moment):
        for arg in node.args[type(node) is n.Distributed :]:
            yield from _outside_moments(arg)


def random_choices(nodes: Sequence[Node], stems: Collection[str]) -> list[frozenset[n.Symbol]]:
    """Which symbols are random: all that occur only under a moment, or else as few as make sense.

    Those with one of the `stems` are random in either case.
    """
    parts = [part for node in nodes for part in subterms(node)]
    outside = {symbol for node in nodes for symbol in _outside_moments(node)}
    functions = {owner(part) for part in parts if type(part) is n.Apply and any(map(atoms, part.args[1:]))}
    operands = [arg for part in parts if isinstance(part, n.Moment) for arg in part.args]
    operands += [part.args[0] for part in parts if type(part) is n.Distributed]
    inside = [[s for s in _quantities(arg) if s not in functions] for arg in operands]
    known = {symbol for symbol in chain(*inside) if stem_of(symbol) in stems}
    most = known | set(chain(*inside)) - outside
    alone = {symbol for arg in operands if (symbol := owner(arg)) in most}
    fewest = known | alone | {symbol for symbol in most if symbol.name.startswith(r"\hat")}
    for symbols in inside:
        if fewest.isdisjoint(symbols):
            fewest |= most.intersection(symbols)
    # What has a variance is random, if it is an estimate or the value of a function.
    spread = [_quantities(arg) for part in parts if type(part) in (n.Variance, n.Covariance) for arg in part.args]
    for choice, symbols in product((most, fewest), spread):
        if choice.isdisjoint(symbols):
            choice.update(s for s in symbols if s in functions or s.name.startswith(r"\hat"))
    return list(dict.fromkeys(frozenset(choice or chain(*inside)) for choice in (most, fewest)))


def renamed(node: Node, symbols: Mapping[n.Symbol, Node]) -> Node:
    return transform(node, lambda part: part if part.symbols.isdisjoint(symbols) else symbols.get(part))


@memoised
def unknown(node: Node) -> Node:
    """A quantity of which nothing is known but its name and its free indices."""
    indices = [symbol for symbol in ordered_symbols(node) if is_index(symbol)]
    name = latex(node)
    if not indices:
        return n.Symbol(name, node.shape, {"opaque"})
    holes = {index: n.Symbol("#", index.shape, index.properties) for index in indices}
    return n.Apply(n.Symbol(latex(renamed(node, holes)), node.shape, {"opaque"}), *indices)


class Derivatives:
    """Keeps ∂L/∂θ from being 0 just because L has not been written out.

    A name that is differentiated by one variable becomes a function of it. Any other derivative whose variable
    does not show in what it differentiates, or hides in one of the `defined` names, is an unknown.
    """

    def __init__(self, nodes: Sequence[Node], defined: Collection[str] = ()) -> None:
        self.defined = defined
        found = [part for node in nodes for part in subterms(node) if type(part) is n.Derivative]
        varied = {owner(part.variable) for part in found}
        varied |= {owner(part) for node in nodes for part in subterms(node) if type(part) is n.Apply}
        variables: dict[Node, dict[Node, None]] = {}
        for part in found:
            if type(part.arg) is n.Symbol and part.arg not in varied:
                variables.setdefault(part.arg, {})[part.variable] = None
        self.functions = {
            name: n.Apply(name, *among)
            for name, among in variables.items()
            if len(among) == 1 and all(type(variable) is n.Symbol for variable in among)
        }
        self._done: dict[Node, Node] = {}
        self.lively = {part.variable for part in found if atoms(part.variable) <= atoms(part.arg)}

    def apply(self, node: Node) -> Node:
        if node not in self._done:
            self._done[node] = self._apply(node)
        return self._done[node]

    def _apply(self, node: Node) -> Node:
        if node in self.functions:
            return self.functions[node]
        if not has(node, n.Derivative, n.Differential) and node.symbols.isdisjoint(self.functions):
            return node
        if type(node) is n.Derivative and type(node.variable) is n.Apply:
            return unknown(node)
        keep = type(node) in (n.Apply, n.Member)
        done = node.rebuild([arg if k < keep else self.apply(arg) for k, arg in enumerate(node.args)])
        return unknown(node) if type(done) is n.Derivative and self._is_blind(node, done) else done

    def _is_blind(self, written: Node, done: n.Derivative) -> bool:
        families = {atom[0] for atom in atoms(done.arg)}
        if families and families.isdisjoint(atom[0] for atom in atoms(done.variable)):
            is_constant = (
                done.variable in self.lively and owner(done.arg) is None and not isinstance(done.arg, n.Binder)
            )
            return not is_constant or not families.isdisjoint(self.defined)
        return any(type(part) is n.Symbol and part.is_opaque for part in subterms(done.arg)) and (
            has(written.args[0], n.Derivative)
        )
