from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from horsemat._base.text import plural, printable
from horsemat._formats.options import CHOICES, MAX_BAKE_SIZE
from horsemat._formats.presets import PRESETS
from horsemat._formats.registry import TARGETS
from horsemat._report.report import Report
from horsemat._tools.convert import convert

from . import shared


def _choice(name: str, text: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    choices = tuple(TARGETS) if name == "to" else CHOICES[name]
    return click.option(
        f"--{name.replace('_', '-')}",
        type=click.Choice(choices, case_sensitive=False),
        help=f"{text} [default: {choices[0]}]",
    )


def _patterns(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in each for each in given):
        raise click.BadParameter("write NAME=ROLE, such as '*_farbe=albedo'")
    return dict(each.rsplit("=", 1) for each in given)


def _outcome(report: Report, output: str, is_dry_run: bool) -> str:
    words = f"; {plural(len(report.materials), 'material')} {'would be in' if is_dry_run else 'in'} {printable(output)}"
    written = set(report.outputs)
    if unchanged := sum(written.isdisjoint(each.outputs) for each in report.materials):
        words += f", {unchanged} of them unchanged"
    return words + (
        f"; {plural(len(report.removed), 'file')} removed" if report.removed and not is_dry_run else ""
    )


@click.command("convert")
@shared.sources_argument
@shared.output_option
@_choice("to", "The format to write.")
@click.option(
    "--preset",
    type=click.Choice(tuple(PRESETS), case_sensitive=False),
    help="Set the other options' defaults for Unreal, or for the web.",
)
@_choice("shader", "What MTL materials become.")
@click.option(
    "--pattern",
    "patterns",
    multiple=True,
    metavar="NAME=ROLE",
    callback=_patterns,
    help="A role for names in texture sets, such as '*_farbe=albedo'. May be repeated.",
)
@click.option(
    "--max-size", type=click.IntRange(min=1), help="Shrink larger textures to this many pixels a side."
)
@_choice("texture_format", "What textures are written as.")
@_choice("texture_names", "unreal names them as T_Brick_D, T_Brick_N and T_Brick_ORM.")
@_choice("compression", "For colour in dds and ktx2. Normal maps get BC5, and single channels BC4.")
@click.option("--mips/--no-mips", default=True, help="In dds and ktx2. [default: mips]")
@_choice("channels", "Pack occlusion, roughness and metalness into one map, or unpack every number.")
@_choice("normals", "Flip green where it is the other way.")
@_choice(
    "shading_model",
    "What --to materialx writes. auto is gltf_pbr, or open_pbr for a material with subsurface or diffuse transmission.",
)
@_choice("pipeline", "The render pipeline that --to unity writes for.")
@click.option(
    "--bake",
    type=click.IntRange(1, MAX_BAKE_SIZE),
    metavar="SIZE",
    help="Bake materials' own shaders into maps of this size. Formats with no shaders bake them anyway.",
)
@click.option(
    "--bake-mesh", metavar="MESH", help="Bake into the UVs of a shape, or of an OBJ, glTF, GLB or USD file."
)
@click.option(
    "--time-limit", type=float, metavar="SECONDS", help="For one pass of a bake. [default: 60, more if large]"
)
@click.option(
    "--force",
    is_flag=True,
    help="Where an edit conflicts with its source, take the source's and keep a backup.",
)
@click.option("--keep-edits", is_flag=True, help="Settle such a conflict on the edit.")
@click.option(
    "--prune", is_flag=True, help="Remove what came from sources that are gone, unless it was edited."
)
@click.option("--dry-run", is_flag=True, help="List what would be written or removed, and change nothing.")
@shared.jobs_option
@shared.scheduler_option
@shared.source_options
@shared.format_option
def convert_command(sources: tuple[str, ...], output: str, form: str, **options: Any) -> None:
    """Import or export materials: glTF, MTL, MaterialX, USD, Godot, texture sets and zip files.

    Run it again to bring DIR up to date. Edits made there are kept.
    """
    with shared.progress_bar("Converting") as progress:
        report = convert(sources, output, progress=progress, **shared.given(options))
    listed = (
        {"would write": report.outputs, "would remove": report.removed}
        if options["dry_run"]
        else {"removed": report.removed}
    )
    for verb, paths in listed.items() if form == "text" else ():
        click.echo("".join(f"{verb} {printable(path.as_posix())}\n" for path in paths), nl=False)
    shared.print_report(report, form, _outcome(report, output, options["dry_run"]))
    shared.finish(report)
