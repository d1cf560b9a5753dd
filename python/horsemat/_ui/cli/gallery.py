from __future__ import annotations

from typing import Any

import click

from horsemat._base.text import plural, printable
from horsemat._tools.gallery import gallery

from . import shared
from .render_options import render_options


@click.command("gallery")
@click.argument("source", type=click.Path(exists=True, readable=False), metavar="SRC")
@shared.output_option
@click.option("--title", help="[default: the source's name]")
@render_options()
@click.option("--force", is_flag=True, help="Redraw all, and overwrite files that horsemat did not write.")
@shared.jobs_option
@shared.scheduler_option
@shared.source_options
@shared.format_option
def gallery_command(source: str, output: str, form: str, **options: Any) -> None:
    """Write a site that shows a library, and needs no server: open DIR/index.html.

    --size is that of each material's large image, 640 by default.
    """
    with shared.progress_bar("Rendering") as progress:
        report = gallery(source, output, progress=progress, **shared.given(options))
    removed = f"; {plural(len(report.removed), 'old picture')} removed" if report.removed else ""
    shared.print_report(report, form, f"{removed}; open {printable(str(report.outputs[0]))}")
    shared.finish(report)
