"""Progress and time limits for work that has no argument to pass them in.

A polytope lists its vertices or finds its MVIE when a property is first read, deep inside some
other call. That call is `watching`, and every long loop below it passes a `checkpoint`.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf

from pmfviz.errors import Stopped
from pmfviz.progress import Progress

_REPORT_EVERY = 0.1  # seconds


class Watch:
    """One call's `progress` and deadline. The call sets `done` as it gets on."""

    def __init__(self, progress: Progress | None, seconds: float, outer: "Watch | None") -> None:
        self.done = 0.0
        self.start = self._reported = time.monotonic()
        self._progress, self._seconds, self._outer = progress, seconds, outer
        self._stopped = False

    def advance(self, done: float) -> None:
        """The `progress` of a step that is all of this call's work."""
        self.done = done

    def check(self) -> None:
        """Raises `Stopped` from the moment that this call, or one around it, is to end."""
        if self._outer is not None:
            self._outer.check()
        now = time.monotonic()
        if self._progress and not self._stopped and now - self._reported > _REPORT_EVERY:
            self._reported = now
            self._stopped = self._progress(min(1.0, max(0.0, self.done))) is False
        if self._stopped or now - self.start > self._seconds:
            raise Stopped


_current: ContextVar[Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watching(progress: Progress | None, seconds: float = inf) -> Iterator[Watch]:
    """In this block, geometry calls `progress`, and raises `Stopped` on False or when late."""
    watch = Watch(progress, seconds, _current.get())
    token = _current.set(watch)
    try:
        yield watch
    finally:
        _current.reset(token)


def checkpoint() -> None:
    if (watch := _current.get()) is not None:
        watch.check()
