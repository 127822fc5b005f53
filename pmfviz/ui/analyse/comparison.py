"""The outcomes of a comparison on the page."""

import streamlit as st

from pmfviz.baselines.outcomes import ASSUMPTIONS, Outcome, methods_for
from pmfviz.factorization.scores import EXACT_SIR, USABLE_SIR
from pmfviz.figures.comparison import decibels
from pmfviz.figures.traces import Figure
from pmfviz.ui.analyse.contest import Contest
from pmfviz.ui.common.chrome import headline, plain, presenting
from pmfviz.ui.common.live_chart import live_charts

_TIE = 1.0  # dB


def show_outcomes(contest: Contest, outcomes: list[Outcome], figures: list[Figure]) -> None:
    failures = [
        f"{each.method} gave no result. {each.note}" for each in outcomes if each.sir is None
    ]
    if not figures:
        if failures:
            st.warning(plain(failures[0]))
        return
    planned = len(methods_for(contest.mixing.nonnegative))
    if len(outcomes) < planned:
        headline(None, "No winner.", f"Only {len(outcomes)} of {planned} methods had finished.")
    else:
        _show_winners(outcomes)
    st.caption(plain(contest.describe()))
    scores, errors = st.columns([4, 7])
    room = 0.3 if presenting() else 3.2
    with scores:
        live_charts(figures[:1], "scores", 360, room_below=room)
    with errors:
        live_charts(figures[1:], "errors", 360, room_below=room)
    for failure in failures:
        st.caption(plain(failure))
    if not presenting():
        st.caption(
            "Each picture shows the two sources that the method gets most wrong. "
            "As in the SIR, the noise itself is left out."
        )
        st.table({each.method: ASSUMPTIONS[each.method] for each in outcomes})


def _show_winners(outcomes: list[Outcome]) -> None:
    scores = {each.method: each.sir for each in outcomes if each.sir is not None}
    best = max(scores.values())
    if best < USABLE_SIR:
        headline(False, "No method recovers these sources.", f"The best reaches {decibels(best)}.")
        return
    winners = [name for name, score in scores.items() if score >= min(best - _TIE, EXACT_SIR)]
    times = {each.method: each.seconds for each in outcomes}
    fastest = min(winners, key=times.__getitem__)
    reason = f"Of these, {fastest} is the fastest."
    if len(winners) == 1:
        reason = f"It assumes: {ASSUMPTIONS[fastest]}"
    headline(True, f"Most accurate: {', '.join(winners)}.", reason)
