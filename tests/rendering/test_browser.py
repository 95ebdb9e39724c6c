"""The HTML in real Chromium."""

import shutil

import pytest
from pages import OLS, block, built

import derive
from derive.handouts import gallery

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
OVERFLOW = """() => {
    const hidden = [...document.querySelectorAll(".wide")].map(box => box.scrollWidth - box.clientWidth);
    return Math.max(document.documentElement.scrollWidth - innerWidth, ...hidden);
}"""


@pytest.fixture(scope="module")
def visit():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)

        def visit(path, width=900, **options):
            page = browser.new_page(viewport={"width": width, "height": 700}, **options)
            page.goto(path.as_uri())
            return page

        yield visit
        browser.close()


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    source = "Text <script>document.title = 'ran'</script>\n" + block(OLS, "detail brief", "example")
    return built(tmp_path_factory.mktemp("browser"), source, "html")


def test_it_reads_without_scripts(visit, notes):
    page = visit(notes, java_script_enabled=False)
    assert page.locator(".result math").first.is_visible()
    assert page.locator("button:visible").count() == 0


def test_the_maths_is_set_in_the_embedded_font_and_text_is_not_run(visit, notes):
    page = visit(notes)
    loaded = page.evaluate(
        "document.fonts.ready.then(all => [...all].filter(f => f.status == 'loaded').map(f => f.family))"
    )
    assert any("Derive Math" in family for family in loaded)
    bracket = page.locator("mtable").first.locator("xpath=preceding-sibling::*[1]")
    assert bracket.bounding_box()["height"] > 45  # it stretches only with a MATH table
    assert page.title() != "ran"


def test_the_keyboard_reveals_one_line_at_a_time(visit, notes):
    page = visit(notes)
    lines = page.locator("main > .lines > .line:visible")
    total = lines.count()
    page.keyboard.press("p")
    counts = [lines.count()]
    while counts[-1] < 3:
        page.keyboard.press("ArrowRight")
        counts.append(lines.count())
    assert sorted(set(counts)) == [0, 1, 2, 3]
    page.keyboard.press("ArrowLeft")
    assert lines.count() == 2
    page.emulate_media(media="print")
    assert lines.count() == total
    page.emulate_media(media="screen")
    page.keyboard.press("Escape")
    assert lines.count() == total


def test_a_step_opens_into_its_substeps(visit, notes):
    page = visit(notes)
    substeps, opener = page.locator(".substeps").first, page.locator(".opener").first
    assert not substeps.is_visible()
    opener.press("Enter")
    assert "multiply out" in substeps.inner_text()
    assert opener.get_attribute("aria-expanded") == "true"
    opener.click()
    assert not substeps.is_visible()


def test_dark_mode_is_dark_but_prints_light(visit, notes):
    page = visit(notes, color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 30)"
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"


@pytest.mark.parametrize("name", ["ols-sums", "logistic", "kalman"])
def test_nothing_overflows_a_phone_or_paper(visit, name, tmp_path):
    (path,) = derive.build(gallery.path_of(name), tmp_path / "page.html", student=name == "kalman")
    assert visit(path, width=375).evaluate("document.documentElement.scrollWidth") == 375
    assert visit(path).evaluate(OVERFLOW) <= 1
    paper = visit(path, width=635)
    paper.emulate_media(media="print")
    assert paper.evaluate(OVERFLOW) <= 1
