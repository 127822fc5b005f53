from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat

import pmfviz as pv
from pmfviz.io.exports import factor_file

SIMPLEX = pv.polytope("simplex", 3)
RNG = np.random.default_rng(0)
DATA = pv.mix(pv.sample(SIMPLEX, 59, "scattered", 0), 5, nonnegative=True, seed=0).data
DATA *= RNG.uniform(0.5, 30, (59, 1))
AXIS = np.array([-12.5, 100.0000001, 100.0000002, 1e3 / 3, 4e5])
IDS = ["007", "1.10", "12345678901234567890", " a–b ", "µg", "-3", "", 'x,"y"\nz', "NA", "1e5"]
IDS += [f"id{row}" for row in range(49)]
TABLE = pv.Table(
    DATA,
    tuple(map(repr, AXIS.tolist())),
    pixels=np.arange(-1, 59).reshape(6, 10),
    labels={"id": np.array(IDS, dtype=object), "sum": np.arange(59) / 3},
    axis=AXIS,
    axis_name="m/z",
)


@pytest.fixture(scope="module")
def fit():
    return pv.factorize(DATA, SIMPLEX, normalize=True)


def read(fit, name, table=TABLE, **options):
    stream = BytesIO(factor_file(fit, table, name))
    if name.endswith(".csv"):
        return pd.read_csv(stream, **options)
    return np.load(stream) if name.endswith(".npz") else loadmat(stream, simplify_cells=True)


def test_the_csv_files_rebuild_the_data_as_they_are(fit):
    mixing = read(fit, "mixing.csv")
    assert [*mixing] == ["feature", "s1", "s2", "s3", "offset"]
    rebuilt = read(fit, "amounts.csv") @ mixing[["s1", "s2", "s3"]].T + mixing.offset
    np.testing.assert_allclose(rebuilt, DATA, rtol=1e-4)
    np.testing.assert_allclose(read(fit, "sources.csv").sum(axis=1), 1)
    samples = read(fit, "samples.csv")
    np.testing.assert_array_equal(samples.filter(like="amount"), read(fit, "amounts.csv"))


def test_csv_keeps_labels_and_the_axis_exactly(fit):
    assert read(fit, "samples.csv", dtype=str, keep_default_na=False).id.tolist() == IDS
    np.testing.assert_allclose(read(fit, "features.csv").axis, AXIS, rtol=1e-15)
    np.testing.assert_allclose(read(fit, "mixing.csv").feature, AXIS, rtol=1e-15)


def test_a_label_does_not_pass_for_a_result_of_its_name(fit):
    samples = read(fit, "samples.csv")
    np.testing.assert_allclose(samples["sum"], DATA.sum(axis=1), rtol=1e-4)
    np.testing.assert_allclose(samples["sum (label)"], TABLE.labels["sum"])


def test_named_components_keep_a_column_each(fit):
    mixing = pd.read_csv(BytesIO(factor_file(fit, TABLE, "mixing.csv", ["soil", "offset", "soil"])))
    np.testing.assert_allclose(mixing.iloc[:, 1:4], fit.mixing)
    np.testing.assert_allclose(mixing[["soil", "offset"]].T, [fit.mixing[:, 0], fit.offset])


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+1", "@SUM(A1)", "\t=1", "-1e3*x", "-1\n=1"])
def test_a_formula_stays_text(fit, text):
    table = replace(TABLE, names=(text, *"abcd"), labels={text: np.full(59, text, dtype=object)})
    samples = read(fit, "samples.csv", table)
    cells = {samples.columns[0], samples.iloc[0, 0], read(fit, "features.csv", table).feature[0]}
    assert cells == {"'" + text}


@pytest.mark.parametrize("name", ["factors.npz", "factors.mat"])
def test_an_archive_holds_all_that_the_table_did(fit, name):
    stored = read(fit, name)
    rebuilt = stored["amounts"] @ stored["mixing"].T + stored["offset"]
    np.testing.assert_allclose(rebuilt, DATA, rtol=1e-4)
    np.testing.assert_allclose(stored["axis"], AXIS, rtol=1e-15)
    assert stored["axis_name"] == "m/z"
    assert ["".join(cell) for cell in stored["labels"][:, 0]] == IDS
    np.testing.assert_array_equal(stored["labels"][:, 1].astype(float), TABLE.labels["sum"])
    np.testing.assert_array_equal(stored["pixels"], TABLE.pixels)
    np.testing.assert_array_equal(stored["maps"].reshape(60, 3), [[np.nan] * 3, *fit.sources])
