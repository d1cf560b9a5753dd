from __future__ import annotations

from pathlib import Path

import click

import horsemat as hm

from . import shared


@click.command()
@click.option(
    "-o",
    "--output",
    default="horsemat-demo",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to.",
)
@click.option("--force", is_flag=True, help="Also overwrite files that horsemat did not draw.")
def demo(output: Path, force: bool) -> None:
    """Validate and render the bundled materials, with a contact sheet."""
    report = hm.validate(hm.presets)
    if report.ok:
        with shared.progress_bar("Rendering") as progress:
            report = hm.thumbnails(hm.presets, output, sheet=True, force=force, progress=progress)
    shared.print_report(report)
    if report.ok:
        click.echo(f"Their files are in {hm.presets.path}\nOpen {output / 'contact-sheet.png'}")
    shared.finish(report)
