import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import joblib
import numpy as np
import psutil
import pytest

from pmfviz import jobs
from pmfviz.errors import LimitError, SolveError, Stopped
from pmfviz.jobs import Caps, Job
from pmfviz.workers import Pool


def until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never came true")


def until_gone(pid):
    with suppress(psutil.NoSuchProcess):
        until(lambda: psutil.Process(pid).status() == psutil.STATUS_ZOMBIE)


def begun(task, **options):
    """A job that has told its process's id."""
    job = Job(task, **options)
    until(lambda: job.wait(0.01) or job.so_far)
    return job


@pytest.fixture
def heedful():
    def task(progress):
        while progress(0.5, os.getpid()) is not False:
            pass
        return "partial"

    return task


@pytest.fixture
def deaf():
    def task(progress):
        progress(0.25, os.getpid())
        sum(range(10**15))  # one call, which never lets go of the interpreter's lock

    return task


def test_a_result_comes_from_another_process_that_is_used_again():
    table = np.arange(3e6).reshape(-1, 3)
    doubled, first = Job(lambda progress: (2 * table, os.getpid())).result()
    assert np.array_equal(doubled, 2 * table)
    odd = [table.T, table[::2, 1], np.empty((0, 3)), b"bytes", np.array(["a", None])]
    for back, sent in zip(Job(lambda progress: odd).result(), odd, strict=True):
        assert np.array_equal(back, sent)
    assert Job(lambda progress: os.getpid()).result() == first != os.getpid()


def test_an_error_keeps_its_kind_and_message():
    def task(progress):
        print("chatter")
        raise LimitError("too wide")

    for quick in (False, True):
        with pytest.raises(LimitError) as caught:
            Job(task, quick).result()
        assert str(caught.value) == "too wide"


def test_a_task_that_heeds_stop_gives_its_partial_result(heedful, monkeypatch):
    monkeypatch.setattr(jobs, "_STOP_GRACE", 60)
    job = begun(heedful)
    job.stop()
    assert (job.result(), job.share, job.stopped) == ("partial", 0.5, True)
    assert Job(lambda progress: (progress(0), os.getpid())).result() == (True, job.so_far)


def test_a_task_that_ignores_stop_is_ended(deaf):
    job = begun(deaf)
    job.stop()
    with pytest.raises(Stopped):
        job.result()
    assert not psutil.pid_exists(job.so_far)


def test_an_unattended_job_pauses_goes_on_and_is_at_last_abandoned(deaf, monkeypatch):
    monkeypatch.setattr(jobs, "_ABANDON_AFTER", 60)
    job = begun(deaf)
    worker = psutil.Process(job.so_far)
    until(lambda: worker.status() == psutil.STATUS_STOPPED)
    with job.attended():
        until(lambda: worker.status() == psutil.STATUS_RUNNING)
    monkeypatch.setattr(jobs, "_ABANDON_AFTER", 0.1)
    until(lambda: not worker.is_running())
    assert job.abandoned


def test_the_caps(deaf):
    with pytest.raises(LimitError, match=r"0\.2 seconds"):
        Job(deaf, caps=Caps(seconds=0.2)).result()

    def greedy(progress):
        hoard = b"x" * 700_000_000
        time.sleep(600)
        return hoard

    with pytest.raises(LimitError, match=r"0\.6 GB"):
        Job(greedy, caps=Caps(gigabytes=0.6)).result()


def test_a_crash_is_reported_and_the_next_job_runs():
    with pytest.raises(SolveError):
        Job(lambda progress: os._exit(1)).result()
    assert Job(lambda progress: 7).result() == 7


def test_quick_work_stays_here_unless_it_turns_out_long():
    def task(progress, here):
        while os.getpid() == here:
            if progress(0) is False:
                return "partial"
        return os.getpid()

    assert Job(partial(task, here=None), quick=True).result() == os.getpid()
    moved = Job(partial(task, here=os.getpid()), quick=True).result()
    assert moved not in ("partial", os.getpid())


def test_jobs_past_the_cap_wait_in_line_and_can_leave_it(heedful, monkeypatch):
    monkeypatch.setattr(jobs, "_pool", Pool(1))
    first = begun(heedful)
    with first.attended():
        second, third = Job(heedful), Job(lambda progress: "served")
        assert not third.wait(0.2)
        assert (second.queued, third.queued) == (True, True)
        second.stop()
        with pytest.raises(Stopped):
            second.result()
    first.stop()
    assert third.result() == "served"
    jobs._pool.workers[0].end()


def test_a_job_takes_over_the_warm_worker_of_one_that_it_replaces(heedful, monkeypatch):
    monkeypatch.setattr(jobs, "_STOP_GRACE", 60)
    old, done = begun(heedful), Job(lambda progress: 1, quick=True)
    with old.attended():
        assert Job(lambda progress: os.getpid(), replacing=[old, done]).result() == old.so_far
    assert (old.abandoned, done.abandoned) == (True, False)


def test_a_large_job_gives_way_when_the_machine_is_full(deaf, monkeypatch):
    monkeypatch.setattr(jobs, "LARGE_GIGABYTES", 0)
    monkeypatch.setattr(jobs, "_RESERVE", psutil.virtual_memory().total)
    with pytest.raises(LimitError, match="short of memory"):
        Job(deaf).result()


def test_a_worker_ends_with_a_server_that_is_killed():
    script = """
import os, signal
from pmfviz.jobs import Job
job = Job(lambda progress: [progress(0, os.getpid()) for _ in iter(int, 1)])
while not (job.wait(0.01) or job.so_far): pass
print(job.so_far, flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""
    until_gone(int(subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE).stdout))


def test_a_tasks_own_process_counts_and_is_ended_too():
    def task(progress):
        script = "import time; hoard = b'x' * 700_000_000; time.sleep(600)"
        child = subprocess.Popen([sys.executable, "-c", script])
        progress(0, child.pid)
        child.wait()

    job = Job(task, caps=Caps(gigabytes=0.6))
    with pytest.raises(LimitError, match="GB"):
        job.result()
    until_gone(job.so_far)


def test_a_job_that_asks_for_every_core_gets_one():
    assert Job(lambda progress: joblib.effective_n_jobs(-1)).result() == 1


def test_a_crowd_that_arrives_at_once_starts_one_worker(monkeypatch):
    monkeypatch.setattr(jobs, "_pool", Pool(8))
    monkeypatch.setattr(jobs, "_preloaded", {})
    for _ in range(25):
        jobs.preload("json")
    assert jobs._preloaded["json"].result() == ["json"]
    (worker,) = jobs._pool.workers
    worker.end()
