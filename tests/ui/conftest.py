import pytest
from sweeping import shows_something

from pmfviz.ui.common import live_chart


@pytest.fixture(autouse=True)
def figures(monkeypatch):
    """Every figure that a page has drawn. None may be empty."""
    drawn, to_json = [], live_chart.to_json

    def watched(content):
        drawn.extend(content["figures"])
        return to_json(content)

    monkeypatch.setattr(live_chart, "to_json", watched)
    yield drawn
    assert not [figure["layout"]["title"] for figure in drawn if not shows_something(figure)]
