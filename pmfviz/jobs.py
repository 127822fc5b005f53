"""Long work with progress, a way to stop it, and caps on its time and memory."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Generic, TypeVar

import psutil

from pmfviz.errors import InputError, LimitError, Stopped
from pmfviz.workers import LARGE_GIGABYTES, Answer, Pool, Worker

Result = TypeVar("Result")

# All in seconds.
_TICK = 0.05
_QUICK = 0.15  # of processor time, for an attempt in the caller's own thread
_STOP_GRACE = 0.5  # to heed `progress`, which saves the worker and any partial result
_PAUSE_AFTER = 0.3  # with nobody attending
_ABANDON_AFTER = 3.0

_RESERVE = 500_000_000  # bytes of the machine's memory


@dataclass(frozen=True)
class Caps:
    """What one job may take, and how many run at once. docs/serving.md says how to set them."""

    seconds: float = float(os.environ.get("PMFVIZ_JOB_SECONDS", 600))
    gigabytes: float = float(os.environ.get("PMFVIZ_JOB_GIGABYTES", 4))
    jobs: int = int(os.environ.get("PMFVIZ_JOBS", 8))


CAPS = Caps()
_pool = Pool(CAPS.jobs)
_preloaded: dict[str, "Job[Any]"] = {}
_preloading = threading.Lock()


class Job(Generic[Result]):
    """Calls `task(progress=...)` in a worker process, for as long as someone attends to it.

    The task may call `progress(share, so_far)` to show an interim result. A `quick` task is first
    tried in this thread, and moves to a worker only if it turns out to be long. Say so only of a
    task whose every step between two calls of `progress` is short. A job that needs a worker first
    abandons those that it is `replacing`.
    """

    def __init__(
        self,
        task: Callable[..., Result],
        quick: bool = False,
        replacing: Sequence["Job[Any]"] = (),
        caps: Caps = CAPS,
    ) -> None:
        self.share = 0.0
        self.so_far: Any = None
        self.queued = False
        self.stopped = False
        self.abandoned = False
        self._caps = caps
        self._attendants: list[None] = []
        self._last_attended = time.monotonic()
        self._done = threading.Event()
        self._answer = _attempt(task) if quick else None
        if self._answer is None:
            threading.Thread(target=self._run, args=(task, replacing), daemon=True).start()
        else:
            self._done.set()

    @contextmanager
    def attended(self) -> Iterator[None]:
        """Outside such a block the job pauses, and after three seconds it is `abandoned`."""
        self._attendants.append(None)
        try:
            yield
        finally:
            self._last_attended = time.monotonic()
            self._attendants.pop()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job has ended."""
        with self.attended():
            return self._done.wait(seconds)

    def stop(self) -> None:
        """Ends the job within a second, whether or not its task heeds `progress`."""
        if not self._done.is_set():
            self.stopped = True

    def abandon(self) -> None:
        """Stop, with no use for a partial result."""
        if not (self._done.is_set() or self.stopped):
            self.abandoned = self.stopped = True

    @property
    def failed(self) -> bool:
        return self._answer is not None and self._answer.error is not None

    def result(self) -> Result:
        """Waits. Raises what the task raised, `LimitError` past a cap, or `Stopped`."""
        self.wait()
        assert self._answer is not None
        if self._answer.error is not None:
            raise self._answer.error.with_traceback(None)
        return self._answer.value

    def _run(self, task: Callable[..., Result], replacing: Sequence["Job[Any]"]) -> None:
        for job in replacing:
            job.abandon()
            job._done.wait()
        try:
            self.queued = True
            with _pool.lend(self._wanted) as worker:
                self.queued = False
                worker.begin(task)
                self._answer = self._watch(worker)
        except Exception as error:
            self._answer = Answer(error=error)
        self._done.set()

    def _wanted(self) -> bool:
        if self._unattended() > _ABANDON_AFTER:
            self.abandon()
        return not self.stopped

    def _unattended(self) -> float:
        return 0.0 if self._attendants else time.monotonic() - self._last_attended

    def _watch(self, worker: Worker) -> Answer:
        deadline = time.monotonic() + self._caps.seconds
        while self._wanted():
            worker.pause(self._unattended() > _PAUSE_AFTER)
            if answer := self._listen(worker):
                return answer
            self._limit_memory(worker.gigabytes())
            if time.monotonic() > deadline:
                raise _refusal(f"takes more than {self._caps.seconds:g} seconds")
        worker.ask_to_stop()
        deadline = time.monotonic() + _STOP_GRACE
        while time.monotonic() < deadline:
            if answer := self._listen(worker):
                return answer
        raise Stopped

    def _limit_memory(self, gigabytes: float) -> None:
        if gigabytes > self._caps.gigabytes:
            raise _refusal(f"needs more than {self._caps.gigabytes:g} GB of memory")
        # Several jobs within the cap can still fill a small machine, which then stalls everyone.
        if gigabytes > LARGE_GIGABYTES and psutil.virtual_memory().available < _RESERVE:
            raise LimitError("This machine is short of memory. Try later, or a smaller problem.")

    def _listen(self, worker: Worker) -> Answer | None:
        news = worker.receive(_TICK)
        if news is None or isinstance(news, Answer):
            return news
        self.share = news.share
        if news.so_far is not None:
            self.so_far = news.so_far
        return None


def preload(*modules: str) -> None:
    """Have a worker import these now, so that a later job need not wait for that."""
    with _preloading:
        if not _pool.workers and all(job.wait(0) for job in _preloaded.values()):
            _preloaded.clear()  # the workers that had them were ended
        if wanted := [name for name in modules if name not in _preloaded]:
            job = Job(lambda progress: [import_module(name).__name__ for name in wanted])
            _preloaded.update(dict.fromkeys(wanted, job))
            threading.Thread(target=job.wait, daemon=True).start()


def _attempt(task: Callable[..., Any]) -> Answer | None:
    """None if the task was cut short. A partial result counts for nothing here."""
    end, cut_short = time.thread_time() + _QUICK, False

    def progress(share: float, so_far: Any = None) -> bool:
        nonlocal cut_short
        cut_short = time.thread_time() > end
        return not cut_short

    with suppress(Stopped):
        try:
            answer = Answer(task(progress=progress))
        except InputError as error:
            answer = Answer(error=error)
        if not cut_short:
            return answer
    return None


def _refusal(excess: str) -> LimitError:
    return LimitError(
        f"This work {excess}, which is the most that one visitor may use on this server. "
        "Try a smaller problem. The library and the command line have no such cap."
    )
