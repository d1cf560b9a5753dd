from __future__ import annotations

from pathlib import Path

import click

from horsemat._sources.library import presets
from horsemat._tools.thumbnails import thumbnails
from horsemat._tools.validate import validate

from . import shared


@click.command("demo")
@click.option(
    "-o",
    "--output",
    default="horsemat-demo",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to.",
)
@click.option("--force", is_flag=True, help="Also overwrite files that horsemat did not draw.")
def demo_command(output: Path, force: bool) -> None:
    """Validate and render the bundled materials, with a contact sheet."""
    report = validate(presets)
    if report.ok:
        with shared.progress_bar("Rendering") as progress:
            report = thumbnails(presets, output, sheet=True, force=force, progress=progress)
    shared.print_report(report)
    if report.ok:
        click.echo(f"Their files are in {presets.path}\nOpen {output / 'contact-sheet.png'}")
    shared.finish(report)
