import json
import re

import pytest
from pages import needs_pdflatex, needs_poppler, pdf_inside, pdf_text, pdflatex, right_edges

import derive
from derive.rendering.files import write_all

LONG = " + ".join(rf"(a_{{{k}}} x + \frac{{b_{{{k}}}}}{{2}})^2" for k in range(1, 15))


@pytest.fixture(scope="module")
def ols():
    return derive.minimize("e^T e", wrt=r"\hat\beta", given=r"e = y - X\hat\beta", let="X: n x p")


@pytest.fixture(scope="module")
def long():
    return derive.diff(LONG, wrt="x", let="x: scalar", detail="full")


def test_text_aligns_a_chain_and_numbers_its_end(ols):
    lines = ols.render("text").splitlines()
    first = next(k for k, line in enumerate(lines) if "eᵀe = (y − Xβ̂)ᵀ(y − Xβ̂)" in line)
    assert lines[first + 1].index("=") == lines[first].index("=")
    assert any("yᵀy − 2β̂ᵀXᵀy + β̂ᵀXᵀXβ̂" in line and line.endswith("(1)") for line in lines)
    assert "Provided that XᵀX is invertible." in "\n".join(lines)


def test_colour_changes_no_character(ols, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    coloured = ols.render("terminal")
    assert "\x1b[33m" in coloured
    assert re.sub("\x1b\\[\\d+m", "", coloured) == ols.render("text")


def test_json_is_free_of_marks(ols):
    data = json.loads(ols.render("json"))
    assert [step["latex"] for step in data["steps"]] == [derive.latex(step.expr) for step in ols.steps]
    assert data["result"] == r"(X^T X)^{-1} X^T y"
    assert data["conditions"] == ["X^T X is invertible"]
    assert any(step["reason"].endswith("(1)") for step in data["steps"])


def test_markdown_passes_the_checker(ols, tmp_path):
    ols.save(tmp_path / "ols.md")
    verdicts = [step.verdict for step in derive.check(tmp_path / "ols.md").steps]
    assert "wrong" not in verdicts
    assert verdicts.count("holds") >= 8


def test_html_needs_no_other_file(ols):
    page = ols.render("html")
    assert '<mrow class="changed">' in page
    assert not re.search(r'(src|href)="(?!#|data:)|url\((?!data:)', page)


def test_a_fragment_has_no_script_and_no_fonts(ols):
    assert "<math" in ols.render("fragment")
    assert not re.search("<script|@font-face", ols.render("fragment"))


def test_a_pdf_is_tagged_read_aloud_and_reproducible(ols):
    pdf = ols.render("pdf")
    inside = pdf_inside(pdf)
    assert "/StructTreeRoot" in inside
    assert "X transpose X beta hat equals X transpose y" in inside
    assert pdf == ols.render("pdf")


def test_long_text_lines_break_at_operators(long):
    lines = long.render("text").splitlines()
    assert sum(line.lstrip(" ┃").startswith("+") for line in lines) > 5
    assert max(len(line) for line in lines) <= 105


@needs_poppler
def test_a_long_pdf_breaks_across_pages_and_keeps_its_margin(long, tmp_path):
    long.save(tmp_path / "long.pdf")
    assert pdf_text(tmp_path / "long.pdf").count("\f") > 1
    assert min(right_edges(tmp_path / "long.pdf")) > 55


@needs_poppler
def test_what_cannot_break_is_scaled_down(tmp_path):
    row = " & ".join(f"a_{{{k}}} b_{{{k}}} c" for k in range(25))
    derive.expand(rf"2 \begin{{bmatrix}} {row} \end{{bmatrix}}").save(tmp_path / "wide.pdf")
    assert min(right_edges(tmp_path / "wide.pdf")) > 55


@needs_pdflatex
@pytest.mark.parametrize("name", ["ols", "long"])
def test_latex_compiles(name, request, tmp_path):
    request.getfixturevalue(name).save(tmp_path / "page.tex")
    assert pdflatex(tmp_path / "page.tex").stat().st_size > 1000


def test_one_template_is_overridden_and_the_rest_stay(ols, tmp_path):
    (tmp_path / "html").mkdir()
    (tmp_path / "html" / "page.css").write_text("h1 { color: teal; }")
    page = ols.render("html", tmp_path)
    assert "h1 { color: teal; }" in page
    assert "<math" in page


@pytest.mark.parametrize("template", ["ok\n{{ nothing }}", "ok\n{% if %}"])
def test_a_faulty_template_names_its_line(ols, tmp_path, template):
    (tmp_path / "text").mkdir()
    (tmp_path / "text" / "page.txt").write_text(template)
    with pytest.raises(derive.DeriveError, match=r"page\.txt:2: the template failed"):
        ols.render("text", tmp_path)


def test_an_unknown_suffix_is_refused(ols, tmp_path):
    with pytest.raises(derive.DeriveError, match="tells no format"):
        ols.save(tmp_path / "ols.docx")


def test_files_are_written_all_or_none(tmp_path):
    (tmp_path / "old").write_text("kept")
    with pytest.raises(derive.DeriveError, match="cannot write"):
        write_all({tmp_path / "old": "new", tmp_path / "missing" / "file": "new"})
    assert (tmp_path / "old").read_text() == "kept"
    assert list(tmp_path.iterdir()) == [tmp_path / "old"]
