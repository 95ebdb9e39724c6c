"""Small documents, each with one thing that a checker must get right. A letter stands for each step's verdict."""

import gc
import pickle

import pytest

import derive
from derive.documents.read import parse_document
from derive.errors import DeriveError
from derive.notes.context.relevance import DocumentContext
from derive.notes.walk_document import check_document

LETTERS = {"holds": "H", "wrong": "W", "conditional": "C", "definition": "D", "undecided": "U"}


def check(text, name="notes.md", **options):
    return check_document(parse_document(text, name), **options)


def verdicts(text, **options):
    return "".join(LETTERS[finding.verdict] for finding in check(text, **options))


def rows(*lines):
    return "\n$$\n\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}\n$$\n"


TRAPS = {
    "1 a definition": (r"$$r = b - Ac$$", "D"),
    "1 a derivative set to zero": (r"$$\frac{\partial F}{\partial c} = 0$$", "D"),
    "1 an update": (r"$$c = c - \eta g$$", "D"),
    "2 the reason comes afterwards": (r"$$c^T (a a^T) c = c^T S c$$ where $S = a a^T$.", "HD"),
    "3 a covariance is symmetric": (r"Let $W$ be a covariance matrix. $$\nabla_c (c^T W c) = 2 W c$$", "H"),
    "3 symmetry is never stated": (r"For a $p \times p$ matrix $W$, $$\nabla_c (c^T W c) = 2 W c$$", "C"),
    "3 an orthogonal matrix": (r"Here $Q$ is an orthogonal matrix. $$(Qx)^T (Qx) = x^T x$$", "H"),
    "3 a unit vector": (r"Take a unit vector $u$. $$(u u^T) u = u$$", "H"),
    "4 a bar is a mean": (
        r"$$\sum_{k=1}^m u_k v_k - \bar v \sum_{k=1}^m u_k = \sum_{k=1}^m u_k v_k - m \bar u \bar v$$",
        "H",
    ),
    "5 a sum runs on": (r"$$\sum_{k=1}^m u_k - a - b v_k = \sum_{k=1}^m (u_k - b v_k) - m a$$", "H"),
    "5 a sum stops": (r"$$\sum_{k=1}^m (u_k^2 - a^2) = \sum_{k=1}^m u_k^2 - m a^2$$", "H"),
    "6 an index is bound and free": (r"$$\frac{\partial}{\partial u_k} \sum_{k=1}^m u_k^2 = 2 u_k$$", "H"),
    "7 a call and a product": (r"Let $g(t) = t^2$. $$g(a - b) = a(a - 2b) + b^2$$", "DH"),
    "7 a function without its argument": (r"$$F(c) = c^3$$ $$\frac{dF}{dc} = 3c^2$$", "DH"),
    "8 a prime transposes": (r"$$(A'A)' = A'A$$", "H"),
    "9 a superscript is an index": (r"$$(u^{(k)} + u^{(k)})^2 = 4 (u^{(k)})^2$$", "H"),
    "9 a superscript is a tag": (rows(r"x_{k+1} &= x_k + v_k", r"x_{k+1}^w &= x_k^w"), "DU"),
    "10 two spellings": (r"$$\hat{\mathbf c}^T \mathbf{A} \bm{\hat c} = \mathbf{\hat c}^T \bm A^T \hat{\bm c}$$", "H"),
    "11 a hat appears": (
        r"$$F(c) = \|b - Ac\|^2$$ $$\frac{dF}{dc} = -2A^T(b - Ac)$$ At the optimum, $$0 = A^T(b - A\hat c)$$",
        "DHH",
    ),
    "12 either layout": (
        r"$$\frac{\partial a^T c}{\partial c} = a$$ $$\frac{\partial a^T c}{\partial c} = a^T$$",
        "HH",
    ),
    "13 a scalar among matrices": (r"$$(c^T a)\,a = a a^T c$$ $$a^T c = \mathrm{tr}(c a^T)$$", "HH"),
    "14 a system": (rows(r"u &= x \cos t - y \sin t", r"v &= x \sin t + y \cos t"), "DD"),
    "15 a move between equations": (
        "Setting the gradient to zero," + rows(r"0 &= \tfrac{2}{m}(p - M^T M c)", r"c &= (M^T M)^{-1} p"),
        "DH",
    ),
    "16 a wrapped row": (rows(r"(a+b)^2 &= a^2 + 2ab +", r"& \qquad b^2", r"&= b^2 + a^2", r"& \quad {}+ 2ab"), "HH"),
    "16 across displays": (r"$$(a+b)^2 = (a+b)(a+b) =$$ $$a^2 + 2ab + b^2$$ and on $$= a(a + 2b) + b^2$$", "HHH"),
    "17 no steps": (r"$$u_k = 2 v_k, \; k = 1, \ldots, m$$ $$q = p(u \mid v = 1) + \underbrace{r}_{=0}$$", "DD"),
    "17 a box": (r"$$\boxed{(a-b)(a+b) = a^2 - b^2}$$", "H"),
    "18 a constant": (r"$$\log p(r) = -\tfrac12 (r^2 + \log 2\pi) = -\tfrac12 r^2 + \text{const}$$", "UH"),
    "18 proportional": (r"$$p(t \mid y) = a e^{-(t - y)^2} \propto e^{-t^2 + 2ty}$$", "DH"),
    "18 a name is rebound": (
        "$$L = \\sum_i r_i^2$$\n\n# Again\n\nWe now define $$L = \\frac12 \\sum_i r_i^2$$",
        "DD",
    ),
    "19 macros": (r"$$\newcommand{\T}{^\mathsf{T}} \renewcommand{\xi}[1][i]{x_{#1}} (\xi\T w)\T = w\T \xi$$", "H"),
    "20 a dot for a product": (r"$$\frac{d}{dx} (1-x)^2 = 2(1-x)\dot(-1)$$", "H"),
    "20 a bracket is missing": (r"$$(a + b)^2 = ((a^2 - 2ab + b^2)$$", "U"),
    "20 unreadable": (r"$$a + \frac{ ) = b$$ $$a + a = 2a$$", "UH"),
}

SLIPS = {
    "a definition that is rearranged": (rows(r"y &= a x + e", r"a x &= y + e"), "DW"),
    "a definition whose shapes clash": (r"$X$ is an $n \times p$ matrix. $$b = (X^T X)^{-1} X y$$", "W"),
    "an index out of range": (rows(r"q &= \mathbf{x}^T \mathbf{x}", r"&= \sum_{i=1}^n x_{i+1}^2"), "DW"),
    "arithmetic": (r"$$t = 3 \cdot 4 + 5 = 27$$", "DW"),
    "a sign": (rows(r"f &= (a-b)^2", r"&= a^2 + 2ab + b^2"), "DW"),
    "one slip, not two": (rows(r"(a+b)^2 &= (a+b)(a+b)", r"&= a^2 + 3ab + b^2", r"&= a^2 + 2ab + b^2"), "HWU"),
    "a slip that is carried on": (rows(r"(a+b)^2 &= a^2 + 3ab + b^2", r"&= a(a + 3b) + b^2"), "WH"),
    "a known mistake": (r"$$(a+b)^2 = a^2 + b^2$$", "W"),
    "a missing term": (rows(r"f &= a(b + c) + d", r"&= ab + ac"), "DW"),
    "a wrong symbol": (rows(r"f &= a(b + c) + ad", r"&= ab + ac + cd"), "DW"),
    "a wrong index": (
        rows(r"s &= \sum_{i=1}^n x_i (y_i + 1)", r"&= \sum_{i=1}^n x_i y_{i+1} + \sum_{i=1}^n x_i"),
        "DW",
    ),
    "a transpose": (
        r"$X$ is an $n \times p$ matrix." + rows(r"(y - Xb)^T y &= y^T y - (Xb)^T y", r"&= y^T y - b^T X y"),
        "HW",
    ),
    "a derivative of a name": (r"$$L = (y - wx)^2$$ so $$\frac{\partial L}{\partial w} = 2x(y - wx)$$", "DW"),
    "a move": (
        r"We require" + rows(r"X^T y - X^T X b &= 0", r"X^T X b &= -X^T y", r"b &= (X^T X)^{-1} X^T y"),
        "DWH",
    ),
    "under an integral": (rows(r"J &= \int (x+a)^2 p(x) \, dx", r"&= \int (x^2 + ax + a^2) p(x) \, dx"), "DW"),
    "under an expectation": (rows(r"v &= E[(X - m)^2]", r"&= E[X^2] + 2 m E[X] + m^2"), "DW"),
    "in a theorem": (
        r"**Theorem:** Let $s = (a+b)^2$. Then $$s = a^2 - 2ab + b^2$$"
        "\n\n"
        r"**Proof:** $$s = (a+b)(a+b) = a^2 + 2ab + b^2$$",
        "DWHH",
    ),
    "a matrix restated the other way": (
        r"$$A = \begin{pmatrix} a_{11} & \dots & a_{1M} \\ \vdots & & \vdots \\ a_{N1} & \dots & a_{NM} \end{pmatrix}$$"
        r"that is, $A = [r_1 \ r_2 \ldots r_N]$.",
        "DW",
    ),
}

NEITHER = {
    "a solution in which an index is a number": (
        r"Given $\frac{1}{s_n} = \frac{1}{s_0} + n a$, $$s_n = \frac{s_0}{1 + a s_0}$$",
        "DU",
    ),
    "a sum that would have to run on": (r"$$\sum_{k=1}^m (u_k - a) = \sum_{k=1}^m u_k - a$$", "U"),
    "a rare layout": (r"$$\frac{\partial}{\partial X} \mathrm{tr}(AX) = A$$", "U"),
    "rounding": (r"$$t = \frac{2}{3} + 1 = 1.67$$", "DU"),
    "a system of normal equations": (
        "We need" + rows(r"\sum_{i=1}^n (y_i - b x_i) &= 0", r"\sum_{i=1}^n x_i (y_i - b x_i) &= 0"),
        "DU",
    ),
    "weights that sum to one": (
        "With probabilities $w_j$," + rows(r"f &= \sum_{j=1}^q w_j (c + a_j)", r"&= c + \sum_{j=1}^q w_j a_j"),
        "DU",
    ),
    "an unwritten function is not constant": (
        r"$$\frac{\partial L}{\partial w} = \frac{\partial M}{\partial w}$$",
        "U",
    ),
    "a factor cannot leave an integral over it": (r"$$\int x f(x) \, dx = x \int f(x) \, dx$$", "U"),
    "integrals over two ranges": (r"$$J = \int_0^1 f(x) \, dx = \int_0^2 f(x) \, dx$$", "DU"),
    "an integral changes with its limit": (r"$$\frac{d}{dt} \int_0^t t f(x) \, dx = \int_0^t f(x) \, dx$$", "U"),
    "a random factor cannot leave an expectation": (r"$$v = E[X] E[Y] = E[XY]$$", "DU"),
    "a term that the words say is zero": (
        r"The cross term vanishes, so" + rows(r"s &= \sum_i (a_i + e_i)^2", r"&= \sum_i a_i^2 + \sum_i e_i^2"),
        "DU",
    ),
    "a mistake shown on purpose": (r"It is a mistake to write $$(a+b)^2 = a^2 - 2ab + b^2$$", "U"),
    "an equation to solve": (r"$$x^2 - x = 2x$$", "U"),
    "an inequality": (r"$$a^2 + b^2 \ge 2ab$$", "H"),
    "a theorem does not prove itself": (
        r"**Theorem:** Then $$u^2 + v = w^3$$" "\n\n" r"**Proof:** $$t = u^2 + v = w^3$$",
        "UDU",
    ),
}

CONTEXT = {
    "back from a special case": (
        r"$$J(w) = \sum_{n=1}^N (t_n - w x_n)^2$$ When there is one point, $$J(w) = (t_1 - w x_1)^2$$"
        r"$$\frac{dJ}{dw} = -2 x_1 (t_1 - w x_1)$$ In general, $$\frac{dJ}{dw} = -2 \sum_{n=1}^N x_n (t_n - w x_n)$$",
        "DDHH",
    ),
    "a prime on a defined function": (r"Let $g(z) = z^3$. $$g'(z) = 3z^2$$", "DH"),
    "the same minimum": (r"$$\arg\min_w (w - a)^2 = \arg\min_w w^2 - 2aw + a^2$$", "H"),
    "an eigendecomposition": (
        r"The eigendecomposition is $H = Q \Lambda Q^T$. $$H + cI = Q(\Lambda + cI)Q^T$$",
        "DH",
    ),
    "stated moments": (
        r"Let $y = X\beta + \varepsilon$ with $\varepsilon \sim N(0, \sigma^2 I)$. "
        r"$$\operatorname{Var}(X^T y) = \sigma^2 X^T X$$",
        "DDH",
    ),
    "a recurrence": (r"$$x_{k+1} = a x_k + b$$ $$x_{k+2} - b = a (a x_k + b)$$", "DH"),
    "a cited equation": (r"We need $$Q^T Q = I \tag{1}$$ By (1), $$\|Qx\|^2 = x^T Q^T Q x = x^T x$$", "DHH"),
    "an abbreviation in words": (r"We abbreviate $a + b$ as $s$. $$(a+b)^2 = s^2$$", "H"),
    "an integral is linear": (r"$$\int (a x + b) p(x) \, dx = a \int x p(x) \, dx + b \int p(x) \, dx$$", "H"),
    "one integral in two spellings": (r"$$\int_0^1 2 x \, dx = 2 \int\limits_{0}^{1} x \mathrm{d}x$$", "H"),
    "angle brackets average": (r"$$\langle a x + b \rangle = a \langle x \rangle + b$$", "H"),
    "a directive": ("<!-- derive: let W: p x p, symmetric -->\n\n" r"$$\nabla_c (c^T W c) = 2 W c$$", "H"),
    "a given": ("<!-- derive: given s = a + b -->\n\n" r"$$s - a = b$$", "H"),
    "ignore": ("<!-- derive: ignore -->\n\n" r"$$(a+b)^2 = a^2 + b^2$$ $$a + a = 2a$$", "H"),
}

# What an author may well mean is not wrong.
SOUND = {
    "equal indices": (
        r"$p_i = e^{z_i}/\sum_k e^{z_k}$. For $i = j$ $$\frac{\partial p_i}{\partial z_j} = p_i(1-p_j)$$",
        "DDU",
    ),
    "two cases": (r"If $b > 0$ then $b = z - c$. If $b < 0$, $$b = z + c$$", "DDDD"),
    "two limits": (r"The upper limit is $$m = a + z s$$ and the lower limit is $$m = a - z s$$", "DD"),
    "two planes": (r"The margins are $$w^T x + b = 1$$ $$w^T x + b = -1$$", "DU"),
    "two iterations": (r"First $$w = 0.5 - 0.2 = 0.3$$ and then $$w = 0.3 - 0.1 \times 1.2 = 0.18$$", "DHDH"),
    "bits": (r"$$H = -\frac12 \log\frac12 - \frac12 \log\frac14 = 1.5$$", "DU"),
    "the imaginary unit": (r"$$z = (a + bi)(a - bi) = a^2 + b^2$$", "DU"),
    "another name": (r"$$e = My = Mu$$", "DU"),
    "an even function": (r"$$\phi(-x) + \phi(x) = 2\phi(x)$$", "U"),
    "labels": (r"The labels are $\pm 1$. $$\sum_{i=1}^n y_i^2 x_i = \sum_{i=1}^n x_i$$", "U"),
    "indicators": (r"They are indicators. $$\sum_{i=1}^n x_i^2 = \sum_{i=1}^n x_i$$", "U"),
    "a projection": (r"The hat matrix has $$(I - H)^T (I - H^T) = I - 2H^T + (H^T)^2 = I - H^T$$", "HU"),
    "a square orthogonal matrix": (r"$$B = (Q D Q^T)^{-1} = Q D^{-1} Q^T$$", "DU"),
    "a stationary series": (r"By stationarity $$v = \mathrm{Var}(x_{t-1}) + s = \mathrm{Var}(x_t) + s$$", "DU"),
    "a hat that is no optimum": (
        r"Let $\hat x = (x - m) / s$. $$\frac{\partial \hat x}{\partial x} = \frac{1}{s}$$",
        "DH",
    ),
    "orthogonal residuals": (r"With residuals $e$, $$s = f^T f + 2 f^T e + e^T e = f^T f + e^T e$$", "DU"),
    "a condition": (r"The ratio is largest when $$(w^T B w) C w = (w^T C w) B w$$", "D"),
    "a chain from zero": (rows(r"0 &= -2 X^T y + 2 X^T X b", r"&= -X^T y + X^T X b"), "UH"),
    "residuals under any letter": (r"With residuals $d$, $$s = f^T f + 2 f^T d + d^T d = f^T f + d^T d$$", "DU"),
    "a minus that marks a name": (r"$$Q = P^- + (P^- + P)^T = P^- + P^{-T} + P^T$$", "DU"),
}
CASES = TRAPS | SLIPS | NEITHER | CONTEXT | SOUND


@pytest.mark.parametrize("name", CASES)
def test_verdicts(name):
    text, expected = CASES[name]
    assert verdicts(text) == expected


def test_a_slip_has_its_place_numbers_edit_and_premises():
    text = "Let $r = y - m$.\n\n$$\nq = r^2\n  = y^2 + 2ym + m^2\n$$\n"
    finding = check(text)[-1]
    assert (finding.line, finding.column, finding.inline, finding.verdict) == (5, 3, False, "wrong")
    assert text[slice(*finding.span)] == "= y^2 + 2ym + m^2"
    assert finding.fix == "r^2 = y^2 - 2 y m + m^2"
    assert [(premise.text, premise.line) for premise in finding.uses] == [("$r = y - m$", 1)]
    y, m = (finding.counterexample["values"][name] for name in "ym")
    assert finding.counterexample["sides"] == [(y - m) ** 2, (y + m) ** 2]


def test_a_fix_needs_no_unstated_property():
    assert check("$$(A B)^T = A^T B^T$$")[0].fix == "(A B)^T = B^T A^T"


def test_only_the_premises_that_are_needed_are_listed():
    finding = check("Let $a = 2u$ and $b = 3u$.\n\nLet $c = a + b$.\n\n$$c - b = a$$")[-1]
    assert [premise.text for premise in finding.uses] == ["$c = a + b$"]


def test_settings_declare_and_give():
    step = r"$$\nabla_c (c^T W c) = 2 W c$$ $$s - a = b$$"
    assert verdicts(step, let=["W: p x p, symmetric"], given=["s = a + b"]) == "HH"


def test_a_bad_directive_is_an_error_at_its_line():
    with pytest.raises(DeriveError, match=r"notes\.md:2:"):
        check("Words.\n<!-- derive: let X: n x p, purple -->\n\n$$a = b$$")


def test_findings_can_be_sent_between_processes():
    findings = check(r"$$r = y - m$$ $$r + m = y$$")
    assert pickle.loads(pickle.dumps(findings)) == findings


def test_a_step_sees_a_bounded_number_of_facts_however_long_the_document(monkeypatch):
    counts, relevant = [], DocumentContext.relevant
    monkeypatch.setattr(
        DocumentContext, "relevant", lambda *args: counts.append(len((found := relevant(*args)).facts)) or found
    )
    text = "".join(rf"$$z_{{{k}}} = a + {k}$$ $$2 z_{{{k}}} = 2a + {2 * k}$$" + "\n\n" for k in range(1, 120))
    assert verdicts(text) == "DH" * 119
    assert max(counts) <= 20


def test_a_zero_in_passing_does_not_hide_a_slip():
    text = r"The bias vanishes for $c = 0$. In general $$(a + c)^2 = a^2 - 2ac + c^2$$"
    assert verdicts(text) == "DW"


def test_a_matrix_is_not_taken_to_be_square_to_confirm_a_step():
    assert verdicts(r"$$P = X (X^T X)^{-1} X^T$$ $$I_n - P - P + P^2 = I_n - 2 I_n + P$$") == "DU"


def test_a_recursion_over_the_family_being_defined_is_not_a_slip():
    text = r"$$Q_{n+1} = \frac1n \sum_{i=1}^n R_i = \frac1n (R_n + \sum_{i=1}^{n-1} R_i) = \frac1n (R_n + (n-1) Q_n)$$"
    assert verdicts(text) == "DHU"


def test_a_function_of_a_variance_may_be_written_without_its_arguments():
    model = r"$$\ell(m, s^2) = -\log s^2 - \frac{(x - m)^2}{s^2}$$"
    assert verdicts(model + r"$$\frac{\partial \ell}{\partial m} = \frac{2 (x - m)}{s^2}$$") == "DH"


def test_a_value_that_lacks_the_parameter_says_nothing_of_other_arguments():
    assert verdicts(r"$$f(x) = y$$ $$2 f(z) = y + y$$") == "DU"


def test_a_hat_appears_on_the_variable_of_a_prime():
    slope = r"$$F(t) = a \log t - n t$$ $$F'(t) = \frac{a}{t} - n = 0$$ Solving, "
    assert verdicts(slope + r"$$\hat t = \frac{a}{n}$$") == "DHUH"
    assert verdicts(slope + r"$$\hat t = \frac{n}{a}$$") == "DHUW"


def test_checking_leaves_the_garbage_collector_as_it_is(tmp_path, monkeypatch):
    (path := tmp_path / "notes.md").write_text("$$a + a = 2a$$")
    monkeypatch.delattr(gc, "set_threshold")
    assert [step.verdict for step in derive.check(path).steps] == ["holds"]
