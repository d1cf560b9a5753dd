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
    text = f"; {plural(len(report.outputs), 'image')} in {printable(output)}"
    if report.up_to_date:
        text += f", and {len(report.up_to_date)} up to date"
    if report.removed:
        text += f"; {len(report.removed)} removed"
    if Path(output, "contact-sheet.png") in report.outputs:
        text += "; see contact-sheet*.png"
    if incomplete := {each.file for each in report.errors if each.code == "missing-texture"}:
        text += (
            f"; {plural(len(incomplete), 'file')} skipped for missing textures: try --missing-texture magenta"
        )
    return text


@click.command("render", short_help="Render a thumbnail of each material.")
@shared.sources_argument
@shared.output_option
@render_options(several=True)
@click.option(
    "--turntable",
    type=int,
    metavar="FRAMES",
    help="Write an animation of one full turn with this many frames, from 2 to 720.",
)
@click.option(
    "--sheet",
    is_flag=True,
    help="Also write DIR/contact-sheet.png, a labelled grid of the thumbnails. Each further 120 thumbnails get "
    "another sheet.",
)
@click.option(
    "--image-format",
    type=click.Choice(THUMBNAIL_FORMATS, case_sensitive=False),
    help="The file format. A turntable can be webp, png or gif; a still image can be any but gif. exr implies "
    "--hdr. [default: png, or webp for a turntable]",
)
@click.option("--hdr", is_flag=True, help="Write linear EXR files, without tone mapping.")
@click.option(
    "--missing-texture",
    type=click.Choice(["error", "magenta"]),
    help="What to do with a material whose texture is missing or unreadable: report an error, or render it with "
    "magenta in that texture's place. [default: error]",
)
@click.option(
    "--model",
    is_flag=True,
    help="Render each OBJ, glTF, GLB or USD file as a whole model with its own materials, instead of each material "
    "on a shape.",
)
@click.option(
    "--variant", metavar="NAME", help="With --model, the name of the glTF or USD variant to render."
)
@click.option(
    "--batching",
    type=choice_of("batching"),
    help="How draw calls are merged. instances merges the copies of a mesh, and arrays also merges materials whose "
    "textures have the same size. [default: instances]",
)
@click.option(
    "--loading",
    type=click.Choice(["lazy", "eager"]),
    help="When textures are loaded, as in `hm.render`. Both values give the same thumbnails. [default: lazy]",
)
@click.option(
    "--force",
    is_flag=True,
    help="Render everything again, and overwrite files that horsemat did not write. Sources are never overwritten.",
)
@click.option(
    "--prune",
    is_flag=True,
    help="Remove the thumbnails of materials that no longer exist in these sources, unless they were edited.",
)
@shared.time_limit_option
@shared.jobs_option
@shared.scheduler_option
@shared.source_options
@shared.format_option
def render_command(sources: tuple[str, ...], output: str, form: str, **options: Any) -> None:
    """Render a thumbnail of each material: SRC/a/b.material.json becomes DIR/a/b.png.

    Each SRC is a file or a folder, in any format that `horsemat convert` reads. If you repeat --size, --shape or
    --view, every combination is rendered, with names such as b.512.cube.png.

    A later run renders only the thumbnails that are out of date. A material with errors is reported, and the others are
    still rendered.
    """
    if Path(output).suffix[1:].lower() in THUMBNAIL_FORMATS and not is_folder(output):
        raise click.BadParameter(
            f"{output} looks like an image file, but the output must be a folder",
            param_hint="-o",
        )
    with prefiltering(options["environment"], options["cache"]):  # prefilter while the slow import runs
        from horsemat._tools.thumbnails import thumbnails
    with shared.progress_bar("Rendering") as progress:
        report = thumbnails(sources, output, progress=progress, **shared.given(options))
    shared.print_report(report, form, _outcome(report, output))
    shared.finish(report)
