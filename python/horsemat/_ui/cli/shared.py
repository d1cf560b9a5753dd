"""Arguments and output that several commands have."""

from __future__ import annotations

import contextlib
import json
import sys
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import click

from horsemat._base.errors import UsageError
from horsemat._report.github import github_annotation
from horsemat._report.report import Report, summary_lines
from horsemat._report.text import text_lines

_COLORS = {"error": "red", "warning": "yellow", "info": "blue"}

sources_argument = click.argument(
    "sources", nargs=-1, required=True, type=click.Path(readable=False), metavar="SRC..."
)

output_option = click.option(
    "-o", "--output", required=True, type=click.Path(file_okay=False), help="The folder to write to."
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

allow_option = click.option(
    "--allow",
    multiple=True,
    type=click.Path(exists=True),
    metavar="DIR",
    help="A folder outside the sources that they may refer to. May be repeated.",
)

encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    help="The encoding of MTL and OBJ files and of the names in zip files, such as cp1252 or gbk. [default: utf-8]",
)


def source_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that say how a batch command's sources are read."""
    return root_option(include_option(allow_option(encoding_option(command))))


format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "sarif", "github"]),
    default="text",
    help="How to print the report.",
)


existing_file = click.Path(exists=True, dir_okay=False)

config_option = click.option(
    "--config",
    type=existing_file,
    help="A file of settings. [default: the nearest horsemat.toml or pyproject.toml]",
)

jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), help="How many files to work on at once. [default: the cores]"
)


def _connect(context: click.Context, _option: click.Parameter, address: str | None) -> Any:
    if address is None:
        return None
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs an optional package: pip install 'horsemat[dask]'") from None
    try:
        client = context.with_resource(Client(address, timeout=10, set_as_default=False))
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach the Dask scheduler at {address}: {error}") from None
    return client.get_executor(pure=False)


scheduler_option = click.option(
    "--scheduler",
    "executor",
    metavar="ADDRESS",
    callback=_connect,
    help="Spread the work over a Dask cluster.",
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Keep the options that the user gave."""
    return {name: value for name, value in options.items() if value is not None}


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def _colored(label: str, severity: str) -> str:
    return click.style(label, fg=_COLORS[severity], bold=True)


def print_report(report: Report, form: str = "text", outcome: str = "") -> None:
    """Print a report. `outcome` ends its last line, in the formats that people read."""
    if form in ("json", "sarif"):
        print_json(report.to_dict() if form == "json" else report.to_sarif())
        return
    if form == "github":
        lines = list(map(github_annotation, report.diagnostics))
    else:
        lines = text_lines(report.diagnostics, _colored)
    click.echo("\n".join(lines + summary_lines(report)) + outcome)


def finish(report: Report) -> NoReturn:
    """Exit with the status that a report calls for."""
    sys.exit(2 if not report.file_count else 0 if report.ok else 1)


def _open_bar(label: str, stack: contextlib.ExitStack) -> Callable[[int, int], None]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TextColumn

    def update(done: int, total: int) -> None:
        rate = bar.tasks[0].speed
        bar.update(task, completed=done, total=total, rate=f"{rate:.1f}/s" if rate else "")

    columns = *Progress.get_default_columns(), MofNCompleteColumn(), TextColumn("{task.fields[rate]}")
    bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
    task = bar.add_task(label, total=None, rate="")
    return update


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """Show a bar on standard error, if that is a terminal, and give its callback.

    The bar appears once something is done and more remains. It is slow to import, and its thread would keep
    workers from being forked.
    """
    show: Callable[[int, int], None] | None = None

    def update(done: int, total: int) -> None:
        nonlocal show
        if not show and done < total:
            show = _open_bar(label, stack)
        if show:
            show(done, total)

    with contextlib.ExitStack() as stack:
        yield update if sys.stderr.isatty() else None
