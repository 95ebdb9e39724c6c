"""Building handouts in tests, and reading what was built."""

import re
import shutil
import subprocess
import warnings
import zlib

import pytest

import derive

needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
SUFFIXES = ("pdf", "html", "tex", "md")
OLS = "let X: n x p\ngiven e = y - X\\hat\\beta\nminimize e^T e wrt \\hat\\beta\n"


def block(*lines):
    return "\n```derive\n" + "\n".join(lines) + "\n```\n"


def built(folder, source, suffix="md", **options):
    """The path of the handout, built from this source."""
    (folder / "handout.md").write_text(source, encoding="utf-8")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return derive.build(folder / "handout.md", folder / f"out.{suffix}", **options)[0]


def text_of(folder, source, suffix="md", **options):
    return built(folder, source, suffix, **options).read_text(encoding="utf-8")


def pdf_text(path, *options):
    return subprocess.run(["pdftotext", *options, path, "-"], capture_output=True, check=True).stdout.decode()


def pdf_inside(data):
    """All of a PDF, with its streams unpacked and its UTF-16 strings decoded."""
    for stream in re.findall(rb"stream\r?\n(x.*?)endstream", data, re.S):
        data += zlib.decompressobj().decompress(stream)
    strings = [bytes.fromhex(digits.decode()).decode("utf-16") for digits in re.findall(rb"<(FEFF[0-9A-F]+)>", data)]
    return "\n".join([data.decode("latin-1"), *strings])


def pdflatex(path):
    """Compiles the file, in which no line may overflow, and gives the path of the PDF."""
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "-jobname=set", path.name]
    run = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, errors="replace", timeout=120)
    assert run.returncode == 0, run.stdout[-1500:]
    assert "Overfull \\hbox" not in run.stdout
    return path.with_name("set.pdf")


def right_edges(path):
    """For each word, how far its right end is from the paper's right edge, in points."""
    boxes = pdf_text(path, "-bbox")
    width = float(re.search(r'<page width="([\d.]+)"', boxes)[1])
    return [width - float(right) for right in re.findall(r'xMax="([\d.]+)"', boxes)]
