"""Locating diagnostics within a material, whether it is native or imported."""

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
    """Where and how an imported file refers to a texture. The fields are copied from a TextureReference."""

    location: Location
    input: str
    selects_channel: bool


class SourceProvenance(NamedTuple):
    """The locations of an imported material and its textures in the source file."""

    file: str
    material: Location
    textures: Mapping[str, TextureOrigin]
    alpha_read: frozenset[Path]
    """The images whose alpha feeds a parameter, even through a formula that had to be baked."""

    def locate(self, *steps: str | int) -> Location:
        origin = self.textures.get(str(steps[1])) if steps[1:] else None
        return origin.location if origin else self.material


def is_imported(material: ResolvedMaterial) -> bool:
    return isinstance(material.provenance, SourceProvenance)


def origin_of(material: ResolvedMaterial, binding: TextureBinding) -> TextureOrigin | None:
    """Return where an imported material refers to a texture, or None for a native material."""
    provenance = material.provenance
    return provenance.textures.get(binding.name) if isinstance(provenance, SourceProvenance) else None


def input_name(material: ResolvedMaterial, binding: TextureBinding) -> str:
    """Return the name that the material's own format has for a texture's parameter."""
    origin = origin_of(material, binding)
    return origin.input if origin else binding.name


def locate_texture(
    material: ResolvedMaterial, binding: TextureBinding, layer: Layer | None = None
) -> Location:
    """Return the location of a texture's path, or one layer's path, in the document that sets it."""
    steps: list[str | int] = ["parameters", binding.name, "value"]
    if len(binding.layers) > 1:
        steps.append(binding.layers.index(layer or binding.image))
    return material.locate(*steps)


def at_pointer(code: Code, file: str, pointer: str, message: str, hint: str | None = None) -> Diagnostic:
    """Return a diagnostic at a JSON Pointer in a file."""
    return diagnostic(code, file, message, hint, **place_in_file(file, pointer))


def at_texture(
    material: ResolvedMaterial,
    binding: TextureBinding,
    code: Code,
    message: str,
    hint: str | None = None,
    layer: Layer | None = None,
) -> Diagnostic:
    """Return a diagnostic at the place where a texture's path is written."""
    return diagnostic_at(code, locate_texture(material, binding, layer), message, hint)


def file_of(layer: Layer) -> Path:
    """Return a layer's path. In-memory images have been given placeholder paths before the texture checks run."""
    assert isinstance(layer, Path)
    return layer


def quoted_name(layer: Layer) -> str:
    return f'"{file_of(layer).name}"'
