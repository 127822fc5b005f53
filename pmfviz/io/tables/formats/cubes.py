"""Images with many bands: ENVI through spectral, and TIFF through tifffile."""

import logging
from dataclasses import replace
from functools import partial
from io import BytesIO
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from pmfviz.errors import InputError
from pmfviz.io.files import File, require_cells
from pmfviz.io.tables.formats.parts import Contents, only
from pmfviz.io.tables.grid import Grid, grid_of_array, spell
from pmfviz.io.tables.numbers import MISSING

ENVI_DATA = ("", ".img", ".dat", ".raw", ".bin", ".bsq", ".bil", ".bip", ".sli", ".hyspex")
_WILDEST_SCALE = 1e12
# Each order of storage, by lines (0), samples (1) and bands (2).
_INTERLEAVES = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}


def envi_partner(path: Path) -> Path | None:
    """The data beside a header, or the header beside the data."""
    if path.suffix.lower() == ".hdr":
        endings = [*ENVI_DATA, *map(str.upper, ENVI_DATA)]
        near = [path.with_name(path.stem + ending) for ending in endings]
    elif path.suffix.lower() in ENVI_DATA:
        near = [path.with_name(n + end) for n in (path.name, path.stem) for end in (".hdr", ".HDR")]
    else:
        return None
    return next((each for each in near if each.is_file()), None)


def envi(header: File, data: File) -> Contents:
    from spectral.io.envi import check_compatibility, gen_params, read_envi_header

    with TemporaryDirectory() as folder:  # spectral reads a header only from a path
        path = Path(folder, "cube.hdr")
        path.write_text(header.text.replace("µ", "u"), encoding="ascii", errors="replace")
        fields = {"byte order": "0"} | read_envi_header(str(path))
    check_compatibility(fields)
    stated = gen_params(fields)
    shape = stated.nrows, stated.ncols, stated.nbands
    order = _INTERLEAVES[fields["interleave"].lower()]
    require_cells(prod(shape), header.name)
    size = stated.offset + prod(shape) * np.dtype(stated.dtype).itemsize
    if min(shape) < 1 or size != len(data.content):
        raise InputError(
            f"{header.name} describes {size:,} bytes, but {data.name} has {len(data.content):,}. "
            "One of them is damaged, or they do not belong together."
        )
    stored = np.frombuffer(data.content, stated.dtype, offset=stated.offset)
    cube = stored.reshape([shape[axis] for axis in order]).transpose(np.argsort(order))
    library = fields.get("file type", "").lower() == "envi spectral library"
    return only(cube.size, partial(_envi_grid, cube[..., 0] if library else cube, fields))


def _envi_grid(cube: np.ndarray, fields: dict[str, Any]) -> Grid:
    def for_each_band(name: str) -> list[str]:
        given = fields.get(name, [])
        listed = [entry for entry in (given if isinstance(given, list) else [given]) if entry]
        if len(listed) not in (0, cube.shape[-1]):
            raise InputError(f"The header's {name} has {len(listed)} of {cube.shape[-1]} entries.")
        return listed

    wavelengths = [*map(float, for_each_band("wavelength"))]
    names = [*map(spell, wavelengths)] or for_each_band("band names") or [""] * cube.shape[-1]
    good, unit = map(float, for_each_band("bbl")), float(fields.get("reflectance scale factor", 1))
    if not 1 / _WILDEST_SCALE < unit < _WILDEST_SCALE:
        raise InputError(f"The header's reflectance scale factor of {unit:g} is impossible.")
    return replace(
        _with_gaps(grid_of_array(cube), fields.get("data ignore value")),
        names=tuple(names),
        axis=np.array(wavelengths) if wavelengths else None,
        axis_name=fields.get("wavelength units", "").replace("Unknown", ""),
        unused={band: "a bad band" for band, flag in enumerate(good) if not flag},
        unit=unit,
    )


def _with_gaps(grid: Grid, filler: str | None) -> Grid:
    if filler is not None:
        with np.errstate(over="ignore"):
            grid.kinds[grid.numbers == float(filler)] = MISSING
    return grid


def tiff(file: File) -> Contents:
    """Pages of one size, and the samples of a pixel, are the bands."""
    from tifffile import TiffFile

    # tifffile logs a broken chain of pages and goes on, which would lose bands without a word.
    logger, faults = logging.getLogger("tifffile"), []

    def hold(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR:
            faults.append(record.getMessage())
        return False

    logger.addFilter(hold)
    try:
        stored = TiffFile(BytesIO(file.content))
        len(stored.pages)  # walks the chain, and notices a circle
        series = [] if faults else stored.series
    finally:
        logger.removeFilter(hold)
    if faults:
        raise ValueError(faults[0])
    first = series[0]
    stacks = [each for each in series if each.shape == first.shape]
    plane = [first.axes.index(axis) for axis in "YX"]
    cells = len(stacks) * prod(first.shape)
    if cells == prod(first.shape[axis] for axis in plane):
        raise InputError(f"{file.name} is a picture with one band, not a table or a cube.")

    def load() -> Grid:
        cubes = [np.moveaxis(each.asarray(), plane, (0, 1)) for each in stacks]
        cubes = [cube.reshape(*cube.shape[:2], -1) for cube in cubes]
        grid = grid_of_array(np.concatenate(cubes, axis=2) if cubes[1:] else cubes[0])
        return _with_gaps(grid, first.keyframe.tags.valueof("GDAL_NODATA"))

    others = {f"pages of shape {each.shape}" for each in series if each not in stacks}
    return replace(only(cells, load), leftovers=sorted(others))
