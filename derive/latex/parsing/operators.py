"""Operators that stand before their operand: functions, sums, fractions and derivatives."""

from __future__ import annotations

from derive import limits
from derive.errors import LimitError
from derive.latex.ambiguity import ambiguous
from derive.latex.parsing.brackets import Brackets
from derive.latex.parsing.cursor import CLOSERS
from derive.latex.parsing.scripts import primes_as_letters
from derive.latex.syntax import Tree, spanning, unbracketed
from derive.latex.vocabulary import FONTS, LETTERS, OPERATORS, commands

TERM_ENDS = frozenset({"=", ",", "&", r"\\", "<", ">", r"\le", r"\ge", r"\implies"})
_BUILT_IN = {"exp", "log", "ln", "det", "sin", "cos", "tan", "sinh", "cosh", "tanh", "arcsin", "arccos", "arctan"}
_SUM = frozenset("+-")
_PARTIAL = commands("partial")
SLASH_ENDS = TERM_ENDS | {"/", "+", "-"}


class Operators(Brackets):
    def limits(self) -> dict[str, int]:
        """Passes over an operator's scripts, and tells where each starts."""
        found: dict[str, int] = {}
        while (sign := self.texts[self.at]) in ("_", "^") and sign not in found:
            found[sign] = self.at + 1
            self.at = self.script_end(self.at + 1)
        return found

    def function(self, word: str, end: int) -> Tree:
        r"""An operator such as \log or tr, and its argument: a bracket, or the factors up to the next operator."""
        begin, self.at = self.at, end
        tex = self.spelled(begin, end)
        if tex.removeprefix("\\").isalnum():
            tex = "\\" + word if word in _BUILT_IN else rf"\operatorname{{{word}}}"
        scripts = self.limits()
        resume = self.at
        parts = [self.script("sub", scripts["_"], self.script_end(scripts["_"]))] if "_" in scripts else []
        self.at = resume
        exponent = self.argument_at(scripts["^"]) if "^" in scripts else self._optional_power(word)
        call = self.tree("call", begin, self.operand(), *parts, text=OPERATORS.get(word, word))
        call.tex = tex
        argument = call.parts[0]
        ends_in_row = (argument.parts[-1] if argument.kind == "mul" else argument).kind == "transpose"
        if ends_in_row and not self.lenient and self.word(self.at)[0] and self.texts[self.at - 1] not in CLOSERS:
            readings = ("the row alone", "put brackets round it"), ("its product with what follows", "bracket both")
            raise ambiguous(f"how far the argument of {tex} reaches", call.place, *readings)
        if not exponent:
            return call
        if unbracketed(exponent).key != "neg(1)":
            return self.tree("pow", begin, call, exponent)
        if "arc" + word not in OPERATORS:
            return self.opaque(begin)
        call.text, call.tex = OPERATORS["arc" + word], rf"\arc{word}"
        return call

    def _optional_power(self, word: str) -> Tree | None:
        r"""The 2 of the physics package's \sin[2](x). Nobody takes a function of a lone number in square brackets."""
        if self.texts[self.at] != "[" or word not in _BUILT_IN | {"sec", "csc", "cot", "coth", "sech"}:
            return None
        end = self.find(frozenset(), self.at + 1)
        power = "".join(self.texts[self.at + 1 : end])
        is_power = power.removeprefix("-").isdigit() or (power in ("n", "k", "m") and word not in ("exp", "log", "ln"))
        has_operand = self.texts[end + 1] in ("(", "{") or self.texts[end + 1] in LETTERS
        return self.bracket("[", "]").parts[0] if is_power and has_operand else None

    def operand(self) -> Tree:
        r"""A function's argument. Braces mark it out, as in \exp{x} y, unless they are only there for a font."""
        texts, at = self.texts, self.at
        delimited = texts[at] in ("(", "[", r"\{")
        if texts[at] == "{" and not self.word(at)[0]:
            runs_on = texts[at + 1] in FONTS or texts[self.argument_end(at)] in ("^", "_", "'", "{", "(")
            delimited = texts[at + 1] in ("(", "[", r"\frac") or not runs_on
        return self.atom() if delimited else self.product(tight=True)

    def is_braced_operator(self) -> bool:
        r"""Whether these braces hold a sum's sign and limits alone, as in {\textstyle\sum_i} x_i."""
        begin = self.at
        if self.texts[begin + 1] not in (r"\sum", r"\prod"):
            return False
        self.at += 2
        self.limits()
        alone, self.at = self.texts[self.at] == "}", begin
        return alone

    def big_operator(self) -> Tree:
        begin, braced = self.at, self.accept("{")
        kind = self.texts[self.at][1:]
        self.at += 1
        scripts = self.limits()
        self.at += braced
        resume = self.at
        lower = upper = self.tree("empty", self.at)
        if "^" in scripts:
            upper = self.argument_at(scripts["^"])
        if "_" in scripts:
            lower = primes_as_letters(self.range_below(scripts["_"], self.script_end(scripts["_"])))
        self.at = resume
        return self.tree(kind, begin, self.product(), lower, upper)

    def range_below(self, begin: int, end: int) -> Tree:
        r"""What stands below a sum: `i = 1`, with any conditions, as the items of a group."""
        if self.texts[begin] != "{":
            return self.argument_at(begin)
        self.at = begin + 1
        if self.texts[end - 4 : end - 2] == ["=", r"\pm"] and not self.lenient:  # it takes these two values
            index, self.at = self.expression(), end - 2
            value = self.expression()
            both = self.tree("group", begin, spanning("neg", value), value, text=r"\{ ,")
            return self.tree("group", begin, spanning("relation", index, both, text=r"\in"), text="{")
        tree = self.items(begin, "{")
        if self.at != end - 1:
            raise self.unexpected()
        return tree

    def quotient(self) -> Tree:
        r"""An expression, or two with \over or \choose between them."""
        tree = self.expression()
        if (sign := self.texts[self.at]) not in (r"\over", r"\choose"):
            return tree
        self.at += 1
        return spanning("frac" if sign == r"\over" else "binom", tree, self.expression())

    def braces(self) -> Tree:
        r"""A group in braces, which may be a fraction written with \over."""
        begin, bar, self.bar = self.at, self.bar, "("
        middle = (
            self.find(commands("over choose"), begin + 1)
            if r"\over" in self.commands or r"\choose" in self.commands
            else 0
        )
        if middle and self.texts[middle] == r"\over":
            found = self.derivative(begin, begin + 1, middle, middle + 1, self.argument_end(begin))
            if found:
                self.bar = bar
                return found
        self.at = begin + 1
        tree = self.quotient()
        self.close("}", begin)
        self.bar = bar
        return self.tree("group", begin, tree, text="{") if tree.kind in ("add", "neg", "mul") else tree

    def fraction(self) -> Tree:
        begin = self.at
        top = begin + 1
        bottom = self.script_end(top)
        end = self.script_end(bottom)
        braced = self.texts[top] == "{"
        if self.lenient and self.texts[top + braced] == r"\delta" == self.texts[bottom + 1] and end - bottom > 3:
            self.texts[top + braced] = self.texts[bottom + 1] = r"\partial"
        if self.texts[bottom] == "{":
            # A coefficient may come first, as in \frac{\partial f}{2 \partial x}.
            sign = self.find(_PARTIAL, bottom + 1) if self.texts[top + braced] == r"\partial" else bottom + 1
            if derivative := self.derivative(begin, top + braced, bottom - braced, sign, end):
                return self._over_coefficient(derivative, bottom + 1, sign) if sign > bottom + 1 else derivative
        self.at = top
        return self.tree("frac", begin, self.argument(), self.argument())

    def _over_coefficient(self, derivative: Tree, begin: int, sign: int) -> Tree:
        resume, self.at = self.at, begin
        coefficient = self.product(tight=True)
        if self.at + (self.texts[self.at] == r"\cdot") != sign:
            raise self.unexpected()
        self.at = resume
        return spanning("frac", derivative, coefficient)

    def derivative(self, begin: int, top: int, top_end: int, bottom: int, end: int) -> Tree | None:
        r"""The derivative that a fraction is, if its parts start with d or \partial. `end` is 0 for a slash."""
        after = self.is_d(top)
        if (
            not after
            or not self.is_d(bottom)
            or self.texts[self.is_d(bottom)] in ("}", "+", "-", "^", "_", r"\cdot", "")
        ):
            return None
        if self.texts[top : top + 3] == self.texts[bottom : bottom + 3] == ["d", "f", "_"]:  # degrees of freedom
            return None
        sign = r"\partial" if r"\partial" in self.texts[top:after] else "d"
        order, self.at = 1, after
        if self.accept("^"):
            order = self._order()
        start, self.at = self.at, bottom
        variables: list[Tree] = []
        while (variable := self.is_d(self.at)) and (end or len(variables) < order):
            self.at = variable
            variables.append(self.expression() if end and sign != "d" and order == 1 else self.factor())
        if end and not self.accept("}"):
            if sign == "d":
                return None
            raise self.unexpected()
        resume = self.at
        if not (variables := _repeated(variables, order)):
            if sign == "d" and (self.lenient or order == 1 or "d" in self.declared):
                return None
            raise self.error(f"the variables here do not make a derivative of order {order}", bottom)
        if sign == "d" and (
            self.find(_SUM, start) < top_end
            or (not end and start == top_end and self.texts[resume] in ("", *SLASH_ENDS))
        ):
            return None
        if start == top_end:
            function = self.product()
        else:
            self.at = start
            function = self.expression() if end else self.product(tight=True)
            if self.at != top_end:
                raise self.unexpected()
            self.at = resume
        rows = [variable.kind in ("transpose", "prime") for variable in variables]
        ordered = sorted(zip(rows[::-1], variables[::-1], strict=True), key=lambda pair: pair[0])
        for row, tree in ordered:
            text = sign + "T" * (row and order == 1)
            function = self.tree("derivative", begin, function, unbracketed(tree.parts[0] if row else tree), text=text)
            function.tex = "operator" * (start == top_end)
        return function

    def _order(self) -> int:
        order = unbracketed(self.argument())
        if order.kind != "number" or not order.text.isdigit():
            raise self.error("the order of a derivative must be a whole number", self.at - 1)
        if not 0 < int(order.text) <= limits.DERIVATIVE_ORDER:
            raise LimitError(f"the order of a derivative must be from 1 to {limits.DERIVATIVE_ORDER}", order.place)
        return int(order.text)

    def slashed_derivative(self) -> Tree | None:
        r"""`\partial f / \partial x` or `df/dx`."""
        begin = self.at
        slash = self.find(SLASH_ENDS, begin)
        if self.texts[slash] == "/" and (found := self.derivative(begin, begin, slash, slash + 1, 0)):
            return found
        self.at = begin
        return None

    def gradient(self) -> Tree:
        r"""`\nabla_x f` or `\partial_x f`. With no subscript, the variable is left "empty"."""
        begin, sign = self.at, self.texts[self.at]
        self.at += 1
        scripts = self.limits()
        resume = self.at
        if sign == r"\partial" and "_" not in scripts:
            raise self.error(
                r"cannot read \partial here", begin, r"Write \frac{\partial f}{\partial x} or \partial_x f."
            )
        variable = unbracketed(self.argument_at(scripts["_"])) if "_" in scripts else self.tree("empty", self.at)
        order, row = 1, "^" in scripts and self.is_transpose(scripts["^"], self.script_end(scripts["^"]))
        if "^" in scripts and not row:
            self.at = scripts["^"]
            order = self._order()
        twice = variable.kind == "mul" and len(variable.parts) == order == 2
        self.at = resume
        function = self.product()
        for each in variable.parts if twice else [variable] * order:
            function = self.tree("derivative", begin, function, each, text=sign + "T" * row)
            function.tex = "operator"
        return function

    def differential(self, end: int) -> Tree:
        begin, self.at = self.at, end
        order = self._order() if self.accept("^") else 1
        tree = self.factor()
        for _ in range(order):
            tree = self.tree("differential", begin, tree)
        return tree


def _repeated(variables: list[Tree], order: int) -> list[Tree]:
    """A variable for each order, or none if they do not add up. Below a first derivative, x^2 is one variable."""
    if len(variables) == order:
        return variables
    powers = [unbracketed(each.parts[1]).text if each.kind == "pow" else "1" for each in variables]
    if not all(map(str.isdigit, powers)) or sum(map(int, powers)) != order:
        return []
    bases = [each.parts[0] if each.kind == "pow" else each for each in variables]
    return [base for base, power in zip(bases, powers, strict=True) for _ in range(int(power))]
