from __future__ import annotations

from typing import Any

import click

from horsemat._native import choices
from horsemat._tools.compile import compile_shaders
from horsemat._tools.compile.steps import SHADER_TARGETS

from . import shared


@click.command("compile", short_help="Compile shaders for Vulkan, OpenGL, Direct3D or Metal.")
@click.argument("shaders", nargs=-1, type=click.Path(readable=False), metavar="[SHADER]...")
@shared.output_option
@click.option(
    "--target",
    required=True,
    multiple=True,
    type=click.Choice(SHADER_TARGETS, case_sensitive=False),
    help="The language to write: glsl for OpenGL, essl for OpenGL ES and WebGL 2, spirv for Vulkan, hlsl for "
    "Direct3D or msl for Metal. c-header writes the parameters as a C struct. May be repeated.",
)
@click.option(
    "-k",
    "--keyword",
    "keywords",
    multiple=True,
    metavar="NAME",
    help="Compile the variant with this keyword enabled, such as USE_NORMAL_MAP. May be repeated.",
)
@click.option(
    "--blend-mode",
    metavar="MODE",
    help=f"Compile the variant for this blend mode: {', '.join(choices('blend_mode'))}. [default: the shader's own]",
)
@click.option(
    "--materials",
    multiple=True,
    metavar="SRC",
    help="Compile every variant that the materials in this file or folder use, and write variants.json, which maps "
    "each material to its variant. Use it instead of --keyword and --blend-mode. May be repeated.",
)
@shared.glsl_version_option
@click.option(
    "--depfile",
    type=click.Path(dir_okay=False),
    help="Write the files that the outputs depend on to this file, for Make or Ninja.",
)
@click.option(
    "--force",
    is_flag=True,
    help="Recompile everything, and overwrite files that horsemat did not write. Sources are never overwritten.",
)
@shared.source_options
@shared.format_option
def compile_command(
    shaders: tuple[str, ...], output: str, materials: tuple[str, ...], form: str, **options: Any
) -> None:
    """Compile shaders for Vulkan, OpenGL, Direct3D or Metal, or write their parameters as a C struct.

    Each SHADER is a .matershader file, a folder of them, a MaterialX file, or a built-in name such as PBR. With
    --materials and no SHADER, the shaders that those materials use are compiled.

    Each stage is written to a file such as DIR/NAME.frag.spv, and the bindings to DIR/NAME.reflect.json. A later run
    compiles only what has changed, and removes the files of another variant or an older version of the shader.
    """
    report = compile_shaders(shaders, output, materials=materials or None, **options)
    shared.print_report(report, form, shared.file_counts(report))
    shared.finish(report)
