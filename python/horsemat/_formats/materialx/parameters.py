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
"""An attribute for the value that a port has in the graph itself, where one material overrides it."""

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
    """The path of the port that it stands for."""
    order: tuple[int, ...]


def _range(declared: Any, numbers: list[float]) -> tuple[float | None, float | None]:
    """Take a port's limits, or else those of its slider, and widen them to hold the numbers."""
    least, most = (
        parse_numbers(declared.getAttribute(f"ui{end}") or declared.getAttribute(f"uisoft{end}"))
        for end in ("min", "max")
    )
    return min(*least, *numbers) if least else None, max(*most, *numbers) if most else None


def _order(source: Literal) -> tuple[int, ...]:
    """Put the graph's own inputs first, as they were written, then other images, and then the shader's inputs."""
    declared = source.declaration
    position = declared.getParent().getChildIndex(declared.getName())
    if source.is_published:
        return 0, position
    return (1,) if declared.getType() == "filename" else (2, position)


class Parameters:
    """Collects the parameters of one material. Each port gives one, however often it is read."""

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
        """Make a parameter of a port that holds one of the PROPERTY_TYPES."""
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
        """Make a parameter of an image. It is named for the graph's input that gives it, or else for its node."""
        key = file.path, image, srgb, sampling
        if key not in self._found:
            name = file.owner.node.getName() if file.owner and not file.is_published else file.port.getName()
            self._add(key, file, name, SampledImage(image, srgb, sampling), type="Texture2D", is_srgb=srgb)
        return self._found[key].property
