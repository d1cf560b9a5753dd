from __future__ import annotations

import click

import horsemat as hm

from .._shader import base_schema
from . import shared


@click.command()
@click.argument("shader", required=False)
@shared.include_option
def schema(shader: str | None, include_paths: tuple[str, ...]) -> None:
    """Print the JSON Schema of all materials, or of one shader's."""
    shared.print_json(
        base_schema() if shader is None else hm.Shader(shader, include_paths=include_paths).schema()
    )
