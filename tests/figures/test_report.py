import json
import re

import numpy as np
import pytest

import pmfviz as pv
from pmfviz.figures.board.linked import Board
from pmfviz.figures.board.subject import Look, Subject
from pmfviz.figures.evidence import evidence_figures
from pmfviz.figures.export import to_json
from pmfviz.figures.report import diagnosis_report
from pmfviz.io.tables.table import Table


@pytest.mark.parametrize(("snr", "shown"), [(30, 7), (None, 8)])
def test_the_spectrum_shows_zeros_only_if_there_is_no_noise(snr, shown):
    data = pv.mix(pv.sample(pv.polytope("sparse", 3), 200, seed=0), 7, snr=snr, seed=0).data
    found = pv.diagnose(np.column_stack([data, -data.sum(axis=1)]), 3, "sparse")
    assert sum(len(trace["y"]) for trace in evidence_figures(found)[0]["data"]) == shown


def test_the_report_holds_the_boards_figures_and_no_markup_of_the_users():
    data = pv.mix(pv.sample(pv.polytope("simplex", 3), 200, seed=0), 5, snr=40, seed=0).data
    table, found = Table(data, tuple("<i>" + name for name in "abcde")), pv.diagnose(data, 3)
    page = diagnosis_report(found, table, "<img>.csv", {"part": "<hr>"})
    held = json.loads(re.search(r"const figures = (.*), config = ", page)[1])
    rows = Board(Subject(table, found.model.fit, found)).figures(Look.plain(3)).values()
    assert held[:3] == json.loads(to_json([figure for row in rows for figure in row]))
    assert not re.search("<(img|hr|i)>", page.partition("<script>")[0] + json.dumps(held))
