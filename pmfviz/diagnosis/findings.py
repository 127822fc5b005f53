"""One reason for a verdict: its code, its words, and what a picture marks for it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Readiness(StrEnum):
    READY = "ready"
    RISKY = "risky"
    UNSUITABLE = "unsuitable"


class Audience(StrEnum):
    """Where advice is read. Each has its own name for a control."""

    LIBRARY = "library"
    COMMAND = "command"
    PAGE = "page"


class Code(StrEnum):
    """Stable names for programs. docs/diagnosis.md explains each."""

    # What limits the fit.
    NO_STRUCTURE = "no-structure"
    NO_FACETS = "no-facets"
    OPEN_ENDS = "open-ends"
    BARE_FACET = "bare-facet"
    EMPTY_CORNER = "empty-corner"
    UNSTABLE = "unstable"
    FEW_SAMPLES = "few-samples"
    BLURRED_EDGE = "blurred-edge"
    NOISE = "noise"
    MISFIT = "misfit"
    NOT_CONVERGED = "not-converged"
    # The choice of model.
    RANK_IN_DOUBT = "rank-in-doubt"
    RANK_PAST_LIMIT = "rank-past-limit"
    RIVAL_MODEL = "rival-model"
    NOT_IDENTIFIABLE = "not-identifiable"
    NOT_FITTED = "not-fitted"
    MODEL = "model"
    # The table itself.
    LOGARITHMS = "logarithms"
    CLIPPED = "clipped"
    FILL_ROWS = "fill-rows"
    OUTLIERS = "outliers"
    GAPS = "gaps"
    IDLE_COLUMNS = "idle-columns"
    STRAY_COLUMN = "stray-column"
    UNITS = "units"
    MISSING_CODE = "missing-code"


@dataclass(frozen=True)
class Marks:
    """What a finding is about. All count from 0.

    `corners` are rows of `polytope.vertices`, and `facets` rows of `polytope.local_facets`. In the
    simplex, corner k is component k and facet k lies opposite it. `rows` and `columns` are the
    data's.
    """

    corners: tuple[int, ...] = ()
    facets: tuple[int, ...] = ()
    rows: tuple[int, ...] = ()
    columns: tuple[int, ...] = ()


@dataclass(frozen=True)
class Finding:
    """One reason. `level` is READY for a plain note, and else the verdict that it speaks for."""

    code: Code
    level: Readiness
    text: str
    remedy: str = ""  # names its controls as {placeholders}: read it through `advice_for`
    marks: Marks = Marks()

    @property
    def advice(self) -> str:
        """What would help, for a caller of the library; empty if nothing is needed."""
        return self.advice_for(Audience.LIBRARY)

    def advice_for(self, audience: Audience | str) -> str:
        return self.remedy.format_map(_CONTROLS[Audience(audience)])

    def worded(self, audience: Audience | str) -> str:
        """The text and the advice."""
        return f"{self.text} {self.advice_for(audience)}".strip()

    def record(self, audience: Audience | str = Audience.LIBRARY) -> dict[str, Any]:
        words = {"text": self.text, "advice": self.advice_for(audience)}
        return {"code": self.code, "level": self.level, **words, **vars(self.marks)}

    def __str__(self) -> str:
        return self.worded(Audience.LIBRARY)


_CONTROLS = {
    Audience.LIBRARY: {
        "rank": "with rank=",
        "polytope": "with polytope=",
        "drop": "of the array",
    },
    Audience.COMMAND: {
        "rank": "with --rank",
        "polytope": "with --polytope",
        "drop": "with --drop",
    },
    Audience.PAGE: {
        "rank": "under Rank",
        "polytope": "under Polytope",
        "drop": "of the table",
    },
}
