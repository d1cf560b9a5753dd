from __future__ import annotations

import click

from horsemat._model.shader import Shader, material_schema

from . import shared


@click.command("schema", short_help="Print the JSON Schema of material files.")
@click.argument("shader", required=False)
@shared.include_option
def schema_command(shader: str | None, include_paths: tuple[str, ...]) -> None:
    """Print the JSON Schema of material files, for validation and completion in an editor.

    SHADER is a built-in name or a .matershader file. If it is given, the schema also describes that shader's
    parameters and keywords.
    """
    shared.print_json(
        material_schema() if shader is None else Shader(shader, include_paths=include_paths).schema()
    )
