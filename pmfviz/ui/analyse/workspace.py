"""All that a visitor has chosen about one table. It goes with the table, and from page to page."""

from dataclasses import dataclass, field, replace
from math import isqrt
from typing import TYPE_CHECKING, Any

import numpy as np
import streamlit as st

from pmfviz.factorization.corners import Remix
from pmfviz.factorization.result import Factorization
from pmfviz.figures.board.linked import Board
from pmfviz.figures.board.naming import Names
from pmfviz.figures.board.subject import Look, Selection, Subject, without
from pmfviz.io.tables.table import Table
from pmfviz.ui.analyse.uploads import Loaded
from pmfviz.ui.common.work import forget

if TYPE_CHECKING:
    from pmfviz.diagnosis.result import Diagnosis

EXAMPLE_FILE = "example.npy"
_SLOTS = {True: "workspace:example", False: "workspace:upload"}
_MOST_BOARDS = 5
_LEAST_SIDE = 16  # of an image that a square number of samples hints at


@dataclass(eq=False)
class Workspace:
    loaded: Loaded
    is_example: bool
    choices: dict[str, Any] = field(default_factory=dict)  # the widgets' values
    omissions: list[Selection] = field(default_factory=list)  # each holds those before it
    selection: Selection = field(default_factory=Selection.of)  # of `rest`
    names: Names | None = None
    diagnosis: "Diagnosis | None" = None  # the latest, of `rest`
    wants_refit: bool = False
    remixes: dict[Factorization, Remix] = field(default_factory=dict)
    boards: dict[object, Board] = field(default_factory=dict)
    rest: Table = field(init=False)  # what is fitted

    def __post_init__(self) -> None:
        self._start_over()

    @staticmethod
    def of(loaded: Loaded | None, is_example: bool = False) -> "Workspace | None":
        """Another file starts afresh. Another reading of the same file keeps the choices."""
        if loaded is None:
            return None
        held = Workspace.held(is_example)
        if held is None or held.loaded is not loaded:
            before, held = held, Workspace(loaded, is_example)
            if before is not None and before.loaded.upload == loaded.upload:
                held._follow(before)
            st.session_state[_SLOTS[is_example]] = held
        return held

    @staticmethod
    def held(is_example: bool) -> "Workspace | None":
        return st.session_state.get(_SLOTS[is_example])

    @staticmethod
    def drop_upload() -> None:
        """A file that was removed leaves nothing behind."""
        if st.session_state.pop(_SLOTS[False], None):
            for slot in ("diagnosis", "fit", "sources", "applied"):
                forget(slot)

    def bound(self, name: str, default: Any, options: Any = None) -> dict[str, Any]:
        """Arguments for a widget that shows and sets one of `choices`."""
        key, value = f"choice:{name}", self.choices.get(name, default)
        st.session_state[key] = value if options is None or value in options else default
        return {"key": key, "on_change": lambda: self.choices.update({name: st.session_state[key]})}

    @property
    def title(self) -> str:
        return self.loaded.upload if self.is_example else self.loaded.name

    @property
    def found(self) -> "Diagnosis | None":
        """The diagnosis, at the rank that the visitor has stepped to."""
        rank = self.choices.get("shown rank")
        return self.diagnosis.at_rank(rank) if self.diagnosis and rank else self.diagnosis

    @property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.loaded.table.values.min()))

    @property
    def left_out(self) -> Selection:
        """Counted in the table as it was read."""
        return self.omissions[-1] if self.omissions else Selection.of()

    @property
    def square_side(self) -> int | None:
        """A file may hold an image without saying so; a square number of samples hints at one."""
        table, side = self.loaded.table, isqrt(len(self.loaded.table.values))
        bare = table.pixels is None and not table.labels
        hinted = bare and side >= _LEAST_SIDE and side**2 == len(table.values)
        return side if hinted else None

    @property
    def image(self) -> tuple[int, int] | None:
        """The size of the image that the visitor says the samples are, column by column."""
        side = self.square_side
        return (side, side) if side and self.choices.get("image") else None

    @property
    def table(self) -> Table:
        """`rest`, laid out as that image."""
        if self.image is None:
            return self.rest
        rows = np.full(len(self.loaded.table.values), -1)
        kept = self.left_out.rest(self.loaded.table).rows
        rows[kept] = np.arange(len(kept))
        return replace(self.rest, pixels=rows.reshape(self.image, order="F"))

    def leave_out(self) -> None:
        kept, chosen = self.left_out.rest(self.loaded.table), self.selection
        more = Selection(kept.rows[chosen.rows], kept.features[chosen.features])
        self.omissions.append(self.left_out | more)
        self.wants_refit = True
        self._start_over()

    def undo(self) -> None:
        del self.omissions[-1:]
        self.wants_refit = True
        self._start_over()

    def board(self, fit: Factorization, found: "Diagnosis | None", axes: tuple[int, ...]) -> Board:
        key = fit, self.image, axes
        board = self.boards.pop(key, None) or Board(Subject(self.table, fit, found), axes)
        self.boards = dict([*self.boards.items(), (key, board)][-_MOST_BOARDS:])
        return board

    def look(self, fit: Factorization) -> Look:
        look = Look.plain(fit.mixing.shape[1])
        given = self.given_names(fit)
        names = tuple(given.get(index, name) for index, name in enumerate(look.names))
        return Look(names, self.remixes.get(fit, look.remix), self.selection)

    def given_names(self, fit: Factorization) -> dict[int, str]:
        features = self.left_out.rest(self.loaded.table).features
        return self.names.carried_to(fit.mixing, features) if self.names else {}

    def rename(self, fit: Factorization, component: int, name: str) -> None:
        given = self.given_names(fit) | {component: name.strip()}
        features = self.left_out.rest(self.loaded.table).features
        self.names = Names(
            {index: name for index, name in given.items() if name}, fit.mixing, features
        )

    def _follow(self, before: "Workspace") -> None:
        """What was left out stays out, if this reading has the same samples."""
        self.choices = before.choices
        if not before.left_out:
            return
        old, new = before.loaded, self.loaded
        of_features = "rows" if old.settings.get("transpose") else "columns"
        choosing = {*old.settings, *new.settings} - {of_features, "sigma", "sigma_part"}
        same = all(old.settings.get(name) == new.settings.get(name) for name in choosing)
        if not same or len(old.table.values) != len(new.table.values):
            st.toast(f"The samples have changed, so what you left out is back: {before.left_out}.")
            return
        names = np.array(old.table.names, dtype=object)[before.left_out.features]
        features = np.flatnonzero(np.isin(np.array(new.table.names, dtype=object), names))
        self.omissions = [Selection(before.left_out.rows, features)]
        self._start_over()

    def _start_over(self) -> None:
        self.rest = without(self.loaded.table, self.left_out)
        self.selection, self.diagnosis, self.remixes, self.boards = Selection.of(), None, {}, {}
