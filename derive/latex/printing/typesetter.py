"""What every part of the printer shares: operands, brackets, rows and marks."""

from __future__ import annotations

from collections.abc import Sequence

from derive.expressions import nodes as n
from derive.expressions.node import Node
from derive.expressions.notation import Notation
from derive.expressions.shapes import is_anonymous
from derive.expressions.walk import subterms
from derive.latex.printing.boxes import UNBROKEN, Binding, Box, Marks, Wrap, script, width

STATEMENT, SUM, INFIX, PRODUCT, OPEN, RAISED, ATOM = Binding
_PLAIN_ARGUMENTS = (n.Det, n.Div, n.Norm, n.Average, n.Total)  # of a function such as log, which need no brackets


class Typesetter:
    """A printer has one method for each class of node. `last` says that no factor follows in the product."""

    def __init__(self, root: Node, breaking: bool) -> None:
        spelled = (s.notation for s in subterms(root) if type(s) is n.Symbol and s.notation)
        self.notation = next(spelled, None) or Notation()
        self.breaking = breaking

    def box(self, node: Node, marks: Marks | None = None, last: bool = True) -> Box:
        box: Box = getattr(self, type(node).__name__.lower())(node, marks, last)
        wrap = marks and marks.unused()
        return self.marked(box, wrap) if wrap else box

    def operand(self, node: Node, k: int, marks: Marks | None, needs: Binding = STATEMENT, last: bool = True) -> Box:
        box = self.box(node.args[k], marks and marks.below.pop(k, None), last)
        if type(node) in (n.Trace, n.Det, n.Norm) and type(node.args[k]) in (n.Identity, n.Ones):
            box = self.sized(node.args[k])  # nothing else tells its size
        return box if box.binding >= needs else self.bracket(box)

    def operands(self, node: Node, marks: Marks | None, needs: Binding = STATEMENT, start: int = 0) -> list[Box]:
        return [self.operand(node, k, marks, needs) for k in range(start, len(node.args))]

    def together(self, box: Box) -> Box:
        """The box in one piece, unless lines are being broken and it is long."""
        if len(box.pieces) == 1 or (self.breaking and width(box.text) > UNBROKEN):
            return box
        return Box([box.text], box.binding, box.tall)

    def marked(self, box: Box, wrap: Wrap) -> Box:
        whole = box if box.binding == STATEMENT and self.breaking else self.together(box)
        return box._replace(pieces=[wrap(piece) for piece in whole.pieces])

    def bracket(self, box: Box, left: str = "(", right: str = ")", grow: bool = False) -> Box:
        box = self.together(box)
        if len(box.pieces) > 1:  # \left and \right cannot span a break
            size = r"\bigg" if box.tall else r"\big"
            return box.within(f"{size}l{left} ", f" {size}r{right}", ATOM)
        if box.tall or grow:
            return box.within(rf"\left{left} ", rf" \right{right}", ATOM)
        return box.within(left, right, ATOM)

    def row(self, boxes: Sequence[Box], signs: Sequence[str], binding: Binding, marks: Marks | None = None) -> Box:
        """The boxes, each after its sign. A marked run leaves its first sign outside the mark."""
        cut: list[str] = []
        k = 0
        while k < len(boxes):
            box, stop = boxes[k], k + 1
            if marks and k in marks.runs:
                stop, wrap = marks.runs.pop(k)
                box = self.marked(self.row(boxes[k:stop], ["", *signs[k + 1 : stop]], binding), wrap)
            cut += [f"{signs[k]} {box.pieces[0]}" if signs[k] else box.pieces[0], *box.pieces[1:]]
            k = stop
        return Box(cut, binding, any(box.tall for box in boxes))

    def infix(self, boxes: Sequence[Box], sign: str, binding: Binding, marks: Marks | None = None) -> Box:
        return self.row(boxes, ["", *[sign] * (len(boxes) - 1)], binding, marks)

    def commas(self, boxes: Sequence[Box], comma: str = ",") -> Box:
        return self.infix([*(box.within("", comma, STATEMENT) for box in boxes[:-1]), boxes[-1]], "", STATEMENT)

    def name(self, standard: str, tex: str | None = None) -> str:
        return self.notation.names.get(standard) or tex or rf"\operatorname{{{standard}}}"

    def applied(self, name: str, arguments: Sequence[Box], brackets: str = "()") -> Box:
        inner = arguments[0] if len(arguments) == 1 else self.commas(arguments)
        return self.bracket(inner, brackets[0], brackets[1]).within(name, "", ATOM)

    def prefixed(self, name: str, node: Node, marks: Marks | None, last: bool) -> Box:
        r"""`\log x` where the argument plainly ends, and `\log(x)` elsewhere."""
        argument = node.args[0]
        simple = is_name(argument) or (type(node) is n.Call and type(argument) in _PLAIN_ARGUMENTS)
        box = self.operand(node, 0, marks)
        if last and simple and box.binding >= OPEN:
            return box.within(f"{name} ", "", OPEN)
        return self.applied(name, [box])._replace(binding=RAISED)

    def bars(self, node: Node, marks: Marks | None, bar: str) -> Box:
        inner = self.operand(node, 0, marks)
        return self.bracket(inner, bar, bar, grow="|" in inner.text)

    def sized(self, node: Node) -> Box:
        """An identity or an array of ones, with its size as a subscript if that has a name."""
        is_identity = type(node) is n.Identity
        sizes = node.shape[:1] if is_identity else [size for size in node.shape if size != 1]
        below = r" \times ".join(f"({s})" if len(sizes) > 1 and " " in str(s) else str(s) for s in sizes)
        name = self.name("I", "I") if is_identity else self.name("1", r"\mathbf{1}")
        box = Box([name if any(map(is_anonymous, sizes)) else f"{name}_{script(below)}"])
        return self.transposed(box) if node.shape[0] == 1 else box

    def transposed(self, box: Box) -> Box:
        sign = self.notation.transpose
        base = box if box.binding == ATOM else self.bracket(box)
        return base.within("", sign if sign == "'" else f"^{script(sign)}", RAISED)


def is_name(node: Node) -> bool:
    return type(node) in (n.Symbol, n.Member, n.Apply, n.Number, n.Law, n.Density) or (
        type(node) is n.Entry and is_name(node.arg)
    )
