from __future__ import annotations

from typing import Any

import click

from horsemat._tools.cook import cook
from horsemat._tools.cook.options import COMPRESSIONS, TARGETS, TEXTURE_FORMATS

from . import shared, values


@click.command("cook")
@shared.sources_argument
@shared.output_option
@click.option(
    "--target",
    required=True,
    multiple=True,
    type=click.Choice(TARGETS, case_sensitive=False),
    help="The shaders' language. May be repeated.",
)
@click.option(
    "--environment",
    metavar="FILE|COLOUR",
    callback=values.color_or_name,
    help="An equirectangular image, or a colour. [default: the studio, with its key light]",
)
@click.option(
    "--texture-format",
    type=click.Choice(TEXTURE_FORMATS, case_sensitive=False),
    default="ktx2",
    show_default=True,
    help="The textures' container.",
)
@click.option(
    "--compression",
    type=click.Choice(COMPRESSIONS, case_sensitive=False),
    default="bc7",
    show_default=True,
    help="For colour and packed maps. Unless it is none, normals are BC5 and single numbers BC4.",
)
@click.option("--max-size", type=click.IntRange(min=1), help="Shrink textures to this many pixels a side.")
@click.option(
    "--glsl-version", type=int, help="For glsl: 330, or 400 to 460. [default: the least that will do]"
)
@click.option(
    "--force", is_flag=True, help="Cook everything, and overwrite files that horsemat did not write."
)
@shared.source_options
@shared.jobs_option
@shared.scheduler_option
@shared.format_option
def cook_command(sources: tuple[str, ...], output: str, form: str, **options: Any) -> None:
    """Write all that a renderer of your own needs to draw these materials.

    That is shaders, uniform blocks, textures, lighting and C structs, which manifest.json ties together.
    """
    with shared.progress_bar("Cooking") as progress:
        report = cook(sources, output, progress=progress, **options)
    outcome = f"; {len(report.outputs)} written, {len(report.up_to_date)} up to date"
    if report.removed:
        outcome += f", {len(report.removed)} removed"
    shared.print_report(report, form, outcome)
    shared.finish(report)
