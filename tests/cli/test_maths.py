import json
import os
import subprocess
import sys

import pytest

from derive.cli.program import run

OLS = ["minimize", "e^T e", "--wrt", r"\hat\beta", "--given", r"e = y - X\hat\beta", "--let", "X: n x p"]
DERIVE = [sys.executable, "-m", "derive"]


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (OLS, "XᵀXβ̂ = Xᵀy"),
        (["expand", "(a + b)^2"], "a² + 2ab + b²"),
        (["simplify", "A^{-1} A x + x"], "2x"),
        (["diff", r"-\log x", "--wrt", "x", "--let", "x: scalar"], "−1/x"),
        (["diff", "--wrt", "o", "--let=o: scalar", "-o^2"], "−2o"),
        (["diff", "--wrt", "x", "--layout", "numerator", "--", "-a^T x"], "−aᵀ"),
        (["hessian", r"\|y - Xw\|^2", "--wrt", "w", "--route", "chain"], "2XᵀX"),
        (["maximize", "c^T x - x^T x", "--wrt", "x", "--subject-to", "a^T x = 0"], "λ"),
        (["solve", "a + b = 3, a - b = 1", "--wrt", "a", "--wrt", "b"], "b = 1"),
        (["complete-square", "x^T x - 2 b^T x", "--wrt", "x"], "(x − b)"),
        (["minimize", r"\sum_{n=1}^N (t_n - w^T\phi_n)^2", "--wrt", "w", "--stack", r"\phi_n as \Phi"], "ΦᵀΦ"),
        (["diff", "w^T w", "--wrt", "w", "--let", "w: M", "--small-case", "M=2"], "w₂"),
        ([*OLS, "--format", "python"], "np.linalg.solve(X.T @ X, X.T @ y)"),
        (["rules", "transpose-product"], "(AB)ᵀ = BᵀAᵀ"),
        (["completion", "bash"], "_DERIVE_COMPLETE"),
        (["--version"], "derive 0."),
    ],
)
def test_commands(arguments, shown, capsys):
    assert run(arguments) == 0
    assert shown in capsys.readouterr().out


def test_json_at_each_detail(capsys):
    counts = []
    for detail in ("brief", "normal", "full"):
        assert run([*OLS, "--format", "json", "--detail", detail]) == 0
        counts.append(len(json.loads(capsys.readouterr().out)["steps"]))
    assert counts[0] < counts[1] <= counts[2]


@pytest.mark.parametrize(
    ("step", "code"),
    [("(AB)^T = B^T A^T", 0), ("(a + b)^2 = a^2 + b^2", 1), (r"\int_0^{40} e^{-x} dx = 1", 2)],
)
def test_verify_exits_with_0_only_if_the_step_holds(step, code):
    assert run(["verify", step]) == code


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["expand", "(a + "], "^"),
        (["expand", "X + y", "--let", "X: n x p", "--let", "y: n"], "n x p"),
        (["diff", "x"], "--wrt"),
        (["diff", "x", "--wrt"], "requires an argument"),
        (["expand", "x", "--lett", "x: n"], "--let"),
        (["expand", "x", "-o", "x.docx"], ".pdf"),
        (["expand", "x", "-o", "missing/x.md"], "cannot write"),
        (["rules", "transpos-product"], "transpose-product"),
    ],
)
def test_bad_input_exits_with_2_and_says_why(arguments, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(arguments) == 2
    printed = capsys.readouterr()
    assert cause in printed.err
    assert not printed.out


@pytest.mark.parametrize("ending", [KeyboardInterrupt, OSError(28, "No space left on device")])
def test_a_run_that_is_cut_short_leaves_the_old_file(ending, tmp_path, monkeypatch):
    def fail(*_):
        raise ending

    (tmp_path / "ols.md").write_text("old")
    monkeypatch.setattr("pathlib.Path.replace", fail)
    assert run([*OLS, "-o", str(tmp_path / "ols.md")]) == (130 if ending is KeyboardInterrupt else 2)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("ols.md", "old")]


def test_help_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", *DERIVE[1:], "--help"], capture_output=True, text=True)
    assert "minimize" in done.stdout
    assert not [name for name in ("sympy", "numpy", "jinja2", "rich") if name in done.stderr]


def test_a_terminal_without_unicode_gets_ascii():
    done = subprocess.run([*DERIVE, *OLS], capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, b"")
    assert "X^TXbeta_hat=X^Ty" in done.stdout.decode("ascii").replace(" ", "")
    assert b"?" not in done.stdout


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe as another error")
def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*DERIVE, "rules"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
