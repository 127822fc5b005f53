import bz2
import gzip
import io
import struct
import tracemalloc
import wave
import zipfile
import zlib
from contextlib import suppress

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
import rdata
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import sparse
from scipy.io import savemat

import pmfviz as pv
from pmfviz.errors import LimitError
from pmfviz.io.files import File

RANDOM = np.random.default_rng(0)
VALUES = RANDOM.random((12, 3)).round(4)
FRAME = pd.DataFrame(VALUES, columns=["a", "é", "c"])
CUBE = RANDOM.integers(1, 9000, (4, 5, 6))
ENVI_FIELDS = {
    "samples": "5",
    "lines": "4",
    "bands": "6",
    "header offset": "0",
    "data type": "2",
    "interleave": "bip",
    "file type": "ENVI Standard",
    "wavelength": "{1, 2, 3, 4, 5, 7}",
    "wavelength units": "nm",
    "band names": "{a, b, c, d, e, f}",
    "bbl": "{1, 1, 1, 1, 1, 1}",
    "data ignore value": "0",
    "reflectance scale factor": "1",
}
ODD_FIELDS = [
    *("", "0", "-1", "1", "12", "1e400", "1e-320", "nan", "x", "123456", "{", "{}", "{1}"),
    *("{0,0,0,0,0,0}", "{nan,1,1,1,1,1}", "ENVI Spectral Library"),
]


def test_every_format_gives_the_same_table_and_refuses_half_a_file(tmp_path, read):
    FRAME.to_excel(tmp_path / "t.xlsx", startrow=2, startcol=1)
    FRAME.to_parquet(tmp_path / "t.parquet")
    np.save(tmp_path / "t.npy", VALUES)
    np.save(tmp_path / "records.npy", FRAME.to_records(index=False))
    np.savez(tmp_path / "t.npz", data=VALUES, rate=250)
    savemat(tmp_path / "t.mat", {"data": VALUES, "note": "text"}, do_compression=True)
    savemat(tmp_path / "v4.mat", {"data": VALUES}, format="4")
    savemat(tmp_path / "sparse.mat", {"data": sparse.csc_array(VALUES)})
    savemat(tmp_path / "raw.mat", {"raw": np.array([[*FRAME], *VALUES], dtype=object)})
    rdata.write_rda(tmp_path / "t.RData", {"data": FRAME})
    rdata.write_rds(tmp_path / "t.rds", VALUES, compression="xz")
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(FRAME.to_csv().encode()))
    (tmp_path / "t.npy.bz2").write_bytes(bz2.compress((tmp_path / "t.npy").read_bytes()))
    with h5py.File(tmp_path / "v73.mat", "w", userblock_size=512) as root:
        root["run/data"] = VALUES.T
        root["run/loop"] = root["run"]
        root["elsewhere"] = h5py.ExternalLink("other.h5", "/")
    with h5py.File(tmp_path / "sparse73.mat", "w", userblock_size=512) as root:
        stored, group = sparse.csc_array(VALUES), root.create_group("data")
        group.attrs["MATLAB_sparse"] = 12
        group["data"], group["ir"], group["jc"] = stored.data, stored.indices, stored.indptr
    for path in sorted(tmp_path.iterdir()):
        np.testing.assert_array_equal(pv.read_table(path).values, VALUES, err_msg=path.name)
        with pytest.raises(pv.InputError):
            read(path.read_bytes()[: path.stat().st_size // 2], path.name)


def test_text_that_an_instrument_calls_xls_is_read(read):
    np.testing.assert_array_equal(read(FRAME.to_csv(sep="\t"), "t.xls").values, VALUES)


def test_a_workbook_opens_on_its_data_and_keeps_a_row_of_errors(tmp_path):
    book = openpyxl.Workbook()
    for year in range(4):
        book.active.append(["Year", 2020 + year])
    sheet = book.create_sheet("Data")
    for row in ([*FRAME], *VALUES[:5].tolist(), ["#N/A"] * 3, *VALUES[5:].tolist()):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    table = pv.read_table(tmp_path / "t.xlsx")
    np.testing.assert_array_equal(table.values, np.insert(VALUES, 5, np.nan, axis=0))
    assert (table.part, pv.table_parts(tmp_path / "t.xlsx")) == ("Data", ["Data", "Sheet"])
    assert "Not read: Sheet" in table.summary


def test_parquet_keeps_its_index_and_takes_any_column(tmp_path):
    frame = pd.DataFrame(
        {
            "when": pd.date_range("2024-03-05", periods=12, freq="7ns"),
            "count": pd.array([3, None, 1] * 4, dtype="Int64"),
            "spectrum": [*VALUES[:11], None],
            "serial": RANDOM.permutation(12) + 2**60,
            "good": pd.array([True, None] * 6, dtype="boolean"),
        },
        index=pd.Index(RANDOM.permutation(12) + 70, name="vial"),
    )
    frame.to_parquet(tmp_path / "t.parquet")
    table = pv.read_table(tmp_path / "t.parquet")
    assert table.names == ("count", "spectrum 1", "spectrum 2", "spectrum 3")
    np.testing.assert_array_equal(table.values[:11, 1:], VALUES[:11])
    assert np.isnan(table.values).sum() == 4 + 3
    assert table.labels["vial"].tolist() == [*map(str, frame.index)]
    assert table.labels["serial"].tolist() == [*map(str, frame.serial)]
    assert table.labels["when"][1].endswith(".000000007")


def test_a_struct_brings_its_axis_and_names(tmp_path):
    fields = {"data": VALUES, "nm": [400, 410, 435], "who": np.array([*"ABCDEFGHIJKL"], object)}
    savemat(tmp_path / "t.mat", {"spectra": fields, "conc": VALUES[:, :2]})
    with pytest.raises(pv.InputError, match=r"spectra\.data, conc"):
        pv.read_table(tmp_path / "t.mat")
    table = pv.read_table(tmp_path / "t.mat", part="spectra.data")
    assert (table.axis.tolist(), table.axis_name) == ([400, 410, 435], "nm")
    assert "".join(table.labels["spectra.who"]) == "ABCDEFGHIJKL"


@pytest.mark.parametrize("odd", [VALUES * 1j, np.ones((2, 2, 2, 2)), np.array([[{}, {}]] * 2)])
def test_an_unreadable_variable_is_named_and_not_passed_over(tmp_path, odd):
    np.savez(tmp_path / "t.npz", main=odd, small=VALUES, allow_pickle=True)
    with pytest.raises(pv.InputError, match=r"small\. main is .*cannot be read"):
        pv.read_table(tmp_path / "t.npz")
    assert "Not read: main" in pv.read_table(tmp_path / "t.npz", part="small").summary


def test_an_r_data_frame_keeps_its_row_names_and_factors(tmp_path):
    ids = [str(number) for number in RANDOM.permutation(12) + 500]
    frame = FRAME.assign(kind=pd.Categorical(["7", "9"] * 6), n=pd.array([None, 2] * 6, "Int32"))
    frame["good"] = pd.array([True, None] * 6, "boolean")
    rdata.write_rds(
        tmp_path / "t.rds", {"run": frame.set_axis(pd.Index(ids, object)), "rate": 250.0}
    )
    table = pv.read_table(tmp_path / "t.rds")
    assert (table.part, table.names) == ("run", ("a", "é", "c", "n"))
    assert (table.labels["column 1"].tolist(), table.labels["kind"][1]) == (ids, "9")


def test_arrays_that_are_images(tmp_path):
    path = tmp_path / "scene.mat"
    savemat(path, {"cube": CUBE, "V": CUBE.reshape(20, 6, order="F").T, "nRow": 4, "nCol": 5})
    for options in ({"part": "cube"}, {"part": "V"}, {"part": "V", "transpose": True}):
        table = pv.read_table(path, **options)
        np.testing.assert_array_equal(table.image(table.values), CUBE)
    table = pv.read_table(path, part="cube", drop=["feature 1"])
    np.testing.assert_array_equal(table.image(table.values), CUBE[:, :, 1:])
    holed = CUBE.astype(float)
    holed[1, 2], holed[3, 3, 0] = np.nan, np.nan
    np.save(tmp_path / "t.npy", np.moveaxis(holed, 2, 0))
    table = pv.read_table(tmp_path / "t.npy", transpose=True)
    np.testing.assert_array_equal(table.image(table.values), holed)
    table = pv.read_table(tmp_path / "t.npy", transpose=True, skip_incomplete=True)
    assert np.argwhere(table.pixels < 0).tolist() == [[1, 2], [3, 3]]


def test_a_transposed_matrix_loses_a_feature_by_name(tmp_path):
    np.save(tmp_path / "t.npy", VALUES.T)
    table = pv.read_table(tmp_path / "t.npy", transpose=True, drop=["feature 1"])
    assert (table.names, table.named) == (("feature 2", "feature 3"), False)
    np.testing.assert_array_equal(table.values, VALUES[:, 1:])


@pytest.mark.parametrize(
    ("interleave", "order", "dtype", "code"),
    [("bsq", (2, 0, 1), "<i2", 2), ("BIL", (0, 2, 1), ">f4", 4), ("bip", (0, 1, 2), "<f8", 5)],
)
def test_envi(tmp_path, interleave, order, dtype, code):
    cube = CUBE.copy()
    cube[0, 1], cube[2, 2, 0] = -9999, -9999
    header, data = tmp_path / "scene.hdr", tmp_path / "scene.img"
    data.write_bytes(bytes(16) + cube.transpose(order).astype(dtype).tobytes())
    header.write_text(
        f"ENVI\nsamples = 5\nlines   = 4\nbands = 6\nheader offset = 16\ndata type = {code}\n"
        f"interleave = {interleave}\nbyte order = {int(dtype[0] == '>')}\nWavelength units = nm\n"
        "wavelength = {400, 410.5,\n 420, 415, 440, 450}\nbbl = {1, 1, 0, 1, 1, 1}\n"
        "data ignore value = -9.999e3\nreflectance scale factor = 10000\n"
    )
    truth = np.delete(np.where(cube < 0, np.nan, cube / 1e4), 2, axis=2)
    uploads = [File(path.name, path.read_bytes()) for path in (data, header)]
    for source in (header, data, uploads):
        table = pv.read_table(source)
        np.testing.assert_array_equal(table.image(table.values), truth)
        assert (table.axis.tolist(), table.axis_name) == ([400, 410.5, 415, 440, 450], "nm")
        assert len(table.values) == 19
    for source, message in [
        (uploads[0], "needs its .hdr"),
        (uploads[1], "Add its data file"),
        ([File("other.img", bytes(99)), uploads[1]], "do not belong together"),
    ]:
        with pytest.raises(pv.InputError, match=message):
            pv.read_table(source)


@pytest.mark.parametrize("form", ["stack", "pages", "samples"])
def test_tiff(tmp_path, form):
    cube, path = CUBE.astype(np.uint16), tmp_path / "t.tif"
    if form == "stack":
        tifffile.imwrite(path, np.moveaxis(cube, 2, 0), photometric="minisblack")
    elif form == "pages":
        first, *rest = (Image.fromarray(page.copy()) for page in np.moveaxis(cube, 2, 0))
        first.save(path, save_all=True, append_images=rest, compression="tiff_lzw")
    else:
        tifffile.imwrite(path, cube, photometric="minisblack", planarconfig="contig")
    table = pv.read_table(path)
    np.testing.assert_array_equal(table.image(table.values), cube)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(pv.InputError, match="damaged"):
        pv.read_table(path)


def test_what_is_no_table_is_told_so(tmp_path):
    for name in ("a.png", "a.jpg", "a.pdf", "a.tif"):
        Image.new("L", (9, 9)).save(tmp_path / name)
    with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(99))
    for path in tmp_path.iterdir():
        with pytest.raises(pv.InputError, match=r"(picture|PDF|sound).*not a table"):
            pv.read_table(path)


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
    savemat(tmp_path / "t.mat", {"data": sparse.eye_array(10**5)}, do_compression=True)
    for path in tmp_path.iterdir():
        with pytest.raises(LimitError):
            pv.read_table(path)


def test_a_small_file_reserves_little_memory(tmp_path):
    FRAME.to_csv(tmp_path / "t.csv")
    pv.read_table(tmp_path / "t.csv")
    tracemalloc.start()
    pv.read_table(tmp_path / "t.csv")
    with open(tmp_path / "t.csv", "rb") as stream:
        pv.read_table(stream)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 << 20


def test_a_matlab_table_is_named_as_unreadable(tmp_path):
    def element(kind, content):
        return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)

    savemat(tmp_path / "t.mat", {"conc": VALUES})
    plain = (tmp_path / "t.mat").read_bytes()
    texts = b"".join(element(1, text) for text in (b"spectra", b"MCOS", b"table"))
    opaque = element(14, element(6, struct.pack("<II", 17, 0)) + texts + plain[128:])
    (tmp_path / "t.mat").write_bytes(plain + opaque)
    with pytest.raises(pv.InputError, match=r"conc\. spectra is a MATLAB table"):
        pv.read_table(tmp_path / "t.mat")


@settings(max_examples=400, deadline=None, derandomize=True)
@given(
    st.dictionaries(
        st.integers(128, 671), st.sampled_from([0, 1, 8, 14, 15, 143, 255]), max_size=2
    ),
    st.booleans(),
)
def test_a_damaged_matlab_file_never_ends_the_process(read, changes, packed):
    fields = {"data": VALUES[:3], "who": np.array(["a", "bb"], object), "note": "text"}
    stream = io.BytesIO()
    savemat(stream, {"run": fields | {"few": sparse.eye_array(2, format="csc")}})
    content = bytearray(stream.getvalue())
    for place, byte in changes.items():
        content[place] = byte
    if packed:
        variable = zlib.compress(content[128:])
        content[128:] = struct.pack("<II", 15, len(variable)) + variable
    try:
        assert read(bytes(content), "t.mat", part="run.data").values.size
    except pv.InputError:
        assert changes


@settings(max_examples=150, deadline=None)
@given(st.dictionaries(st.sampled_from([*ENVI_FIELDS]), st.sampled_from(ODD_FIELDS), max_size=3))
def test_any_envi_header_gives_a_cube_or_an_input_error(changes):
    header = "ENVI\n" + "".join(
        f"{key} = {text}\n" for key, text in (ENVI_FIELDS | changes).items()
    )
    files = [File("a.hdr", header.encode()), File("a.img", CUBE.astype("<i2").tobytes())]
    with suppress(pv.InputError):
        table = pv.read_table(files)
        assert np.isfinite(table.values).any()
        assert len(table.names) == table.values.shape[1]
