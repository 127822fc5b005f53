"""The controls that turn sources into observations, on Factorize and Compare."""

import streamlit as st

from pmfviz.arrays import Array
from pmfviz.io.scenes import MAX_SEED
from pmfviz.ui.analyse.contest import MixingChoice
from pmfviz.ui.common.chrome import kept

_CONDITIONS = (1, 2, 3, 5, 10, 30, 100, 1000, 10_000)
_NO_NOISE = "none"
_MOST_CELLS = 20_000_000


def mixing_controls(
    sources: Array, nonnegative: bool, page: str = "factorize", start: MixingChoice | None = None
) -> MixingChoice:
    """Each `page` keeps settings of its own, which begin as `start`."""
    samples, rank = sources.shape
    most = max(rank + 1, min(100, _MOST_CELLS // samples))
    state, start = st.session_state, start or MixingChoice()
    shown, spare = f"{page}:channels", f"{page}:spare channels"
    state[shown] = min(most, rank + state.get(spare, start.spare))
    channels = st.number_input(
        "Mixtures M",
        rank,
        most,
        key=shown,
        on_change=lambda: state.update({spare: state[shown] - rank}),
    )
    levels: list[str | float] = [_NO_NOISE, 60, 50, 40, 35, 30, 25, 20, 15, 10, 5, 0]
    level = _NO_NOISE if start.snr is None else start.snr
    snr = st.select_slider("Noise, as SNR in dB", levels, level, **kept(f"{page}:snr"))
    condition = st.select_slider(
        "Condition number of the mixing", _CONDITIONS, start.condition, **kept(f"{page}:condition")
    )
    seed = st.number_input("Mixing seed", 0, MAX_SEED, start.seed, **kept(f"{page}:mixing seed"))
    noise = None if snr == _NO_NOISE else float(snr)
    return MixingChoice(channels - rank, noise, condition, seed, nonnegative)
