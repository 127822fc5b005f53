"""The three views together: what a pointer, a lasso or a dragged corner in one does in all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pmfviz.arrays import Array
from pmfviz.factorization.corners import is_movable
from pmfviz.figures.board.cloud import Cloud
from pmfviz.figures.board.maps import Maps
from pmfviz.figures.board.profiles import Profiles
from pmfviz.figures.board.screen import Screen
from pmfviz.figures.board.strips import Strips
from pmfviz.figures.board.subject import Look, Selection, Subject
from pmfviz.figures.traces import Figure
from pmfviz.subsampling import subsample

CLOUD, PROFILES, AMOUNTS = VIEWS = ("cloud", "profiles", "amounts")
_MOST_COUNTED = 20_000
_OUTSIDE = 0.005  # of the polytope's size: anything less is rounding


@dataclass(frozen=True, eq=False)
class Pointed:
    """What is under a pointer: its name, its places in each view, and a sample's own figure."""

    name: str
    marks: dict[str, Array]
    figure: Figure | None = None


@dataclass(frozen=True)
class Consequences:
    """Of moving corners. Every such model fits alike; these say which are allowed."""

    volume: float  # over the fit's
    outside: float  # the share of the samples
    negative: int  # entries of a mixing that was nonnegative

    @property
    def allowed(self) -> bool:
        return not self.outside and not self.negative


class Board:
    """All that takes time in proportion to the data is done once, here."""

    def __init__(self, subject: Subject, axes: Sequence[int] = (0, 1, 2)) -> None:
        self.subject = subject
        self.cloud, self.profiles = Cloud(subject, axes), Profiles(subject)
        self.amounts = Strips(subject) if subject.table.pixels is None else Maps(subject)
        self.movable = is_movable(subject.fit.polytope)
        sources = np.delete(subject.fit.sources, subject.fit.outliers, axis=0)
        self._counted = sources[subsample(sources, _MOST_COUNTED)]

    @property
    def probes(self) -> dict[str, Array]:
        panels = self.cloud, self.profiles, self.amounts
        return {view: panel.probes for view, panel in zip(VIEWS, panels, strict=True)}

    def figures(self, look: Look, moving: bool = False) -> dict[str, list[Figure]]:
        """While a corner is `moving`, the maps are coarser, and the layouts stay as drawn."""
        polar = [self.cloud.polar(look)] if look.polar else []
        rows = {
            CLOUD: [self.cloud.figure(look), *polar],
            PROFILES: [self.profiles.figure(look)],
            AMOUNTS: [self.amounts.figure(look, moving)],
        }
        if moving:
            return {view: [each | {"layout": {}} for each in row] for view, row in rows.items()}
        return rows

    def pointed(self, look: Look, view: str, screen: Screen, pointer: Array) -> Pointed | None:
        if view == PROFILES:
            feature = self.profiles.feature_at(screen, pointer)
            heights = look.remix.mixing(self.profiles.mixing[feature])
            places = np.column_stack([np.full_like(heights, self.profiles.x[feature]), heights])
            return Pointed(self.subject.table.names[feature], {PROFILES: places})
        row = (self.cloud if view == CLOUD else self.amounts).row_at(screen, pointer)
        if row is None:
            return None
        marks = {CLOUD: self.cloud.marks(row, look), AMOUNTS: self.amounts.marks(row, look)}
        name = self.subject.sample_name(row)
        return Pointed(name, marks, self.profiles.sample_figure(row, look))

    def selected(self, look: Look, view: str, screen: Screen, lasso: Array) -> Selection:
        """A lasso adds to the selection. A click, which is a lasso of one point, toggles."""
        panel = self.cloud if view == CLOUD else self.amounts
        if len(lasso) > 1:
            if view == PROFILES:
                return look.selection | Selection.of(
                    features=self.profiles.features_in(screen, lasso)
                )
            return look.selection | Selection.of(panel.rows_in(screen, lasso))
        if view == PROFILES:
            return look.selection ^ Selection.of(
                features=[self.profiles.feature_at(screen, lasso[0])]
            )
        row = panel.row_at(screen, lasso[0])
        return look.selection ^ Selection.of([] if row is None else [row])

    def dragged(self, look: Look, handle: int, to: Array) -> Look:
        component, step = self.cloud.placing.components[handle], self.cloud.step(look, handle, to)
        return replace(look, remix=look.remix.shifted(self.subject.fit.polytope, component, step))

    def consequences(self, look: Look) -> Consequences:
        inside = self.subject.fit.polytope.contains(look.remix.sources(self._counted), _OUTSIDE)
        negative = int(self.profiles.negative(look).sum())
        return Consequences(look.remix.volume, 1 - float(inside.mean()), negative)
