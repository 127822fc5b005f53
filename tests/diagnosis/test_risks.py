import numpy as np
import pytest

from pmfviz.diagnosis.risks import Risks
from pmfviz.diagnosis.words import degrees, percent


def test_an_error_is_the_largest_of_its_causes():
    causes = {
        "first": {"base": -3.0, "spread": 0.5, "weights": {"noise": 1.0}},
        "second": {"base": -2.5, "spread": 0.2, "weights": {}},
    }
    risks, rng = Risks.of(causes, {"noise": 0.4}), np.random.default_rng(0)
    errors = np.exp(np.maximum(rng.logistic(-2.6, 0.5, 10**5), rng.logistic(-2.5, 0.2, 10**5)))
    assert risks.chance_below(0.1) == pytest.approx(np.mean(errors < 0.1), abs=0.01)
    assert risks.quantile(0.9) == pytest.approx(np.quantile(errors, 0.9), rel=0.02)


def test_rounding_never_flatters():
    assert [*map(degrees, (0.0, 0.31, 1.0, 1.2, 14.01))] == ["0.01°", "0.4°", "1°", "2°", "15°"]
    assert [*map(percent, (0.001, 0.9499, 0.9999))] == ["under 1%", "94%", "over 99%"]
