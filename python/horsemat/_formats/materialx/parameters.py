"""The ports of a document that become the parameters of its generated shader."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from horsemat._formats.notes import Note
from horsemat._formats.shader_text import Property, PropertyNames
from horsemat._formats.shading_models.inputs import Unsupported
from horsemat._formats.source_image import SourceImage
from horsemat._formats.surface import BoundImages
from horsemat._model.binding import Sampling, TextureBinding
from horsemat._model.shader_info import Constant, Parameter

from .definitions import WIDTHS, parse_numbers
from .network import Literal
from .values import as_constant, constant

SHARED_VALUE = "horsemat_shared_value"
"""The attribute that keeps a graph input's original value when one material overrides it."""

PROPERTY_TYPES = {
    "float": "Float",
    "integer": "Int",
    "boolean": "Bool",
    "color3": "Color",
    "color4": "Color",
    "vector2": "Vector2",
    "vector3": "Vector3",
    "vector4": "Vector4",
}


class SampledImage(NamedTuple):
    image: SourceImage
    srgb: bool
    sampling: Sampling

    def bound_to(self, parameter: Parameter) -> BoundImages:
        given = frozenset([*self.sampling.to_json(), "srgb"])
        binding = TextureBinding(
            parameter, (), 0, self.srgb, None, False, (1, 1, 1, 1), "opengl", self.sampling, given
        )
        return BoundImages(binding, (self.image,))


@dataclass(frozen=True)
class GraphParameter:
    property: Property
    value: Constant | SampledImage
    port: str
    """The name path of the port behind the parameter."""
    order: tuple[int, ...]


def _range(declared: Any, numbers: list[float]) -> tuple[float | None, float | None]:
    """Return a port's hard limits, or else its soft limits, widened to include `numbers`."""
    least, most = (
        parse_numbers(declared.getAttribute(f"ui{end}") or declared.getAttribute(f"uisoft{end}"))
        for end in ("min", "max")
    )
    return min(*least, *numbers) if least else None, max(*most, *numbers) if most else None


def _order(source: Literal) -> tuple[int, ...]:
    """Return a sort key: published inputs in document order, then other images, then the shader's inputs."""
    declared = source.declaration
    position = declared.getParent().getChildIndex(declared.getName())
    if source.is_published:
        return 0, position
    return (1,) if declared.getType() == "filename" else (2, position)


class Parameters:
    """Collects the parameters of one material. A port that is read several times gives one parameter."""

    def __init__(self, note: Note) -> None:
        self._note = note
        self._names = PropertyNames()
        self._found: dict[object, GraphParameter] = {}

    def __iter__(self) -> Iterator[GraphParameter]:
        return iter(sorted(self._found.values(), key=lambda each: each.order))

    def _add(
        self, key: object, source: Literal, name: str, value: Constant | SampledImage, **fields: Any
    ) -> None:
        declared = source.declaration
        label, group, help_text = map(declared.getAttribute, ("uiname", "uifolder", "doc"))
        if declared.getType() == "filename" and not source.is_published:
            label, group, help_text = "", "Images", ""
        name = self._names.claim(name, fields["type"])
        described = Property(name, label=label, group=group, help=help_text, **fields)
        self._found[key] = GraphParameter(described, value, source.path, _order(source))

    def _numbers(self, port: Any, text: str | None = None) -> list[float]:
        return constant(port, self._note, text).resized(WIDTHS.get(port.getType(), 1)).numbers

    def number(self, source: Literal) -> Property:
        """Return the parameter for a port whose type is in PROPERTY_TYPES."""
        if source.path not in self._found:
            declared, kind = source.declaration, source.declaration.getType()
            value = constant(source.port, self._note).resized(WIDTHS.get(kind, 1)).numbers
            default = [0.0] * len(value)
            with contextlib.suppress(Unsupported):  # a definition need not give a default
                default = self._numbers(declared, declared.getAttribute(SHARED_VALUE) or None)
            has_range = kind not in ("boolean", "color3", "color4")
            self._add(
                source.path,
                source,
                declared.getName(),
                as_constant(kind, value),
                type=PROPERTY_TYPES[kind],
                default=as_constant(kind, default),
                range=_range(declared, value + default) if has_range else (None, None),
            )
        return self._found[source.path].property

    def image(self, file: Literal, image: SourceImage, srgb: bool, sampling: Sampling) -> Property:
        """Return the parameter for an image.

        It is named after the graph input that supplies the file, or else after the image's node.
        """
        key = file.path, image, srgb, sampling
        if key not in self._found:
            name = file.owner.node.getName() if file.owner and not file.is_published else file.port.getName()
            self._add(key, file, name, SampledImage(image, srgb, sampling), type="Texture2D", is_srgb=srgb)
        return self._found[key].property
