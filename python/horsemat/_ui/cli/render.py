from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from horsemat._base.files import is_folder
from horsemat._base.image_files import THUMBNAIL_FORMATS
from horsemat._base.text import plural, printable
from horsemat._render.environment import prefiltering
from horsemat._report.report import Report

from . import shared
from .render_options import choice_of, render_options


def _outcome(report: Report, output: str) -> str:
    words = f"; {plural(len(report.outputs), 'image')} in {printable(output)}"
    if report.up_to_date:
        words += f", and {len(report.up_to_date)} up to date"
    if report.removed:
        words += f"; {len(report.removed)} removed"
    if Path(output, "contact-sheet.png") in report.outputs:
        words += "; see contact-sheet*.png"
    if lacking := {each.file for each in report.errors if each.code == "missing-texture"}:
        words += (
            f"; {plural(len(lacking), 'file')} not drawn for lack of textures: try --missing-texture magenta"
        )
    return words


@click.command("render")
@shared.sources_argument
@shared.output_option
@render_options(several=True)
@click.option("--turntable", type=int, metavar="FRAMES", help="Write an animation of one turn.")
@click.option("--sheet", is_flag=True, help="Add labelled contact sheets.")
@click.option(
    "--image-format",
    type=click.Choice(THUMBNAIL_FORMATS, case_sensitive=False),
    help="[default: png; webp if it moves]",
)
@click.option("--hdr", is_flag=True, help="Write linear EXR files, with no tone map.")
@click.option(
    "--missing-texture",
    type=click.Choice(["error", "magenta"]),
    help="Magenta draws the rest of such a material. [default: error]",
)
@click.option(
    "--model", is_flag=True, help="Draw each OBJ, glTF, GLB or USD file whole, with its own materials."
)
@click.option("--variant", metavar="NAME", help="With --model, the glTF or USD variant to draw.")
@click.option(
    "--batching", type=choice_of("batching"), help="How a model's draws are joined. [default: instances]"
)
@click.option(
    "--loading", type=click.Choice(["lazy", "eager"]), help="When textures are read. [default: lazy]"
)
@click.option("--force", is_flag=True, help="Redraw all, and overwrite files that horsemat did not draw.")
@click.option("--prune", is_flag=True, help="Remove unedited thumbnails of materials that are gone.")
@click.option(
    "--time-limit", type=float, metavar="SECONDS", help="For one image. [default: 60, more if large]"
)
@shared.jobs_option
@shared.scheduler_option
@shared.source_options
@shared.format_option
def render_command(sources: tuple[str, ...], output: str, form: str, **options: Any) -> None:
    """Draw a thumbnail of each material: SRC/a/b.material.json becomes DIR/a/b.png.

    Anything that `horsemat convert` takes will do as a source.
    """
    if Path(output).suffix[1:].lower() in THUMBNAIL_FORMATS and not is_folder(output):
        raise click.BadParameter(
            f"{output} would be a folder, with an image for each material", param_hint="-o"
        )
    with prefiltering(options["environment"], options["cache"]):  # it takes about as long as this import
        from horsemat._tools.thumbnails import thumbnails
    with shared.progress_bar("Rendering") as progress:
        report = thumbnails(sources, output, progress=progress, **shared.given(options))
    shared.print_report(report, form, _outcome(report, output))
    shared.finish(report)
