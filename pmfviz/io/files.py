"""A file's bytes, and the limits on their size."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from pmfviz.errors import InputError

MAX_BYTES = 1 << 30  # of a file, and of what it unpacks to
MAX_CELLS = 100_000_000


@dataclass(frozen=True)
class File:
    name: str
    content: bytes

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @property
    def text(self) -> str:
        decoded = from_bytes(self.content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
        if decoded is None:
            raise InputError(f"{self.name} is not readable text. Save it as UTF-8.")
        return str(decoded)


def open_file(source: Any, limit: int = MAX_BYTES) -> File:
    """From a path, or from a binary stream with a `name`, such as an upload."""
    try:
        if isinstance(source, File):
            file = source
        elif hasattr(source, "read"):
            content = source.getvalue() if hasattr(source, "getvalue") else source.read(limit + 1)
            content = content.encode() if isinstance(content, str) else content
            file = File(Path(str(getattr(source, "name", "the file"))).name, content)
        else:
            require_size(os.path.getsize(source), Path(source).name, limit)
            with open(source, "rb") as stream:
                file = File(Path(source).name, stream.read(limit + 1))
    except (OSError, TypeError) as error:
        raise InputError(f"Cannot open {source}: {getattr(error, 'strerror', error)}.") from None
    require_size(len(file.content), file.name, limit)
    if not file.content.strip():
        raise InputError(f"{file.name} is empty.")
    return file


def package_folder(name: str) -> Path:
    """Where an installed package lies, found without importing it."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(name)
    return Path(spec.origin).parent


def require_size(size: int, name: str, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise InputError(f"{name} takes {size >> 20:,} MB; the limit is {limit >> 20:,} MB.")


def require_cells(cells: int, name: str) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"{name} has {cells:,} cells; the limit is {MAX_CELLS:,}. Use a part.")
