"""What Explore shows, as a link or a file. docs/geometry.md gives the format."""

import base64
import binascii
import json
import re
import zlib
from dataclasses import dataclass, field, fields
from typing import Any

from pmfviz.arrays import Array, as_count, as_matrix, as_number
from pmfviz.errors import InputError, LimitError
from pmfviz.geometry.caching import lazy
from pmfviz.geometry.named import NAMES, polytope
from pmfviz.geometry.polytope import Polytope
from pmfviz.io.files import open_file
from pmfviz.io.polytopes.table import from_rows
from pmfviz.scattering.samplers import METHODS, sample, samples_needed

VERSION = 2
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
    """What Explore shows: a polytope, samples in it, and the coordinates on show.

    Attributes
    ----------
    shape : str, default "antisparse"
        A polytope's name, or "inequalities", "halfspaces" or "vertices".
    dim : int, default 2
        The dimension of a named polytope.
    text : str
        The inequalities.
    rows : tuple of tuples of float
        The halfspaces (a, b), or the vertices.
    sampler, n, seed, inflation, correlation
        The arguments of `sample`. `n` rises to what the sampler needs.
    points : tuple of tuples of float, optional
        Edited samples, which take the place of the sampler's.
    axes : tuple of int, default (0, 1, 2)
        The coordinates on show.
    cone : bool, default False
        Whether NMF's picture is on show.
    exact : bool, default False
        As in `Polytope.from_halfspaces`.

    Examples
    --------
    >>> scene = Scene("sparse", 3, n=40)
    >>> Scene.from_link(scene.to_link()).samples.shape
    (40, 3)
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
    exact: bool = False
    # A field, so that `replace` hands the polytope on, with its vertices and its MVIE.
    _built: tuple[Any, Polytope] | None = field(default=None, compare=False, repr=False)

    @property
    def polytope(self) -> Polytope:
        """The polytope, built once."""
        custom = self.text if self.shape == "inequalities" else self.rows
        given = self.shape, self.dim if self.shape in NAMES else custom, self.exact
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
        """One sample a row."""
        if self.points is not None:
            return as_matrix(self.points, "points", self.polytope.dim)
        most = min(MAX_SAMPLES, MAX_CELLS // self.polytope.dim)
        if self.count > most:
            raise LimitError(
                f"The app holds {most:,} samples in this dimension, not {self.n:,}. Ask for fewer."
                if self.count == self.n
                else f"The {self.sampler} sampler needs {self.count:,} samples in this polytope, "
                f"and the app holds {most:,}. Choose the inflated sampler, or a lower dimension."
            )
        options: dict[str, Any] = {"inflation": self.inflation, "correlation": self.correlation}
        return sample(self.polytope, self.count, self.sampler, self.seed, **options)

    def to_json(self) -> str:
        """The text of a scene file.

        Returns
        -------
        str
        """
        # Every field is written, so that a later change of a default cannot change the scene.
        content = {each.name: getattr(self, each.name) for each in fields(self) if each.compare}
        return json.dumps({"version": VERSION, **content}, separators=(",", ":"))

    def to_link(self) -> str | None:
        """The value of a link's `scene` parameter.

        Returns
        -------
        str or None
            None if the scene is too large for a link.
        """
        if sum(map(len, (*self.rows, *(self.points or ())))) > MAX_LINK:
            return None
        token = base64.urlsafe_b64encode(zlib.compress(self.to_json().encode())).decode()
        return token.rstrip("=") if len(token) <= MAX_LINK else None

    @staticmethod
    def from_link(token: str) -> "Scene":
        """The scene in a link.

        Parameters
        ----------
        token : str
            The value of its `scene` parameter.

        Returns
        -------
        Scene
        """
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
        """Open a scene file.

        Parameters
        ----------
        source : path or binary stream
            Up to 20 MB.

        Returns
        -------
        Scene
        """
        return Scene.from_json(open_file(source, MAX_FILE).text)

    @staticmethod
    def from_json(text: str) -> "Scene":
        """The scene in the text of a file.

        Parameters
        ----------
        text : str
            In the format of this release or of an earlier one.

        Returns
        -------
        Scene
        """
        try:
            content = json.loads(text)
            version = as_count(content["version"], "version")
            if version <= VERSION:
                return _from_fields(_from_format_1(content) if version == 1 else content)
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
            raise InputError(f"This is no scene, or a damaged one: {cause}.") from None
        raise InputError(
            f"This scene is of format {version}, from a later pmfviz. Upgrade to open it."
        )


def as_rows(matrix: Array) -> Rows:
    return tuple(map(tuple, matrix.tolist()))


def _polytope(shape: str, description: Any, exact: bool) -> Polytope:
    if shape in NAMES:
        return polytope(shape, description)
    if shape == "inequalities":
        return Polytope.parse(description, exact=exact)
    rows = as_matrix(description, shape)
    if shape == "halfspaces":
        return from_rows(rows, exact)
    return Polytope.from_vertices(rows, exact=exact)


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """There no vertices were joined, and pi was a name for a coordinate like any other."""
    text = re.sub(r"(?<![A-Za-z])pi(?![A-Za-z]|_?[0-9₀-₉])", "Pi", content["text"])
    return content | {"text": text, "exact": content["shape"] in CUSTOM_FORMS}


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
        exact=bool(content["exact"]),
    )
