import numpy as np
import pytest

import pmfviz as pv


def test_scores_on_a_known_turn():
    turn = np.radians(10)
    turned = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    assert pv.sir(turned[:, ::-1] * [3, -2], np.eye(2)) == pytest.approx(
        -20 * np.log10(np.tan(turn))
    )
    assert pv.spectral_angle(turned[:, ::-1], np.eye(2)) == pytest.approx(10)
