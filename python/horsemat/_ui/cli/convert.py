from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from horsemat._base.text import plural, printable
from horsemat._formats.options import CHOICES, MAX_BAKE_SIZE
from horsemat._formats.presets import PRESETS
from horsemat._formats.registry import TARGETS
from horsemat._report.report import Report
from horsemat._tools.convert import convert

from . import shared


def _choice_option(name: str, text: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    choices = tuple(TARGETS) if name == "to" else CHOICES[name]
    return click.option(
        f"--{name.replace('_', '-')}",
        type=click.Choice(choices, case_sensitive=False),
        help=f"{text} [default: {choices[0]}]",
    )


def _parse_patterns(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    if not all("=" in each for each in given):
        raise click.BadParameter("write NAME=ROLE, such as '*_farbe=albedo'")
    return dict(each.rsplit("=", 1) for each in given)


def _count_unchanged(report: Report) -> int:
    written = set(report.outputs)
    return sum(written.isdisjoint(each.outputs) for each in report.materials)


def _outcome(report: Report, output: str, is_dry_run: bool) -> str:
    verb = "would be in" if is_dry_run else "in"
    text = f"; {plural(len(report.materials), 'material')} {verb} {printable(output)}"
    if unchanged := _count_unchanged(report):
        text += f", {unchanged} of them unchanged"
    if report.removed:
        text += f"; {plural(len(report.removed), 'file')} {'would be removed' if is_dry_run else 'removed'}"
    return text


def _print_paths(verb: str, paths: tuple[Path, ...]) -> None:
    click.echo("".join(f"{verb} {printable(path.as_posix())}\n" for path in paths), nl=False)


@click.command("convert", short_help="Import or export materials, and keep the result up to date.")
@shared.sources_argument
@shared.output_option
@_choice_option("to", "The format to write. horsemat is the native .material.json format.")
@click.option(
    "--preset",
    type=click.Choice(tuple(PRESETS), case_sensitive=False),
    help="Use the usual options for a destination. unreal stands for --channels orm --normals directx "
    "--texture-format png --texture-names unreal, and web for --to glb --texture-format webp --max-size 2048. "
    "An option that you pass wins over the preset.",
)
@_choice_option("shader", "The built-in shader that materials from MTL files get.")
@click.option(
    "--pattern",
    "patterns",
    multiple=True,
    metavar="NAME=ROLE",
    callback=_parse_patterns,
    help="Recognise another file name in texture sets, such as '*_farbe=albedo'. The * stands for the material's "
    "name. For a packed map, list a role for each channel: '*_mr=metallic,roughness'. May be repeated.",
)
@shared.max_size_option
@_choice_option(
    "texture_format",
    "The file format of the textures. keep copies each file unchanged where it can. dds and ktx2 need "
    "--to horsemat, and webp needs --to glb.",
)
@_choice_option(
    "texture_names",
    "How to name textures, with --to horsemat. unreal gives T_Brick_D, T_Brick_N and T_Brick_ORM.",
)
@_choice_option("compression", f"For dds and ktx2 textures. {shared.COMPRESSION_HELP}")
@click.option(
    "--mips/--no-mips", default=True, help="Whether dds and ktx2 textures include mipmaps. [default: mips]"
)
@_choice_option(
    "channels",
    "How to store scalar maps, with --to horsemat. orm packs occlusion, roughness and metalness into one texture, "
    "and separate gives each map its own.",
)
@_choice_option(
    "normals",
    "The convention of normal maps, with --to horsemat: opengl has green up, and directx has green down. Maps with "
    "the other convention are flipped.",
)
@_choice_option(
    "shading_model",
    "The shading model to write, with --to materialx. auto picks open_pbr for a material with subsurface scattering "
    "or diffuse transmission, and gltf_pbr for the others.",
)
@_choice_option("pipeline", "The render pipeline to write for, with --to unity.")
@click.option(
    "--bake",
    type=click.IntRange(1, MAX_BAKE_SIZE),
    metavar="SIZE",
    help="Bake custom shaders and MaterialX graphs into textures of this many pixels a side. Without this option, "
    "they are baked only for a format that cannot hold them, at 1024 to 4096 pixels.",
)
@click.option(
    "--bake-mesh",
    metavar="NAME|FILE",
    help="Bake into the UV layout of this mesh: a built-in shape such as sphere, or an OBJ, glTF, GLB or USD file.",
)
@click.option(
    "--time-limit",
    type=float,
    metavar="SECONDS",
    help="Give up on a material if one pass of its bake takes longer than this. "
    "[default: 60 for each megapixel, and at least 60]",
)
@click.option(
    "--force",
    is_flag=True,
    help="Resolve conflicts between your edits and a changed source in favour of the source. Your other edits are "
    "kept, and each replaced file is backed up in DIR/.horsemat/backups.",
)
@click.option(
    "--keep-edits",
    is_flag=True,
    help="Resolve conflicts between your edits and a changed source in favour of your edits.",
)
@click.option(
    "--prune",
    is_flag=True,
    help="Remove the files that no source gives any more, unless they were edited or are still used.",
)
@click.option("--dry-run", is_flag=True, help="List what would be written or removed, and change nothing.")
@shared.jobs_option
@shared.scheduler_option
@shared.source_options
@shared.format_option
def convert_command(sources: tuple[str, ...], output: str, form: str, **options: Any) -> None:
    """Convert materials from one format to another.

    Each SRC is a .material.json, glTF, GLB, MTL, OBJ, MaterialX, USD, Godot or Unity file; a zip archive; or a folder
    of any of these. Images named like a texture set, such as Brick_Color.png and Brick_Normal.png, become a material
    too. The report lists everything that was dropped, approximated or guessed.

    Run the command again to bring DIR up to date. It converts only the sources that have changed, and keeps the edits
    that you made in DIR. If you and a source changed the same value, your edit stays and the conflict is an error until
    you resolve it with --keep-edits or --force.
    """
    with shared.progress_bar("Converting") as progress:
        report = convert(sources, output, progress=progress, **shared.given(options))
    if form == "text" and options["dry_run"]:
        _print_paths("would write", report.outputs)
        _print_paths("would remove", report.removed)
    elif form == "text":
        if _count_unchanged(report):  # otherwise the list would be the whole library
            _print_paths("wrote", report.outputs)
        _print_paths("removed", report.removed)
    shared.print_report(report, form, _outcome(report, output, options["dry_run"]))
    shared.finish(report)
