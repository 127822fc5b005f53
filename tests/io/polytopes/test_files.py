import os
import shutil
import subprocess
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from truths import MIXED, same_rows

import pmfviz as pv
from pmfviz.io.files import File
from pmfviz.io.polytopes.files import FORMATS, format_polytope

TRIANGLE = [[0, 0], [1, 0], [0, 0.5]]
WRITTEN = {
    "t.ine": "title\n* remark\nbegin\n3 3 rational\n0 1 0\n0 0 1\n1/2 -1/2\n-1\nend\n",
    "lrs.ine": "nonnegative\nbegin\n***** 3 rational\n1 -1 -2\nend\n*Totals",
    "t.ext": "V-representation\r\nbegin\r\n4 3 real\r\n1 0 0\r\n1 1 0\r\n2 0 1\r\n1 .1 .1\r\nend",
    "vertices.csv": "x;y\n0;0\n1;0\n0;0,5\n",
    "bare.csv": "0,0\n1,0\n0,1/2\n",
    "halfspaces.csv": "a1,a2,b\n-1,0,0\n0,-1,0\n1,2,1\n",
    "t.json": '\ufeff{"vertices": [[0, 0], [1, 0], [0, 0.5]]}',
    "t.txt": "x, y ≥ 0\nx + 2y ≤ 1",
}


def read(name, text):
    return pv.read_polytope(File(name, text.encode()))


@pytest.mark.parametrize("name", WRITTEN)
def test_one_triangle_in_each_format(name):
    assert same_rows(read(name, WRITTEN[name]).vertices, TRIANGLE)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    "polytope", [pv.Polytope.parse(MIXED), pv.polytope("simplex", 3)], ids=repr
)
def test_written_files_read_back(polytope, suffix, tmp_path):
    pv.write_polytope(polytope, tmp_path / f"p{suffix}")
    assert same_rows(pv.read_polytope(tmp_path / f"p{suffix}").vertices, polytope.vertices)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "t.ext",
            "V-representation\nbegin\n2 3 real\n1 0 0\n0 0 1\nend",
            r"unbounded along \(0, 1\)",
        ),
        ("t.ine", "begin\n3 3 real\n1 0 0\nend", "announces"),
        ("t.csv", "-1,0,0\n0,-1,0\n1,2,1\n", "vertices or halfspaces"),
        ("t.json", "[1, 2]", "needs"),
    ],
)
def test_faults_are_named(name, text, message):
    with pytest.raises(pv.InputError, match=message):
        read(name, text)


@settings(max_examples=500)
@given(
    st.sampled_from(FORMATS),
    st.lists(
        st.tuples(
            st.integers(0, 400), st.integers(0, 4), st.text('0123456789-./e ,\n"[]x', max_size=4)
        ),
        max_size=3,
    ),
)
def test_damaged_files_give_a_polytope_or_an_input_error(suffix, edits):
    text = format_polytope(pv.polytope("simplex", 3), suffix)
    for place, length, new in edits:
        place %= len(text) + 1
        text = text[:place] + new + text[place + length :]
    with suppress(pv.InputError):
        assert np.isfinite(read(f"p{suffix}", text).vertices).all()


def test_numbered_columns_go_by_their_names_and_a_bound_cannot_be_missing(tmp_path):
    path = tmp_path / "box.csv"
    for text in ("b,a2,a1\n1,0,1\n0,0,-1\n3,1,0\n0,-1,0\n", "y,x\n0,0\n3,0\n0,1\n3,1\n"):
        path.write_text(text)
        assert same_rows(pv.read_polytope(path).vertices, [[0, 0], [1, 0], [0, 3], [1, 3]])
    for heading, message in (("a1,a2,b", "'b' is empty"), ("a1,a2", "column named b")):
        path.write_text(heading + "\n1,0\n-1,0\n0,1\n0,-1\n")
        with pytest.raises(pv.InputError, match=message):
            pv.read_polytope(path)


def test_without_a_representation_line_the_rows_are_halfspaces():
    assert same_rows(
        read("t.ext", "begin\n3 3 real\n0 1 0\n0 0 1\n1 -1 -2\nend").vertices, TRIANGLE
    )


@pytest.mark.skipif(not (shutil.which("lrs") or os.environ.get("CI")), reason="needs lrs")
@pytest.mark.parametrize("suffix", [".ine", ".ext"])
@pytest.mark.parametrize(
    "text",
    [
        MIXED,
        "s1, s2, s3 >= 0; s1 + s2 + 3 s3 = 1",
        "|y| <= sqrt(3)/2; |x| + |y|/sqrt(3) <= 1",
        "|x| <= 1e-7; 1e5 <= y <= 100000.123; |x/3 + z| <= 1/7",
    ],
)
def test_lrs_converts_our_files_to_the_same_polytope(text, suffix, tmp_path):
    polytope, path = pv.Polytope.parse(text), tmp_path / f"p{suffix}"
    pv.write_polytope(polytope, path)
    answer = subprocess.run(["lrs", path], capture_output=True, text=True, check=True).stdout
    converted = read("answer.txt", answer)
    assert converted.given_by_vertices == (suffix == ".ine")
    assert same_rows(converted.vertices, polytope.vertices)


@pytest.mark.parametrize(
    "text",
    [
        "My triangle\n\na1,a2,b,\n-1,0,0,\n0,-1,0,\n\nsqrt(2),sqrt(8),sqrt(2),\nThe end\n",
        "# saved by NumPy\n# a1 a2 b\n-1 0 0\n0 -1 0\n1 2 1\n",
        ",0,1\n0,0,0\n1,1,0\n2,0,0.5\n",
        '"x" "y"\n"1" 0 0\n"2" 1 0\n"3" 0 0.5\n',
        "name;a1;a2;;b\nleft;-1;0;<=;0\nfloor;0;-1;<=;0\nroof;0,5;1;<=;1/2\n",
    ],
)
def test_tables_as_people_save_them(text):
    assert same_rows(read("t.csv", text).vertices, TRIANGLE)


@pytest.mark.parametrize(
    "row", ["about 1,2,1", "one,two,three", "1,,1", "1-2,2,1", "(1),2,1", "#DIV/0!,2,1"]
)
def test_no_row_of_a_table_is_passed_over(row):
    with pytest.raises(pv.InputError, match="row 2"):
        read("t.csv", f"a1,a2,b\n{row}\n-1,0,0\n0,-1,0\n1,1,5\n")


def test_a_row_of_totals_is_no_vertex():
    with pytest.raises(pv.InputError, match="Row 5"):
        read("t.csv", "name,x,y\nA,0,0\nB,1,0\nC,0,1\nTotal,1,1\n")
