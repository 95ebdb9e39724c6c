import pytest
from pages import SUFFIXES, needs_pdflatex, pdflatex

import derive
from derive.handouts import gallery

NAMES = list(gallery.titles())
pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # every step of the gallery is confirmed


def test_there_are_a_dozen():
    assert len(NAMES) >= 12
    assert NAMES[:2] == ["ols", "ols-sums"]


@pytest.mark.parametrize("name", NAMES)
def test_it_builds_in_every_format_and_mode_and_passes_the_checker(name, tmp_path):
    for suffix in SUFFIXES:
        paths = derive.build(gallery.path_of(name), tmp_path / f"notes.{suffix}")
        paths += derive.build(gallery.path_of(name), tmp_path / f"sheet.{suffix}", variants=1)
        assert len({path.read_bytes() for path in paths}) == 3
    report = derive.check([*tmp_path.glob("*.md")])
    assert report.ok, report
    assert report.summary["holds"] > 3
    assert derive.check(tmp_path / "notes.tex").summary["holds"] > 3


@needs_pdflatex
@pytest.mark.parametrize(("name", "mode"), [(name, ("key", "student")[k % 2]) for k, name in enumerate(NAMES)])
def test_its_latex_compiles(name, mode, tmp_path):
    (path,) = derive.build(gallery.path_of(name), tmp_path / "page.tex", **{mode: True})
    assert pdflatex(path).exists()
