"""The one printer: LaTeX as a textbook sets it, in the author's spelling, that reads back to the same tree."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import sympy

from derive.expressions import nodes as n
from derive.expressions.build import TWO, add
from derive.expressions.functions import FUNCTIONS
from derive.expressions.node import Node
from derive.expressions.queries import root
from derive.expressions.shapes import is_anonymous
from derive.expressions.walk import Span, substitute, subterms
from derive.latex.printing.analysis import AnalysisPrinter
from derive.latex.printing.boxes import UNBROKEN, Box, Marks, Wrap, has_script, script, width
from derive.latex.printing.probability import ProbabilityPrinter
from derive.latex.printing.typesetter import ATOM, INFIX, OPEN, PRODUCT, RAISED, STATEMENT, SUM, is_name
from derive.latex.vocabulary import ORDERS

_BARE_FUNCTIONS = {"log", "sin", "cos", "tan"}  # written `\log x`, without brackets, where nothing follows
_STARTS_WITH_NUMBER = re.compile(r"\d|\\frac\{\d+\}\{\d+\}")


def latex(node: Node, marks: Mapping[Span, Wrap] | None = None) -> str:
    """The node as plain LaTeX. Each of `marks` wraps the text of one part, to colour or blank it."""
    return _Printer(node, breaking=False).box(node, Marks.tree(marks) if marks else None).text


def pieces(node: Node, marks: Mapping[Span, Wrap] | None = None) -> list[str]:
    """The same, cut where a line may break. Each piece is valid LaTeX, and an operator starts its piece."""
    return _Printer(node, breaking=True).box(node, Marks.tree(marks) if marks else None).pieces


def declaration(symbol: n.Symbol) -> str:
    """The symbol as `let` declares it. Sizes that nobody named are left out: "x: vector"."""
    rows, columns = symbol.shape
    if symbol.scalar:
        shape = "scalar"
    elif is_anonymous(rows) or is_anonymous(columns):
        shape = "vector" if columns == 1 else "row vector" if rows == 1 else "matrix"
    else:
        shape = str(rows) if columns == 1 else f"{rows} x {columns}"
    return f"{spelling(symbol)}: " + ", ".join([shape, *sorted(symbol.properties - {"size", "index"})])


def spelling(symbol: n.Symbol, indices: Sequence[str] = "ijklm") -> str:
    """The author's spelling, with the indices in a family's places."""
    if "#" not in symbol.tex:
        return symbol.tex
    places = symbol.tex.count("#")
    tex = symbol.tex if all(width(i) == 1 for i in indices) else re.sub(r"# ?(?=#)", "#,", symbol.tex)
    filling = iter(indices[:places])

    def fill(place: re.Match[str]) -> str:
        text = next(filling)
        if sign := place[1] or place[2]:
            return sign + script(text)
        return f"{text} " if re.fullmatch(r"\\[A-Za-z]+", text) else text

    return re.sub(r"([_^])\{#\}|([_^])#|#", fill, tex)


class _Printer(AnalysisPrinter, ProbabilityPrinter):
    # Leaves

    def symbol(self, node: n.Symbol, marks: Marks | None, last: bool) -> Box:
        return _name_box(spelling(node))

    def member(self, node: n.Member, marks: Marks | None, last: bool) -> Box:
        return _name_box(spelling(node.arg, [self.box(index).text for index in node.args[1:]]))

    def number(self, node: n.Number, marks: Marks | None, last: bool) -> Box:
        top, bottom = node.data
        if node.digits or bottom == 1:
            return Box([node.digits or str(top)])
        return Box([rf"\frac{{{top}}}{{{bottom}}}"], RAISED, tall=True)

    def constant(self, node: n.Constant, marks: Marks | None, last: bool) -> Box:
        return Box([self.name(node.name, {"pi": r"\pi", "infinity": r"\infty"}.get(node.name, node.name))])

    def identity(self, node: Node, marks: Marks | None, last: bool) -> Box:
        return Box([self.name("I", "I")])

    def zero(self, node: Node, marks: Marks | None, last: bool) -> Box:
        return Box([self.name("0", "0")])

    def ones(self, node: Node, marks: Marks | None, last: bool) -> Box:
        if 1 not in node.shape:
            return self.sized(node)
        box = Box([self.name("1", r"\mathbf{1}")])
        return self.transposed(box) if node.shape[0] == 1 else box

    def apply(self, node: n.Apply, marks: Marks | None, last: bool) -> Box:
        arguments, function = self.operands(node, marks, start=1), node.arg
        if type(function) is n.Symbol and "#" in function.tex:  # an opaque term, such as `p(# \mid #)`
            filling = iter(arguments)
            text = re.sub(r"(?<=[_^])#", "{#}", function.tex)
            text = re.sub(r"(\\[A-Za-z]+)#", r"\1 #", text)
            return Box([re.sub("#", lambda _: next(filling, Box(["i"])).text, text)], RAISED)
        return self.applied(self.box(function).text + "'" * node.primes, arguments)

    # Arithmetic

    def add(self, node: Node, marks: Marks | None, last: bool) -> Box:
        boxes, signs = [], []
        for k, term in enumerate(node.args):
            if type(term) is n.Neg and k:
                inner = marks and marks.below.pop(k, None)
                box = self.operand(term, 0, inner, INFIX)
                wrap = inner and inner.unused()
                boxes.append(self.marked(box, wrap) if wrap else box)
                signs.append("-")
            else:
                boxes.append(self.operand(node, k, marks, SUM if type(term) is n.Neg else INFIX))
                signs.append("+" if k else "")
        return self.row(boxes, signs, SUM, marks)

    def neg(self, node: Node, marks: Marks | None, last: bool) -> Box:
        return self.operand(node, 0, marks, INFIX).within("-", "", SUM)

    def mul(self, node: Node, marks: Marks | None, last: bool) -> Box:
        boxes, signs = [], []
        for k, factor in enumerate(node.args):
            final = k == len(node.args) - 1
            before = node.args[k - 1] if k else None
            paired = type(factor) is type(before) is n.Sum  # both get brackets, as the first must
            box = self.operand(node, k, marks, OPEN if final and not paired else RAISED, final)
            boxes.append(box)
            if k and _STARTS_WITH_NUMBER.match(self.box(factor).text if marks else box.pieces[0]):
                signs.append(r"\cdot")
            else:
                signs.append(r"\," if k and final and type(factor) is n.Differential else "")
        return self.together(self.row(boxes, signs, PRODUCT, marks))

    def div(self, node: Node, marks: Marks | None, last: bool) -> Box:
        if not node.args[1].scalar:
            return self.between(node, marks, r"\oslash")
        top, bottom = self.operands(node, marks)
        if self.breaking and max(width(top.text), width(bottom.text)) > 2 * UNBROKEN:  # a fraction cannot break
            sides = [box if box.binding == ATOM else self.bracket(box) for box in (top, bottom)]
            return self.infix(sides, "/", INFIX)
        return Box([rf"\frac{{{top.text}}}{{{bottom.text}}}"], RAISED, tall=True)

    def between(self, node: Node, marks: Marks | None, sign: str) -> Box:
        boxes = [self.operand(node, k, marks, RAISED, last=False) for k in range(len(node.args))]
        return self.together(self.infix(boxes, sign, INFIX, marks))

    def hadamard(self, node: Node, marks: Marks | None, last: bool) -> Box:
        return self.between(node, marks, self.notation.hadamard)

    def kronecker(self, node: Node, marks: Marks | None, last: bool) -> Box:
        return self.between(node, marks, r"\otimes")

    def pow(self, node: Node, marks: Marks | None, last: bool) -> Box:
        exponent = re.sub(r"^(-?)\\frac\{(\w+)\}\{(\w+)\}$", r"\1\2/\3", self.operand(node, 1, marks).text)
        if exponent == "T" and not all(part.scalar for part in subterms(node)):
            exponent = r"1 \cdot T"  # not a transpose
        return self.operand(node, 0, marks, ATOM).within("", f"^{script(exponent)}", RAISED)

    def call(self, node: n.Call, marks: Marks | None, last: bool) -> Box:
        name = self.name(node.name, FUNCTIONS[node.name].tex)
        if node.name in _BARE_FUNCTIONS:
            return self.prefixed(name, node, marks, last)
        if node.name == "factorial":
            return self.operand(node, 0, marks, ATOM).within("", "!", RAISED)
        if node.name == "relu" and name == "_+":
            return self.bracket(self.operand(node, 0, marks)).within("", name, ATOM)
        if node.name == "abs" and node.scalar:
            return self.bars(node, marks, "|")
        box = self.operand(node, 0, marks)
        if node.name == "sqrt" and self.breaking and width(box.text) > 2 * UNBROKEN:  # a root cannot break
            return self.bracket(box).within("", "^{1/2}", RAISED)
        if node.name == "sqrt":
            return Box([rf"\sqrt{{{box.text}}}"], RAISED, box.tall)
        if node.name == "exp" and self.notation.exponential == "e" and node.scalar and not box.tall:
            return Box([f"{self.name('e', 'e')}^{script(box.text)}"], RAISED)
        return self.applied(name, [box])

    def binomial(self, node: Node, marks: Marks | None, last: bool) -> Box:
        top, bottom = self.operands(node, marks)
        return Box([rf"\binom{{{top.text}}}{{{bottom.text}}}"], ATOM, tall=True)

    # Matrices

    def transpose(self, node: n.Transpose, marks: Marks | None, last: bool) -> Box:
        if type(node.arg) is n.Inverse and self.notation.transpose != "'":
            base = self.operand(node.arg, 0, marks and marks.below.get(0), ATOM)
            return base.within("", f"^{{-{self.notation.transpose}}}", RAISED)
        return self.transposed(self.operand(node, 0, marks))

    def inverse(self, node: Node, marks: Marks | None, last: bool) -> Box:
        return self.operand(node, 0, marks, ATOM).within("", "^{-1}", RAISED)

    def det(self, node: n.Det, marks: Marks | None, last: bool) -> Box:
        if self.notation.determinant == "|" and not node.arg.scalar:
            return self.bars(node, marks, "|")
        return self.prefixed(self.name("det", r"\det"), node, marks, last)

    def norm(self, node: n.Norm, marks: Marks | None, last: bool) -> Box:
        kind = self.notation.norm if 1 in node.arg.shape else "F"
        return self.bars(node, marks, r"\|").within("", kind and f"_{kind}", ATOM)

    def operator(self, node: Node, marks: Marks | None, last: bool) -> Box:
        box = self.applied(self.name(_OPERATORS[type(node)]), self.operands(node, marks))
        return box._replace(binding=RAISED) if type(node) is n.Trace else box  # tr(A)^2 is read both ways

    trace = diag = vec = softmax = operator

    def entry(self, node: n.Entry, marks: Marks | None, last: bool) -> Box:
        base = self.operand(node, 0, marks)
        if type(node.arg) is not n.Symbol or has_script(node.arg.tex, "_^'"):
            base = base if type(node.arg) is n.Block else self.bracket(base)
        indices = [self.box(index).text for index in node.args[1:]]
        joint = "" if all(len(i) == 1 for i in indices) else ","
        return base.within("", f"_{script(joint.join(indices))}", ATOM)

    def block(self, node: n.Block, marks: Marks | None, last: bool) -> Box:
        cells, columns = [box.text for box in self.operands(node, marks)], node.data[0]
        return _matrix(cells[k : k + columns] for k in range(0, len(cells), columns))

    def stack(self, node: n.Stack, marks: Marks | None, last: bool) -> Box:
        """The first rows, dots and the last row. Dashes show that a row vector runs across."""
        rows = [row and self.across(row) for row in _members(node)]
        first = rows[0] or []
        dots = [{"-": "", r"\cdots": r"\ddots"}.get(cell, r"\vdots") for cell in first]
        return _matrix(row or dots for row in rows)

    def across(self, row: Node) -> list[str]:
        if type(row) is n.Transpose and type(row.arg) is n.Stack and row.arg.arg.scalar:
            return [self.box(cell).text if cell else r"\cdots" for cell in _members(row.arg)]
        dash = ["-"] if row.shape[0] == 1 != row.shape[1] else []
        return [*dash, self.box(row).text, *dash]

    # Sums and calculus

    def sum(self, node: n.Binder, marks: Marks | None, last: bool) -> Box:
        index, lower, upper, *conditions = (self.box(arg).text for arg in (node.index, *node.domain.args))
        sign = {n.Product: r"\prod", n.Largest: r"\max", n.Smallest: r"\min"}.get(type(node), r"\sum")
        below = ", ".join([f"{index}={lower}", *conditions])
        limits = f"_{{{below}}}^{script(upper)}" if "?" not in upper else f"_{script(', '.join(conditions) or index)}"
        if isinstance(node, n.Largest | n.Smallest):
            is_usual = lower == "1" and upper in ("n", "N") and not conditions
            limits = "_" + script(index if is_usual else ", ".join([rf"{lower} \le {index} \le {upper}", *conditions]))
        return self.operand(node, 0, marks, PRODUCT).within(f"{sign}{limits} ", "", OPEN)._replace(tall=True)

    product = series = largest = smallest = sum

    def derivative(self, node: n.Derivative, marks: Marks | None, last: bool) -> Box:
        holder, variables = node, [self.box(node.variable)]
        inner = node.arg
        second = type(inner) is n.Derivative and inner.arg.scalar and not inner.flipped and not node.flipped
        if second and inner.variable.scalar == node.variable.scalar:
            holder, marks = inner, marks and marks.below.get(0)
            variables.append(self.box(inner.variable))
        body = self.operand(holder, 0, marks)
        if node.flipped and inner.scalar:
            variables = [self.transposed(variables[0])]
        elif node.flipped:
            body = self.transposed(body)
        same = holder.variable == node.variable
        order, d = "" if holder is node else "^2", self.notation.sign_by(root(node.variable).data[0])
        if d == r"\nabla" and holder.arg.scalar and same and not node.flipped and not node.variable.scalar:
            head = rf"\nabla_{script(variables[0].text)}{order}"
            if is_name(holder.arg) or _is_of_a_law(holder.arg):
                return body.within(f"{head} ", "", OPEN)
        else:
            d = r"\partial" if d == r"\nabla" else d
            if order and not node.variable.scalar:
                variables = [variables[1], self.transposed(variables[0])]
            elif order and same:
                base = variables[0] if variables[0].binding == ATOM else self.bracket(variables[0])
                variables = [base.within("", "^2", RAISED)]
            below = " ".join(f"{d} {variable.text}" for variable in variables)
            if is_name(holder.arg):
                return Box([rf"\frac{{{d}{order} {body.text}}}{{{below}}}"], RAISED, tall=True)
            head = rf"\frac{{{d}{order}}}{{{below}}}"
        return self.bracket(body, "[", "]", grow=True).within(head, "", OPEN)._replace(tall=True)

    def differential(self, node: n.Differential, marks: Marks | None, last: bool) -> Box:
        d = r"\mathrm{d}"
        if type(node.arg) is n.Differential:
            node, marks, d = node.arg, marks and marks.below.get(0), d + "^2"
            d += " " if is_name(node.arg) else ""
        box = self.operand(node, 0, marks)
        return box.within(d, "", OPEN) if is_name(node.arg) else self.applied(d, [box])._replace(binding=RAISED)

    # Statements

    def relation(self, node: n.Relation, marks: Marks | None, last: bool) -> Box:
        return self.infix([self.operand(node, k, marks) for k in range(2)], node.sign, STATEMENT)

    equation = comparison = proportion = relation

    def hasproperty(self, node: n.HasProperty, marks: Marks | None, last: bool) -> Box:
        if node.name in ORDERS.values() and type(gap := node.args[0]) is n.Add and type(gap.args[-1]) is n.Neg:
            sides = [self.box(side) for side in (add(*gap.args[:-1]), gap.args[-1].args[0])]
            return self.infix(sides, next(sign for sign in ORDERS if ORDERS[sign] == node.name), STATEMENT)
        return self.operand(node, 0, marks).within("", rf" \text{{ is {node.name}}}", STATEMENT)

    def system(self, node: Node, marks: Marks | None, last: bool) -> Box:
        links = node.args
        signs = [isinstance(link, n.Relation) and link.sign for link in links]
        if all(signs) and all(a.args[1] == b.args[0] for a, b in pairwise(links)):
            first = self.operand(links[0], 0, marks and marks.below.get(0))
            rest = [self.operand(link, 1, marks and marks.below.get(k)) for k, link in enumerate(links)]
            return self.row([first, *rest], ["", *map(str, signs)], STATEMENT)
        return self.commas(self.operands(node, marks), r", \quad")

    def either(self, node: Node, marks: Marks | None, last: bool) -> Box:
        return self.infix(self.operands(node, marks), r"\quad \text{or} \quad", STATEMENT)

    def implies(self, node: n.Implies, marks: Marks | None, last: bool) -> Box:
        return self.infix(self.operands(node, marks), r"\iff" if node.both_ways else r"\implies", STATEMENT)

    def tuple(self, node: sympy.Tuple, marks: Marks | None, last: bool) -> Box:
        return self.applied("", self.operands(node, marks))


_OPERATORS: dict[type[Node], str] = {
    n.Trace: "tr",
    n.Diag: "diag",
    n.Vec: "vec",
    n.Softmax: "softmax",
}


def _is_of_a_law(node: Node) -> bool:
    """A mean under a law, or a law's logarithm, which books write after a gradient without brackets."""
    is_logarithm = type(node) is n.Call and node.name == "log"
    return type(node) is n.Average or (is_logarithm and isinstance(node.args[0], n.Law | n.Density))


def _members(stack: n.Stack) -> list[Node | None]:
    """The members that are written out, with None for the dots."""
    few = type(stack.upper) is n.Number and stack.upper.value <= 4
    indices = [*map(n.Number, range(1, stack.upper.data[0] + 1))] if few else [stack.lower, TWO, None, stack.upper]
    return [index and substitute(stack.arg, {stack.index: index}) for index in indices]


def _name_box(tex: str) -> Box:
    return Box([tex], RAISED if ("^" in tex or "'" in tex) else ATOM)


def _matrix(rows: Iterable[Sequence[str]]) -> Box:
    body = r" \\ ".join(" & ".join(row).strip() for row in rows)
    return Box([rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"], ATOM, tall=True)
