import subprocess
import sys

import pytest
from pages import block

from derive.cli.program import run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_example_lists_prints_and_builds(folder, capsys):
    assert run(["example"]) == 0
    assert "kalman" in capsys.readouterr().out
    assert run(["example", "ridge", "--source", "-o", "mine.md"]) == 0
    assert run(["example", "ridge", "--source", "-o", "mine.md"]) == 2
    assert run(["build", "mine.md", "--student"]) == 0
    assert run(["example", "ridge", "--student"]) == 0
    assert (folder / "mine-student.pdf").read_bytes() == (folder / "ridge-student.pdf").read_bytes()
    assert run(["example", "nothing"]) == 2


@pytest.mark.parametrize(
    ("source", "options", "code"),
    [
        ("$$ (a + b)^2 = a^2 + b^2 $$", [], 1),
        (block("expand a +"), [], 2),
        ("Words.", ["--student", "--key"], 2),
        ("Words.", ["--variants", "0"], 2),
    ],
)
def test_a_failed_build_leaves_the_old_file(folder, source, options, code):
    (folder / "h.md").write_text(source)
    (folder / "h.html").write_text("old")
    assert run(["build", "h.md", "-o", "h.html", *options]) == code
    assert (folder / "h.html").read_text() == "old"


def test_watch_rebuilds_and_outlives_an_error(folder):
    (folder / "h.md").write_text("First.")
    command = [sys.executable, "-m", "derive", "build", "h.md", "-o", "h.html", "--watch"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as watcher:

        def said_until_watching():
            said = ""
            while "Watching" not in said and (line := watcher.stderr.readline()):
                said += line
            return said

        try:
            assert "Wrote" in said_until_watching()
            (folder / "h.md").write_text(block("nonsense"))
            assert "unknown directive" in said_until_watching()
            (folder / "h.md").write_text("Second.")
            assert "Wrote" in said_until_watching()
            assert "Second." in (folder / "h.html").read_text("utf-8")
        finally:
            watcher.kill()
