"""Random symbols, as distributions on finitely many outcomes that have the stated moments."""

from __future__ import annotations

from flint import arb_mat

from derive.expressions.shapes import SCALAR
from derive.oracle.evaluate import values
from derive.oracle.evaluate.frames import Frame, Key
from derive.oracle.evaluate.values import Value, cholesky, entries, inverse
from derive.oracle.failures import Unmet, UnsuitableSizes
from derive.oracle.sample.defining_premises import StatedMoment
from derive.oracle.sample.obeying import Premises


class Distribution:
    """The joint law of a point's random symbols. Whatever no premise states is generic, dependence too."""

    def __init__(self, root: Frame, premises: Premises, weights: list[Value]) -> None:
        self.root, self.premises = root, premises
        self._weighting = values.diagonal(weights)
        self.tables: dict[Key, Value] = {}  # a column for each outcome
        self._centred: dict[Key, Value] = {}
        self._means: dict[Key, Value] = {}

    def _stated(self, *keys: Key) -> tuple[StatedMoment, Value] | None:
        """The premise that gives the mean of one symbol or the covariance of two, and its value."""
        for moment in self.premises.moments:
            frame = moment.match(self.root, keys)
            if frame is not None:
                scalars = entries(frame.value(moment.value))
                rows = self._length(keys[0])
                if len(scalars) == 1 and moment.value.shape == SCALAR and rows > 1:
                    return moment, values.diagonal(scalars * rows) if keys[1:] else arb_mat(rows, 1, scalars * rows)
                return moment, arb_mat(rows, len(scalars) // rows, scalars)
        return None

    def _length(self, key: Key) -> int:
        rows, columns = self.root.point.extent(key[0].shape)
        return rows * columns

    def _covariance(self, left: Key, right: Key) -> Value | None:
        for a, b in ((left, right), (right, left)):
            if found := self._stated(a, b):
                moment, value = found
                value = value if moment.central else value - self._means[a] * self._means[b].transpose()
                return value if a == left else value.transpose()
        if self.premises.independent and left != right:
            return arb_mat(self._length(left), self._length(right))
        return None

    def at(self, key: Key, outcome: int) -> Value:
        table = self.tables[key]
        return self.root.shaped(key[0], [table[row, outcome] for row in range(table.nrows())])

    def impose(self, key: Key, drawn: list[Value]) -> None:
        """Makes a symbol's table, from a free value for each outcome."""
        count, weighting = len(drawn), self._weighting
        self.root.point.spend(count**2 * self._length(key) * (1 + len(self._centred)) // 100)
        ones = arb_mat(1, count, [1] * count)
        table = arb_mat([entries(value) for value in drawn]).transpose()
        mean = table * weighting * ones.transpose()
        free = table - mean * ones
        self._means[key] = stated[1] if (stated := self._stated(key)) else mean
        explained = free * 0
        stated_links = [(self._covariance(key, other), centred) for other, centred in self._centred.items()]
        if links := [(link, centred) for link, centred in stated_links if link is not None]:
            others = arb_mat([row for _, centred in links for row in centred.tolist()])
            wanted = arb_mat([row for link, _ in links for row in link.transpose().tolist()]).transpose()
            regression = inverse(others * weighting * others.transpose()) * others
            free -= free * weighting * others.transpose() * regression
            explained = wanted * regression
        if (variance := self._covariance(key, key)) is not None:
            rest = variance - explained * weighting * explained.transpose()
            if not values.vanishes(rest - rest.transpose()):
                raise Unmet
            try:
                whitened = inverse(cholesky(free * weighting * free.transpose())) * free
            except Unmet:
                raise UnsuitableSizes from None
            free = free * 0 if values.vanishes(rest) else cholesky(rest) * whitened
        self._centred[key] = explained + free
        self.tables[key] = explained + free + self._means[key] * ones
