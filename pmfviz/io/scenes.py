"""What Explore shows, as a link or a file. docs/formats.md gives the format."""

import base64
import binascii
import json
import zlib
from dataclasses import dataclass, field, fields
from typing import Any

from pmfviz.arrays import Array, as_count, as_matrix, as_number
from pmfviz.errors import InputError
from pmfviz.geometry.caching import lazy
from pmfviz.geometry.named import NAMES, polytope
from pmfviz.geometry.polytope import Polytope
from pmfviz.io.files import open_file
from pmfviz.io.polytopes.files import from_rows
from pmfviz.scattering.samplers import METHODS, sample, samples_needed

VERSION = 1
MAX_DIM = 20
MAX_SAMPLES = 1_000_000
MAX_CELLS = 5_000_000
MAX_EDITED = 10_000
MAX_LINK = 8_000  # characters; what browsers, mail and servers all pass on
MAX_FILE = 20 << 20
MAX_SEED = 2**31 - 1
INFLATIONS = (0.5, 5.0)
CORRELATIONS = (0.0, 0.99)
CUSTOM_FORMS = ("inequalities", "halfspaces", "vertices")

Rows = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Scene:
    """A polytope, samples in it, and the coordinates on show.

    `shape` is a polytope's name (with `dim`), "inequalities" (in `text`), or "halfspaces" or
    "vertices" (in `rows`). `points`, once samples are edited, take the place of the sampler's.
    """

    shape: str = "antisparse"
    dim: int = 2
    text: str = ""
    rows: Rows = ()
    sampler: str = "scattered"
    n: int = 100
    seed: int = 0
    inflation: float = 1.5
    correlation: float = 0.6
    points: Rows | None = None
    axes: tuple[int, ...] = (0, 1, 2)
    cone: bool = False
    # A field, so that `replace` hands the polytope on, with its vertices and its MVIE.
    _built: tuple[Any, Polytope] | None = field(default=None, compare=False, repr=False)

    @property
    def polytope(self) -> Polytope:
        custom = self.text if self.shape == "inequalities" else self.rows
        given = self.shape, self.dim if self.shape in NAMES else custom
        built = self._built
        if built is None or built[0] != given:
            built = given, _polytope(*given)
            object.__setattr__(self, "_built", built)
        return built[1]

    @property
    def count(self) -> int:
        """How many samples the sampler draws: `n`, or more if it needs more."""
        return max(self.n, samples_needed(self.polytope, self.sampler))

    @lazy
    def samples(self) -> Array:
        if self.points is not None:
            return as_matrix(self.points, "points", self.polytope.dim)
        most = min(MAX_SAMPLES, MAX_CELLS // self.polytope.dim)
        if self.count > most:
            raise InputError(
                f"This takes {self.count:,} samples, and the app holds {most:,} in this dimension. "
                "Ask for fewer, lower the dimension, or use the inflated sampler."
            )
        options = {"inflation": self.inflation, "correlation": self.correlation}
        return sample(self.polytope, self.count, self.sampler, self.seed, **options)

    def to_json(self) -> str:
        # Every field is written, so that a later change of a default cannot change the scene.
        content = {each.name: getattr(self, each.name) for each in fields(self) if each.compare}
        return json.dumps({"version": VERSION, **content}, separators=(",", ":"))

    def to_link(self) -> str | None:
        """The value of a link's `scene` parameter; None if the scene is too large for one."""
        if sum(map(len, (*self.rows, *(self.points or ())))) > MAX_LINK:
            return None
        token = base64.urlsafe_b64encode(zlib.compress(self.to_json().encode())).decode()
        return token.rstrip("=") if len(token) <= MAX_LINK else None

    @staticmethod
    def from_link(token: str) -> "Scene":
        if len(token) > MAX_LINK:
            raise InputError("The link is too long to be a scene. Ask for the scene as a file.")
        try:
            # DEFLATE expands about a thousandfold at most, which a short token keeps harmless.
            text = zlib.decompress(base64.urlsafe_b64decode(token + "===")).decode()
        except (binascii.Error, zlib.error, ValueError):
            raise InputError("The link is damaged or cut short. Copy all of it again.") from None
        return Scene.from_json(text)

    @staticmethod
    def read(source: Any) -> "Scene":
        return Scene.from_json(open_file(source, MAX_FILE).text)

    @staticmethod
    def from_json(text: str) -> "Scene":
        try:
            content = json.loads(text)
            version = as_count(content["version"], "version")
            if version <= VERSION:
                return _from_fields(content)
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
            raise InputError(f"This is no scene, or a damaged one: {cause}.") from None
        raise InputError(
            f"This scene is of format {version}, from a later pmfviz. Upgrade to open it."
        )


def as_rows(matrix: Array) -> Rows:
    return tuple(map(tuple, matrix.tolist()))


def _polytope(shape: str, description: Any) -> Polytope:
    if shape in NAMES:
        return polytope(shape, description)
    if shape == "inequalities":
        return Polytope.parse(description)
    build = from_rows if shape == "halfspaces" else Polytope.from_vertices
    return build(as_matrix(description, shape))


def _from_fields(content: dict[str, Any]) -> Scene:
    if content["shape"] not in (*NAMES, *CUSTOM_FORMS) or content["sampler"] not in METHODS:
        raise ValueError("its polytope or sampler is unknown")
    if not isinstance(content["text"], str):
        raise TypeError("its inequalities are no text")
    rows, points = content["rows"], content["points"]
    if points is not None:
        as_count(len(points), "The number of edited samples", highest=MAX_EDITED)
    return Scene(
        shape=content["shape"],
        dim=as_count(content["dim"], "dim", 2, MAX_DIM),
        text=content["text"],
        rows=as_rows(as_matrix(rows, "rows")) if rows else (),
        sampler=content["sampler"],
        n=as_count(content["n"], "n", 1, MAX_SAMPLES),
        seed=as_count(content["seed"], "seed", 0, MAX_SEED),
        inflation=as_number(content["inflation"], "inflation", *INFLATIONS),
        correlation=as_number(content["correlation"], "correlation", *CORRELATIONS),
        points=None if points is None else as_rows(as_matrix(points, "points")),
        axes=tuple(as_count(axis, "axis", 0, 99) for axis in content["axes"][:3]),
        cone=bool(content["cone"]),
    )
