"""The pages without a browser. A traceback, an unexpected error or a missing button fails."""

from streamlit.testing.v1 import AppTest
from truths import ROOT

from pmfviz.ui.explore.scene_store import SceneStore


def visit(name, scene=None, **state):
    """The page as it comes, unjudged, with this scene on Explore and this session state."""
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=300)
    if scene:
        state["store:explore"] = SceneStore("explore", scene)
    for key, value in state.items():
        app.session_state[key] = value
    app.run()
    return app if name == "explore" else app.switch_page(f"pages/{name}.py").run()


def open_page(name, scene=None, **state):
    return sound(visit(name, scene, **state))


def sound(app):
    """The page has a finding, and no error."""
    assert not errors(app)
    assert app.success or app.warning or app.info
    return app


def errors(app):
    """The page's error messages, as a reader sees them."""
    assert not app.exception, (app.exception[0].message, app.exception[0].stack_trace)
    return [as_read(each.value) for each in app.error]


def finding(app):
    """The words of the page's one headline."""
    (box,) = [*app.success, *app.warning, *app.info]
    return as_read(box.value)


def as_read(markdown):
    return markdown.replace("\\", "").replace("\u2060", "").replace("**", "")


def button(app, label):
    found = [each for each in app.button if each.label == label]
    assert len(found) == 1, f"{label!r} among {[each.label for each in app.button]}"
    return found[0]


def press(app, label):
    assert not button(app, label).disabled, f"{label!r} is disabled"
    return sound(button(app, label).click().run())
