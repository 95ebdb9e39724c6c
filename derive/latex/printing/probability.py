"""How events, laws and distributions are printed."""

from __future__ import annotations

from collections.abc import Sequence

from derive.expressions import nodes as n
from derive.expressions.build import ONE, size
from derive.expressions.distributions import STATED
from derive.expressions.node import Node
from derive.latex.printing.boxes import Box, Marks, script
from derive.latex.printing.typesetter import ATOM, RAISED, STATEMENT, Typesetter

_MOMENTS: dict[type, tuple[str, str | None, str]] = {  # the standard name, its usual spelling and its brackets
    n.Expectation: ("E", r"\mathbb{E}", "[]"),
    n.Variance: ("Var", None, "()"),
    n.Covariance: ("Cov", None, "()"),
    n.Probability: ("P", "P", "()"),
    n.Entropy: ("H", "H", "()"),
    n.Information: ("mutual", "I", "()"),
}


class ProbabilityPrinter(Typesetter):
    def _given(self, box: Box, given: Sequence[Box]) -> Box:
        return self.infix([box, self.commas(given)], r"\mid", STATEMENT) if given else box

    def listed(self, node: Node, marks: Marks | None, last: bool) -> Box:
        return self.commas(self._items(node, marks))

    def _items(self, node: Node, marks: Marks | None) -> list[Box]:
        return [self._event(arg, marks and marks.below.pop(k, None)) for k, arg in enumerate(node.args)]

    # Events

    def _event(self, node: Node, marks: Marks | None = None) -> Box:
        """Any item, where a system or a choice of named events is written as a set."""
        if not isinstance(node, n.System | n.Either) or all(isinstance(part, n.Relation) for part in node.args):
            box = self.box(node, marks)
            is_listed = type(node) is n.System  # and within brackets, a comma parts its statements well enough
            return box._replace(pieces=[piece.replace(r", \quad", ",") for piece in box.pieces]) if is_listed else box
        parts = [
            self.bracket(box) if isinstance(part, n.System | n.Either | n.Relation) else box
            for part, box in zip(node.args, self._items(node, marks), strict=True)
        ]
        box = self.infix(parts, r"\cap" if type(node) is n.System else r"\cup", STATEMENT)
        return self.marked(box, wrap) if (wrap := marks and marks.unused()) else box

    def occurs(self, node: Node, marks: Marks | None, last: bool) -> Box:
        return self.operand(node, 0, marks)

    def complement(self, node: Node, marks: Marks | None, last: bool) -> Box:
        box = self._items(node, marks)[0]
        return (box if box.binding == ATOM else self.bracket(box)).within("", "^c", RAISED)

    def indicator(self, node: Node, marks: Marks | None, last: bool) -> Box:
        box = self.bracket(self._items(node, marks)[0], r"\{", r"\}")
        return box.within(self.name("indicator", r"\mathbf{1}"), "", ATOM)

    # Moments

    def moment(self, node: Node, marks: Marks | None, last: bool) -> Box:
        is_conditional = isinstance(node, n.Conditional)
        kind = node.data[0] if is_conditional else type(node)
        standard, usual, brackets = _MOMENTS[kind]
        items = self._items(node, marks)
        own = self.commas(items[: -1 if is_conditional else None], ";" if kind is n.Information else ",")
        return self.applied(self.name(standard, usual), [self._given(own, items[-1:] * is_conditional)], brackets)

    expectation = variance = covariance = probability = entropy = information = conditional = moment

    def average(self, node: n.Average, marks: Marks | None, last: bool) -> Box:
        law = node.law
        below = self.box(law).text
        if type(law) is n.Density:
            below = rf"{self.box(law.args[0]).text} \sim {self.box(law.distribution).text}"
        elif type(law) is n.Law and not law.given and self.name("average", "law") == "sim":
            values = self.commas([self.box(value) for value in law.values]).text
            is_short = not law.measure.tex.endswith(";") and n.Measure.VARIABLES not in law.measure.tex
            below = rf"{values} \sim {self._letter(law)}" if is_short else below
        name = self.name("E", r"\mathbb{E}").split("_")[0]
        return self.applied(f"{name}_{{{below}}}", [self.operand(node, 0, marks)], "[]")

    def divergence(self, node: n.Divergence, marks: Marks | None, last: bool) -> Box:
        laws = [self.box(law.distribution if type(law) is n.Density else law) for law in node.args]
        return self.applied(self.name("KL", r"\mathrm{KL}"), [self.infix(laws, r"\,\|\,", STATEMENT)])

    # Laws

    def _letter(self, law: n.Law) -> str:
        parameters = ", ".join(self.box(arg).text for arg in law.measure.args)
        sides = (",".join(self.box(item.variable).text for item in items) for items in (law.of, law.given) if items)
        variables = r" \mid ".join(sides)
        tex = law.measure.tex.removesuffix(";")
        return tex.replace(n.Measure.VARIABLES, script(variables)).replace(n.Measure.PARAMETERS, script(parameters))

    def measure(self, node: n.Measure, marks: Marks | None, last: bool) -> Box:
        return Box([self._letter(n.Law(node, ()))])

    def takes(self, node: n.Takes, marks: Marks | None, last: bool) -> Box:
        """The value alone, where its letter shows which variable has it."""
        box, variable = self.operand(node, 0, marks), self.box(node.variable).text
        is_plain = box.text.rstrip("'").lower() == variable.rstrip("'").lower()
        return box if is_plain else box.within(f"{variable} = ", "", STATEMENT)

    def law(self, node: n.Law, marks: Marks | None, last: bool) -> Box:
        is_labelled = n.Measure.VARIABLES in node.measure.tex
        of, given = ([self.box(item.value if is_labelled else item) for item in part] for part in (node.of, node.given))
        inner = self._given(self.commas(of), given)
        if node.measure.tex.endswith(";"):
            inner = self.commas([inner, self.commas(self.operands(node.measure, None))], ";")
        return self.applied(self._letter(node), [inner])

    def _family(self, distribution: n.Distribution) -> str:
        first = distribution.family.spellings.partition(" ")[0]
        usual = {"N": r"\mathcal{N}", r"\chi": r"\chi^2", "t": "t"}.get(first, rf"\mathrm{{{first}}}")
        return self.name(f"distribution {first}", usual)

    def distribution(self, node: n.Distribution, marks: Marks | None, last: bool) -> Box:
        name, parameters = self._family(node), self.operands(node, marks)
        if name in (r"\chi^2", "t"):
            return Box([f"{name}_{script(parameters[0].text)}"], RAISED)
        return self.applied(name, parameters)

    def density(self, node: n.Density, marks: Marks | None, last: bool) -> Box:
        if node.distribution.name == STATED:
            return self.applied("f", [self.operand(node, 0, marks)])
        parameters = self.operands(node.distribution, marks and marks.below.get(1))
        return self.applied(self._family(node.distribution), [self._given(self.operand(node, 0, marks), parameters)])

    def distributed(self, node: n.Distributed, marks: Marks | None, last: bool) -> Box:
        if node.distribution.name == STATED:
            formula, x = self.operands(node.distribution, None)
            return self.infix([self.applied(f"f_{script(self.box(node.variable).text)}", [x]), formula], "=", STATEMENT)
        variable, distribution, *given = self.operands(node, marks)
        if node.members:
            ends = [self.box(node.variable.rebuild([node.variable.args[0], at])) for at in (ONE, size(node.members))]
            variable = self.commas([ends[0], Box([r"\dots"]), ends[1]])
        is_identical = node.distribution.symbols.isdisjoint(s for s in node.variable.symbols if s.is_counter)
        sign = rf"\overset{{\text{{{'iid' if is_identical else 'ind'}}}}}{{\sim}}" if node.independent else r"\sim"
        return self.infix([self._given(variable, given), distribution], sign, STATEMENT)

    def independent(self, node: Node, marks: Marks | None, last: bool) -> Box:
        sides = [self.listed(part, None, True) for part in node.args if part.args]
        sides[:2] = [
            box if len(part.args) == 1 else self.bracket(box) for box, part in zip(sides[:2], node.args, strict=False)
        ]
        return self._given(self.infix(sides[:2], r"\perp", STATEMENT), sides[2:])
