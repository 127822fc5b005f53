"""The outcomes of a comparison on the page."""

import streamlit as st

from pmfviz.baselines.comparison import ASSUMPTIONS, Outcome, matched_sources
from pmfviz.factorization.scores import EXACT_SIR, USABLE_SIR
from pmfviz.figures.charts import bars
from pmfviz.figures.factors import cloud_figure
from pmfviz.figures.view import view_of
from pmfviz.ui.analyse.problems import Problem
from pmfviz.ui.common.chrome import headline, plain
from pmfviz.ui.common.live_chart import live_charts


def show_outcomes(problem: Problem, outcomes: list[Outcome]) -> None:
    truth = problem.truth
    assert truth is not None
    scores = {outcome.method: outcome.sir for outcome in outcomes if outcome.sir is not None}
    failures = [
        f"{each.method} gave no result. {each.note}" for each in outcomes if each.sir is None
    ]
    if not scores:
        st.warning(plain(failures[0]))
        return
    best, times = max(scores.values()), {outcome.method: outcome.seconds for outcome in outcomes}
    winners = [name for name, score in scores.items() if score >= min(best - 1, EXACT_SIR)]
    fastest = min(winners, key=times.__getitem__)
    if best < USABLE_SIR:
        headline(False, "No method recovers these sources.", f"The best reaches {best:.0f} dB.")
    else:
        reason = (
            f"Of these, {fastest} is the fastest."
            if len(winners) > 1
            else f"It assumes: {ASSUMPTIONS[fastest]}"
        )
        headline(True, f"Most accurate: {', '.join(winners)}.", reason)
    names, seconds = list(scores), [times[name] for name in scores]
    values = list(scores.values())
    charts = [
        bars(
            names,
            [min(max(v, 0), 80) for v in values],
            [f"{v:.0f} dB" for v in values],
            "SIR, drawn from 0 to 80 dB",
        ),
        bars(
            names, seconds, [f"{s:.2g} s" for s in seconds], "Seconds: shorter is better", log=True
        ),
    ]
    live_charts(charts, "scores", 70 + 26 * len(names))
    for failure in failures:
        st.caption(plain(failure))
    # Flat pictures: a browser allows only a few 3-D scenes at once.
    view = view_of(problem.polytope).pair()
    # The best and the worst come first, since the next row may be out of sight.
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    mixings = {each.method: each.mixing for each in outcomes if each.mixing is not None}
    clouds = {"True sources": truth.sources} | {
        f"{name}: {scores[name]:.0f} dB": matched_sources(truth, mixings[name])
        for name in [ranked[0], *ranked[:0:-1]]
    }
    tints = truth.sources @ view.matrix[:, 0]
    figures = [cloud_figure(cloud, view, title, tints) for title, cloud in clouds.items()]
    for start in range(0, len(figures), 3):
        live_charts(figures[start : start + 3], f"methods-{start}", 300)
    st.caption(
        "Each result has the order, sign and scale of the true sources. A sample keeps its colour, "
        "so the border between the colours tilts or blurs where a method went wrong."
    )
    st.table({name: ASSUMPTIONS[name] for name in times})
