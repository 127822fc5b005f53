import json
from dataclasses import replace
from functools import cache
from io import BytesIO

import numpy as np
import plotly.graph_objects as go
import pytest
from PIL import Image

import pmfviz as pv
from pmfviz.factorization.corners import MOST_MOVABLE
from pmfviz.figures.board.linked import AMOUNTS, CLOUD, PROFILES, Board
from pmfviz.figures.board.screen import Screen
from pmfviz.figures.board.subject import BY_MISFIT, Look, Selection, Subject, without
from pmfviz.figures.export import to_json
from pmfviz.geometry.named import NAMES
from pmfviz.io.tables.table import Table, numbered_features

HEIGHT, WIDTH = 12, 20


@cache
def subject_of(name, rank, image=False):
    shape = pv.polytope(name, rank)
    sampler = "scattered" if rank <= MOST_MOVABLE else "uniform"
    sources = pv.sample(shape, HEIGHT * WIDTH, sampler, seed=0)
    data = sources @ (0.2 + np.random.default_rng(0).random((9, rank))).T
    table = Table(
        data,
        tuple(numbered_features(9)),
        pixels=np.arange(len(data)).reshape(HEIGHT, WIDTH) if image else None,
        labels={"site": np.array([f"<b>{row % 3}" for row in range(len(data))], dtype=object)},
    )
    return Subject(table, pv.factorize(data, shape, rounds=1))


def screen_of(board, view):
    """A view that is about 400 pixels across, and not upright."""
    points = board.probes[view]
    pixels = np.array([[30, 450], [430, 450], [30, 50], [130, 300]])[: len(points)]
    return Screen.of(points, pixels)


def trace(figure, name):
    return next(each for each in figure["data"] if each.get("name") == name)


@pytest.mark.parametrize("rank", [1, 2, 3, 4, 6])
@pytest.mark.parametrize("name", NAMES)
def test_every_polytope_gives_valid_figures_at_rest_and_moved(name, rank):
    rank += (name, rank) == ("simplex", 1)
    board = Board(subject_of(name, rank, image=rank == 3))
    look = replace(Look.plain(rank), polar=True, selection=Selection.of([1, 5], [2]))
    looks = [replace(look, colour_by=by) for by in (None, BY_MISFIT, "site")]
    if board.movable:
        looks.append(board.dragged(look, 0, 0.8 * board.cloud.handles(look)[0]))
        assert looks[-1].remix.is_moved
    for each in looks:
        figures = [figure for row in board.figures(each).values() for figure in row]
        json.loads(to_json(figures), parse_constant=pytest.fail)
        assert all(go.Figure(figure).data for figure in figures[: 1 + 3 * (rank == 3)])


@pytest.mark.parametrize("rank", [2, 3, 4])
def test_a_dragged_corner_goes_where_it_is_put(rank):
    board, look = Board(subject_of("simplex", rank)), Look.plain(rank)
    corners = board.cloud.handles(look)
    target = 0.75 * corners[0] + 0.25 * corners[1]
    moved = board.dragged(look, 0, target)
    np.testing.assert_allclose(board.cloud.handles(moved), [target, *corners[1:]], atol=1e-12)
    fit, result = board.subject.fit, board.consequences(moved)
    assert result.volume == pytest.approx(0.75)
    assert result.outside == pytest.approx(
        np.mean(fit.sources[:, 1] < fit.sources[:, 0] / 3), abs=0.02
    )
    profile = trace(board.figures(moved)[PROFILES][0], "Component 1")["y"]
    np.testing.assert_allclose(profile, fit.mixing[:, :2] @ [0.75, 0.25])
    assert len(trace(board.figures(moved)[AMOUNTS][0], "negative")["x"])
    assert not len(trace(board.figures(look)[AMOUNTS][0], "negative")["x"])


def test_a_corner_pulled_outwards_is_allowed_until_a_profile_turns_negative():
    board, look = Board(subject_of("simplex", 3)), Look.plain(3)
    corners, mixing = board.cloud.handles(look), board.subject.fit.mixing
    fall = mixing.mean(axis=1) - mixing[:, 0]
    limit = (mixing[:, 0] / fall)[fall > 0].min()
    for factor, allowed in ((0.9, True), (1.1, False)):
        moved = board.dragged(
            look, 0, corners[0] + factor * limit * (corners[0] - corners.mean(axis=0))
        )
        result = board.consequences(moved)
        assert (result.allowed, result.outside) == (allowed, 0)
        assert len(trace(board.figures(moved)[PROFILES][0], "negative")["x"]) == result.negative


@pytest.mark.parametrize("image", [False, True])
@pytest.mark.parametrize("rank", [2, 3, 4])
def test_a_sample_is_the_same_from_either_view(rank, image):
    board, look, row = Board(subject_of("simplex", rank, image)), Look.plain(rank), 3 * WIDTH + 7
    below = screen_of(board, AMOUNTS)
    for place in board.amounts.marks(row, look):
        found = board.pointed(look, AMOUNTS, below, below.pixels(place))
        np.testing.assert_array_equal(
            trace(found.figure, "measured")["y"], board.subject.table.values[row]
        )
    np.testing.assert_allclose(
        trace(found.figure, "fitted")["y"], board.subject.fit.reconstruction[row]
    )
    assert found.name == "site: <b>1" + (", pixel at row 4, column 8" if image else ", sample 68")
    assert "<b>1" not in found.figure["layout"]["title"]["text"]
    cloud = screen_of(board, CLOUD)
    again = board.pointed(look, CLOUD, cloud, cloud.pixels(found.marks[CLOUD][0]))
    np.testing.assert_allclose(again.marks[CLOUD], found.marks[CLOUD], atol=1e-9)
    assert board.pointed(look, CLOUD, cloud, np.array([2000.0, 2000.0])) is None


def test_a_lasso_selects_and_a_click_takes_back():
    board, look = Board(subject_of("simplex", 3, image=True)), Look.plain(3)
    screen = screen_of(board, AMOUNTS)
    around = board.amounts.corners[1] + [[1.5, 0.5], [4.5, 0.5], [4.5, 2.5], [1.5, 2.5]]
    look = replace(look, selection=board.selected(look, AMOUNTS, screen, screen.pixels(around)))
    assert look.selection.rows.tolist() == [22, 23, 24, 42, 43, 44]
    click = screen.pixels(board.amounts.marks(23, look)[:1])
    assert board.selected(look, AMOUNTS, screen, click).rows.tolist() == [22, 24, 42, 43, 44]
    screen = screen_of(board, PROFILES)
    span = screen.pixels(np.array([[2.5, 0], [5.5, 0]]))
    assert board.selected(look, PROFILES, screen, span).features.tolist() == [2, 3, 4]


def test_map_pictures_hold_every_pixel_and_leave_holes_clear():
    whole = subject_of("simplex", 3, image=True)
    table = without(whole.table, Selection.of([0, 25]))
    fit = pv.factorize(table.values, whole.fit.polytope)
    files = Board(Subject(table, fit)).amounts.pictures()
    grey, alpha = np.moveaxis(np.asarray(Image.open(BytesIO(files[1]))), -1, 0)
    assert (len(files), np.flatnonzero(alpha == 0).tolist()) == (4, [0, 25])
    np.testing.assert_allclose(grey[alpha > 0] / 255, fit.sources[:, 1], atol=0.002)
