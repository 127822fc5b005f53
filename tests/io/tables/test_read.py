import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pmfviz as pv
from pmfviz.io.files import File
from pmfviz.io.tables.read import Options, attempt_reading

VALUES = (np.random.default_rng(0).standard_normal((12, 3)) * [1, 10, 3000]).round(4)
FRAME = pd.DataFrame(VALUES, [*"ABCDEFGHIJKL"], ["a", "é", "c"]).rename_axis("who")
CSV = FRAME.to_csv(lineterminator="\n")
SIGMA = FRAME.abs() / 10


def file(content, name="unc.csv"):
    return File(name, content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize(
    "content",
    [
        CSV.replace("\n", "\r\n").encode("cp1252"),
        CSV.replace("-", "−"),
        FRAME.map("{:,.4f}".format).to_csv(),
        FRAME.map("{:_.4f}".format).to_csv(sep=";").replace(".", ",").replace("_", "."),
    ],
)
def test_numbers_and_names_as_they_are_spelled(read, content):
    table = read(content)
    assert (table.values.tolist(), table.names) == (VALUES.tolist(), ("a", "é", "c"))


@pytest.mark.parametrize("name", ["δ13C", "NO₃", "Â", "Ã©", "铜", "µg/m³"])
def test_valid_utf8_is_never_read_as_anything_else(read, name):
    assert read(f"{name},b\n1.5,2\n0.5,1\n").names == (name, "b")


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"sep": " "}])
def test_a_long_file_is_read_to_the_last_bit(read, options):
    values = np.random.default_rng(0).standard_normal((3000, 3))
    values[1500, 1] = np.nan
    content = pd.DataFrame(values, columns=[*"abc"]).to_csv(na_rep="NA", **options)
    np.testing.assert_array_equal(read("A title\n" + content).values, values)


def test_a_first_decimal_comma_may_come_late(read):
    assert read("a;b\n" + "1;2\n" * 30_000 + "1;0,5\n1;2\n").values[-2, 1] == 0.5


def test_gaps_are_missing_values_and_are_counted(read):
    table = read("who,a,b\nA,,2\nB,NA,#DIV/0!\nC,#N/A,#N/A\nD,,\nE,4,nan\nF,1,5\n")
    gaps = [[1, 0], [1, 1], [1, 1], [1, 1], [0, 1], [0, 0]]
    assert (np.isnan(table.values).tolist(), table.sigma) == (gaps, None)
    assert "8 cells are missing" in table.summary


def test_values_below_a_limit_are_half_of_it(read):
    table = read("who,a,b\nLOD,0.3,0.6\nA,<0.06,2\nB,< 0.12,<LOD\nC,1,3\n")
    np.testing.assert_allclose(table.values, [[0.03, 2], [0.06, 0.3], [1, 3]])
    np.testing.assert_allclose(table.sigma, [[0.05, np.nan], [0.1, 0.5], [np.nan, np.nan]])
    table = read("a,b\n<LOD,2\n1,3\n2,1\n")
    assert (table.names, np.isnan(table.values[0, 0]), table.sigma) == (("a", "b"), True, None)


@pytest.mark.parametrize("suffix", ["csv", "npy"])
@pytest.mark.parametrize("transpose", [False, True])
def test_skipping_drops_samples_in_every_format(read, suffix, transpose):
    values, stream = np.random.default_rng(0).random((6, 4)), io.BytesIO()
    values[2, 1] = np.nan
    stored = values.T if transpose else values
    np.save(stream, stored) if suffix == "npy" else np.savetxt(stream, stored, delimiter=",")
    table = read(stream.getvalue(), f"t.{suffix}", transpose=transpose, skip_incomplete=True)
    np.testing.assert_array_equal(table.values, np.delete(values, 2, axis=0))
    assert next(iter(table.labels.values())).tolist() == [1, 2, 4, 5, 6]


def test_skipping_passes_over_text_too(read):
    table = read(CSV.replace(str(VALUES[5, 1]), "lost"), skip_incomplete=True)
    assert "".join(table.labels["who"]) == "ABCDEGHIJKL"


def test_roles_overrule_the_guesses(read):
    content = FRAME.assign(t=np.arange(12) / 2).to_csv()
    table = read(content)
    assert [(each.name, each.reason) for each in table.set_aside] == [
        ("who", "labels"),
        ("t", "a time or other axis"),
    ]
    assert read(content, keep=["t"], drop=["a"]).names == ("é", "c", "t")
    table = read(content, columns={"t": "value", 2: "label", "4": "uncertainty"})
    assert (table.names, table.labels["a"][0]) == (("é", "t"), str(VALUES[0, 0]))
    np.testing.assert_array_equal(
        table.sigma[:, 0], np.where(VALUES[:, 2] > 0, VALUES[:, 2], np.nan)
    )
    table = read(content, rows={"3-4": "ignored", "L": "ignored"})
    assert "".join(table.labels["who"]) == "ADEFGHIJK"
    assert "3-4, 13" in table.summary
    assert read(content, rows={2: "axis"}).axis.tolist() == VALUES[0].tolist()
    assert read(content, rows={2: "label"}).names[0] == str(VALUES[0, 0])
    assert len(read(CSV + "Total,1,2,3\n", rows={14: "value"}).values) == 13
    assert len(read("400,410,420,430\n" + "1,3,2,2\n" * 5, header=False).values) == 6
    assert read("5,1,3\n2,4,1\n3,3,2\n", header=True).names == ("5", "1", "3")


@pytest.mark.parametrize(
    "options",
    [
        {"drop": ["nothing"]},
        {"columns": {9: "label"}},
        {"columns": {"a": "feature"}},
        {"rows": {0: "ignored"}},
        {"rows": {"1-13": "ignored"}},
        {"drop": ["a", "é", "c"]},
        {"decimal": ";"},
        {"part": "x"},
        {"image": (5, 5)},
        {"image": 12},
    ],
)
def test_impossible_options_are_refused(read, options):
    with pytest.raises(pv.InputError):
        read(CSV, **options)


def test_names_and_labels_change_places_in_a_transposed_table(read):
    table = read(CSV, transpose=True, drop=["é"], rows={"B": "ignored"})
    assert ("".join(table.names), "".join(table.labels["sample"])) == ("ACDEFGHIJKL", "ac")


def test_samples_become_an_image_column_by_column(read):
    table = read(CSV, image=(3, 4))
    np.testing.assert_array_equal(table.image(table.values[:, 0])[:, 1], VALUES[3:6, 0])


@pytest.mark.parametrize(
    "second",
    [
        SIGMA.to_csv(),
        SIGMA.iloc[::-1, ::-1].to_csv(sep=";", decimal=","),
        SIGMA.add_suffix(" unc").to_csv(index=False),
        SIGMA.to_csv(index=False, header=False),
        SIGMA.iloc[::-1].rename_axis("Sample ID").to_csv(),
    ],
)
def test_a_second_file_gives_the_uncertainties(read, second):
    np.testing.assert_array_equal(read(CSV, sigma=file(second)).sigma, SIGMA)


def test_uncertainties_follow_what_is_left_out(read):
    table = read(CSV, sigma=file(SIGMA.to_csv()), drop=["a"], rows={2: "ignored"})
    np.testing.assert_array_equal(table.sigma, SIGMA.iloc[1:, 1:])
    table = read(CSV, sigma=file(SIGMA.to_csv(index=False)), rows={2: "ignored"})
    np.testing.assert_array_equal(table.sigma, SIGMA.iloc[1:])
    rising = SIGMA.assign(a=np.arange(1, 13))
    np.testing.assert_array_equal(read(CSV, sigma=file(rising.to_csv())).sigma, rising)
    assert read(CSV, sigma=file("a,é,c\n1,2,3\n")).sigma.tolist() == [[1, 2, 3]] * 12


def test_a_second_sheet_or_columns_beside_give_them_too(read):
    stream = io.BytesIO()
    with pd.ExcelWriter(stream) as book:
        SIGMA.to_excel(book, sheet_name="unc")
        FRAME.to_excel(book, sheet_name="con")
    table = read(stream.getvalue(), "t.xlsx", sigma_part="unc")
    np.testing.assert_allclose(table.sigma, SIGMA)
    assert table.part == "con"
    both = pd.concat([FRAME, SIGMA.add_suffix(" Error")], axis=1)
    for order in ([0, 3, 1, 4, 2, 5], [0, 1, 2, 5, 4, 3]):
        table = read(both.iloc[:, order].to_csv())
        assert (table.values.tolist(), table.sigma.tolist()) == (
            VALUES.tolist(),
            SIGMA.values.tolist(),
        )


@pytest.mark.parametrize("names", [["a error", "é error", "c error"], ["±", "±", "±"]])
def test_a_feature_that_is_left_out_takes_its_uncertainty_along(read, names):
    both = pd.concat([FRAME, SIGMA.set_axis(names, axis=1)], axis=1).iloc[:, [0, 3, 1, 4, 2, 5]]
    table = read(both.to_csv(), drop=["é"])
    assert (table.names, table.sigma.tolist()) == (("a", "c"), SIGMA.values[:, ::2].tolist())


def test_wavelengths_match_however_they_are_spelled(read):
    first = FRAME.set_axis(["400.0", "410.50", "420.0"], axis=1).to_csv()
    second = SIGMA.set_axis(["400", "410,5", "420"], axis=1).iloc[:, ::-1]
    table = read(first, header=True, sigma=file(second.to_csv(sep=";", decimal=",")))
    np.testing.assert_array_equal(table.sigma, SIGMA)


def test_limits_may_stand_in_a_column(read):
    table = read("what,LOD,s1,s2,s3\nCu,0.2,<LOD,3,4\nZn,0.6,7,<LOD,5\n", transpose=True)
    np.testing.assert_allclose(table.values, [[0.1, 7], [3, 0.3], [4, 5]])


def test_features_that_are_known_stay_values(read):
    content = FRAME.assign(a=np.arange(12)).to_csv()
    assert read(content).names == ("é", "c")
    assert read(content, features=["a", "absent"]).names == ("a", "é", "c")
    assert read(content, features=FRAME.columns).names == ("a", "é", "c")


def test_only_rows_that_run_along_a_spectrum_bring_advice_to_transpose(read):
    waves = FRAME.set_axis(400 + np.arange(12)).rename_axis("Wavelength (nm)")
    assert "transpose" in read(waves.to_csv()).summary
    assert "transpose" not in read(waves.to_csv(), transpose=True).summary
    assert "transpose" not in read(waves.rename_axis("Time").to_csv()).summary


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (SIGMA.iloc[:, :2], "no column for c"),
        (SIGMA.iloc[1:], "no row for who A"),
        (SIGMA.iloc[1:].rename_axis("other"), "12 samples, but 11 rows"),
        (SIGMA * [1, 0, 1], "sample 1, 'é' is 0"),
    ],
)
def test_uncertainties_that_do_not_fit_are_refused(read, second, message):
    with pytest.raises(pv.InputError, match=message):
        read(CSV, sigma=file(second.to_csv()))


def test_a_failed_attempt_still_shows_the_cell_at_fault():
    attempt = attempt_reading(file("a,b\n" + "1,2\n" * 300 + "3,x\n" + "1,2\n" * 300), Options())
    assert (attempt.table, attempt.preview.faults) == (None, {(302, 2)})
    assert attempt.preview.cells[[*attempt.preview.rows].index(302)] == ["3", "x"]


PIECES = [
    *'ab,,;\t "#.-<\n\n\r0',
    "1",
    "2.5",
    "1,2\n",
    "3,4,5\n",
    "1e999",
    "NA",
    "Total",
    "id",
    "t",
]


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.booleans())
def test_any_text_gives_a_table_or_an_input_error(content, transpose):
    with suppress(pv.InputError):
        table = pv.read_table(file(content), transpose=transpose)
        assert np.isfinite(table.values).any()
        assert not np.isinf(table.values).any()
        assert len(table.names) == table.values.shape[1]
