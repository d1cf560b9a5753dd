from __future__ import annotations

from pathlib import Path

import click

import horsemat as hm

from .._batch.sheet import contact_sheet
from .._batch.signature import require_replaceable, write_signed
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
            report = hm.thumbnails(hm.presets, output, force=force, progress=progress)
    shared.print_report(report)
    if report.outputs:
        sheet = output / "contact-sheet.png"
        if not force:
            require_replaceable(sheet)
        write_signed(
            sheet, contact_sheet({path.stem: hm.Image.open(path) for path in report.outputs})._encode(".png")
        )
        click.echo(f"Their files are in {hm.presets.path}\nOpen {sheet}")
    shared.finish(report)
