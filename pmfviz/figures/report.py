"""A diagnosis as one self-contained HTML report, with the figures that the page shows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape

import pmfviz
from pmfviz.diagnosis.findings import Audience, Finding, Readiness
from pmfviz.diagnosis.result import Diagnosis
from pmfviz.figures.board.linked import AMOUNTS, CLOUD, PROFILES, Board
from pmfviz.figures.board.subject import Look, Subject
from pmfviz.figures.evidence import TextTable, component_table, evidence_figures, rank_table
from pmfviz.figures.export import html_page
from pmfviz.figures.traces import Figure
from pmfviz.io.tables.table import Table


def diagnosis_report(
    found: Diagnosis,
    table: Table,
    name: str,
    settings: Mapping[str, object],
    audience: Audience = Audience.COMMAND,
    shown: tuple[Board, Look] | None = None,
) -> str:
    """`name` is the file's, and `settings` say how it was read and what was asked.

    `shown` is how a page shows the fit. Its names and colours are taken, but no moved corner.
    """
    rest = [each for each in found.findings if each not in found.limits]
    parts: list[str | Sequence[Figure]] = [
        f"<h2>{found.verdict.capitalize()}. {escape(found.summary)}</h2>",
        _findings(found.limits, audience),
    ]
    if found.model:
        plain = Look.plain(found.rank)
        board, look = shown or (Board(Subject(table, found.model.fit, found)), plain)
        figures = board.figures(replace(look, remix=plain.remix, selection=plain.selection))
        parts += [figures[CLOUD], figures[PROFILES], figures[AMOUNTS], "<h2>Numbers</h2>"]
        parts += [_table(component_table(found, look.names)), "<br>", _table(rank_table(found))]
    facts = {"file": name, **settings, "pmfviz": pmfviz.__version__}
    parts += [
        f"<p>{escape(table.summary)}</p>{_findings(rest, audience)}<p>{found.CAVEAT}</p>",
        evidence_figures(found),
        "<h2>Settings</h2>",
        _table([{"Setting": key, "Value": _spelled(value)} for key, value in facts.items()]),
    ]
    return html_page(f"Is {name} fit to factorize?", parts)


def _findings(findings: list[Finding], audience: Audience) -> str:
    def item(finding: Finding) -> str:
        level = "" if finding.level == Readiness.READY else f"<b>{finding.level}:</b> "
        return f"<li>{level}{escape(finding.worded(audience))}</li>"

    return f"<ul>{''.join(map(item, findings))}</ul>"


def _table(rows: TextTable) -> str:
    head = "".join(f"<th>{escape(heading)}" for heading in rows[0])
    body = ("<tr>" + "".join(f"<td>{escape(cell)}" for cell in row.values()) for row in rows)
    return f"<table><tr>{head}{''.join(body)}</table>"


def _spelled(setting: object) -> str:
    if isinstance(setting, list | tuple):
        return ", ".join(map(str, setting)) or "none"
    if isinstance(setting, bool):
        return "yes" if setting else "no"
    return "found automatically" if setting is None else str(setting)
