"""MATLAB's files: up to version 7 through SciPy, and version 7.3, which is HDF5, through h5py."""

from io import BytesIO
from typing import Any

import numpy as np

from pmfviz.io.files import File, require_size
from pmfviz.io.tables.formats.mat_elements import checked
from pmfviz.io.tables.formats.parts import Contents
from pmfviz.io.tables.formats.variables import Stored, Unreadable, contents_of, sparse

_TEXT_CLASSES = ("char", "string", "datetime", "duration", "categorical", "function_handle")
_MOST_LINKS = 100_000


def mat(file: File) -> Contents:
    if b"\x89HDF" in (file.content[:4], file.content[512:516]):
        import h5py

        root = h5py.File(BytesIO(file.content))
        return contents_of(_from_hdf5(root, set()))
    from scipy.io import loadmat

    loaded = loadmat(BytesIO(checked(file)), squeeze_me=True, struct_as_record=False)
    return contents_of(
        {_name(name, value): _plain(value) for name, value in loaded.items() if name[:2] != "__"}
    )


def _name(name: str, value: Any) -> str:
    """SciPy files an object of a class, such as a table, under "None"."""
    return _opaque_field(value, 0) if name == "None" else name


def _opaque_field(value: Any, place: int) -> str:
    field = np.atleast_1d(value)[0][place]
    return field.decode(errors="replace") if isinstance(field, bytes) else str(field)


def _plain(value: Any) -> Any:
    from scipy.io.matlab import MatlabFunction, MatlabOpaque, mat_struct
    from scipy.sparse import issparse

    if isinstance(value, MatlabOpaque):
        return _object(_opaque_field(value, -2))
    if isinstance(value, MatlabFunction):
        return None
    if isinstance(value, mat_struct):
        return {field: _plain(getattr(value, field)) for field in value._fieldnames}
    if issparse(value):
        return sparse(value)
    if isinstance(value, np.ndarray) and value.dtype == object:
        members = np.fromiter(map(_plain, value.flat), object, value.size)
        return members.reshape(value.shape) if value.ndim else members[0]
    return value


def _object(kind: str) -> Unreadable | None:
    return None if kind in _TEXT_CLASSES else Unreadable(f"a MATLAB {kind}")


def _from_hdf5(item: Any, seen: set[Any]) -> Any:
    import h5py
    from scipy.sparse import csc_array

    if item.id in seen or len(seen) > _MOST_LINKS:
        return None
    seen.add(item.id)
    kind = np.bytes_(item.attrs.get("MATLAB_class", b"")).decode()
    if isinstance(item, h5py.Group):
        # Other links, like external storage, would read other files of this machine.
        own = [name for name in item if isinstance(item.get(name, getlink=True), h5py.HardLink)]
        members = {name: _from_hdf5(item[name], seen) for name in own if name[0] != "#"}
        if "MATLAB_sparse" not in item.attrs or "data" not in members:
            return members
        shape = int(item.attrs["MATLAB_sparse"]), members["jc"].shape[-1] - 1
        pieces = (members[name] for name in ("data", "ir", "jc"))
        return Stored(
            shape,
            members["data"].dtype,
            lambda: sparse(csc_array(tuple(each.load() for each in pieces), shape)).load(),
        )
    if item.external or item.is_virtual:
        return Unreadable("stored in another file")
    if "MATLAB_empty" in item.attrs:
        return None
    if "MATLAB_object_decode" in item.attrs and kind != "logical":
        return _object(kind)
    require_size(item.nbytes, f"The variable {item.name}")
    if kind == "char":
        return "".join(map(chr, item[()].ravel()))
    if h5py.check_dtype(ref=item.dtype):
        return [_from_hdf5(item.file[link], seen) for link in item[()].ravel()[:_MOST_LINKS]]
    dtype = np.dtype(complex) if item.dtype.names else item.dtype
    # MATLAB stores its axes in reverse.
    return Stored(item.shape[::-1], dtype, lambda: item[()].T)
