"""Converting a native material to a surface."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from horsemat._formats.import_context import ImportContext, PendingMaterial
from horsemat._formats.source_image import SourceImage
from horsemat._formats.surface import BoundImages, Surface, constant_value, value_range
from horsemat._formats.value import Sample, Value
from horsemat._model.binding import Layer, TextureBinding
from horsemat._model.document import Document
from horsemat._model.image import Image
from horsemat._model.material import Material, document_of, resolve_material
from horsemat._model.resolved import ParameterValue, ResolvedMaterial

FindImage: TypeAlias = Callable[[Layer, str], SourceImage]
"""Returns the image for a texture layer, given the layer and the parameter's name."""


def _texture_value(binding: TextureBinding, image: SourceImage) -> Value:
    value = Value(
        *binding.evaluate(lambda channel, srgb: Value(Sample(image, channel, srgb, binding.sampling)))
    )
    # A factor of 0 leaves a constant, and a material file must have its constants in range.
    return value.clamped(*value_range(binding.parameter)) if value.is_constant else value


def _fold_albedo_alpha(surface: Surface, alpha: Value) -> None:
    """Multiply the albedo's alpha into the opacity, since a Surface's albedo has no alpha."""
    sample = alpha.channels[0]
    if isinstance(sample, Sample) and not sample.image.is_missing and not sample.image.has_alpha:
        surface["opacity"] *= sample.scale
    else:
        surface["opacity"] *= alpha


def set_parameters(surface: Surface, given: Mapping[str, ParameterValue], find_image: FindImage) -> None:
    """Copy a material's resolved parameters into a surface."""
    albedo = Value()
    for name, setting in given.items():
        if not surface.width(name):
            if isinstance(setting, TextureBinding):
                images = tuple(find_image(layer, name) for layer in setting.layers)
                surface.others[name] = BoundImages(setting, images)
            else:
                surface.others[name] = setting
            continue
        if isinstance(setting, TextureBinding):
            value = _texture_value(setting, find_image(setting.image, name))
            if setting.channel is not None:
                surface.explicit_channels.add(name)
        else:
            value = constant_value(setting)
        surface[name] = value
        if name == "albedo":
            albedo = value
    has_alpha = len(albedo) == 4 and albedo[3] != Value(1)
    if has_alpha and surface.shader.is_built_in and surface.blend_mode != "opaque":
        _fold_albedo_alpha(surface, albedo[3])


def _metadata(document: Document, resolved: ResolvedMaterial) -> Any:
    if resolved.shader.is_built_in or not resolved.ancestors:
        return document.get("metadata")
    from horsemat._formats.materialx.stored_graph import with_inherited_graph

    return with_inherited_graph(document, resolved.ancestors)


def pending_material(material: Material, context: ImportContext) -> PendingMaterial:
    """Wrap a native material for conversion, with its parents' values merged in."""
    resolved = resolve_material(material)
    in_memory: dict[Image, SourceImage] = {}

    def find_image(layer: Layer, name: str) -> SourceImage:
        if isinstance(layer, Path):
            # The C library has already checked existing files against the boundary.
            return context.image_at(layer) if os.path.isfile(layer) else context.image(str(layer))  # noqa: PTH113 (never raises)
        return in_memory.setdefault(layer, SourceImage.from_memory(layer, name))

    def build() -> Surface:
        surface = Surface(
            resolved.shader, states=dict(resolved.given_states), keywords=list(resolved.keywords)
        )
        surface.metadata = _metadata(document_of(material), resolved)
        set_parameters(surface, resolved.given, find_image)
        return surface

    context.used.update(resolved.ancestors, map(str, resolved.shader.files))
    return PendingMaterial(resolved.name, build, is_checked=True)
