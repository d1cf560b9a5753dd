"""Building the text of one StandardMaterial3D: its properties, and its textures with their import settings."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from horsemat._base.color import to_srgb
from horsemat._formats.bake import pack, pack_normal, pack_scalar
from horsemat._formats.export_context import ExportContext
from horsemat._formats.source_image import SourceImage
from horsemat._formats.texture_use import TextureUse
from horsemat._formats.value import Channel, Sample, Value
from horsemat._model.image import Image

from .import_settings import write_import_settings
from .properties import COLOR_TEXTURES, NORMAL_TEXTURES, PROPERTIES, TEXTURES
from .syntax import Color, Reference, Variant, format_value
from .uv_layout import UVLayout


def srgb_color(linear: Sequence[float]) -> Color:
    return Color(*(round(to_srgb(each), 7) for each in linear[:3]), *linear[3:])


class ResourceBuilder:
    def __init__(self, context: ExportContext, layout: UVLayout) -> None:
        self._context = context
        self._layout = layout
        self._properties: dict[str, Variant] = {}
        self._references: dict[str, Reference] = {}

    def set_all(self, **values: Variant) -> None:
        self._properties |= values

    def _attach(self, key: str, image: SourceImage, use: TextureUse) -> None:
        path = self._context.image(image, use)
        self._context.add_settings(image, write_import_settings)
        reference = Reference("ExtResource", str(len(self._references) + 1))
        if switch := TEXTURES[key]:
            self._properties[switch] = True
        self._properties[key] = self._references.setdefault(path, reference)

    def _attach_constant(self, key: str, numbers: Sequence[float]) -> None:
        """Write a constant as a solid texture, for an input that Godot reads only from a texture."""
        pixels = np.full((4, 4, len(numbers)), np.rint(np.clip(numbers, 0, 1) * 255), np.uint8)
        use = TextureUse(frozenset(range(len(numbers))), key in COLOR_TEXTURES, key in NORMAL_TEXTURES)
        self._attach(key, SourceImage(f"{key}.png", pixels=Image(pixels)), use)

    def channels(self, key: str, value: Value, max_factor: float = 1) -> list[float]:
        """Write a value as the first channels of a texture, if it needs one. Return each channel's factor.

        A `max_factor` of 0 means that the input has no factor, so the texture holds the whole value.
        """
        srgb = key in COLOR_TEXTURES
        if not value.samples:
            if max_factor:
                return value.numbers
            self._attach_constant(key, srgb_color(value.numbers)[:3] if srgb else value.numbers)
            return [1] * len(value)
        is_cutout = key == "albedo_texture" and bool(value[3:].samples)
        channels: list[Channel | None] = [*self._layout.fit(value).channels, None][: max(len(value), 3)]
        packed = pack(channels, srgb, key.removesuffix("_texture"), self._context.note, max_factor)
        use = TextureUse(frozenset(range(len(value))), srgb, is_cutout=is_cutout)
        if srgb:
            use = self._context.opacity.of_color(use, packed.sampling)
        if is_cutout:
            use = self._context.opacity.held_in(use, 3, packed.factors[3])
        self._attach(key, packed.image, use)
        return packed.factors[: len(value)]

    def number(self, key: str, value: Value, max_factor: float = 1) -> float:
        """Write a scalar as `channels` does. If the input has a channel property, any channel of an image will do."""
        has_channel_property = f"{key}_channel" in PROPERTIES

        def accepts(sample: Sample) -> bool:
            has_factor = sample.scale == 1 or 0 <= sample.scale <= max_factor
            return (
                has_factor
                and not sample.bias
                and not sample.srgb
                and (has_channel_property or not sample.channel)
            )

        if not value.samples:
            if max_factor:
                return value.numbers[0]
            self._attach_constant(key, value.numbers)
            return 1
        name = key.removesuffix("_texture")
        sample = pack_scalar(self._layout.fit(value), name, self._context.note, accepts, max_factor)
        self._attach(key, sample.image, TextureUse(frozenset([sample.channel])))
        if has_channel_property:
            self._properties[f"{key}_channel"] = sample.channel
        return float(sample.scale)

    def normal(self, key: str, value: Value, *, has_factor: bool) -> float:
        """Write a normal map with its green up, and return its factor."""
        if not value.samples:
            unit = np.divide(value.numbers, np.linalg.norm(value.numbers) or 1)
            self._attach_constant(key, list(unit * 0.5 + 0.5))
            return 1
        packed = pack_normal(self._layout.fit(value), "normal", self._context.note, has_factor=has_factor)
        self._attach(key, packed.image, TextureUse(is_normal=True))
        return float(packed.factors[0])

    def text(self) -> str:
        """Write the file. As Godot does, it leaves out the properties that have their defaults."""
        textures = "".join(
            f'[ext_resource type="Texture2D" path="{path}" id="{reference.id}"]\n'
            for path, reference in self._references.items()
        )
        given = "".join(
            f"{key} = {format_value(value)}\n"
            for key, value in self._properties.items()
            if key not in PROPERTIES or value != PROPERTIES[key].default
        )
        head = f'[gd_resource type="StandardMaterial3D" load_steps={len(self._references) + 1} format=3]\n'
        return "\n".join(filter(None, (head, textures, f"[resource]\n{given}")))
