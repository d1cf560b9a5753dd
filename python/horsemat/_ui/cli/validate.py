from __future__ import annotations

import gc
from typing import Any

import click

from horsemat._base.text import plural
from horsemat._tools.validate import validate

from . import shared


@click.command("validate", short_help="Check materials, their textures and their shaders.")
@shared.sources_argument
@shared.source_options
@shared.format_option
@click.option(
    "--fast",
    is_flag=True,
    help="Check only the syntax, the values and the paths. Skip schemas, image contents, shader compilation and "
    "the studio's own rules.",
)
@click.option("--strict", is_flag=True, help="Treat warnings as errors.")
@click.option(
    "--fix",
    is_flag=True,
    help="Correct the letter case and the slashes of paths in .material.json files, in place. Nothing else in the "
    "files changes.",
)
@click.option(
    "--schema",
    type=shared.existing_file,
    help="Also check every .material.json file against this JSON Schema.",
)
@shared.config_option
@shared.jobs_option
@shared.scheduler_option
def validate_command(sources: tuple[str, ...], form: str, **options: Any) -> None:
    """Check materials, their textures and their shaders, and report each problem with its file and line.

    Each SRC is a file or a folder, in any format that `horsemat convert` reads, or a .matershader file. The exit status
    is 1 if there are errors. No graphics device is needed.
    """
    if options["fast"]:
        gc.set_threshold(100_000)  # it decodes no images, and keeps nearly every object that it makes
    with shared.progress_bar("Checking") as progress:
        report = validate(sources, progress=progress, **options)
    shared.print_report(
        report,
        form,
        f"; {plural(len(report.outputs), '.material.json file')} fixed" if options["fix"] else "",
    )
    shared.finish(report)
