import io
import zipfile
from contextlib import suppress

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

import pmfviz as pv
from pmfviz.io import files
from pmfviz.io.files import File

VALUES = (np.random.default_rng(0).standard_normal((12, 3)) * [1, 10, 3000]).round(4)
FRAME = pd.DataFrame(VALUES, columns=["a", "é", "c"])
CSV = FRAME.to_csv(index=False, lineterminator="\n")


def read(content, name="table.csv", **options):
    return pv.read_table(
        File(name, content.encode() if isinstance(content, str) else content), **options
    )


SAVED = {
    "plain": CSV,
    "no header": CSV.partition("\n")[2],
    "numbers as names": "0,1,2\n" + CSV.partition("\n")[2],
    "semicolons": CSV.replace(",", ";").replace(".", ","),
    "tabs in UTF-16": CSV.replace(",", "\t").encode("utf-16"),
    "spaces": CSV.replace(",", "   "),
    "Windows": CSV.replace("\n", "\r\n").encode("cp1252"),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "title and gaps": "Run 7,,\nSamples,12,\n\n" + CSV.replace("\n", "\n,,\n"),
    "comments": "# made by hand\n" + CSV + "# the end\n",
    "units": CSV.replace("c\n", "c\nmV,mV,mV\n"),
    "trailing commas": CSV.replace("\n", ",\n"),
    "thousands": FRAME.map("{:,.4f}".format).to_csv(index=False),
    "true minus": CSV.replace("-", "−"),
    "index": FRAME.to_csv(),
    "labels and total": FRAME.set_axis(list("ABCDEFGHIJKL")).to_csv() + "Total,1,2,3\n",
    "statistics": FRAME.to_csv() + "Mean,1,2,3\nSD,1,2,3\nMax,4,5,6\n",
    "a sample named SD": FRAME.set_axis([*"ABCDEFGHIJK", "SD"]).to_csv() + "Total,1,2,3\n",
    "summary columns": FRAME.assign(Mean=VALUES.mean(1), SD=VALUES.std(1)).to_csv(),
    "shuffled ids": FRAME.assign(SampleID=np.arange(12) * 7 % 12, Batch=[1, 2] * 6).to_csv(),
    "time": FRAME.set_axis(np.arange(12) * 0.004).to_csv(header=False, float_format="%.4f"),
}


@pytest.mark.parametrize("variant", SAVED)
def test_text_as_people_save_it(variant):
    np.testing.assert_array_equal(read(SAVED[variant]).values, VALUES)


def test_columns_are_set_aside_and_taken_back():
    text = FRAME.assign(t=np.arange(12) / 2, who="x").to_csv(index=False)
    table = read(text)
    assert table.names == ("a", "é", "c")
    assert "t (a time or other axis), who (labels)" in table.summary
    assert read(text, keep=["t"], drop=["a"]).names == ("é", "c", "t")
    turned = read(text, transpose=True)
    np.testing.assert_array_equal(turned.values, VALUES.T)
    assert turned.names[:2] == ("0", "0.5")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n\n3,\n5,6\n", "row 4, column 'b' is empty"),
        ("a,b\n1,n/a\n3,4\n5,6\n", "row 2, column 'b' holds 'n/a'"),
        ("1.5,\n3.5,4.5\n5.5,6.5\n", "row 1, column 'column 2' is empty"),
        ("1.5,oops,2.5\n3.5,4.5,1\n5.5,6.5,7\n", "row 1, column 'column 2' holds 'oops'"),
        ("a,b\n1,2%\n3,4%\n5,6%\n", "holds '2%'"),
        ("a,b\n" + "1.5,<LOD\n" * 5 + "2.5,0.3\n", "holds '<LOD'"),
        ("a,b\n" + "1.5,n.d.\n" * 5 + "2.5,0.3\n" * 3, "holds 'n.d.'"),
        ("a;b\n1,234;2,345\n3,456;987\n", "ambiguous"),
        ("a,b\n", "No column of numbers"),
        ("", "empty"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(pv.InputError, match=message):
        read(text)


def test_a_total_is_set_aside_only_if_it_is_the_sum():
    assert read(FRAME.assign(Total=VALUES.sum(axis=1)).to_csv()).names == ("a", "é", "c")
    assert read(FRAME.assign(Total=VALUES[:, 0] ** 2).to_csv()).names[-1] == "Total"


def test_incomplete_rows_are_skipped_on_request():
    frame = FRAME.astype(object).set_axis(np.arange(12) / 4).assign(who=list("ABCDEFGHIJKL"))
    frame.iloc[2, 0], frame.iloc[5, 1] = None, "<0.1"
    table = read(frame.to_csv(), skip_incomplete=True)
    np.testing.assert_array_equal(table.values, np.delete(VALUES, [2, 5], axis=0))
    assert "Skipped 2 incomplete rows: 4, 7." in table.summary
    assert "".join(table.labels["who"]) == "ABDEGHIJKL"
    assert table.labels["row in the file"][:3].tolist() == [2, 3, 5]


def test_names_change_places_in_a_transposed_table():
    table = read(FRAME.set_axis(list("ABCDEFGHIJKL")).to_csv(), transpose=True)
    assert ("".join(table.names), "".join(table.labels["sample"])) == ("ABCDEFGHIJKL", "aéc")


def test_a_late_fault_is_not_passed_over():
    rows = "a,b\n" + "1.5,2.5\n" * 500
    for last in ("1.5\n", "1.5,2.5,3.5\n", "1.5,2.5,3.5,4.5\n"):
        with pytest.raises(pv.InputError, match="502"):
            read(rows + last + "1.5,2.5\n")


def test_binary_formats(tmp_path):
    FRAME.to_excel(tmp_path / "t.xlsx", startrow=2, startcol=1)
    FRAME.to_parquet(tmp_path / "t.parquet")
    np.save(tmp_path / "t.npy", VALUES)
    np.savez(tmp_path / "t.npz", data=VALUES, rate=250)
    savemat(tmp_path / "t.mat", {"data": VALUES, "note": "text"})
    with h5py.File(tmp_path / "v73.mat", "w", userblock_size=512) as root:
        root["data"] = VALUES.T
        root["elsewhere"] = h5py.ExternalLink("other.h5", "/")
    for path in sorted(tmp_path.iterdir()):
        np.testing.assert_array_equal(pv.read_table(path).values, VALUES, err_msg=path.name)
        with pytest.raises(pv.InputError):
            read(path.read_bytes()[:200], path.name)


def test_parts_and_cubes(tmp_path):
    cube, path = np.random.default_rng(0).random((4, 5, 6)), tmp_path / "scene.mat"
    savemat(path, {"cube": cube, "V": cube.reshape(20, 6, order="F").T, "nRow": 4, "nCol": 5})
    with pytest.raises(pv.InputError, match="cube, V"):
        pv.read_table(path)
    for options in ({"part": "cube"}, {"part": "V"}, {"part": "V", "transpose": True}):
        table = pv.read_table(path, **options)
        np.testing.assert_array_equal(table.values[table.pixels], cube)
    table = pv.read_table(path, part="cube", drop=["feature 1"])
    np.testing.assert_array_equal(table.values[table.pixels], cube[:, :, 1:])


def test_pickles_are_not_opened(tmp_path):
    np.save(tmp_path / "t.npy", np.array([[{}, {}], [{}, {}]]), allow_pickle=True)
    with pytest.raises(pv.InputError, match="plain numbers"):
        pv.read_table(tmp_path / "t.npy")


def test_sizes_are_refused_before_unpacking(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**9, 50)}
    )
    with zipfile.ZipFile(tmp_path / "t.npz", "w") as archive:
        archive.writestr("data.npy", header.getvalue())
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "t.xlsx")
    for name in ("t.npz", "t.xlsx"):
        with pytest.raises(pv.InputError, match=f"limit is {files.MAX_CELLS:,}"):
            pv.read_table(tmp_path / name)


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*'ab,;\t "#.-\n\n0', "1", "2.5", "1,2\n", "1e999"]), max_size=25).map(
        "".join
    )
)
def test_any_text_gives_finite_numbers_or_an_input_error(text):
    with suppress(pv.InputError):
        assert np.isfinite(read(text).values).all()
