"""Read a researcher's file into samples by features."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pmfviz.arrays import as_count
from pmfviz.errors import InputError
from pmfviz.io.files import open_file
from pmfviz.io.tables.assembly import assemble
from pmfviz.io.tables.companions import with_uncertainties, with_vectors
from pmfviz.io.tables.finding.find import find_layout
from pmfviz.io.tables.finding.layout import Role
from pmfviz.io.tables.formats.opening import Opened, by_columns, open_contents, open_grid
from pmfviz.io.tables.preview import Preview, preview_of
from pmfviz.io.tables.table import Table, counted, listed, spans, with_samples
from pmfviz.progress import Progress, report


def read_table(
    source: Any,
    *,
    part: str | None = None,
    transpose: bool = False,
    columns: Mapping[str | int, str] | None = None,
    rows: Mapping[str | int, str] | None = None,
    keep: Collection[str] = (),
    drop: Collection[str] = (),
    features: Collection[str] | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    sigma: Any = None,
    sigma_part: str | None = None,
    image: tuple[int, int] | None = None,
    skip_incomplete: bool = False,
) -> Table:
    """Read the largest regular block of numbers in a file, with what the file says about it.

    Each row and column has a role: "value", "axis", "label", "uncertainty" or "ignored". The
    roles are guessed, and the table's `summary` names all that was left out.

    Parameters
    ----------
    source : path or named binary stream
        Delimited text, Excel, Parquet, NumPy, MATLAB, R, ENVI or TIFF; may be compressed. An ENVI
        cube is either of its two paths, or a list of its two streams.
    part : str, optional
        The sheet or variable; see `table_parts`. By default the one that is by far the largest.
    transpose : bool, default False
        The samples are columns. For a 3-D array: the bands are the first axis, not the last.
    columns, rows : dict, optional
        Roles that replace the guesses, for the columns and rows of the file as it lies. A key is
        a name, a number from 1, or a range such as "3-7".
    keep, drop : collection of str, default ()
        Columns that get the role "value", and "ignored".
    features : collection of str, optional
        Such as a model's. Unlike with `keep`, the file need not have them: those that it has are
        values, even if a few rows make one look like a counter.
    header : bool, optional
        Whether a first row of numbers holds the names. By default it does if it stands out.
    decimal : {".", ","}, optional
        The decimal mark. Needed only where values such as 1,234 leave it open.
    sigma : path or named binary stream, optional
        A second file, with an uncertainty for each value or one row of them for all samples.
    sigma_part : str, optional
        The sheet or variable with the uncertainties: of `sigma`, or else of `source`.
    image : (int, int), optional
        The height and width of an image whose pixels are the samples, column by column.
    skip_incomplete : bool, default False
        Leave out the samples with a missing cell, or with text for a value.

    Returns
    -------
    Table

    Examples
    --------
    >>> from io import StringIO
    >>> table = read_table(StringIO("Site,Cu,Zn\\nweir,1.5,NA\\npond,<0.2,4\\n"))
    >>> table.names, table.values.tolist(), table.labels["Site"].tolist()
    (('Cu', 'Zn'), [[1.5, nan], [0.1, 4.0]], ['weir', 'pond'])
    """
    roles: dict[Any, str] = {}
    for names, role in ((keep, Role.VALUE), (drop, Role.IGNORED)):
        roles |= dict.fromkeys([names] if isinstance(names, str) else names, role)
    roles |= columns or {}
    options = Options(
        part,
        transpose,
        roles,
        rows or {},
        header,
        decimal,
        sigma,
        sigma_part,
        image,
        skip_incomplete,
        () if features is None else tuple(features),
    )
    return _read(source, options, None)


def table_parts(source: Any) -> list[str]:
    """List the sheets or variables of a file that could hold the data.

    Parameters
    ----------
    source : path or named binary stream
        As for `read_table`.

    Returns
    -------
    list of str
        Largest first; empty for a format that holds one table. A field of a struct or list is
        named as in "spectra.data".

    Examples
    --------
    >>> from io import BytesIO
    >>> stream = BytesIO()
    >>> np.savez(stream, small=np.eye(2), large=np.eye(3))
    >>> stream.name = "two.npz"
    >>> table_parts(stream)
    ['large', 'small']
    """
    return [name for name in open_contents(source)[1].offered if name]


@dataclass(frozen=True)
class Options:
    """As `read_table` describes them."""

    part: str | None = None
    transpose: bool = False
    columns: Mapping[Any, str] = field(default_factory=dict)
    rows: Mapping[Any, str] = field(default_factory=dict)
    header: bool | None = None
    decimal: str | None = None
    sigma: Any = None
    sigma_part: str | None = None
    image: tuple[int, int] | None = None
    skip_incomplete: bool = False
    features: tuple[str, ...] = ()


@dataclass(eq=False)
class Attempt:
    """How far reading came, for a page that shows it: a `table`, or else a `problem`."""

    parts: list[str] = field(default_factory=list)
    part: str | None = None
    sigma_parts: list[str] = field(default_factory=list)  # of a second file
    preview: Preview | None = None
    doubtful: bool = False
    table: Table | None = None
    problem: InputError | None = None


def attempt_reading(source: Any, options: Options, progress: Progress | None = None) -> Attempt:
    attempt = Attempt()
    report(progress, 0)
    try:
        attempt.table = _read(source, options, attempt)
    except InputError as problem:
        attempt.problem = problem.with_traceback(None)  # which would keep the whole grid alive
    return attempt


def _read(source: Any, options: Options, attempt: Attempt | None) -> Table:
    if options.decimal not in (None, ".", ","):
        raise InputError(f'decimal must be "." or ",", not {options.decimal!r}.')
    if hasattr(source, "read") and options.sigma_part and options.sigma is None:
        source = open_file(source)  # a stream can be read only once
    table, numbers, height = _one_table(source, options, attempt)
    if options.sigma is not None or options.sigma_part is not None:
        table = _with_second_table(table, height, source, options, attempt)
    if options.image is not None:
        table = _as_image(table, options.image)
    gaps: Any = np.isnan(table.values)
    if table.pixels is not None and (void := gaps.all(axis=1)).any() and not void.all():
        note = f"{counted(void.sum(), 'pixel has', 'pixels have')} no data, and no row."
        table, gaps, numbers = with_samples(table, ~void, note), gaps[~void], numbers[~void]
    if gaps.all():
        raise InputError("Every value of the table is missing.")
    if options.skip_incomplete and gaps.any():
        table = _complete_samples(table, ~gaps.any(axis=1), numbers, options.transpose)
    if table.sigma is not None and np.isnan(table.sigma).all():
        table = replace(table, sigma=None)
    return table


def _open(source: Any, options: Options, attempt: Attempt | None) -> Opened:
    """Apart, so that the file's bytes are freed as soon as it ends."""
    name, contents = open_contents(source, options.decimal)
    if options.part is None and options.sigma is None and options.sigma_part in contents.parts:
        others = {key: part for key, part in contents.parts.items() if key != options.sigma_part}
        options = replace(options, part=replace(contents, parts=others).obvious)
    if attempt is not None:
        attempt.parts = [part for part in contents.offered if part]
        attempt.part = options.part or contents.obvious
    return open_grid(name, contents, options.part, options.transpose)


def _one_table(
    source: Any, options: Options, attempt: Attempt | None
) -> tuple[Table, np.ndarray, int]:
    """The table, the number of each sample's row or column in the file, and the grid's height."""
    opened = _open(source, options, attempt)
    grid, layout = opened.grid, None
    transpose = options.transpose and grid.pixels is None
    try:
        layout = find_layout(
            grid, options.header, options.rows, options.columns, transpose, options.features
        )
    finally:
        if attempt is not None:
            attempt.preview = preview_of(grid, layout)
            attempt.doubtful = layout is not None and bool(layout.doubts)
    table = assemble(grid, layout, transpose, options.skip_incomplete)
    unread = [name for name in opened.unread if name != options.sigma_part]
    notes = (*table.notes, f"Not read: {listed(unread)}.") if unread else table.notes
    table = with_vectors(replace(table, part=opened.part, notes=notes), opened.vectors)
    samples = layout.value_columns if transpose else layout.body
    if layout.stack is not None:
        samples = np.min(layout.stack, axis=1, where=layout.stack >= 0, initial=len(grid.kinds))
    return table, samples + 1, len(grid.kinds)


def _with_second_table(
    table: Table, height: int, source: Any, options: Options, attempt: Attempt | None
) -> Table:
    if options.sigma is None and options.sigma_part == table.part:
        raise InputError(f"{table.part!r} cannot hold both the values and their uncertainties.")
    second = source if options.sigma is None else options.sigma
    alike = Options(options.sigma_part, options.transpose, decimal=options.decimal)
    listing = Attempt()
    try:
        opened = _open(second, alike, listing)
        grid = opened.grid
        transpose = options.transpose and grid.pixels is None
        rows = options.rows if len(grid.kinds) == height else {}
        # An uncertainty may well be constant or rise steadily, and is a value all the same.
        layout = find_layout(grid, options.header, rows, {}, transpose, table.names)
        stated = assemble(grid, layout, transpose, forgiving=False)
    except InputError as problem:
        raise type(problem)(f"The uncertainties cannot be read. {problem}") from None
    finally:
        if attempt is not None:
            attempt.sigma_parts = listing.parts
    origin = f"{opened.part!r} in {opened.name}" if opened.part else opened.name
    return with_uncertainties(table, stated, origin)


def _as_image(table: Table, size: Any) -> Table:
    if np.shape(size) != (2,):
        raise InputError(f"image must be a height and a width, not {size!r}.")
    height, width = (as_count(side, "A side of the image") for side in size)
    if height * width != len(table.values):
        raise InputError(
            f"An image of {height} x {width} has {height * width:,} pixels, but there are "
            f"{len(table.values):,} samples."
        )
    return replace(table, pixels=by_columns(height, width))


def _complete_samples(table: Table, kept: np.ndarray, numbers: np.ndarray, turned: bool) -> Table:
    if not kept.any():
        raise InputError("Every sample has a missing cell. Read them all: gaps can be fitted.")
    line = "column" if turned else "row"
    skipped = counted((~kept).sum(), f"incomplete {line}", f"incomplete {line}s")
    table = replace(table, labels={f"{line} in the file": numbers} | table.labels)
    return with_samples(table, kept, f"Skipped {skipped}: {spans(numbers[~kept].tolist())}.")
