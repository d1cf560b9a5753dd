from __future__ import annotations

import sys
from typing import Any

import click

from horsemat._tools.diff import diff

from . import shared
from .render_options import render_options


@click.command("diff")
@click.argument("old", type=click.Path(exists=True, readable=False))
@click.argument("new", type=click.Path(exists=True, readable=False))
@click.option(
    "-o", "--output", type=click.Path(), help="Write a page of images: FILE.html, or DIR/index.html."
)
@click.option(
    "--threshold",
    type=click.FloatRange(min=0),
    help="Fail if a material is removed, or a change is more visible than this. 2 is just noticeable.",
)
@click.option("--fast", is_flag=True, help="Draw nothing, and only list the changes.")
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", help="How to print them."
)
@click.option("--force", is_flag=True, help="Also overwrite a page that horsemat did not write.")
@render_options()
@shared.jobs_option
@shared.scheduler_option
@shared.include_option
@shared.allow_option
@shared.encoding_option
def diff_command(old: str, new: str, output: str | None, form: str, force: bool, **options: Any) -> None:
    """Show which materials changed between two versions of a library, in what, and how visibly."""
    with shared.progress_bar("Drawing") as progress:
        found = diff(old, new, progress=progress, **shared.given(options))
    if form == "json":
        shared.print_json(found.to_dict())
    else:
        click.echo(found)
    if output:
        click.echo(f"Open {found.save(output, force=force)}", err=True)
    sys.exit(0 if found.ok else 1)
