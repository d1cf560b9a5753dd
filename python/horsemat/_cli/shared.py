"""Arguments and output that several commands have."""

from __future__ import annotations

import contextlib
import json
import sys
from collections.abc import Callable, Iterator
from typing import NoReturn

import click

from .. import Report

_COLORS = {"error": "red", "warning": "yellow", "info": "blue"}

sources_argument = click.argument(
    "sources", nargs=-1, required=True, type=click.Path(readable=False), metavar="SRC..."
)

root_option = click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False),
    help="Where paths are tried after the material's own folder. [default: the nearest folder with horsemat.toml]",
)

include_option = click.option(
    "-I",
    "--include",
    "include_paths",
    multiple=True,
    type=click.Path(exists=True, file_okay=False),
    help="A folder for shaders' #include to search. May be repeated.",
)

format_option = click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", help="How to print the report."
)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def print_report(report: Report, form: str = "text", outcome: str = "") -> None:
    if form == "json":
        print_json(report.to_dict())
        return
    for each in report.diagnostics:
        label = f"{each.severity} {each.code}:"
        click.echo(str(each).replace(label, click.style(label, fg=_COLORS[each.severity], bold=True), 1))
    click.echo(report._summary() + outcome)


def finish(report: Report, *, strict: bool = False) -> NoReturn:
    if not report.files:
        sys.exit(2)
    sys.exit(1 if report.errors or (strict and report.warnings) else 0)


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """On standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
