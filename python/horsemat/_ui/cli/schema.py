from __future__ import annotations

import click

from horsemat._model.shader import Shader, material_schema

from . import shared


@click.command("schema")
@click.argument("shader", required=False)
@shared.include_option
def schema_command(shader: str | None, include_paths: tuple[str, ...]) -> None:
    """Print the JSON Schema of all materials, or of one shader's."""
    shared.print_json(
        material_schema() if shader is None else Shader(shader, include_paths=include_paths).schema()
    )
