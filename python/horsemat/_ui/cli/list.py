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


def _open(source: str, options: LoadOptions, allow: tuple[str, ...]) -> LibraryIndex:
    (confined,) = confine([PathSource(options.at(source))], allow)
    assert isinstance(confined, PathSource)
    return LibraryIndex(confined)


def _record_in_file(path: str, options: LoadOptions, allow: tuple[str, ...]) -> Record:
    index = _open(path, options, allow)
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


@click.command("list")
@click.argument("source", type=click.Path(exists=True, readable=False), metavar="SRC")
@click.option(
    "--find", "text", metavar="WORDS", help="Only those with every word in a name, tag or map's path."
)
@click.option(
    "--color", callback=values.color_or_name, help="Nearest in mean colour first: #rrggbb or R,G,B."
)
@click.option("--like", metavar="KEY|FILE", help="Those that look most like this material first.")
@click.option("--limit", type=click.IntRange(min=1), help="List at most this many.")
@click.option("--duplicates", is_flag=True, help="Only near-duplicates, in numbered groups.")
@click.option("--tolerance", type=float, help="How far apart near-duplicates may be. [default: 3]")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "csv", "json"]),
    default="text",
    help="Text has the main columns, and the others have all.",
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
    """List materials of any format as a table, search them, or find near-duplicates."""
    if duplicates and (color is not None or like is not None or limit):
        raise UsageError("--duplicates goes with --find, but not with --color, --like or --limit")
    if tolerance is not None and not duplicates:
        raise UsageError("--tolerance needs --duplicates")
    find_materials({}, text, color)  # a wrong argument is refused before the slow part
    options = LoadOptions.from_arguments(**load_arguments)
    index = _open(source, options, allow)
    is_like_file = like is not None and index.find(like) is None and os.path.exists(like)  # noqa: PTH110 (never raises)
    like_key = None if like is None or is_like_file else index.key_of(like)
    records = read_records(index.by_key, index.paths, jobs=jobs)
    target = _record_in_file(like, options, allow) if like and is_like_file else records.get(like_key or "")
    found = find_materials(records, text, color, target, limit)
    table = dict(zip(records, table_rows(records.values()), strict=True))
    if duplicates:
        rows = _duplicate_rows(table, find_duplicates({key: records[key] for key in found}, tolerance))
    else:
        rows = _found_rows(table, found)

    errors = errors_in(index.report.diagnostics)
    if form == "json":
        diagnostics = [index.paths.diagnostic(each).to_dict() for each in errors]
        shared.print_json({"version": 1, "materials": rows, "diagnostics": diagnostics})
    elif form == "csv":
        click.echo(csv_table(rows, [*(rows or [*table.values()])[0]]), nl=False)
    else:
        part = "" if len(rows) == len(records) else f"{len(rows)} of "
        click.echo("\n".join([*text_table(rows), part + plural(len(records), "material")]))
    if errors and form != "json":
        click.echo("\n".join(text_lines(errors)), err=True)
    sys.exit(1 if errors or any(each.error for each in records.values()) else 0)
