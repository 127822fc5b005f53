import json
import pickle
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from truths import ROOT

import pmfviz as pv
from pmfviz.geometry.named import NAMES
from pmfviz.io.models import model_file

STORED = ROOT / "tests/io/stored/model-1.json"
SKEWED = [[0.1, 1 / 3, 2], [1, 0, 2.5], [0, 1, np.pi], [0, 0, 1], [1, 1, 1]]
POLYTOPES = {
    **{name: pv.polytope(name, 3) for name in NAMES},
    "wide": pv.polytope("sparse", 40),
    "typed": pv.Polytope.parse("|z| + |x| <= 1/3; |x| + y <= 1e-3; y >= 0"),
    "flat": pv.Polytope.parse("x, y, z >= 0; x + 2 y + 3 z = 1; x <= 0.7"),
    "vertices": pv.Polytope.from_vertices(SKEWED),
    "flat vertices": pv.Polytope.from_vertices(SKEWED[:3]),
    "polar": pv.Polytope.from_vertices(SKEWED).polar(),
}


def loaded(content):
    return pv.load_model(BytesIO(content))


@pytest.mark.parametrize("name", POLYTOPES)
def test_a_model_comes_back_as_it_was(name):
    polytope, rng = POLYTOPES[name], np.random.default_rng(0)
    mixing, (offset, scales) = rng.normal(size=(50, polytope.dim)), rng.random((2, 50))
    names = ("µg/m³", '"\n', "=1", *map(str, range(47)))
    settings = pv.Settings(nonnegative=False, noise=0.1, rounds=2, seed=None)
    model = pv.Model(polytope, mixing, offset, scales, settings, names, (-9999.0,))
    again = loaded(model_file(model))
    for field in ("mixing", "offset", "scales", "features", "codes", "settings"):
        np.testing.assert_array_equal(getattr(again, field), getattr(model, field))
    assert again.polytope.name == polytope.name
    rows = rng.normal(scale=5, size=(20, 50))
    np.testing.assert_allclose(again.transform(rows), model.transform(rows), atol=1e-9)


def test_half_of_the_rows_give_a_small_model_that_unmixes_the_others(tmp_path):
    simplex = pv.polytope("simplex", 3)
    shares = np.vstack([pv.sample(simplex, 2000, "scattered", seed) for seed in (0, 1)])
    brightness = np.random.default_rng(0).uniform(1, 9, (4000, 1))
    mixture = pv.mix(shares * brightness, 8, nonnegative=True, seed=0)
    frame = pd.DataFrame(mixture.data).add_prefix("band")
    pv.factorize(frame[:2000], simplex, normalize=True).save(tmp_path / "model")
    assert (tmp_path / "model").stat().st_size < 2000
    found = pv.load_model(tmp_path / "model").unmix(frame.iloc[2000:, ::-1])
    truth = mixture.sources[2000:] * mixture.mixing.sum(axis=0)
    order = np.corrcoef(truth.T, found.amounts.T)[:3, 3:].argmax(axis=1)
    np.testing.assert_allclose(found.amounts[:, order], truth, atol=0.05)


def test_format_1_opens_and_is_still_what_is_written():
    model = pv.load_model(STORED)
    assert json.loads(model_file(model)) == json.loads(STORED.read_text())
    rows = pd.DataFrame({"Zn": [30.5, -9999], "Cu": [10.5, 15], "Pb": [20.5, 20.5]})
    # Cu = 2 s1 + 10, Pb = s2 + 20, Zn = s1 + s2/2 + 30, and s1 <= 1.
    np.testing.assert_allclose(model.transform(rows), [[0.25, 0.5], [1, 0.5]], atol=1e-8)


@pytest.mark.parametrize(
    "content",
    [b"", b"[]", b"{}", b"\xff\xfe\x00", b"[" * 100_000, b"9" * 9999, pickle.dumps({"a": 1})],
    ids=lambda content: repr(content[:4]),
)
def test_other_files_are_refused(content):
    with pytest.raises(pv.InputError):
        loaded(content)


def test_a_file_that_is_cut_short_is_refused():
    content = STORED.read_bytes().strip()
    for length in range(len(content)):
        with pytest.raises(pv.InputError):
            loaded(content[:length])


def damaged(value):
    """Every copy of a JSON value with one part left out or replaced."""
    yield from (None, "x", "false", -1, 0, 1e999, 10**400, float("nan"), [], [[]], {}, "\ud800")
    keys = (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    )
    for key in keys:
        without = value.copy()
        del without[key]
        yield without
        for part in damaged(value[key]):
            changed = value.copy()
            changed[key] = part
            yield changed


@pytest.mark.parametrize("polytope", [None, {"name": "simplex", "dim": 2}])
def test_damage_is_refused_or_leaves_a_model_that_works(polytope):
    fields, refused = json.loads(STORED.read_text()), 0
    fields["polytope"] = polytope or {"vertices": [[0, 0], [1, 0], [0, 1]]}
    for variant in damaged(fields):
        try:
            model = loaded(json.dumps(variant).encode())
        except pv.InputError:
            refused += 1
        else:
            assert model.polytope.contains(model.transform([[11.0, 21.0, 31.0]]), 1e-6).all()
    assert refused > 400


def test_a_model_cannot_ask_for_endless_work():
    with pytest.raises(pv.LimitError):
        loaded(json.dumps(json.loads(STORED.read_text()) | {"codes": [*range(10**5)]}).encode())


def test_a_later_format_is_not_guessed_at():
    with pytest.raises(pv.InputError, match="format 2"):
        loaded(STORED.read_bytes().replace(b'"version": 1', b'"version": 2'))
