"""The processes that run jobs, and the pool that keeps them warm.

A thread could be neither ended nor measured, and would hold the interpreter's lock against every
other visitor. multiprocessing is of no use here: its children run the parent's main script again,
which under Streamlit is a page.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import IO, Any

import cloudpickle
import psutil

from pmfviz.errors import SolveError, Stopped

_REPORT_EVERY = 0.1  # seconds
_LONG_JOB = 1.0  # seconds, after which nobody should wait for a job's worker to come free
_MOST_IDLE_GIGABYTES = 1.0  # a worker that stays larger after its job is not kept
_STOP = b""


@dataclass(frozen=True)
class Report:
    share: float
    so_far: Any = None


@dataclass(frozen=True)
class Answer:
    value: Any = None
    error: Exception | None = None


class Worker:
    """A process of low priority that runs one task at a time, and ends when this one does."""

    def __init__(self) -> None:
        self.busy = False
        self._paused = False
        self._process = psutil.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            # In a group of its own it misses Ctrl-C, and is hung up on if orphaned while paused.
            process_group=0,
        )
        self._process.nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
        self._news: SimpleQueue[bytes | None] = SimpleQueue()
        self._orders: SimpleQueue[bytes | None] = SimpleQueue()
        # Pipes block, and a job must stay stoppable while its worker starts or a table travels.
        threading.Thread(target=self._read, daemon=True).start()
        threading.Thread(target=self._write, daemon=True).start()

    def begin(self, task: Callable[..., Any]) -> None:
        self._orders.put(cloudpickle.dumps(task))
        self.busy = True

    def receive(self, seconds: float) -> Report | Answer | None:
        try:
            message = self._news.get(timeout=seconds)
        except Empty:
            return None
        if message is None:
            raise SolveError("The work ended abruptly. The machine may have run out of memory.")
        news = pickle.loads(message)
        self.busy = not isinstance(news, Answer)
        return news

    def pause(self, paused: bool) -> None:
        if paused != self._paused:
            self._paused = paused
            with suppress(psutil.NoSuchProcess):
                (self._process.suspend if paused else self._process.resume)()

    def ask_to_stop(self) -> None:
        self._orders.put(_STOP)
        self.pause(False)

    def gigabytes(self) -> float:
        with suppress(psutil.NoSuchProcess):
            return self._process.memory_info().rss / 1e9
        return 0.0

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def end(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
        self._orders.put(None)
        self._process.wait()

    def _read(self) -> None:
        with self._process.stdout as pipe:
            for message in _messages(pipe):
                self._news.put(message)
        self._news.put(None)

    def _write(self) -> None:
        with suppress(OSError), self._process.stdin as pipe:
            while (order := self._orders.get()) is not None:
                _send(pipe, order)
                del order  # it may hold a large table


class Pool:
    """Lends up to `size` workers, first come first served."""

    def __init__(self, size: int) -> None:
        self.workers: list[Worker] = []
        self._size = size
        self._lent: dict[Worker, float] = {}
        self._line: deque[object] = deque()
        self._changed = threading.Condition()

    @contextmanager
    def lend(self, wanted: Callable[[], bool]) -> Iterator[Worker]:
        """Raises `Stopped` if `wanted` turns false in the line. Ends a worker that is left busy."""
        worker = self._take(wanted)
        try:
            yield worker
        finally:
            if worker.busy or worker.gigabytes() > _MOST_IDLE_GIGABYTES:
                worker.end()
            worker.pause(False)
            with self._changed:
                del self._lent[worker]
                self.workers = [each for each in self.workers if each.alive]
                self._changed.notify_all()

    def _take(self, wanted: Callable[[], bool]) -> Worker:
        ticket = object()
        with self._changed:
            self._line.append(ticket)
            try:
                while wanted():
                    if self._line[0] is ticket and (worker := self._free_worker()):
                        self._lent[worker] = time.monotonic()
                        return worker
                    self._changed.wait(_REPORT_EVERY)
                raise Stopped
            finally:
                self._line.remove(ticket)
                self._changed.notify_all()

    def _free_worker(self) -> Worker | None:
        """The oldest, which has imported the most. A burst of short jobs starts no crowd."""
        for worker in self.workers:
            if worker not in self._lent and worker.alive:
                return worker
        soon_free = sum(time.monotonic() - since < _LONG_JOB for since in self._lent.values())
        if len(self._lent) >= self._size or soon_free >= (os.cpu_count() or 1):
            return None
        self.workers.append(Worker())
        return self.workers[-1]


def serve() -> None:
    """A worker's whole life."""
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a solver prints must not end up among the messages
    tasks: SimpleQueue[tuple[bytes, threading.Event]] = SimpleQueue()

    def listen() -> None:
        stop = threading.Event()
        for order in _messages(sys.stdin.buffer):
            if order == _STOP:
                stop.set()
            else:
                stop = threading.Event()
                tasks.put((order, stop))
            del order
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            _send(pipe, _perform(*tasks.get(), pipe))
    os._exit(0)


def _perform(order: bytes, stop: threading.Event, pipe: IO[bytes]) -> bytes:
    next_report, unsent = 0.0, None

    def progress(share: float, so_far: Any = None) -> bool:
        nonlocal next_report, unsent
        unsent = unsent if so_far is None else so_far
        if time.monotonic() >= next_report:
            _send(pipe, cloudpickle.dumps(Report(float(share), unsent)))
            next_report, unsent = time.monotonic() + _REPORT_EVERY, None
        return not stop.is_set()

    try:
        return cloudpickle.dumps(Answer(pickle.loads(order)(progress=progress)))
    except Exception as error:
        if not isinstance(error, Stopped):
            error.add_note(f"In the worker:\n{traceback.format_exc()}")
        return cloudpickle.dumps(Answer(error=error))


def _send(pipe: IO[bytes], message: bytes) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _messages(pipe: IO[bytes]) -> Iterator[bytes]:
    with suppress(EOFError, pickle.UnpicklingError):  # the other side is gone
        while True:
            yield pickle.load(pipe)
