"""The nesting of a MATLAB 5 file. SciPy trusts it, and a wrong byte can end the whole process."""

import struct
import zlib
from collections.abc import Iterator
from math import prod

from pmfviz.io.files import File, require_size

_HEADER, _TAG = 128, 8  # bytes
_MATRIX, _COMPRESSED = 14, 15
_PLAIN = {*range(1, 8), 9, 12, 13, 16, 17, 18}  # the types of element that hold numbers or text
_COMPLEX = 0x800
_SIZED = {1, 2, 3}  # the classes that list their members: cell, struct and object
# The plain elements of each other class of array, from its flags on: text, sparse, then numbers.
_ELEMENTS = {4: 4, 5: 6, **dict.fromkeys(range(6, 16), 4)}
_OPAQUE = 17  # the one class that states no shape
_MOST_EMPTY = 1_000_000  # members of a struct without fields, which take no room


def checked(file: File) -> bytes:
    """The file with its variables unpacked. Raises ValueError unless each is whole."""
    order = {b"IM": "<", b"MI": ">"}.get(file.content[_HEADER - 2 : _HEADER])
    if order is None:  # version 4, which SciPy reads in plain Python
        return file.content
    pieces: list[bytes | memoryview] = [file.content[:_HEADER]]
    size = 0
    for kind, data in _elements(memoryview(file.content)[_HEADER:], order):
        if kind == _COMPRESSED:
            # A variable starts by stating its size.
            tag = zlib.decompressobj().decompress(data[:1024], _TAG)
            _, stated = struct.unpack(f"{order}II", tag)
            require_size(size + stated, f"Unpacked, {file.name}")
            data = _unpacked(data, stated)
        _check_matrix(data, order)
        pieces += [struct.pack(f"{order}II", _MATRIX, len(data)), data]
        size += len(data)
    return b"".join(pieces)


def _unpacked(data: memoryview, stated: int) -> memoryview:
    stream = zlib.decompressobj()
    # With room to spare, so that zlib reaches the checksum.
    content = stream.decompress(data, stated + 2 * _TAG)
    if stream.unconsumed_tail:
        raise ValueError("a variable is longer than it states")
    return memoryview(content)[_TAG : _TAG + stated]


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    place = 0
    while place + _TAG <= len(data):
        kind, size = struct.unpack_from(f"{order}II", data, place)
        if kind >> 16:  # up to four bytes share the tag
            yield kind & 0xFFFF, data[place + 4 : place + 4 + min(4, kind >> 16)]
            place += _TAG
            continue
        if place + _TAG + size > len(data):
            raise ValueError("a variable ends early")
        yield kind, data[place + _TAG : place + _TAG + size]
        place += _TAG + size + (0 if kind == _COMPRESSED else -size % _TAG)


def _check_matrix(data: memoryview, order: str) -> None:
    elements = [*_elements(data, order)]
    if not elements:
        return
    (flags, _), kinds = struct.unpack(f"{order}II", elements[0][1]), [kind for kind, _ in elements]
    family, sound = flags & 0xFF, _PLAIN | {_MATRIX} >= {*kinds}
    if family in _ELEMENTS:
        sound = len(kinds) == _ELEMENTS[family] + bool(flags & _COMPLEX) and {*kinds} <= _PLAIN
    if family != _OPAQUE:
        sides = struct.unpack(f"{order}{len(elements[1][1]) // 4}I", elements[1][1])
        members = prod(sides) if family in _SIZED else 0
        sound &= len(sides) >= 2 and members <= (kinds.count(_MATRIX) or _MOST_EMPTY)
    if not sound:
        raise ValueError("a variable is not laid out as its kind should be")
    for kind, member in elements:
        if kind == _MATRIX:
            _check_matrix(member, order)
