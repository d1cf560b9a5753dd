from __future__ import annotations

from pathlib import Path

import click

from horsemat._sources.library import presets
from horsemat._tools.thumbnails import thumbnails
from horsemat._tools.validate import validate

from . import shared


@click.command("demo", short_help="Validate and render the bundled materials.")
@click.option(
    "-o",
    "--output",
    default="horsemat-demo",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder to write to. It is created if it does not exist.",
)
@click.option(
    "--force", is_flag=True, help="Render everything again, and overwrite files that horsemat did not write."
)
def demo_command(output: Path, force: bool) -> None:
    """Validate the bundled materials, and render a thumbnail of each.

    DIR/contact-sheet.png shows them all in one image.
    """
    report = validate(presets)
    if report.ok:
        with shared.progress_bar("Rendering") as progress:
            report = thumbnails(presets, output, sheet=True, force=force, progress=progress)
    shared.print_report(report)
    if report.ok:
        click.echo(f"The material files are in {presets.path}\nOpen {output / 'contact-sheet.png'}")
    shared.finish(report)
