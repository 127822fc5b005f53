from argparse import ArgumentError, ArgumentParser

import numpy as np
import pytest

from pmfviz.commands import reading


def parse(*words):
    parser = ArgumentParser(exit_on_error=False)
    reading.add_arguments(parser)
    return parser.parse_args(words)


def test_the_flags_reach_the_table_and_come_back_as_words(tmp_path):
    data, second = tmp_path / "con.csv", tmp_path / "unc.csv"
    data.write_text("a,b,x=y,c\n1,2,3,4\n9,9,9,9\n4,NA,6,5\n")
    second.write_text("a,b\n0.5,0.25\n")
    flags = ["--column", "x=y=label", "--row=3=ignored", "--drop=c", "--image=1x2", "--no-header"]
    options = parse(str(data), f"--sigma={second}", *flags)
    table = reading.read(options)
    np.testing.assert_array_equal(table.image(table.values), [[[1, 2], [4, np.nan]]])
    assert (table.sigma[1].tolist(), table.labels["x=y"].tolist()) == ([0.5, 0.25], ["3", "6"])
    assert reading.record(table)["missing"] == 1
    assert parse(*reading.words(options)) == options
    assert reading.words(parse("plain.csv")) == ["plain.csv"]


@pytest.mark.parametrize("flag", ["--column=label", "--image=12"])
def test_malformed_flags_are_refused(flag):
    with pytest.raises(ArgumentError):
        parse("plain.csv", flag)
