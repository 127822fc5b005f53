import re

import plotly.graph_objects as go
import pytest
from truths import ROOT

EXAMPLES = {
    path.name: blocks
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (blocks := re.findall(r"```python\n(.*?)```", path.read_text(encoding="utf-8"), re.S))
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_print_what_their_comments_say(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(go.Figure, "show", lambda figure: None)
    code = "\n".join(EXAMPLES[name])
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^print\(.*\)  # (.*)$", code, re.M)
