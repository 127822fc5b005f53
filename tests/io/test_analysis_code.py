import numpy as np
import pytest

import pmfviz as pv
from pmfviz.io.analysis_code import LEFT_OUT_FILE, Origin, diagnosis_code, fit_code

NAME = 'it\'s "mine".npy'
TRAPEZIUM = pv.Polytope.parse("0 <= y <= 1; x >= 0; x + y <= 2")


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values = pv.mix(pv.sample(TRAPEZIUM, 500, "scattered", 0), 6, snr=40, seed=0).data
    np.save(NAME, values.T)
    np.save("unc.npy", np.broadcast_to(0.01 * np.arange(1, 7), values.shape).T)
    return values


def run(code):
    variables = {}
    exec(code, variables)
    return variables


@pytest.mark.parametrize("rows", [[], [3, 4, 9], list(range(100, 450))])
def test_the_code_of_a_fit_gives_that_fit(data, rows):
    np.savetxt(LEFT_OUT_FILE, rows, "%d")
    origin = Origin(NAME, {"transpose": True, "sigma": "unc.npy"}, True, rows, [1])
    fit = run(fit_code(origin, {"polytope": TRAPEZIUM, "nonnegative": False}))["fit"]
    rest, sigma = np.delete(np.delete(data, rows, 0), 1, 1), 0.01 * np.array([1, 3, 4, 5, 6])
    direct = pv.factorize(
        rest, TRAPEZIUM, nonnegative=False, sigma=np.broadcast_to(sigma, rest.shape)
    )
    np.testing.assert_allclose(fit.mixing, direct.mixing, atol=1e-6)


def test_the_code_of_a_diagnosis_gives_the_rank_that_is_shown(data):
    direct = pv.diagnose(data, polytope="antisparse")
    shown = direct.ranks[-1]
    asked = {"rank": None, "polytope": "antisparse"}
    made = run(diagnosis_code(Origin(NAME, {"transpose": True}, False), asked, shown.rank))
    np.testing.assert_allclose(made["fit"].mixing, shown.fit.mixing, atol=1e-9)
