"""Formatting the catalogue as a text table for terminals, and as CSV for spreadsheets."""

from __future__ import annotations

import csv
import io
from collections.abc import Sequence
from typing import Any

from horsemat._base.text import printable
from horsemat._sources.catalogue.table import Row

_TEXT_COLUMNS = (
    "group",
    "distance",
    "key",
    "shader",
    "mean_color",
    "roughness",
    "metallic",
    "max_texture_size",
    "memory_bytes",
    "maps",
    "tags",
    "error",
)
_FORMULA_STARTS = ("=", "+", "-", "@")


def _text_cell(column: str, value: Any) -> str:
    if value is None or (column in ("max_texture_size", "memory_bytes") and not value):
        return ""
    if column == "memory_bytes":
        return f"{value / 2**20:.1f} MiB" if value >= 2**20 else f"{value / 2**10:.1f} KiB"
    if isinstance(value, float) or column in ("roughness", "metallic"):
        return f"{value:.2f}"
    return printable(str(value))


def text_table(rows: Sequence[Row]) -> list[str]:
    """Return the lines of an aligned table of the main columns, leaving out the empty columns."""
    columns = []
    for name in _TEXT_COLUMNS:
        cells = [_text_cell(name, row.get(name)) for row in rows]
        if any(cells):
            width = max(map(len, [name, *cells]))
            is_number = any(isinstance(row.get(name), int | float) for row in rows)
            columns.append([each.rjust(width) if is_number else each.ljust(width) for each in (name, *cells)])
    return ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]


def _csv_cell(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip(' "').startswith(_FORMULA_STARTS) else text


def csv_table(rows: Sequence[Row], columns: Sequence[str]) -> bytes:
    """Encode rows as CSV, with text quoted and numbers bare.

    The result is UTF-8 with a byte order mark, which Excel needs in order to detect the encoding.
    """
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows([_csv_cell(row[name]) for name in columns] for row in rows)
    return file.getvalue().encode("utf-8-sig")
