"""Diagnostics that point into a material."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.location import place_in_file
from horsemat._model.binding import Layer, TextureBinding
from horsemat._model.resolved import ResolvedMaterial
from horsemat._report.catalog import diagnostic, diagnostic_at
from horsemat._report.codes import Code

if TYPE_CHECKING:
    from horsemat._model.image_stats import ImageStats

StatsByFile: TypeAlias = Mapping[Layer, "ImageStats"]


def at_pointer(code: Code, file: str, pointer: str, message: str, hint: str | None = None) -> Diagnostic:
    """Point at a value in a JSON file."""
    return diagnostic(code, file, message, hint, **place_in_file(file, pointer))


def at_texture(
    material: ResolvedMaterial,
    binding: TextureBinding,
    code: Code,
    message: str,
    hint: str | None = None,
    layer: Layer | None = None,
) -> Diagnostic:
    """Point at the path of a texture, or of one of its layers, in whichever document wrote it."""
    steps: list[str | int] = ["parameters", binding.name, "value"]
    if len(binding.layers) > 1:
        steps.append(binding.layers.index(layer or binding.image))
    return diagnostic_at(code, material.locate(*steps), message, hint)


def file_of(layer: Layer) -> Path:
    """Return a layer's path. By the time that textures are checked, those in memory have been given one."""
    assert isinstance(layer, Path)
    return layer


def quoted_name(layer: Layer) -> str:
    return f'"{file_of(layer).name}"'
