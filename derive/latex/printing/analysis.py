"""How integrals, limits and cases are printed."""

from __future__ import annotations

import re

from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.latex.printing.boxes import Box, Marks, script
from derive.latex.printing.typesetter import OPEN, PRODUCT, RAISED, Typesetter


class AnalysisPrinter(Typesetter):
    def _limits(self, node: n.Binder, marks: Marks | None) -> list[str]:
        return [box.text for box in self.operands(node.domain, marks and marks.below.get(2))]

    def _integrated(self, sign: str, node: Node, marks: Marks | None) -> Box:
        measure = rf" \, {self.name('measure', 'd')}{'' if self.name('measure', 'd') == 'd' else ' '}"
        body = self.operand(node, 0, marks, PRODUCT)
        return body.within(f"{sign} ", measure + self.box(node.args[1]).text, OPEN)._replace(tall=True)

    def integral(self, node: n.Integral, marks: Marks | None, last: bool) -> Box:
        lower, upper = map(_inline, self._limits(node, marks))
        return self._integrated(rf"\int_{script(lower)}^{script(upper)}", node, marks)

    def antiderivative(self, node: Node, marks: Marks | None, last: bool) -> Box:
        return self._integrated(r"\int", node, marks)

    def total(self, node: n.Total, marks: Marks | None, last: bool) -> Box:
        if node.data[0] == r"\int":
            return self._integrated(r"\int", node, marks)
        sign = rf"\sum_{script(self.box(node.index).text)} "
        return self.operand(node, 0, marks, PRODUCT).within(sign, "", OPEN)._replace(tall=True)

    def limit(self, node: n.Limit, marks: Marks | None, last: bool) -> Box:
        target = self._limits(node, marks)[0] + ("", "^+", "^-")[node.domain.data[0]]
        sign = rf"\lim_{{{self.box(node.index).text} \to {target}}} "
        return self.operand(node, 0, marks, PRODUCT).within(sign, "", OPEN)._replace(tall=True)

    def evaluated(self, node: n.Evaluated, marks: Marks | None, last: bool) -> Box:
        first, *second = map(_inline, self._limits(node, marks))
        body, below = self.operand(node, 0, marks), f"_{{{self.box(node.index).text} = {first}}}"
        if second:
            return self.bracket(body, "[", "]", grow=True).within("", f"{below}^{script(second[0])}", RAISED)
        if len(self.together(body).pieces) > 1:  # only a bracket can show where a broken body starts
            return self.bracket(body).within("", rf" \biggr|{below}", RAISED)
        return self.bracket(body, ".", "|", grow=True).within("", below, RAISED)

    def betafunction(self, node: Node, marks: Marks | None, last: bool) -> Box:
        return self.applied("B", self.operands(node, marks))

    def extremum(self, node: n.Extremum, marks: Marks | None, last: bool) -> Box:
        return self.applied("\\" + node.name, self.operands(node, marks))

    def cases(self, node: n.Cases, marks: Marks | None, last: bool) -> Box:
        cells = [rf"\text{{if }} {box.text}" if k % 2 else box.text for k, box in enumerate(self.operands(node, marks))]
        rows = zip(cells[::2], [*cells[1::2], r"\text{otherwise}"], strict=False)
        body = r" \\ ".join(" & ".join(row) for row in rows)
        return Box([rf"\begin{{cases}} {body} \end{{cases}}"], OPEN, tall=True)


def _inline(limit: str) -> str:
    return re.sub(r"^(-?)\\frac\{(\\?\w+)\}\{(\\?\w+)\}$", r"\1\2/\3", limit)
