from __future__ import annotations

from typing import Any

import click

import horsemat as hm

from .._batch import IMAGE_FORMATS
from .._native import choices
from .._report import plural, printable
from . import shared
from .values import camera, color_or_name, lights, size


def _choice(enum: str) -> click.Choice[str]:
    return click.Choice([name for name in choices(enum) if name != "default"], case_sensitive=False)


@click.command()
@shared.sources_argument
@click.option(
    "-o", "--output", required=True, type=click.Path(file_okay=False), help="The folder to write to."
)
@click.option("--size", default="256", metavar="N|WxH", callback=size, show_default=True, help="In pixels.")
@click.option("--shape", type=_choice("shape"), help="[default: sphere]")
@click.option(
    "--environment",
    metavar="FILE|COLOUR",
    callback=color_or_name,
    help="An equirectangular image, or a uniform sky. It replaces the studio, as lights do.",
)
@click.option(
    "--light",
    "lights",
    multiple=True,
    metavar="'TYPE KEY=VALUE...'",
    callback=lights,
    help="Directional, point or spot, such as 'point position=2,2,3 intensity=40'. May be repeated.",
)
@click.option("--camera", metavar="'KEY=VALUE...'", callback=camera, help="Such as 'position=0,2,4 fov=35'.")
@click.option(
    "--background",
    metavar="COLOUR|checker|environment",
    callback=color_or_name,
    help="A colour is '#rrggbb', white, black, or linear R,G,B. [default: transparent]",
)
@click.option("--environment-rotation", type=float, help="In degrees, about +Y.")
@click.option("--environment-intensity", type=float, help="Multiplies the environment.")
@click.option("--ground", is_flag=True, help="Add an unseen floor that catches a soft shadow.")
@click.option(
    "--quality", type=_choice("quality"), help="High is slower, and close to a path tracer. [default: fast]"
)
@click.option("--bloom", type=float, help="The share of light that is spread into a glow, such as 0.06.")
@click.option("--image-format", type=click.Choice(IMAGE_FORMATS, case_sensitive=False), help="[default: png]")
@click.option("--tone-map", type=_choice("tone_map"), help="[default: neutral]")
@click.option("--exposure", type=float, help="In stops.")
@click.option("--view", type=_choice("view"), help="[default: shaded]")
@click.option("--hdr", is_flag=True, help="Write linear EXR files, with no tone map.")
@click.option("--time", type=float, help="In seconds, for shaders that move.")
@click.option("--backend", type=_choice("backend"), help="[default: gl]")
@click.option("--device", help="An index or part of a name, as `horsemat doctor` lists them.")
@click.option(
    "-j", "--jobs", type=click.IntRange(min=1), help="Materials to work on at once. [default: by the cores]"
)
@click.option("--force", is_flag=True, help="Also overwrite files that horsemat did not draw.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache on disk.")
@shared.root_option
@shared.include_option
@shared.format_option
def render(sources: tuple[str, ...], output: str, form: str, no_cache: bool, **options: Any) -> None:
    """Draw a thumbnail of each material: SRC/a/b.material.json becomes DIR/a/b.png."""
    given = {name: value for name, value in options.items() if value is not None}
    with shared.progress_bar("Rendering") as progress:
        report = hm.thumbnails(sources, output, cache=not no_cache, progress=progress, **given)
    shared.print_report(report, form, f"; {plural(len(report.outputs), 'picture')} in {printable(output)}")
    shared.finish(report)
