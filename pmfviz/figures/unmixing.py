"""Unmix's two pictures, on the same axes: the cloud in the visitor's hands, and in Det-Max's."""

import numpy as np

import pmfviz as pv
from pmfviz.factorization.scores import allowed_alignment
from pmfviz.figures.factors import cloud_figure, film_figure
from pmfviz.figures.traces import ELLIPSOID, HULL, Figure, dots, framed, segments
from pmfviz.figures.view import view_of
from pmfviz.progress import Progress
from pmfviz.simulation.by_hand import FORGIVEN, Attempt, Hand, Outcome, Puzzle

_ROOM = 0.25  # around the polytope, in the puzzle's radii


def hand_figure(puzzle: Puzzle, hand: Hand, attempt: Attempt) -> Figure:
    view, ends = view_of(puzzle.polytope), puzzle.handles(hand)
    if attempt.outcome == Outcome.RIVAL:
        title = "Your unmixing, coloured by the true s1"
        figure = cloud_figure(attempt.sources, view, title, puzzle.sources[:, 0])
    else:
        figure = cloud_figure(attempt.sources, view, "Your unmixing", ELLIPSOID, FORGIVEN)
    words = ["turn", "stretch", "stretch, shear"]
    names = {"mode": "markers+text", "text": words, "textposition": "top center"}
    figure["data"] += [
        segments(np.stack([0 * ends, ends], axis=1), "arms", HULL),
        dots(ends, "handles", HULL, 15, symbol=["circle", "square", "square"]) | names,
    ]
    figure["layout"] |= {"hovermode": False, "dragmode": False}
    return _framed(figure, puzzle)


def det_max_film(puzzle: Puzzle, progress: Progress | None = None) -> Figure:
    """From the puzzle's own mixture to the sources, the same way up, with each step's score."""
    shape = puzzle.polytope
    fit = pv.factorize(puzzle.data, shape, noise=0, history=True, progress=progress)
    assert fit.history is not None
    turn = allowed_alignment(fit.mixing, puzzle.mixing, puzzle.sources, fit.sources, shape)
    attempts = [puzzle.attempt(matrix) for matrix in (np.eye(2), *(turn.T @ fit.history.unmixing))]
    names = ["mixture", *map(str, range(len(attempts) - 1))]
    titles = [*map(_score, attempts)]
    film = film_figure([each.sources for each in attempts], view_of(shape), names, titles)
    return _framed(film, puzzle)


def _score(attempt: Attempt) -> str:
    last = f"{attempt.outside:,} outside" if attempt.outside else f"SIR {round(attempt.sir)} dB"
    return f"Determinant {attempt.determinant:.0%}, {last}"


def _framed(figure: Figure, puzzle: Puzzle) -> Figure:
    """With room for the mixture, and for the handles on their way to the solution."""
    low, high = puzzle.polytope.bounding_box
    way = np.vstack([puzzle.data, puzzle.handles(Hand()), puzzle.handles(puzzle.solution)])
    room = _ROOM * puzzle.radius
    return framed(
        figure,
        np.minimum(low - room, way.min(axis=0)),
        np.maximum(high + room, way.max(axis=0)),
    )
