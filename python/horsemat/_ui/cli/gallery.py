from __future__ import annotations

from typing import Any

import click

from horsemat._base.text import plural, printable
from horsemat._tools.gallery import gallery

from . import shared
from .render_options import render_options


@click.command("gallery", short_help="Write a static web site that shows a library.")
@click.argument("source", type=click.Path(exists=True, readable=False), metavar="SRC")
@shared.output_option
@click.option("--title", help="The title of the page. [default: the name of SRC]")
@render_options(default_size=640)
@click.option(
    "--force",
    is_flag=True,
    help="Render everything again, and overwrite files that horsemat did not write. Sources are never overwritten.",
)
@shared.time_limit_option
@shared.jobs_option
@shared.scheduler_option
@shared.source_options
@shared.format_option
def gallery_command(source: str, output: str, form: str, **options: Any) -> None:
    """Write a static web site that shows each material with its channels, values and validation results.

    SRC is a file or a folder, in any format that `horsemat convert` reads. Open DIR/index.html from disk, or copy DIR
    to a web server. --size sets the size of each material's large image.

    A later run renders only what has changed, and removes the images that the site no longer shows.
    """
    with shared.progress_bar("Rendering") as progress:
        report = gallery(source, output, progress=progress, **shared.given(options))
    removed = f"; {plural(len(report.removed), 'old image')} removed" if report.removed else ""
    shared.print_report(report, form, f"{removed}; open {printable(str(report.outputs[0]))}")
    shared.finish(report)
