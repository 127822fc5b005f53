"""The grid as it was read, coloured by role, and the controls that change the reading."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st

from pmfviz.io.tables.finding.layout import Role
from pmfviz.io.tables.preview import Preview
from pmfviz.io.tables.read import Attempt, Options
from pmfviz.ui.common.chrome import plain

_HEADERS = {None: "find out", True: "yes", False: "no"}
_DECIMALS = {None: "find out", ".": "point", ",": "comma"}
_MOST_UNDONE = 20
_SIDES = {"columns": "Columns", "rows": "Rows"}


@dataclass(eq=False)
class Choices:
    """The one truth about how a file is read. Widgets show it, and change it by callbacks."""

    options: Options
    changed_on: str | None = None  # the address of the page where the visitor is at work on them
    earlier: list[Options] = field(default_factory=list)

    def undo(self) -> None:
        if self.earlier:
            self.options, self.changed_on = self.earlier.pop(), st.context.url

    def change(self, **changes: Any) -> None:
        self.earlier = [*self.earlier, self.options][-_MOST_UNDONE:]
        self.options, self.changed_on = replace(self.options, **changes), st.context.url

    def give_role(self, side: str, which: int | str, role: str) -> None:
        """The latest wish comes last, so that it overrules a range that holds the same place."""
        earlier = getattr(self.options, side)
        self.change(**{side: {k: v for k, v in earlier.items() if k != which} | {which: role}})


def reading_controls(
    choices: Choices, attempt: Attempt, token: str, second_file: Callable[[], None]
) -> None:
    """`token` is in every key, so that no widget carries its value over to the next file."""
    options = choices.options

    def bound(name: str, shown: Any, **also: Any) -> dict[str, Any]:
        key = f"read:{token}:{name}"
        st.session_state[key] = shown
        return {
            "key": key,
            "on_change": lambda: choices.change(**{name: st.session_state[key]}, **also),
        }

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(attempt.parts) > 1 or (attempt.parts and attempt.part is None):
            # Roles are given by place, and so belong to one sheet.
            sheet = bound("part", attempt.part, rows={}, columns={})
            st.selectbox("Sheet or variable", attempt.parts, width=200, **sheet)
        st.toggle("Samples are columns", **bound("transpose", options.transpose))
        with st.popover("Uncertainties"):
            if options.sigma is not None:
                remove = {"sigma": None, "sigma_part": None}
                st.button(
                    f"Remove {plain(options.sigma.name)}",
                    key=f"read:{token}:remove",
                    on_click=choices.change,
                    kwargs=remove,
                )
            second_file()
            others = attempt.sigma_parts if options.sigma else attempt.parts
            if len(others) > 1:
                sheet = bound("sigma_part", options.sigma_part)
                st.selectbox("Their sheet or variable", others, index=None, **sheet)
        with st.popover("Format"):
            for name, label, words in (
                ("header", "A first row of numbers holds names", _HEADERS),
                ("decimal", "Decimal mark", _DECIMALS),
            ):
                _radio(label, words, f"read:{token}:{name}", choices, name)
            st.toggle(
                "Skip incomplete samples", **bound("skip_incomplete", options.skip_incomplete)
            )
        with st.popover("Roles by name or range"):
            _roles_by_name(choices, token)
        if choices.earlier:
            st.button("Undo", key=f"read:{token}:undo", on_click=choices.undo)
        if options.rows or options.columns:
            guess = partial(choices.change, rows={}, columns={})
            st.button("Guess the roles again", key=f"read:{token}:guess", on_click=guess)
    if attempt.preview is not None:
        _show_grid(attempt.preview, choices, f"grid-{token}")


def _radio(label: str, words: Mapping[Any, str], key: str, choices: Choices, name: str) -> None:
    values = {word: value for value, word in words.items()}
    st.session_state[key] = words[getattr(choices.options, name)]

    def changed() -> None:
        choices.change(**{name: values[st.session_state[key]]})

    st.radio(label, values, key=key, horizontal=True, on_change=changed)


def _roles_by_name(choices: Choices, token: str) -> None:
    """For the rows and columns that the grid has no room to show."""
    keys = [f"read:{token}:{name}" for name in ("side", "which", "role")]

    def give() -> None:
        side, which, role = (st.session_state[key] for key in keys)
        if which.strip():
            choices.give_role(side, which.strip(), role)

    with st.form(f"roles:{token}", border=False):
        st.radio("Of", _SIDES, format_func=_SIDES.__getitem__, key=keys[0], horizontal=True)
        st.text_input("Name, number or range", placeholder="such as Mass, 7 or 20-45", key=keys[1])
        st.radio("Role", [role.value for role in Role], key=keys[2], horizontal=True)
        st.form_submit_button("Give this role", on_click=give)


@cache
def _component(_runtime: int) -> Callable[..., Any]:
    """Registered once for each server."""
    js, css = ((Path(__file__).parent / f"grid.{end}").read_text("utf-8") for end in ("js", "css"))
    return st.components.v2.component("grid", js=js, css=css)


def _show_grid(preview: Preview, choices: Choices, key: str) -> None:
    def received() -> None:
        if wish := st.session_state[key].get("role"):
            side = "rows" if wish["side"] == "row" else "columns"
            choices.give_role(side, int(wish["number"]), str(wish["role"]))

    def described(uses: Mapping[int, Any], names: Mapping[int, str]) -> list[dict[str, Any]]:
        return [
            {"number": number, "name": names.get(number, "")} | (use._asdict() if use else {})
            for number, use in uses.items()
        ]

    content = {
        "roles": [*Role],
        "rows": described(preview.rows, {}),
        "columns": described(preview.columns, preview.names),
        "cells": preview.cells,
        "faults": [f"{row} {column}" for row, column in preview.faults],
    }
    _component(id(st.runtime.get_instance()))(key=key, data=content, on_role_change=received)
