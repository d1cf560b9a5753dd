from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from typing import Any

import click

from horsemat._base.color import Color
from horsemat._base.diagnostic import errors_in
from horsemat._base.errors import UsageError
from horsemat._base.text import plural
from horsemat._model.load_options import LoadOptions
from horsemat._report.text import text_lines
from horsemat._sources.catalogue import find_duplicates, find_materials
from horsemat._sources.catalogue.record import Record, read_records
from horsemat._sources.catalogue.table import Row, table_rows
from horsemat._sources.confine import confine
from horsemat._sources.discovery import PathSource
from horsemat._sources.library import LibraryIndex

from . import shared, values
from .table_text import csv_table, text_table


def _open_library(source: str, options: LoadOptions, allow: tuple[str, ...]) -> LibraryIndex:
    (confined,) = confine([PathSource(options.at(source))], allow)
    assert isinstance(confined, PathSource)
    return LibraryIndex(confined)


def _record_in_file(path: str, options: LoadOptions, allow: tuple[str, ...]) -> Record:
    """Read the single material in a file, for --like."""
    index = _open_library(path, options, allow)
    if len(index.by_key) > 1:
        raise UsageError(f"--like takes one material, and {path} holds {len(index.by_key)}")
    return next(iter(read_records(index.by_key, index.paths).values()))


def _duplicate_rows(rows: Mapping[str, Row], groups: list[list[str]]) -> list[Row]:
    return [{"group": number} | rows[key] for number, group in enumerate(groups, 1) for key in group]


def _found_rows(rows: Mapping[str, Row], found: Mapping[str, float | None]) -> list[Row]:
    return [
        rows[key] if distance is None else {"distance": round(distance, 2)} | rows[key]
        for key, distance in found.items()
    ]


def _print_table(rows: list[Row], columns: list[str], total: int, index: LibraryIndex, form: str) -> None:
    """Print the chosen rows out of `total`, and the library's errors."""
    errors = errors_in(index.report.diagnostics)
    if form == "json":
        diagnostics = [index.paths.diagnostic(each).to_dict() for each in errors]
        shared.print_json({"version": 1, "materials": rows, "diagnostics": diagnostics})
        return
    if form == "csv":
        click.echo(csv_table(rows, columns), nl=False)
    else:
        shown = "" if len(rows) == total else f"{len(rows)} of "
        click.echo("\n".join([*text_table(rows), shown + plural(total, "material")]))
    if errors:
        click.echo("\n".join(text_lines(errors)), err=True)


@click.command("list", short_help="List, search or deduplicate the materials of a library.")
@click.argument("source", type=click.Path(exists=True, readable=False), metavar="SRC")
@click.option(
    "--find",
    "text",
    metavar="WORDS",
    help="List only the materials that have all these words in their name, tags or texture paths.",
)
@click.option(
    "--color",
    metavar="COLOUR",
    callback=values.color_or_name,
    help="Sort by how close each material's mean colour is to this one: '#rrggbb', or linear R,G,B.",
)
@click.option(
    "--like",
    metavar="KEY|FILE",
    help="Sort by similarity to this material, given by its key in SRC or by a file that holds only it.",
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="List at most this many materials.")
@click.option("--duplicates", is_flag=True, help="List only the near-duplicates, in numbered groups.")
@click.option(
    "--tolerance",
    type=float,
    metavar="DISTANCE",
    help="With --duplicates, the greatest distance between near-duplicates, on the scale that --like prints. "
    "[default: 3]",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "csv", "json"]),
    default="text",
    show_default=True,
    help="The format of the table. text has the main columns; csv and json have every column.",
)
@shared.jobs_option
@shared.source_options
def list_command(
    source: str,
    text: str | None,
    color: Color | None,
    like: str | None,
    limit: int | None,
    duplicates: bool,
    tolerance: float | None,
    form: str,
    jobs: int | None,
    allow: tuple[str, ...],
    **load_arguments: Any,
) -> None:
    """List the materials of a library as a table, search them, or find near-duplicates.

    SRC is a file or a folder, in any format that `horsemat convert` reads. No graphics device is needed.
    """
    if duplicates and (color is not None or like is not None or limit):
        raise UsageError("--duplicates can be combined with --find, but not with --color, --like or --limit")
    if tolerance is not None and not duplicates:
        raise UsageError("--tolerance needs --duplicates")
    find_materials({}, text, color)  # check the arguments before the slow work
    options = LoadOptions.from_arguments(**load_arguments)
    index = _open_library(source, options, allow)
    is_like_file = like is not None and index.find(like) is None and os.path.exists(like)  # noqa: PTH110 (never raises)
    like_key = None if like is None or is_like_file else index.key_of(like)
    records = read_records(index.by_key, index.paths, jobs=jobs)
    target = _record_in_file(like, options, allow) if like and is_like_file else records.get(like_key or "")
    found = find_materials(records, text, color, target, limit)
    table = dict(zip(records, table_rows(records.values()), strict=True))
    columns = [*next(iter(table.values()))]
    if duplicates:
        rows = _duplicate_rows(table, find_duplicates({key: records[key] for key in found}, tolerance))
        columns.insert(0, "group")
    else:
        rows = _found_rows(table, found)
        if color is not None or target is not None:
            columns.insert(0, "distance")
    _print_table(rows, columns, len(records), index, form)
    sys.exit(0 if index.report.ok and not any(each.error for each in records.values()) else 1)
