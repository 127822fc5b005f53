"""Numbers as findings spell them."""

from collections.abc import Sequence

import numpy as np

_LISTED = 5
_SMALLEST_ANGLE = 0.01
_WHOLE_DEGREES = 1.5
_WHOLE_PERCENT = 0.1
_SUREST = 0.99  # the calibration cannot vouch for more


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def degrees(angle: float) -> str:
    """Rounded up, since it is a bound."""
    angle = max(angle, _SMALLEST_ANGLE)
    step = 1 if angle > _WHOLE_DEGREES else 10 ** np.floor(np.log10(angle))
    return f"{np.ceil(angle / step - 1e-9) * step:g}°"


def percent(chance: float) -> str:
    """Rounded down, so that a risky fit never shows the chance of a ready one."""
    if chance > _SUREST:
        return f"over {_SUREST:.0%}"
    return f"{int(100 * chance)}%" if chance >= 1 - _SUREST else f"under {1 - _SUREST:.0%}"


def some_of(items: Sequence[object] | np.ndarray) -> str:
    listed = ", ".join(map(str, items[:_LISTED]))
    return listed if len(items) <= _LISTED else f"{listed} and {len(items) - _LISTED:,} more"


def share(part: float) -> str:
    return f"{part:.0%}" if part >= _WHOLE_PERCENT else f"{100 * part:.2g}%"
