import errno
import os
from itertools import count
from pathlib import Path

import pytest

import pmfviz as pv
from pmfviz.io.writing import require_writable, write_files

posix = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and named pipes")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
@pytest.mark.parametrize(
    ("owner", "step", "turn"),
    [(os, "fsync", turn) for turn in range(3)] + [(Path, "replace", turn) for turn in range(5)],
)
def test_a_failure_at_any_step_changes_nothing(tmp_path, monkeypatch, owner, step, turn, error):
    old = [tmp_path / "a", tmp_path / "b"]
    for path in old:
        path.write_text("old")
    before, calls, real = contents(tmp_path), count(), getattr(owner, step)

    def failing(*arguments):
        if next(calls) == turn:
            raise error
        return real(*arguments)

    monkeypatch.setattr(owner, step, failing)
    with pytest.raises(pv.InputError if isinstance(error, OSError) else KeyboardInterrupt):
        write_files(dict.fromkeys([old[0], tmp_path / "new" / "deep" / "c", old[1]], b"new"))
    assert contents(tmp_path) == before


@posix
def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    private, link, fresh = (tmp_path / name for name in ("private", "link", "fresh"))
    private.touch(mode=0o600)
    link.symlink_to(private)
    write_files({link: b"1", fresh: b"2"})
    assert contents(tmp_path) == {private: b"1", link: b"1", fresh: b"2"}
    assert link.is_symlink()
    assert private.stat().st_mode & 0o777 == 0o600


@posix
@pytest.mark.parametrize("name", ["folder", "file/below", "pipe", "loop", "x" * 300])
def test_what_cannot_be_written_is_refused_and_left_alone(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    os.mkfifo(tmp_path / "pipe")
    before = contents(tmp_path)
    with pytest.raises(pv.InputError):
        require_writable(tmp_path / name)
    assert contents(tmp_path) == before
