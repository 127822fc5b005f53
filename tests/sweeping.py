"""Work a page's controls at random, with a liking for their extremes."""

import numpy as np
from streamlit.runtime.state.common import TESTING_KEY

ODD_TEXTS = [
    "",
    "x <= 1",
    "0 <= x <= 1",
    "x = y; |x| <= 1",
    "x + y = 1; x, y >= 0",
    "|x| <= 1e-6; |y| <= 1e3",
]


def shows_something(figure):
    """Some trace has a finite point, and every range is finite and not empty."""
    layout = figure["layout"].get("scene", figure["layout"])
    ranges = [
        axis["range"] for axis in layout.values() if isinstance(axis, dict) and "range" in axis
    ]
    values = [trace[name] for trace in figure["data"] for name in "xyz" if name in trace]
    numbers = [np.array(each, dtype=float) for each in values if np.array(each).dtype.kind != "U"]
    return any(np.isfinite(each).any() for each in numbers) and all(
        np.isfinite([low, high]).all() and low != high for low, high in ranges
    )


def touch_a_control(app, rng, largest):
    """Change one widget, and say how. `largest` gives the highest number for a label."""
    kinds = ("button", "selectbox", "number_input", "slider", "select_slider", "toggle")
    kinds += ("radio", "multiselect", "text_area", "button_group")
    widgets = [widget for kind in kinds for widget in app.get(kind) if not widget.disabled]
    widget = widgets[rng.integers(len(widgets))]

    def one_of(options):
        return options[rng.choice([0, -1, *rng.integers(len(options), size=3)])]

    if widget.type == "button":
        widget.click()
        return widget.type, widget.label
    if widget.type == "toggle":
        value = not widget.value
    elif widget.type == "text_area":
        value = one_of(ODD_TEXTS)
    elif widget.type == "multiselect":
        value = [option for option in widget.options if rng.random() < 0.5]
    elif widget.type in ("number_input", "slider"):
        low, high = widget.min, min(widget.max, largest(widget.label))
        value = type(widget.value)(one_of([low, min(high, low + 1), (low + high) / 2, high]))
    else:
        value = one_of(widget.options)
    if hasattr(widget, "format_func"):
        # AppTest knows only the options as shown, and would format them a second time.
        app.session_state[TESTING_KEY][widget.id] = str
    widget.set_value(value)
    return widget.type, widget.label, value
