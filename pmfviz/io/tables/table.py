"""What reading a file gives."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from pmfviz.arrays import Array, Mask
from pmfviz.errors import InputError

_MOST_LISTED = 10


@dataclass(frozen=True, eq=False)
class SetAside:
    """A column that holds no values of the table, and why."""

    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class Table:
    """The samples in a file, with all else that it says about them.

    Attributes
    ----------
    values : ndarray of shape (N, M)
        Samples by features, with NaN where a cell is missing.
    names : tuple of str
        The M features' names.
    set_aside : tuple of SetAside
        The `name` of each column that holds no values, with the `reason`.
    notes : tuple of str
        What else was left out, counted or assumed.
    pixels : ndarray of shape (height, width), or None
        If the samples are an image's pixels: that image, filled with their row numbers, and with
        -1 where a pixel has no row.
    labels : dict of str to ndarray of shape (N,)
        What else the file says of each sample. Names and codes are text, exactly as typed; a time
        or a position is a number.
    sigma : ndarray of shape (N, M), or None
        The uncertainty of each value, if the file or a second one gives any.
    axis : ndarray of shape (M,), or None
        The features' wavelengths, masses or the like.
    axis_name : str
        What the file calls that axis; may be empty.
    part : str
        The sheet or variable that was read; empty if the format has none.

    Examples
    --------
    >>> print(Table(np.ones((5, 2)), ("Cu", "Zn")).summary)
    Read 5 samples by 2 features.
    """

    values: Array
    names: tuple[str, ...]
    set_aside: tuple[SetAside, ...] = ()
    notes: tuple[str, ...] = ()
    pixels: np.ndarray | None = None
    labels: dict[str, np.ndarray] = field(default_factory=dict)
    sigma: Array | None = None
    axis: Array | None = None
    axis_name: str = ""
    part: str = ""

    @property
    def named(self) -> bool:
        """Whether the file gave the features names; if not, `names` only numbers them."""
        return not all(re.fullmatch(r"(column|feature) \d+", name) for name in self.names)

    @property
    def missing(self) -> int:
        """How many values are missing."""
        return int(np.count_nonzero(np.isnan(self.values)))

    @property
    def summary(self) -> str:
        """What was read and what was left out, in plain words."""
        samples, features = self.values.shape
        origin = f" from {self.part!r}" if self.part else ""
        size = counted(samples, "sample", "samples"), counted(features, "feature", "features")
        parts = ["Read {} by {}{}.".format(*size, origin)]
        if self.pixels is not None:
            parts.append("They are the pixels of a {} x {} image.".format(*self.pixels.shape))
        if self.axis is not None:
            parts.append(f"The features run from {self.axis[0]:g} to {self.axis[-1]:g}.")
        if missing := self.missing:
            parts.append(f"{counted(missing, 'cell is', 'cells are')} missing.")
        if self.set_aside:
            columns = [f"{column.name} ({column.reason})" for column in self.set_aside]
            parts.append(f"Set aside: {listed(columns)}.")
        return " ".join([*parts, *self.notes])

    def image(self, column: Array) -> Array:
        """Lay out one number for each sample as the image that the samples came from.

        Parameters
        ----------
        column : ndarray of shape (N,) or (N, k)
            Such as the sources of a fit.

        Returns
        -------
        ndarray of shape (height, width) or (height, width, k)
            With NaN where a pixel has no row.

        Examples
        --------
        >>> table = Table(np.ones((2, 1)), ("a",), pixels=np.array([[1, -1, 0]]))
        >>> table.image(np.array([5.0, 7.0]))
        array([[ 7., nan,  5.]])
        """
        if self.pixels is None:
            raise InputError("The samples are no image. Give its size when reading the file.")
        laid_out = np.asarray(column, dtype=np.float64)[self.pixels]
        laid_out[self.pixels < 0] = np.nan
        return laid_out


def with_samples(table: Table, kept: Mask, note: str) -> Table:
    """Only these rows. An image keeps its grid."""
    renumbered = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)
    return replace(
        table,
        values=table.values[kept],
        sigma=None if table.sigma is None else table.sigma[kept],
        labels={name: column[kept] for name, column in table.labels.items()},
        pixels=None if table.pixels is None else renumbered[table.pixels],
        notes=(*table.notes, note),
    )


def numbered_features(count: int) -> list[str]:
    return [f"feature {number + 1}" for number in range(count)]


def listed(items: list[str], most: int = _MOST_LISTED) -> str:
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def counted(count: int | np.integer, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def spans(numbers: list[int]) -> str:
    """Such as "1-3, 7"."""
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
    return listed([f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs])
