from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from truths import MIXED, same_rows

import pmfviz as pv

TRIANGLE = [[0, 0], [1, 0], [0, 0.5]]


@pytest.mark.parametrize(
    "text",
    [
        "s1 >= 0; s2 >= 0; s1 + 2*s2 <= 1",
        "x, y ≥ 0\r\nx/2 + y ≤ ½  # the slanted side",
        "0 <= s₂ <= 1/2 − s₁/2; -S_1 < 0;",
        "x0>=0, x1>=0, 2(x0 + 2x1) =< 2e0",
        "1 >= abs(a) + |2 b|\n\na >= 0, b >= 0",
    ],
)
def test_ways_of_typing_one_triangle(text):
    assert same_rows(pv.Polytope.parse(text).vertices, TRIANGLE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("s1 * s2 <= 1", "only a number"),
        ("s1² <= 1", "not linear"),
        ("|s1| >= 1", "not convex"),
        ("s1 <= 0,5", "ambiguous"),
        ("0 <= x, y <= 1", "ambiguous"),
        ("s1 <= 1½", "only a number"),
        ("s1 + s2", "needs"),
        ("s1 <= 1/0", "divide"),
        ("|s1| + |s3| <= 1", "unbounded along s2"),
        ("x + s1 <= 1", "mix"),
        ("__import__('os') <= 1", "unknown"),
        (" + ".join(f"|s{i}|" for i in range(1, 29)) + " <= 1", "limit"),
    ],
)
def test_mistakes_are_explained(text, message):
    with pytest.raises(pv.InputError, match=message):
        pv.Polytope.parse(text)


PIECES = [
    *"xy|()+-*/,;=0123. \n",
    "<=",
    ">=",
    "1e300",
    "1e-300",
    "abs",
    "sqrt(",
    "tan(",
    "pi",
    "√",
    "°",
    "|x|<=1;",
    "|y|<=1;",
]


@settings(max_examples=500)
@given(st.one_of(st.text(max_size=30), st.lists(st.sampled_from(PIECES), max_size=14).map("".join)))
def test_any_text_gives_a_polytope_or_an_input_error(text):
    with suppress(pv.InputError):
        assert np.isfinite(pv.Polytope.parse(text).vertices).all()


def test_the_builder_makes_the_mixed_polytope():
    built = pv.feature_polytope(3, nonnegative=[2], sparse_groups=[(0, 1), (1, 2)])
    assert len(built.vertices) == 6
    assert same_rows(built.vertices, pv.Polytope.parse(MIXED).vertices)


@pytest.mark.parametrize(
    ("bound", "value"),
    [
        ("sqrt(3)/2", 3**0.5 / 2),
        ("2 sqrt(2)", 8**0.5),
        ("√2/2", 0.5**0.5),
        ("2π", 2 * np.pi),
        ("cos(pi/6)", 3**0.5 / 2),
        ("Sin(30°) + cos(pi/2)", 0.5),
        ("tan(pi/4) sqrt(1 + sqrt(9))", 2),
    ],
)
def test_constants_are_computed(bound, value):
    segment = pv.Polytope.parse(f"0 <= x <= {bound}")
    assert segment.vertices.max() == pytest.approx(value, rel=1e-14)


@pytest.mark.parametrize(
    "text",
    ["sqrt(x) <= 1", "|x| <= sqrt(-1)", "|x| <= tan(pi/2)", "|x| <= 1/2pi", "|x|, |pi| <= 1"],
)
def test_constants_without_one_meaning_are_refused(text):
    with pytest.raises(pv.InputError, match="Cannot read"):
        pv.Polytope.parse(text)
