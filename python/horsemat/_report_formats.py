"""A report for a terminal, a notebook, a code scanner and GitHub Actions."""

from __future__ import annotations

import html
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ._codes import kinds
from ._files import shown
from ._native import VERSION
from ._page import escaped
from ._report import Diagnostic, Report, printable

_PLACES_LISTED, _LONG_REPORT, _OF_EACH_KIND = 4, 20, 5
_TABLE_ROWS = 200
_PROPERTY_SPECIALS = "%\r\n:,"
_INKS = {"error": "#d1383d", "warning": "#b7791f", "info": "#3b82c4"}


def _folded(diagnostics: Iterable[Diagnostic]) -> list[list[Diagnostic]]:
    """Those that differ only in their place, or in the name of their material, together."""
    groups: dict[tuple[str, ...], list[Diagnostic]] = {}
    for each in diagnostics:
        groups.setdefault((each.code, each.severity, re.sub(r'^"[^"]*": ', "", each.message)), []).append(
            each
        )
    return list(groups.values())


def _closing(report: Report, outcome: str) -> list[str]:
    return [f"Checked: {', '.join(report.stages)}"] * bool(report.stages) + [report._summary() + outcome]


def _abridged(groups: list[list[Diagnostic]]) -> Iterator[list[Diagnostic]]:
    """Every error, last, where the eye is when a long report ends; and a few of each other kind."""
    seen = Counter[str]()
    for group in sorted(
        groups, key=lambda each: (-list(_INKS).index(each[0].severity), each[0].code == "missing-extra")
    ):
        seen[group[0].code] += 1
        if group[0].severity == "error" or seen[group[0].code] <= _OF_EACH_KIND:
            yield group


def _tally(report: Report) -> list[str]:
    counts = Counter((each.severity, each.code) for each in report.diagnostics)
    ordered = sorted(counts, key=lambda kind: (-list(_INKS).index(kind[0]), counts[kind]))
    return ["In all, as --format json lists:", *(f"{counts[kind]:7} {' '.join(kind)}" for kind in ordered)]


def text(report: Report, outcome: str = "", style: Callable[[str, str], str] = lambda label, _: label) -> str:
    """`outcome` ends the last line. `style` may colour a label by its severity."""
    lines, groups = [], _folded(report.diagnostics)
    is_long = len(groups) > _LONG_REPORT
    for first, *rest in _abridged(groups) if is_long else groups:
        label = f"{first.severity} {first.code}:"
        lines.append(str(first).replace(label, style(label, first.severity), 1))
        others = list(dict.fromkeys(each._place for each in rest if each._place != first._place))
        lines += [f"  also at {printable(place)}" for place in others[:_PLACES_LISTED]]
        if unlisted := len(rest) - len(others[:_PLACES_LISTED]):
            lines.append(f"  and {unlisted} more, which --format json lists")
    return "\n".join(lines + (_tally(report) if is_long else []) + _closing(report, outcome))


def table(report: Report) -> str:
    def row(first: Diagnostic, *rest: Diagnostic) -> str:
        cells = (
            f'<b style="color:{_INKS[first.severity]}">{first.severity}</b>',
            f'<code title="{html.escape(kinds()[first.code]["meaning"])}">{first.code}</code>',
            escaped(first._place) + (f"<br>and {len(rest)} more" if rest else ""),
            escaped(first.message) + (f"<br><i>{escaped(first.hint)}</i>" if first.hint else ""),
        )
        return "<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells) + "</tr>"

    groups = sorted(_folded(report.diagnostics), key=lambda group: list(_INKS).index(group[0].severity))
    head = "".join(f'<th style="text-align:left">{name}</th>' for name in ("", "Code", "Where", "Problem"))
    rows = "".join(row(*group) for group in groups[:_TABLE_ROWS])
    more = f"; the first {_TABLE_ROWS} rows are shown" if len(groups) > _TABLE_ROWS else ""
    closing = f"<p>{'<br>'.join(_closing(report, more))}</p>"
    return f"<table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>{closing}" if rows else closing


def github(report: Report, outcome: str = "") -> str:
    """Workflow commands, which GitHub shows beside the lines that they are about."""

    def encoded(words: object, special: str) -> str:
        return "".join(f"%{ord(c):02X}" if c in special else printable(c) for c in str(words))

    lines = []
    for each in report.diagnostics:
        place = {"file": shown(each.file), "line": each.line, "col": each.column, "title": each.code}
        keys = ",".join(
            f"{key}={encoded(value, _PROPERTY_SPECIALS)}" for key, value in place.items() if value
        )
        message = encoded(each.message + (f"\nhint: {each.hint}" if each.hint else ""), "%\r\n")
        lines.append(f"::{each.severity.replace('info', 'notice')} {keys}::{message}")
    return "\n".join(lines + _closing(report, outcome))


def _level(severity: str) -> str:
    return severity.replace("info", "note")


def _sarif_text(words: str) -> dict[str, str]:
    """Braces would be placeholders, and brackets links."""
    return {"text": printable(words).translate({123: "{{", 125: "}}", 91: "\\[", 93: "\\]"})}


def _sarif_result(each: Diagnostic, codes: list[str]) -> dict[str, Any]:
    path = Path(shown(each.file))
    relative = {"uri": quote(os.fsencode(path.as_posix())), "uriBaseId": "SRCROOT"}
    location: dict[str, Any] = {
        "artifactLocation": {"uri": path.as_uri()} if path.is_absolute() else relative
    }
    if each.line:
        location["region"] = {"startLine": each.line} | ({"startColumn": each.column} if each.column else {})
    logical = {"logicalLocations": [{"fullyQualifiedName": each.pointer}]} if each.pointer else {}
    return {
        "ruleId": each.code,
        "ruleIndex": codes.index(each.code),
        "level": _level(each.severity),
        "message": _sarif_text(each.message + (f" ({each.hint})" if each.hint else "")),
        "locations": [{"physicalLocation": location, **logical}],
    }


def sarif(report: Report) -> dict[str, Any]:
    codes = sorted({each.code for each in report.diagnostics})
    rules = [
        {
            "id": code,
            "shortDescription": _sarif_text(kinds()[code]["meaning"]),
            "help": _sarif_text(kinds()[code]["fix"]),
            "defaultConfiguration": {"level": _level(kinds()[code]["severity"])},
        }
        for code in codes
    ]
    run = {
        "tool": {"driver": {"name": "horsemat", "semanticVersion": VERSION, "rules": rules}},
        "originalUriBaseIds": {"SRCROOT": {"uri": Path.cwd().as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(each, codes) for each in report.diagnostics],
        "properties": {"files": report.file_count, "stages": list(report.stages)},
    }
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}
