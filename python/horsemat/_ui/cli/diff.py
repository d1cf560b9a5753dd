from __future__ import annotations

import sys
from typing import Any

import click

from horsemat._tools.diff import diff

from . import shared
from .render_options import render_options


@click.command("diff", short_help="Show what changed between two versions of a library.")
@click.argument("old", type=click.Path(exists=True, readable=False))
@click.argument("new", type=click.Path(exists=True, readable=False))
@click.option(
    "-o",
    "--output",
    type=click.Path(),
    metavar="FILE|DIR",
    help="Also write a web page with before, after and difference images. A path that does not end in .html is "
    "taken as a folder, and gets an index.html.",
)
@click.option(
    "--threshold",
    type=click.FloatRange(min=0),
    metavar="DELTA_E",
    help="Exit with 1 if a material was removed, or if a change's visibility is above this. About 2 is just "
    "noticeable.",
)
@click.option(
    "--fast",
    is_flag=True,
    help="List the changes without rendering them or measuring their visibility. No graphics device is needed.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
    help="The format of the list of changes on standard output.",
)
@click.option(
    "--force",
    is_flag=True,
    help="With --output, overwrite a page that horsemat did not write. Sources are never overwritten.",
)
@render_options()
@shared.time_limit_option
@shared.jobs_option
@shared.scheduler_option
@shared.include_option
@shared.allow_option
@shared.encoding_option
def diff_command(old: str, new: str, output: str | None, form: str, force: bool, **options: Any) -> None:
    """Show which materials changed between two versions of a library, how they changed, and how visibly.

    OLD and NEW are files or folders, in any formats that `horsemat convert` reads. A change in a parent, a texture or a
    shader is listed under every material that it affects.

    Each changed material is rendered before and after. Its visibility is the RMS colour difference (CIELAB delta E)
    between the two images. The exit status is 1 if NEW has errors, or if a change fails --threshold.
    """
    with shared.progress_bar("Rendering") as progress:
        changes = diff(old, new, progress=progress, **shared.given(options))
    if form == "json":
        shared.print_json(changes.to_dict())
    else:
        click.echo(changes)
    if output:
        click.echo(f"Open {changes.save(output, force=force)}", err=True)
    sys.exit(0 if changes.ok else 1)
