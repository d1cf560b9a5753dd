"""How a texture is bound to a parameter, and how its texels become the parameter's value."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

from horsemat._base.floats import round_to_float32

from .image import Image
from .shader_info import Parameter

CHANNELS = "rgba"

Layer: TypeAlias = Path | Image

_T = TypeVar("_T")


class UVTransform(NamedTuple):
    """A transform of UVs, as in KHR_texture_transform: V runs down, and the order is scale, rotation, offset."""

    offset: tuple[float, ...] = (0, 0)
    rotation: float = 0
    """In radians."""
    scale: tuple[float, ...] = (1, 1)

    @classmethod
    def from_v_up(cls, scale: Iterable[float], rotation: float, translation: Iterable[float]) -> UVTransform:
        """Convert from a format whose V runs up, and which rotates counter-clockwise."""
        width, height = scale
        x, y = translation
        offset = (x - math.sin(rotation) * height, 1 - math.cos(rotation) * height - y)
        return cls(
            offset=tuple(round(each, 6) + 0.0 for each in offset),
            rotation=round_to_float32(rotation),
            scale=(round_to_float32(width), round_to_float32(height)),
        )

    @property
    def v_up_translation(self) -> tuple[float, float]:
        """The translation for a format whose V runs up. The scale and the rotation are the same either way."""
        x, y = self.offset
        height = self.scale[1]
        across = x + math.sin(self.rotation) * height
        up = 1 - math.cos(self.rotation) * height - y
        return round_to_float32(across), round_to_float32(up)

    @property
    def matrix(self) -> list[list[float]]:
        """The rows of the 3 x 3 matrix that takes a mesh's UVs to the texture's."""
        cosine, sine = math.cos(self.rotation), math.sin(self.rotation)
        width, height = self.scale
        x, y = self.offset
        return [[cosine * width, sine * height, x], [-sine * width, cosine * height, y], [0, 0, 1]]

    @property
    def is_identity(self) -> bool:
        return self == UVTransform()

    def to_json(self, *, with_defaults: bool = False) -> dict[str, Any]:
        """Return the transform as JSON, in the form that material files and glTF share."""
        written = {"offset": list(self.offset), "rotation": self.rotation, "scale": list(self.scale)}
        identity = UVTransform()
        return {
            key: value
            for key, value in written.items()
            if with_defaults or getattr(self, key) != getattr(identity, key)
        }


class Sampling(NamedTuple):
    """How an image is sampled: its UV set, transform, wrap modes and filter."""

    uv_set: int = 0
    transform: UVTransform = UVTransform()
    wrap: tuple[str, ...] = ("repeat", "repeat")
    filter: str = "linear"
    anisotropy: int = 1

    def overlays(self, other: Sampling) -> bool:
        """Tell whether two images that are sampled in these two ways line up exactly on a mesh."""
        return (self.uv_set, self.transform) == (other.uv_set, other.transform)

    def to_json(self, *, with_defaults: bool = False) -> dict[str, Any]:
        """Return the settings as options of a texture in a material file."""
        wrap_u, wrap_v = self.wrap
        written = {
            "uv_set": self.uv_set,
            "transform": self.transform.to_json(with_defaults=with_defaults),
            "wrap": wrap_u if wrap_u == wrap_v else [wrap_u, wrap_v],
            "filter": self.filter,
            "anisotropy": self.anisotropy,
        }
        defaults = Sampling()
        return {
            key: value
            for key, value in written.items()
            if with_defaults or getattr(self, key) != getattr(defaults, key)
        }


@dataclass(frozen=True)
class TextureBinding:
    """A parameter's texture, with the effective value of every option."""

    parameter: Parameter
    layers: tuple[Layer, ...]
    layer: int
    srgb: bool
    channel: int | None
    """None if the material names no channel. A scalar then reads red, and a colour reads all four."""
    invert: bool
    factor: tuple[float, ...]
    """One number for each channel of the parameter. A normal map has a single number."""
    convention: str
    sampling: Sampling
    given: frozenset[str] = field(compare=False)
    """The options that the material sets explicitly. A transform's are "offset", "rotation" and "scale"."""

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def image(self) -> Layer:
        """The selected layer."""
        return self.layers[self.layer]

    def evaluate(self, read: Callable[[int, bool], _T]) -> list[_T]:
        """Compute the parameter's channels from a texel. As in Library/Maps.glsl: decode, channel, invert, factor.

        `read(channel, srgb)` returns one channel of the texel, decoded from sRGB if `srgb` is true. It may return a
        number, an array or an expression. A normal is returned without being normalised.
        """
        texel: list[Any] = [read(index, self.srgb and index < 3) for index in range(4)]
        if not self.parameter.is_normal and (self.channel is not None or self.parameter.type == "Float"):
            grey = texel[self.channel or 0]
            texel = [grey, grey, grey, grey * 0 + 1]
        if self.invert:
            texel[:3] = [1 - each for each in texel[:3]]
        if self.parameter.is_normal:
            x, y, z = (each * 2 - 1 for each in texel[:3])
            green = -1 if self.convention == "directx" else 1
            return [x * self.factor[0], y * (green * self.factor[0]), z]
        if self.parameter.is_occlusion:
            return [(texel[0] - 1) * self.factor[0] + 1]
        return [each * factor for each, factor in zip(texel, self.factor, strict=False)]

    def options(self) -> dict[str, Any]:
        """Return every option as a material file writes it, including the defaults."""
        factor = self.factor[:3] if self.parameter.type == "Color" and self.factor[3] == 1 else self.factor
        return {
            "factor": list(factor) if len(factor) > 1 else factor[0],
            "channel": None if self.channel is None else CHANNELS[self.channel],
            "invert": self.invert,
            "convention": self.convention,
            "layer": self.layer,
            "srgb": self.srgb,
            **self.sampling.to_json(with_defaults=True),
        }

    def given_options(self) -> dict[str, Any]:
        """Return only the options that the material sets explicitly."""
        options = self.options()
        given = {key: value for key, value in options.items() if key in self.given}
        if transform := {key: value for key, value in options["transform"].items() if key in self.given}:
            given["transform"] = transform
        return given
