"""How a long call tells its caller how far it is, and how the caller stops it."""

from collections.abc import Callable

from pmfviz.errors import Stopped

# Called with the share of the work that is done. Returning False asks to stop.
Progress = Callable[[float], object]


def report(progress: Progress | None, done: float) -> None:
    """Raises `Stopped` if the caller asks for that."""
    if progress is not None and progress(float(done)) is False:
        raise Stopped


def portion(progress: Progress | None, start: float, end: float) -> Progress | None:
    """The `progress` of a step that takes the whole from `start` to `end`."""
    if progress is None:
        return None
    return lambda done: progress(float(start + (end - start) * done))
