"""Options and output code that several commands share."""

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

COMPRESSION_HELP = (
    "The block compression of colour and packed maps. bc1 uses BC3 for images with alpha. With bc7 or bc1, normal maps "
    "get BC5 and single-channel maps BC4, and horsemat[compress] is needed."
)

_COLORS = {"error": "red", "warning": "yellow", "info": "blue"}

sources_argument = click.argument(
    "sources", nargs=-1, required=True, type=click.Path(readable=False), metavar="SRC..."
)

output_option = click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False),
    metavar="DIR",
    help="The folder to write to. It is created if it does not exist.",
)

root_option = click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False),
    metavar="DIR",
    help="The library's root folder. A path that is not found beside its material file is looked up here. "
    "[default: the nearest folder above with a horsemat.toml]",
)

include_option = click.option(
    "-I",
    "--include",
    "include_paths",
    multiple=True,
    type=click.Path(exists=True, file_okay=False),
    metavar="DIR",
    help="Add a folder to the search path for #include in shaders. May be repeated.",
)

allow_option = click.option(
    "--allow",
    multiple=True,
    type=click.Path(exists=True),
    metavar="DIR",
    help="Let the sources refer to files in this folder too. By default, a reference to a file outside the sources "
    "and their library or project is an error. May be repeated.",
)

encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    help="The text encoding of MTL and OBJ files and of file names in zip archives, such as cp1252 or gbk. "
    "[default: utf-8]",
)


def source_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that control how a batch command reads its sources."""
    return root_option(include_option(allow_option(encoding_option(command))))


format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "sarif", "github"]),
    default="text",
    show_default=True,
    help="The format of the report on standard output. text groups repeated messages, json and sarif are for "
    "other programs, and github prints annotations for GitHub Actions.",
)


existing_file = click.Path(exists=True, dir_okay=False)

config_option = click.option(
    "--config",
    type=existing_file,
    help="Read the validation rules from this TOML file, and ignore any rule files among the sources. "
    "[default: the horsemat.toml or pyproject.toml nearest to each material]",
)

time_limit_option = click.option(
    "--time-limit",
    type=float,
    metavar="SECONDS",
    help="Give up on a material if one image takes longer than this. It does not apply with --scheduler. "
    "[default: 60 for each megapixel, and at least 60; 64 times as long with --quality high]",
)
jobs_option = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="The number of parallel jobs. [default: the number of CPU cores]",
)


max_size_option = click.option(
    "--max-size",
    type=click.IntRange(min=1),
    metavar="PIXELS",
    help="Scale larger textures down until neither side is longer than this.",
)

glsl_version_option = click.option(
    "--glsl-version",
    type=int,
    metavar="VERSION",
    help="The #version of the glsl target: 330, or 400 to 460. [default: the lowest that the shader needs]",
)


def _connect_to_dask(context: click.Context, _option: click.Parameter, address: str | None) -> Any:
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
    callback=_connect_to_dask,
    help="Run the work on the Dask cluster whose scheduler is at this address. Its workers must see the files at "
    "the same paths. Needs horsemat[dask].",
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Return the options that are not None, so that the function's own defaults apply to the others."""
    return {name: value for name, value in options.items() if value is not None}


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def _colored(label: str, severity: str) -> str:
    return click.style(label, fg=_COLORS[severity], bold=True)


def print_report(report: Report, form: str = "text", outcome: str = "") -> None:
    """Print a report in the chosen format. In text and github, `outcome` is appended to the summary line."""
    if form in ("json", "sarif"):
        print_json(report.to_dict() if form == "json" else report.to_sarif())
        return
    if form == "github":
        lines = list(map(github_annotation, report.diagnostics))
    else:
        lines = text_lines(report.diagnostics, _colored)
    click.echo("\n".join(lines + summary_lines(report)) + outcome)


def file_counts(report: Report) -> str:
    """Return the `outcome` of an incremental build: how many files it wrote, kept and removed."""
    counts = f"; {len(report.outputs)} written, {len(report.up_to_date)} up to date"
    return f"{counts}, {len(report.removed)} removed" if report.removed else counts


def finish(report: Report) -> NoReturn:
    """Exit with 0 if the report has no errors, with 1 if it has some, and with 2 if no file was found."""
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
    """Yield a callback that draws a progress bar on standard error, or None if that is not a terminal.

    The bar is created only after the first item is done. Importing rich is slow, and its refresh thread would prevent
    the workers from being forked.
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
