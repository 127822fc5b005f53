"""The controls that turn sources into observations, shared by Factorize and Compare."""

from dataclasses import asdict, dataclass

import streamlit as st

from pmfviz.arrays import Array
from pmfviz.io.scenes import MAX_SEED
from pmfviz.simulation.mixing import Mixture, mix
from pmfviz.ui.common.chrome import kept

_CONDITIONS = (1, 2, 3, 5, 10, 30, 100, 1000, 10_000)
_NO_NOISE = "none"
_MOST_CELLS = 20_000_000


@dataclass(frozen=True)
class MixingChoice:
    channels: int
    snr: float | None
    condition: float
    nonnegative: bool
    seed: int

    def apply(self, sources: Array) -> Mixture:
        return mix(sources, **asdict(self))


def mixing_controls(sources: Array, nonnegative: bool) -> MixingChoice:
    samples, rank = sources.shape
    most = max(rank + 1, min(100, _MOST_CELLS // samples))
    state = st.session_state
    # The choice is kept as the channels beyond the rank, so that it suits any polytope.
    state.channels = min(most, rank + state.get("spare channels", 0))
    channels = st.number_input(
        "Mixtures M",
        rank,
        most,
        key="channels",
        on_change=lambda: state.update({"spare channels": state.channels - rank}),
    )
    levels: list[str | int] = [_NO_NOISE, 60, 50, 40, 35, 30, 25, 20, 15, 10, 5, 0]
    snr = st.select_slider("Noise, as SNR in dB", levels, **kept("snr"))
    condition = st.select_slider(
        "Condition number of the mixing", _CONDITIONS, 3, **kept("condition")
    )
    seed = st.number_input("Mixing seed", 0, MAX_SEED, **kept("mixing seed"))
    return MixingChoice(
        channels, None if snr == _NO_NOISE else float(snr), condition, nonnegative, seed
    )
