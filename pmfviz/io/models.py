"""A fitted model as a JSON file. docs/formats.md gives the format."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from pmfviz.arrays import LARGEST_VALUE, Array, as_array, as_count
from pmfviz.errors import InputError, LimitError
from pmfviz.factorization.model import Model
from pmfviz.factorization.settings import Settings
from pmfviz.geometry import named
from pmfviz.geometry.polytope import Polytope
from pmfviz.io.files import open_file, require_size
from pmfviz.io.writing import write_files

MODEL_FILE = "model.json"
VERSION = 1
MAX_BYTES = 100 << 20
_FORMAT = "pmfviz model"
_MOST_CODES = 100  # each costs a pass over the data
_LONGEST_CAUSE = 200  # characters; a cause may quote the file
# Spelt out, so that a new field of `Settings` cannot change the format unnoticed.
_SETTINGS = (
    *("offset", "normalize", "nonnegative", "noise"),
    *("method", "init", "rounds", "iterations", "seed"),
)


def save_model(model: Model, path: str | PathLike[str]) -> None:
    write_files({Path(path): model_file(model)})


def model_file(model: Model) -> bytes:
    """One field a line. JSON's decimals give every float64 back exactly."""
    fields = {
        "format": _FORMAT,
        "version": VERSION,
        "polytope": _description(model.polytope),
        "settings": {name: getattr(model.settings, name) for name in _SETTINGS},
        "features": model.features,
        "mixing": model.mixing.tolist(),
        "offset": model.offset.tolist(),
        "scales": model.scales.tolist(),
        "codes": model.codes,
    }
    lines = ",\n".join(f'"{name}": {json.dumps(value)}' for name, value in fields.items())
    content = f"{{\n{lines}\n}}\n".encode()
    require_size(len(content), "The model", MAX_BYTES)
    return content


def load_model(source: Any) -> Model:
    """Read a model that `Factorization.save` or `pmfviz factorize` wrote.

    The file holds numbers and text alone, so nothing in it can run.

    Parameters
    ----------
    source : path or binary stream
        The file, whatever its suffix.

    Returns
    -------
    Model
        With the `polytope`, the `mixing`, and `transform` for new rows.

    Examples
    --------
    >>> import tempfile, pmfviz as pv
    >>> square = pv.polytope("antisparse", 2)
    >>> data = pv.mix(pv.sample(square, 99, "scattered", seed=0), channels=4, seed=0).data
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pv.factorize(data, square).save(f"{folder}/model.json")
    ...     model = load_model(f"{folder}/model.json")
    >>> model.transform(data[:5]).shape
    (5, 2)
    """
    file = open_file(source, MAX_BYTES)
    try:
        fields = json.loads(file.content)
        if fields["format"] != _FORMAT:
            raise ValueError(f'its format is not "{_FORMAT}"')
        version = as_count(fields["version"], "version")
        if version <= VERSION:
            return _model(fields)
    except LimitError:
        raise
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{file.name} is no model, or a damaged one: {_cause(error)}. Models come from "
            "`fit.save`, and from `pmfviz factorize --save-model`."
        ) from None
    raise InputError(
        f"{file.name} is of format {version}, from a later pmfviz. Upgrade to open it."
    )


def _cause(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"{error} is missing"
    if isinstance(error, json.JSONDecodeError):
        return f"it is not valid JSON at line {error.lineno}, column {error.colno}"
    if isinstance(error, UnicodeError):
        return "it is not UTF-8 text"
    # A second sentence would be advice for callers of the library.
    return str(error).split(". ")[0].rstrip(".")[:_LONGEST_CAUSE]


def _description(polytope: Polytope) -> dict[str, Any]:
    """In the form that was given, which is exact; the other may be too long to list."""
    if isinstance(polytope, named.NamedPolytope):
        return {"name": polytope.name, "dim": polytope.dim}
    if polytope.given_by_vertices:
        return {"vertices": polytope.vertices.tolist()}
    normals, bounds = polytope.halfspaces
    return {"A": normals.tolist(), "b": bounds.tolist()}


def _polytope(description: dict[str, Any]) -> Polytope:
    if "name" in description:
        return named.polytope(description["name"], description["dim"])
    if "vertices" in description:
        return Polytope.from_vertices(_cells(description["vertices"]))
    return Polytope.from_halfspaces(_cells(description["A"]), _cells(description["b"]))


def _model(fields: dict[str, Any]) -> Model:
    polytope, settings = _polytope(fields["polytope"]), _settings(fields["settings"])
    count, features = len(fields["mixing"]), fields["features"]
    mixing = _array(fields, "mixing", count, polytope.dim)
    offset, scales = _array(fields, "offset", count), _array(fields, "scales", count)
    codes = _array(fields, "codes", as_count(len(fields["codes"]), "codes", 0, _MOST_CODES))
    if count < polytope.dim or not mixing.any():
        raise ValueError("its mixing cannot tell the sources apart")
    if scales.min() < 1 / LARGEST_VALUE:
        raise ValueError("its scales are not all positive")
    if not polytope.spans_space or (settings.normalize and polytope.affine_dim == polytope.dim):
        raise ValueError("no fit with these settings can have this polytope")
    if features is not None:
        if not isinstance(features, list) or len(features) != count:
            raise ValueError("its features do not match its mixing")
        "".join(features).encode()  # raises unless all are text
        features = tuple(features)
    return Model(polytope, mixing, offset, scales, settings, features, tuple(codes.tolist()))


def _settings(stored: dict[str, Any]) -> Settings:
    settings = Settings(**{name: stored[name] for name in _SETTINGS})
    if settings.seed is not None:
        as_count(settings.seed, "seed", lowest=0)
    for name in _SETTINGS:
        if getattr(settings, name) != stored[name]:  # as when "false" is taken for true
            raise ValueError(f"its setting {name} cannot be {stored[name]!r}")
    return settings


def _array(fields: dict[str, Any], name: str, *shape: int) -> Array:
    array = as_array(_cells(fields[name]), name)
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, not {shape}")
    return array


def _cells(stored: Any) -> np.ndarray:
    """Left to itself, NumPy would make every cell as wide as one long text among the numbers."""
    return np.array(stored, dtype=object)
