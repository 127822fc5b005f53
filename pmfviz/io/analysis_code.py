"""The Python that reproduces a page's diagnosis or fit. Users' text enters only as literals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pmfviz.geometry.named import NAMES
from pmfviz.geometry.polytope import Polytope

LEFT_OUT_FILE = "left-out.txt"
MOST_LISTED_ROWS = 300


@dataclass(frozen=True)
class Origin:
    """A file, the arguments that read it, and the rows and features that were then left out."""

    name: str
    reading: Mapping[str, object]
    has_sigma: bool
    rows: Sequence[int] = ()
    features: Sequence[int] = ()


def diagnosis_code(origin: Origin, asked: Mapping[str, object], rank: int | None) -> str:
    """`rank` is given if it is not the one that the diagnosis chose."""
    lines = [f"found = pv.diagnose({_arguments(origin, asked)})"]
    if rank is not None:
        lines.append(f"found = found.at_rank({rank})")
    lines += ["print(found.verdict, found.summary)", "fit = found.model and found.model.fit"]
    return _script(origin, lines)


def fit_code(origin: Origin, settings: Mapping[str, object]) -> str:
    return _script(origin, [f"fit = pv.factorize({_arguments(origin, settings)})", "print(fit)"])


def _script(origin: Origin, ending: list[str]) -> str:
    reading = [f"{name}={value!r}" for name, value in origin.reading.items() if _given(value)]
    arrays = ["data", "sigma", "names"] if origin.has_sigma else ["data", "names"]
    fields = ", ".join(f"table.{name}" for name in arrays).replace("data", "values")
    lines = [
        "import pmfviz as pv",
        "",
        f"table = pv.read_table({', '.join([repr(origin.name), *reading])})",
        f"{', '.join(arrays)} = {fields}",
    ]
    if origin.rows or origin.features:
        lines.insert(0, "import numpy as np")
    if len(origin.rows) > MOST_LISTED_ROWS:
        lines.append(
            f"rows = np.loadtxt({LEFT_OUT_FILE!r}, dtype=int)  # save it from the app first"
        )
    elif origin.rows:
        lines.append(f"rows = {list(origin.rows)!r}")
    if origin.rows:
        lines += [f"{name} = np.delete({name}, rows, axis=0)" for name in arrays[:-1]]
    if origin.features:
        lines.append(f"features = {list(origin.features)!r}")
        lines += [f"{name} = np.delete({name}, features, axis=-1)" for name in arrays]
    return "\n".join([*lines, *ending]) + "\n"


def _given(value: object) -> bool:
    return value is not None and value not in ([], (), {})


def _arguments(origin: Origin, options: Mapping[str, object]) -> str:
    given = [f"{name}={_literal(value)}" for name, value in options.items() if value is not None]
    sigma = ["sigma=sigma"] if origin.has_sigma else []
    return ", ".join(["data", *given, *sigma, "names=names"])


def _literal(value: object) -> str:
    if not isinstance(value, Polytope):
        return repr(value)
    if value.name in NAMES:
        return f"pv.polytope({value.name!r}, {value.dim})"
    if value.given_by_vertices:
        return f"pv.Polytope.from_vertices({value.vertices.tolist()!r})"
    normals, bounds = value.halfspaces
    return f"pv.Polytope.from_halfspaces({normals.tolist()!r}, {bounds.tolist()!r})"
