import json

import numpy as np
import pytest

import pmfviz as pv
from pmfviz.cli import main


def scatter(samples, polytope, tmp_path, capsys, *flags):
    np.savetxt(tmp_path / "sources.csv", samples, delimiter=",")
    code = main(
        ["scatter", str(tmp_path / "sources.csv"), "--polytope", polytope, "--json", *flags]
    )
    return code, json.loads(capsys.readouterr().out)


def test_the_record_carries_the_headline_and_the_distance(tmp_path, capsys):
    text = "|y| <= 0.866; |x| + |y|/1.7321 <= 1"
    samples = pv.sample(pv.Polytope.parse(text), 40, "scattered", 0)
    _, record = scatter(samples, text, tmp_path, capsys)
    assert (record["ss2"], record["headline"]) == ("holds", "Recovery is not guaranteed.")
    assert record["symmetry_distance"] == pytest.approx(0, abs=1e-4)


def test_coarse_proportions_are_undecided_until_a_tolerance_is_given(tmp_path, capsys):
    samples = pv.sample(pv.polytope("simplex", 3), 80, "scattered", 0).round(2)
    assert scatter(samples, "simplex", tmp_path, capsys)[0] == 3
    assert scatter(samples, "simplex", tmp_path, capsys, "--tol", "0.02")[0] == 0
