from __future__ import annotations

from typing import Any

import click

from horsemat._tools.cook import cook
from horsemat._tools.cook.options import COMPRESSIONS, TARGETS, TEXTURE_FORMATS

from . import shared, values


@click.command("cook", short_help="Build shaders, uniform blocks and textures for your own renderer.")
@shared.sources_argument
@shared.output_option
@click.option(
    "--target",
    required=True,
    multiple=True,
    type=click.Choice(TARGETS, case_sensitive=False),
    help="The shader language: glsl for OpenGL, essl for OpenGL ES and WebGL 2, spirv for Vulkan, hlsl for Direct3D "
    "or msl for Metal. May be repeated.",
)
@click.option(
    "--environment",
    metavar="FILE|COLOUR",
    callback=values.color_or_name,
    help="The lighting to prefilter: an equirectangular image, or a uniform colour as '#rrggbb' or linear R,G,B. "
    "[default: the built-in studio and its key light]",
)
@click.option(
    "--texture-format",
    type=click.Choice(TEXTURE_FORMATS, case_sensitive=False),
    default="ktx2",
    show_default=True,
    help="The file format of the textures.",
)
@click.option(
    "--compression",
    type=click.Choice(COMPRESSIONS, case_sensitive=False),
    default="bc7",
    show_default=True,
    help=shared.COMPRESSION_HELP,
)
@shared.max_size_option
@shared.glsl_version_option
@click.option(
    "--force",
    is_flag=True,
    help="Rebuild everything, and overwrite files that horsemat did not write. Sources are never overwritten.",
)
@shared.source_options
@shared.jobs_option
@shared.scheduler_option
@shared.format_option
def cook_command(sources: tuple[str, ...], output: str, form: str, **options: Any) -> None:
    """Build everything that your own renderer needs to draw a library without horsemat.

    Each SRC is a file or a folder, in any format that `horsemat convert` reads. DIR gets compiled shaders, uniform
    blocks, textures with mipmaps, prefiltered lighting and C structs. DIR/manifest.json describes them all.

    A later run rebuilds only what has changed, and removes the files that are no longer needed. A material with errors
    is reported and left out of the manifest. No graphics device is needed.
    """
    with shared.progress_bar("Cooking") as progress:
        report = cook(sources, output, progress=progress, **options)
    shared.print_report(report, form, shared.file_counts(report))
    shared.finish(report)
