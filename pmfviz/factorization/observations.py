"""What a caller passes as data: the values, their uncertainties and the features' names."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pmfviz.arrays import Array, as_array, as_matrix
from pmfviz.errors import InputError

_DECIMAL = re.compile(r"(-?\d+)(?:[.,](\d*?)0*)?")
_LISTED = 5


@dataclass(frozen=True, eq=False)
class Observations:
    """`values` is N x M with NaN where missing. `sigma` is None, of length M, or N x M;
    NaN there is an unknown uncertainty."""

    values: Array
    sigma: Array | None = None
    names: tuple[str, ...] | None = None

    @staticmethod
    def of(data: Any, sigma: Any = None, names: Iterable[Any] | None = None) -> "Observations":
        """Check the three. A cube's pixels become rows, and a DataFrame gives its names."""
        values = as_array(data, "data", gaps=True)
        shape = values.shape
        if values.ndim == 3 and values.size:
            values = values.reshape(-1, shape[-1])
        elif values.ndim != 2 or not values.size:
            as_matrix(values, "data", gaps=True)
        own = _column_names(data)
        found = own if names is None else tuple(map(str, names))
        if found is not None and len(found) != shape[-1]:
            raise InputError(f"There are {len(found):,} names for {shape[-1]:,} features.")
        if sigma is not None:
            sigma = _checked_sigma(sigma, values, shape, own)
        return Observations(values, sigma, found)

    def arranged(self, names: tuple[str, ...] | None, count: int) -> "Observations":
        """With the features of a model, in its order. Without names on either side, by place."""
        if names is None or self.names is None:
            if self.values.shape[1] != count:
                raise InputError(
                    f"The data has {self.values.shape[1]:,} features, but the model has {count:,}."
                )
            return self
        if self.names == names:
            return self
        order = places_of(self.names, names, "The data's features are not the model's")
        sigma = None if self.sigma is None else self.sigma[..., order]
        return Observations(self.values[:, order], sigma, names)

    def over_sums(self) -> tuple["Observations", Array]:
        """Each row divided by its sum, and those sums."""
        sums = self.values.sum(axis=1)
        if not (sums > 0).all():
            raise InputError(
                f"Sample {int((sums > 0).argmin()) + 1} has a gap, or no positive sum to be "
                "divided by. Leave it out, or fit the simplex by Det-Max."
            )
        sigma = None if self.sigma is None else self.sigma / sums[:, None]
        return Observations(self.values / sums[:, None], sigma, self.names), sums


def _column_names(table: Any) -> tuple[str, ...] | None:
    """Of a DataFrame or Series. The numbers that pandas gives by default name nothing."""
    labels = getattr(table, "columns", getattr(table, "index", None))
    if labels is None or callable(labels) or list(labels) == list(range(len(labels))):
        return None
    return tuple(map(str, labels))


def places_of(given: tuple[str, ...], wanted: tuple[str, ...], complaint: str) -> list[int]:
    """Where each wanted name stands among those given. 400, 400.0 and 400,0 are one name."""
    if Counter(given) != Counter(wanted):
        spelling = {name_key(name): name for name in wanted}
        given = tuple(spelling.get(name_key(name), name) for name in given)
    have, need = Counter(given), Counter(wanted)
    faults = [
        f"{kind} {_listed(list(names))}"
        for kind, names in (("it lacks", need - have), ("it also has", have - need))
        if names
    ]
    repeated = [name for name, count in need.items() if count > 1]
    if repeated and not faults:
        faults = [f"their order differs, and it repeats {_listed(repeated)}"]
    if faults:
        raise InputError(f"{complaint}: {'; '.join(faults)}.")
    place = {name: index for index, name in enumerate(given)}
    return [place[name] for name in wanted]


def name_key(name: str) -> str:
    """Without the zeros that end a decimal number."""
    match = _DECIMAL.fullmatch(name)
    return f"{match[1]}.{match[2] or ''}" if match else name


def _listed(names: list[str]) -> str:
    some = ", ".join(map(repr, names[:_LISTED]))
    return some if len(names) <= _LISTED else f"{some} and {len(names) - _LISTED:,} more"


def _checked_sigma(
    given: Any, values: Array, shape: tuple[int, ...], names: tuple[str, ...] | None
) -> Array:
    sigma, own = as_array(given, "sigma", gaps=True), _column_names(given)
    if sigma.shape not in ((), shape[-1:], shape, values.shape):
        raise InputError(
            f"sigma has shape {sigma.shape}. Give one uncertainty for each cell, {shape}, or for "
            f"each feature, {shape[-1:]}."
        )
    sigma = sigma.reshape(values.shape) if sigma.ndim > 1 else np.broadcast_to(sigma, shape[-1:])
    if names is not None and own is not None and own != names and set(own) & set(names):
        sigma = sigma[..., places_of(own, names, "The columns of sigma are not the data's")]
    bad = sigma <= 0
    if sigma.ndim > 1:
        bad &= ~np.isnan(values)
    if bad.any():
        *row, column = np.unravel_index(bad.argmax(), bad.shape)
        place = f"feature {names[column]!r}" if names else f"feature {column + 1}"
        place = f"sample {row[0] + 1}, {place}," if row else place
        raise InputError(
            f"The uncertainty of {place} is {sigma[(*row, column)]:g}. It must be positive, or "
            "missing if it is unknown."
        )
    return sigma
