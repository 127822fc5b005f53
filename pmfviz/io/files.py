"""A file's bytes, and the limits on their size."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO

from pmfviz.errors import InputError, LimitError

MAX_BYTES = 1 << 30  # of a file, and of what it unpacks to
MAX_CELLS = 100_000_000
_PIECE = 1 << 20


@dataclass(frozen=True)
class File:
    name: str
    content: bytes

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @property
    def text(self) -> str:
        """As a byte-order mark says; else UTF-8 wherever that is valid; else Windows-1252."""
        from bs4.dammit import UnicodeDammit

        # Latin-1 takes any bytes, so that the library never comes to guess.
        encodings = ["utf-8", "windows-1252", "latin-1"]
        return UnicodeDammit(self.content, user_encodings=encodings).unicode_markup or ""


def open_file(source: Any, limit: int = MAX_BYTES) -> File:
    """From a path, or from a binary stream with a `name`, such as an upload."""
    try:
        if isinstance(source, File):
            file = source
        elif hasattr(source, "read"):
            name = Path(str(getattr(source, "name", "the file"))).name
            whole = hasattr(source, "getvalue")
            content = source.getvalue() if whole else read_up_to(source, name, limit)
            file = File(name, content.encode() if isinstance(content, str) else content)
        else:
            name, size = Path(source).name, os.path.getsize(source)
            require_size(size, name, limit)
            with open(source, "rb") as stream:
                # A pipe's size is not known beforehand.
                file = File(name, stream.read(size) if size else read_up_to(stream, name, limit))
    except (OSError, TypeError) as error:
        raise InputError(f"Cannot open {source}: {getattr(error, 'strerror', error)}.") from None
    require_size(len(file.content), file.name, limit)
    if not file.content or file.content.isspace():
        raise InputError(f"{file.name} is empty.")
    return file


def read_up_to(stream: BinaryIO | Any, name: str, limit: int = MAX_BYTES) -> bytes:
    """In pieces, because `read(limit)` reserves the whole limit at once."""
    pieces, size = [], 0
    while piece := stream.read(_PIECE):
        pieces.append(piece.encode() if isinstance(piece, str) else piece)
        size += len(piece)
        if size > limit:
            raise LimitError(f"{name} holds more than the limit of {limit >> 20:,} MB.")
    return b"".join(pieces)


def package_folder(name: str) -> Path:
    """Where an installed package lies, found without importing it."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(name)
    return Path(spec.origin).parent


def require_size(size: int, name: str, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise LimitError(f"{name} takes {size >> 20:,} MB; the limit is {limit >> 20:,} MB.")


def require_cells(cells: int, name: str) -> None:
    if cells > MAX_CELLS:
        raise LimitError(f"{name} has {cells:,} cells; the limit is {MAX_CELLS:,}. Use a part.")
