"""Formatting diagnostics for people: as terminal text, and as a table in a notebook."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.text import escape_html, printable

from .catalog import code_table

_MAX_PLACES = 4
_LONG_REPORT = 20  # groups; a longer report shows only the first few warnings and notes of each code
_MAX_OF_EACH_CODE = 5
_MAX_TABLE_ROWS = 200
_RANKS = {"info": 0, "warning": 1, "error": 2}
_COLORS = {"error": "#d1383d", "warning": "#b7791f", "info": "#3b82c4"}

Style: TypeAlias = Callable[[str, str], str]
"""Colours a label by its severity."""


def _group_repeats(diagnostics: Iterable[Diagnostic]) -> list[list[Diagnostic]]:
    """Group the diagnostics that differ only in their place, or in the name of their material."""
    groups: dict[tuple[str, ...], list[Diagnostic]] = {}
    for each in diagnostics:
        message = re.sub(r'^"[^"]*": ', "", each.message)
        groups.setdefault((each.code, each.severity, message, each.hint or ""), []).append(each)
    return list(groups.values())


def _abridge(groups: list[list[Diagnostic]]) -> Iterator[list[Diagnostic]]:
    """Keep a few notes and warnings of each code, and every error. Errors come last, where they stay on screen."""
    seen = Counter[str]()
    for group in sorted(groups, key=lambda each: (_RANKS[each[0].severity], each[0].code == "missing-extra")):
        seen[group[0].code] += 1
        if group[0].severity == "error" or seen[group[0].code] <= _MAX_OF_EACH_CODE:
            yield group


def _count_codes(diagnostics: Iterable[Diagnostic]) -> list[str]:
    counts = Counter((each.severity, each.code) for each in diagnostics)
    ordered = sorted(counts, key=lambda kind: (_RANKS[kind[0]], counts[kind]))
    return ["In all, as --format json lists:", *(f"{counts[kind]:7} {' '.join(kind)}" for kind in ordered)]


def text_lines(diagnostics: Sequence[Diagnostic], style: Style | None = None) -> list[str]:
    """Format diagnostics for a terminal, with repeats folded together."""
    groups = _group_repeats(diagnostics)
    is_long = len(groups) > _LONG_REPORT
    lines = []
    for first, *rest in _abridge(groups) if is_long else groups:
        label = f"{first.severity} {first.code}:"
        lines.append(str(first).replace(label, style(label, first.severity) if style else label, 1))
        others = list(dict.fromkeys(each.location for each in rest if each.location != first.location))
        lines += [f"  also at {printable(place)}" for place in others[:_MAX_PLACES]]
        if unlisted := len(rest) - len(others[:_MAX_PLACES]):
            lines.append(f"  and {unlisted} more, which --format json lists")
    return lines + _count_codes(diagnostics) if is_long else lines


def _table_row(first: Diagnostic, *rest: Diagnostic) -> str:
    import html

    cells = (
        f'<b style="color:{_COLORS[first.severity]}">{first.severity}</b>',
        f'<code title="{html.escape(code_table()[first.code].meaning)}">{first.code}</code>',
        escape_html(first.location) + (f"<br>and {len(rest)} more" if rest else ""),
        escape_html(first.message) + (f"<br><i>{escape_html(first.hint)}</i>" if first.hint else ""),
    )
    return "<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells) + "</tr>"


def html_table(diagnostics: Sequence[Diagnostic], summary: Sequence[str]) -> str:
    """Format diagnostics as a table for a notebook, errors first, followed by the summary's lines."""
    groups = sorted(_group_repeats(diagnostics), key=lambda group: -_RANKS[group[0].severity])
    more = f"; the first {_MAX_TABLE_ROWS} rows are shown" if len(groups) > _MAX_TABLE_ROWS else ""
    closing = f"<p>{'<br>'.join(summary)}{more}</p>"
    if not groups:
        return closing
    head = "".join(f'<th style="text-align:left">{name}</th>' for name in ("", "Code", "Where", "Problem"))
    rows = "".join(_table_row(*group) for group in groups[:_MAX_TABLE_ROWS])
    return f"<table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>{closing}"
