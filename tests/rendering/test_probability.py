"""Integrals, limits, cases and laws in each format."""

import pytest

from derive.expressions import nodes as n
from derive.expressions.walk import Span, positions
from derive.handouts.exercises.tasks import blank
from derive.latex.printing.unicode import to_unicode
from derive.latex.printing.write import latex, pieces
from derive.latex.scope import Scope
from derive.pages.from_derivation import changed
from derive.pages.page import Line, Lines, Page
from derive.rendering.fitting import fit
from derive.rendering.formats import render_page
from derive.rendering.mathml import tree
from derive.rendering.spoken import spoken

SAID = [
    (r"\int_0^{\pi/2} x \, dx", "∫₀^(π/2) x dx", "the integral from 0 to pi over 2 of x d x"),
    (r"\lim_{h \to 0^+} h", "lim_(h → 0⁺) h", "the limit as h tends to 0 from above, of h"),
    (r"\left[ x^2 \right]_0^1", "[x²]ₓ₌₀¹", "the value of x squared, from x equals 0 to 1,"),
    (r"\left. t^2 \right|_{t=0}", "t²|ₜ₌₀", "the value of t squared, at t equals 0,"),
    (r"\begin{cases} x & x > 0 \\ 0 & \text{else} \end{cases}", "{x, if x > 0; 0, otherwise}", "by cases: x, if"),
    (r"\mathbb{1}\{0 < x < 1\}", "𝟙{0 < x < 1}", "the indicator of open brace 0 is less than x"),
    (r"\mathrm{KL}(q(z) \| p_\theta(z \mid x))", "KL(q(z) ‖ p_θ(z | x))", "close bracket against p sub theta"),
    (r"x_i \overset{iid}{\sim} \mathrm{Exp}(1)", "xᵢ ∼ⁱⁱᵈ Exp(1)", "is independently distributed as Exp"),
    (r"X \perp Y \mid Z", "X ⊥ Y | Z", "X is independent of Y given Z"),
    (r"P(A \cap B)", "P(A ∩ B)", "A and B"),
    (r"A \succeq B", "A ⪰ B", "A is at least, as a matrix, B"),
    (r"p(w \mid x) \propto p(x \mid w)", "p(w | x) ∝ p(x | w)", "is proportional to"),
]


@pytest.mark.parametrize(("text", "plain", "words"), SAID)
def test_it_is_written_and_spoken(text, plain, words):
    written = latex(Scope().read(text))
    assert to_unicode(written) == plain
    assert words in spoken(tree(written))


def test_any_part_takes_a_colour_or_a_blank():
    lines = []
    for node in (Scope().read(text) for text, _, _ in SAID):
        for path in (path for path, part in positions(node) if part.args and not isinstance(part, n.Part)):
            for mark, command in ((changed, r"\changed"), (lambda _: blank(5), r"\blank")):
                lines.append(Line((), tuple(pieces(node, {Span(path): mark}))))
                assert command in "".join(lines[-1].right), (node, path)
    assert render_page(Page("Marks", [Lines(lines)]), "pdf").startswith(b"%PDF")


def test_a_long_body_breaks_before_its_evaluation_bar():
    node = Scope().read(r"\left. " + " + ".join(f"{k} t^{k}" for k in range(2, 10)) + r" \right|_{t=0}")
    assert len([tree(piece) for piece in pieces(node)]) == 8
    assert Scope().read(" ".join(pieces(node))) == node


@pytest.mark.parametrize("sign", [r"\mid", r"\,\|\,", r"\cap"])
def test_a_break_at_a_bar_adds_no_product_sign(sign):
    (group,) = fit([Line((), ("a" * 8, f"{sign} b"))], len, room=10, indent=0)
    assert group.rows[1].right == f"{{}}{sign} b"
