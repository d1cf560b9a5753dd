from __future__ import annotations

from typing import Any

import click

from horsemat._tools.compile import compile_shaders
from horsemat._tools.compile.steps import SHADER_TARGETS

from . import shared


@click.command("compile")
@click.argument("shaders", nargs=-1, type=click.Path(readable=False), metavar="SHADER...")
@shared.output_option
@click.option(
    "--target",
    required=True,
    multiple=True,
    type=click.Choice(SHADER_TARGETS, case_sensitive=False),
    help="May be repeated.",
)
@click.option(
    "-k",
    "--keyword",
    "keywords",
    multiple=True,
    metavar="NAME",
    help="A keyword to turn on. May be repeated.",
)
@click.option("--blend-mode", metavar="MODE", help="As in a material's states. [default: the shader's]")
@click.option(
    "--materials",
    multiple=True,
    metavar="SRC",
    help="Compile each variant that these materials use. May be repeated.",
)
@click.option(
    "--glsl-version", type=int, help="For glsl: 330, or 400 to 460. [default: the least that will do]"
)
@click.option(
    "--depfile", type=click.Path(dir_okay=False), help="Write the dependencies here, for Make or Ninja."
)
@click.option(
    "--force", is_flag=True, help="Compile everything, and overwrite files that horsemat did not write."
)
@shared.root_option
@shared.include_option
@shared.allow_option
@shared.format_option
def compile_command(
    shaders: tuple[str, ...], output: str, materials: tuple[str, ...], form: str, **options: Any
) -> None:
    """Export shaders for Vulkan, OpenGL, Direct3D or Metal, or as a C struct.

    SHADER is a .matershader file, a folder of them, or a built-in name. With --materials it may be left out.
    """
    report = compile_shaders(shaders, output, materials=materials or None, **options)
    outcome = f"; {len(report.outputs)} written, {len(report.up_to_date)} up to date"
    if report.removed:
        outcome += f", {len(report.removed)} of another variant or an older source removed"
    shared.print_report(report, form, outcome)
    shared.finish(report)
