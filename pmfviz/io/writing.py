"""Write a set of files whole, or leave everything as it was."""

import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pmfviz.errors import InputError


def require_writable(path: Path) -> None:
    """Refuse a path that `write_files` could not write. Nothing is left on the disk."""
    with _explained(path):
        target = Path(os.path.realpath(path))
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(target.stat().st_mode):
                raise InputError(f"Cannot write {path}: it is a folder or a device, not a file.")
            os.close(os.open(target, os.O_WRONLY))  # a rename would pass over a write protection
        tempfile.TemporaryFile(dir=next(filter(Path.exists, target.parents))).close()


def write_files(files: Mapping[Path, bytes]) -> None:
    """Create or replace all of the files, and their folders; after an error, none has changed.

    Each is first written under a hidden name beside its target, and renamed once all are on the
    disk. A file that is replaced keeps its permissions, and a symbolic link is followed.
    """
    for path in files:
        require_writable(path)
    targets = {path: Path(os.path.realpath(path)) for path in files}
    with ExitStack() as undo:
        drafts, backups = {}, []
        for path, target in targets.items():
            with _explained(path):
                drafts[path] = _draft(target, files[path], undo)
        for path, target in targets.items():
            with _explained(path):
                # A lone rename is atomic. Among several, a later one may fail.
                if target.exists() and len(targets) > 1:
                    backups.append(target.replace(_hidden_beside(target)))
                    undo.callback(_attempt, backups[-1].replace, target)
                elif not target.exists():
                    undo.callback(_attempt, target.unlink)
                drafts[path].replace(target)
        undo.pop_all()
    for backup in backups:
        _attempt(backup.unlink)


def _draft(target: Path, content: bytes, undo: ExitStack) -> Path:
    for folder in reversed(target.parents):
        if not folder.exists():
            folder.mkdir(exist_ok=True)
            undo.callback(_attempt, folder.rmdir)
    draft = _hidden_beside(target)
    undo.callback(_attempt, draft.unlink)
    with draft.open("xb") as stream:
        if target.exists():
            shutil.copymode(target, draft)
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())  # a full disk may show only here
    return draft


def _hidden_beside(target: Path) -> Path:
    return target.with_name(f".pmfviz-{secrets.token_hex(8)}")


def _attempt(action: Callable[..., object], *arguments: Path) -> None:
    """Tidying up must not hide the error that called for it."""
    with suppress(OSError):
        action(*arguments)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
