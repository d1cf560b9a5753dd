"""Records as the rows of one flat table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from horsemat._base.color import to_srgb
from horsemat._model.shader_info import Parameter

from .record import Record

Row: TypeAlias = dict[str, Any]

_ADDED_BY_SEARCHES = ("distance", "group")


def hex_color(linear: tuple[float, ...]) -> str:
    return "#" + bytes(round(255 * to_srgb(min(max(each, 0), 1))) for each in linear).hex()


def _fixed_cells(record: Record) -> Row:
    sizes = [each.size for each in record.maps.values()]
    return {
        "key": record.key,
        "name": record.name,
        "source": record.source,
        "shader": record.shader,
        "tags": ", ".join(record.tags),
        "mean_color": record.color and hex_color(record.color),
        "maps": ", ".join(record.maps),
        "map_files": ", ".join(each.file for each in record.maps.values()),
        "map_sizes": ", ".join(f"{size[0]}x{size[1]}" if size else "?" for size in sizes),
        "max_texture_size": max((max(size) for size in sizes if size), default=0),
        "memory_bytes": record.memory,
        "error": record.error,
    }


def _parameter_cells(parameter: Parameter, mean: tuple[float, ...]) -> Iterator[tuple[str, float]]:
    if len(mean) == 1:
        yield parameter.name, mean[0]
        return
    is_color = parameter.type == "Color" or parameter.is_texture
    suffixes = range(len(mean)) if len(mean) > 4 else "rgba" if is_color else "xyzw"
    for suffix, number in zip(suffixes, mean, strict=False):
        yield f"{parameter.name}_{suffix}", number


def table_rows(records: Iterable[Record]) -> list[Row]:
    """Make a row of each record. All have the same columns, with None where a shader lacks a parameter."""
    rows = []
    columns: Row = {}
    for record in records:
        row = _fixed_cells(record)
        for name, parameter in record.parameters.items():
            if name in record.means:
                for column, number in _parameter_cells(parameter, record.means[name]):
                    is_taken = column in row or column in _ADDED_BY_SEARCHES
                    row[f"parameters.{column}" if is_taken else column] = number
        columns.update(dict.fromkeys(row))
        rows.append(row)
    return [columns | row for row in rows]
