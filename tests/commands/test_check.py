import json

import numpy as np

import pmfviz as pv
from pmfviz.cli import main


def test_the_record_is_the_librarys_with_advice_for_the_command_line(tmp_path, capsys):
    square = pv.sample(pv.polytope("antisparse", 2), 500, "inflated", seed=0)
    data = pv.mix(square, 6, snr=40, seed=0).data
    data[3, 2] = np.nan
    np.save(tmp_path / "data.npy", data)
    assert main(["check", str(tmp_path / "data.npy"), "--json"]) == 3
    record, found = json.loads(capsys.readouterr().out), pv.diagnose(data)
    assert (record["confidence"], record["error"]) == (found.confidence, found.error.tolist())
    assert [each["rank"] for each in record["ranks"]] == [each.rank for each in found.ranks]
    advice = {each["code"]: each["advice"] for each in record["findings"]}
    assert "--polytope" in advice["rival-model"]
    assert "gaps" in advice
    assert main(["check", str(tmp_path / "data.npy"), "--polytope=antisparse"]) == 0
