import json
import re
import shlex
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat

import pmfviz as pv
from pmfviz.cli import main

BALL = pv.polytope("sparse", 3)
SOURCES = pv.sample(BALL, 200, "scattered", 0)
NAMES = ["<script>alert(1)</script>", "**x**", "=1+1", "d"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(pv.mix(SOURCES, 4, seed=0).data, columns=NAMES).to_csv("data.csv", index=False)
    np.savetxt("sources.txt", SOURCES, fmt="%.6f")

    def run(*arguments):
        code = main([*arguments, "--json"])
        return code, json.loads(capsys.readouterr().out)

    return run


def test_check_writes_a_report_in_which_names_stay_text(run, tmp_path):
    pd.read_csv("data.csv").assign(**{"<b>site</b>": "a"}).to_csv("data.csv", index=False)
    code, record = run("check", "data.csv", "--report", "report.html")
    assert (code, record["verdict"], record["polytope"]) == (0, "ready", "sparse")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert pv.__version__ in page
    assert "&lt;b&gt;site" in page
    assert "<b>site" not in page
    assert "<script>alert(1)" not in page


def test_scatter_exit_codes(run):
    assert run("scatter", "sources.txt", "--polytope", "sparse")[0] == 0
    code, record = run("scatter", "sources.txt", "--polytope", "|x|, |y|, |z| <= 1")
    assert (code, record["ss1"]) == (1, "fails")
    code, record = run("scatter", "missing.txt", "--polytope", "sparse")
    assert code == 2
    assert "missing.txt" in record["error"]


def test_factorize_writes_each_format_and_overwrites_nothing(run, tmp_path):
    command = ("factorize", "data.csv", "--polytope", "sparse", "--rank", "3", "-o")
    assert [run(*command, out)[0] for out in ("out", "out.npz", "out.mat")] == [0, 0, 0]
    mixing = pd.read_csv("out/mixing.csv", index_col=0)
    assert mixing.index[2] == "'=1+1"
    product = pd.read_csv("out/sources.csv").to_numpy() @ mixing.to_numpy()[:, :3].T
    np.testing.assert_allclose(product, pd.read_csv("data.csv"), atol=1e-6)
    with np.load("out.npz") as stored:
        np.testing.assert_array_equal(stored["mixing"], loadmat("out.mat")["mixing"])
    (tmp_path / "out.npz").write_text("precious")
    assert run(*command, "out.npz")[0] == 2
    assert (tmp_path / "out.npz").read_text() == "precious"
    assert run(*command, "out.npz", "--force")[0] == 0
    assert run(*command, "data.csv", "--force")[0] == 2


def test_the_suggested_command_exports_names_and_marks_outliers(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shares = pv.sample(pv.polytope("simplex", 3), 400, "scattered", 0)
    data = pv.mix(shares, 8, snr=50, nonnegative=True, seed=0).data
    data *= np.random.default_rng(0).uniform(0.5, 3, (400, 1))
    frame = pd.DataFrame(data).add_prefix("c").assign(who=[f"=x{k}" for k in range(400)])
    frame.iloc[7, 0], frame.iloc[9, 1] = 999, np.nan
    frame.to_csv("my data.csv", index=False)
    assert main(["check", "my data.csv", "--skip-incomplete", "--polytope=simplex"]) == 0
    command = shlex.split(re.search("Next: pmfviz (.*)", capsys.readouterr().out)[1])
    assert main(command) == main([*command[:-1], "f.npz"]) == main([*command[:-1], "f.mat"]) == 0
    samples = pd.read_csv("factors/samples.csv")
    assert samples.who[samples.outlier == 1].tolist() == ["'=x7"]
    mixing = pd.read_csv("factors/mixing.csv")[["s1", "s2", "s3"]].to_numpy()
    rebuilt = samples[["sum"]].to_numpy() * samples[["s1", "s2", "s3"]].to_numpy() @ mixing.T
    np.testing.assert_allclose(rebuilt[9:], data[10:], atol=0.05)
    with np.load("f.npz") as stored:
        assert stored["labels"][9].tolist() == ["12", "=x10"]


FIT = ("factorize", "data.csv", "--polytope", "sparse", "--rank", "3")


@pytest.mark.parametrize(
    ("arguments", "kind"),
    [
        ((), "usage"),
        (("nonsense",), "usage"),
        (FIT, "usage"),
        ((*FIT, "-o", "out", "--seed", "x"), "usage"),
        ((*FIT, "-o", "out", "--unheard-of"), "usage"),
        ((*FIT, "-o", "out", "--rank", "4000"), "limit"),
        (("scatter", "absent.csv", "--polytope", "sparse"), "input"),
    ],
)
def test_every_error_exits_2_with_its_kind(run, arguments, kind):
    code, record = run(*arguments)
    assert (code, record["kind"], record.keys()) == (2, kind, {"error", "kind"})


@pytest.mark.parametrize(
    ("error", "kind"),
    [(MemoryError, "limit"), (pv.SolveError, "solve"), (ZeroDivisionError, "internal")],
)
def test_a_breakdown_never_passes_for_a_verdict(run, monkeypatch, error, kind):
    monkeypatch.setattr(pv, "factorize", Mock(side_effect=error))
    code, record = run(*FIT, "-o", "out")
    assert (code, record["kind"]) == (2, kind)


@pytest.mark.parametrize("target", ["p.csv", "./data.csv", "twin.csv", "data.csv/below", "p.npz"])
def test_a_bad_target_is_refused_before_the_work(run, tmp_path, monkeypatch, target):
    pv.write_polytope(BALL, "p.csv")
    (tmp_path / "twin.csv").hardlink_to("data.csv")
    (tmp_path / "p.npz").mkdir()
    before = {path: path.read_bytes() for path in tmp_path.glob("*.csv")}
    monkeypatch.setattr(pv, "factorize", fit := Mock())
    code, record = run("factorize", "data.csv", "--polytope", "p.csv", "-o", target, "--force")
    assert (code, record["kind"], fit.called) == (2, "input", False)
    assert {path: path.read_bytes() for path in tmp_path.glob("*.csv")} == before


@pytest.mark.parametrize("command", [[], ["factorize"]])
def test_help_loads_no_numerical_library(command):
    python = [sys.executable, "-X", "importtime", "-m", "pmfviz"]
    result = subprocess.run([*python, *command, "-h"], capture_output=True, text=True, check=True)
    assert "exit codes" in result.stdout
    assert "numpy" not in result.stderr
