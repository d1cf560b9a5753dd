"""Diagnostics that point into a material."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.location import Location, place_in_file
from horsemat._model.binding import Layer, TextureBinding
from horsemat._model.resolved import ResolvedMaterial
from horsemat._report.catalog import diagnostic, diagnostic_at
from horsemat._report.codes import Code

if TYPE_CHECKING:
    from horsemat._model.image_stats import ImageStats

StatsByFile: TypeAlias = Mapping[Layer, "ImageStats"]


class TextureOrigin(NamedTuple):
    """Where and how another format gives a texture. Its fields are those of a TextureReference."""

    location: Location
    input: str
    selects_channel: bool


class SourceProvenance(NamedTuple):
    """The provenance of an imported material, as its format's check found it."""

    file: str
    material: Location
    textures: Mapping[str, TextureOrigin]

    def locate(self, *steps: str | int) -> Location:
        origin = self.textures.get(str(steps[1])) if steps[1:] else None
        return origin.location if origin else self.material


def is_imported(material: ResolvedMaterial) -> bool:
    return isinstance(material.provenance, SourceProvenance)


def origin_of(material: ResolvedMaterial, binding: TextureBinding) -> TextureOrigin | None:
    """Tell how another format gives a texture. None for a material of our own."""
    provenance = material.provenance
    return provenance.textures.get(binding.name) if isinstance(provenance, SourceProvenance) else None


def input_name(material: ResolvedMaterial, binding: TextureBinding) -> str:
    """Name a texture's parameter as the material's own format does."""
    origin = origin_of(material, binding)
    return origin.input if origin else binding.name


def locate_texture(
    material: ResolvedMaterial, binding: TextureBinding, layer: Layer | None = None
) -> Location:
    """Find the path of a texture, or of one of its layers, in whichever document wrote it."""
    steps: list[str | int] = ["parameters", binding.name, "value"]
    if len(binding.layers) > 1:
        steps.append(binding.layers.index(layer or binding.image))
    return material.locate(*steps)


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
    return diagnostic_at(code, locate_texture(material, binding, layer), message, hint)


def file_of(layer: Layer) -> Path:
    """Return a layer's path. By the time that textures are checked, those in memory have been given one."""
    assert isinstance(layer, Path)
    return layer


def quoted_name(layer: Layer) -> str:
    return f'"{file_of(layer).name}"'
