"""Learn's long work. It runs in workers, which have no use for Streamlit."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

import pmfviz as pv
from pmfviz.figures.charts import recovery_figures
from pmfviz.figures.traces import Figure

if TYPE_CHECKING:
    from pmfviz.simulation.recovery import RecoveryMap

_SECONDS_PER_PICTURE = 1.0


@dataclass(frozen=True)
class DrawnMap:
    """What the page shows of a recovery map. The map itself would load torch into the server."""

    figures: list[Figure]
    trials: int
    passed: float
    recovered: float


def map_recovery(name: str, rank: int, trials: int, progress: Callable[..., object]) -> DrawnMap:
    next_picture = 0.0

    def fill_in(so_far: "RecoveryMap") -> object:
        nonlocal next_picture
        figures = None
        if time.monotonic() >= next_picture:
            figures, next_picture = (
                recovery_figures(so_far),
                time.monotonic() + _SECONDS_PER_PICTURE,
            )
        return progress(so_far.trials.mean() / trials, figures)

    done = pv.recovery_map(pv.polytope(name, rank), trials=trials, progress=fill_in)
    total = int(done.trials.sum())
    passed, recovered = (np.nansum(s * done.trials) / total for s in (done.passed, done.recovered))
    return DrawnMap(recovery_figures(done), total, passed, recovered)
