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
import numpy as np
import psutil

from pmfviz.errors import LimitError, SolveError, Stopped

_REPORT_EVERY = 0.1  # seconds
_CENSUS_EVERY = 1.0  # seconds; finding a worker's children means reading every process's entry
_ONE_CORE = {"OMP_NUM_THREADS": "1", "LOKY_MAX_CPU_COUNT": "1"}  # BLAS and torch; joblib
_NICENESS = 10  # a tenth of the weight of the server; at the lowest, any busy program starves a job
_LONG_JOB = 1.0  # seconds, after which nobody should wait for a job's worker to come free
LARGE_GIGABYTES = 1.0  # a worker that stays larger after its job is not kept

# A pickle, then the memory of the arrays in it. That travels uncopied, with the interpreter free.
Message = list[Any]
_STOP: Message = []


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
            env=_ONE_CORE | os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            # In a group of its own it misses Ctrl-C, and is hung up on if orphaned while paused.
            process_group=0,
        )
        self._process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", _NICENESS))
        self._members: list[psutil.Process] = [self._process]
        self._next_census = time.monotonic() + _CENSUS_EVERY
        self._news: SimpleQueue[Message | None] = SimpleQueue()
        self._orders: SimpleQueue[Message | None] = SimpleQueue()
        # Pipes block, and a job must stay stoppable while its worker starts or a table travels.
        threading.Thread(target=self._read, daemon=True).start()
        threading.Thread(target=self._write, daemon=True).start()

    def begin(self, task: Callable[..., Any]) -> None:
        self._orders.put(_pack(task))
        self.busy = True

    def receive(self, seconds: float) -> Report | Answer | None:
        try:
            message = self._news.get(timeout=seconds)
        except Empty:
            return None
        if message is None:
            raise SolveError("The work ended abruptly. The machine may have run out of memory.")
        news = _unpack(message)
        self.busy = not isinstance(news, Answer)
        return news

    def pause(self, paused: bool) -> None:
        if paused != self._paused:
            self._paused = paused
            _each(
                _family(self._process), psutil.Process.suspend if paused else psutil.Process.resume
            )

    def ask_to_stop(self) -> None:
        self._orders.put(_STOP)
        self.pause(False)

    def gigabytes(self) -> float:
        if time.monotonic() > self._next_census:
            self._members = _family(self._process)
            self._next_census = time.monotonic() + _CENSUS_EVERY
        return sum(_each(self._members, lambda member: member.memory_info().rss)) / 1e9

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def end(self) -> None:
        _each(_family(self._process), psutil.Process.kill)
        self._orders.put(None)
        self._process.wait()

    def _read(self) -> None:
        with self._process.stdout as pipe:
            for message in _messages(pipe):
                self._news.put(message)
                del message  # it may hold a large table
        self._news.put(None)

    def _write(self) -> None:
        with suppress(OSError), self._process.stdin as pipe:
            while (order := self._orders.get()) is not None:
                _send(pipe, order)
                del order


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
            if worker.busy or worker.gigabytes() > LARGE_GIGABYTES:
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
    tasks: SimpleQueue[tuple[Message, threading.Event]] = SimpleQueue()

    def listen() -> None:
        stop = threading.Event()
        for order in _messages(sys.stdin.buffer):
            if not order:
                stop.set()
            else:
                stop = threading.Event()
                tasks.put((order, stop))
            del order
        _leave()

    threading.Thread(target=listen, daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            _send(pipe, _perform(*tasks.get(), pipe))
    _leave()


def _leave() -> None:
    _each(psutil.Process().children(recursive=True), psutil.Process.kill)
    os._exit(0)


def _family(process: psutil.Process) -> list[psutil.Process]:
    """A task may start processes of its own, as a large hull does."""
    with suppress(psutil.NoSuchProcess):
        return [process, *process.children(recursive=True)]
    return []


def _each(processes: list[psutil.Process], action: Callable[[psutil.Process], Any]) -> list[Any]:
    """The results for those that are still there."""
    results = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            results.append(action(process))
    return results


def _perform(order: Message, stop: threading.Event, pipe: IO[bytes]) -> Message:
    next_report, unsent, sending = 0.0, None, threading.Lock()

    def progress(share: float, so_far: Any = None) -> bool:
        nonlocal next_report, unsent
        unsent = unsent if so_far is None else so_far
        with sending:  # a task may report from several threads
            if time.monotonic() >= next_report:
                _send(pipe, _pack(Report(float(share), unsent)))
                next_report, unsent = time.monotonic() + _REPORT_EVERY, None
        return not stop.is_set()

    try:
        return _pack(Answer(_unpack(order)(progress=progress)))
    except MemoryError:
        return _pack(Answer(error=LimitError("This work needs more memory than the machine has.")))
    except Exception as error:
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        return _pack(Answer(error=error))


def _pack(value: Any) -> Message:
    arrays: list[pickle.PickleBuffer] = []
    head = cloudpickle.dumps(value, protocol=5, buffer_callback=arrays.append)
    return [head, *(array.raw() for array in arrays)]


def _unpack(message: Message) -> Any:
    """Takes the pickle out of the message, since it may hold a whole file."""
    return pickle.loads(message.pop(0), buffers=message)


def _send(pipe: IO[bytes], message: Message) -> None:
    pickle.dump([len(part) for part in message], pipe)
    pipe.writelines(message)
    pipe.flush()


def _messages(pipe: Any) -> Iterator[Message]:
    """Until the other side is gone."""

    def read(size: int) -> Any:
        part = np.empty(size, dtype=np.uint8)
        if pipe.readinto(part) < size:
            raise EOFError
        return part

    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield [read(size) for size in pickle.load(pipe)]
