"""Fitting a surface's values into Unity's slots, which have fixed channels and share one tiling."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from horsemat._formats.bake import (
    NO_FACTOR_LIMIT,
    PackedTexture,
    baked_over,
    baked_sampling,
    pack,
    pack_normal,
)
from horsemat._formats.export_context import ExportContext
from horsemat._formats.source_image import SourceImage
from horsemat._formats.surface import Surface
from horsemat._formats.texture_use import TextureUse
from horsemat._formats.value import Channel, Formula, Sample, Value, samples_of
from horsemat._model.binding import Sampling, UVTransform
from horsemat._model.image import adopt_pixels

from .material_builder import MaterialBuilder
from .texture_importer import ImportSettings


class RemappedChannel(NamedTuple):
    """A scalar as a channel from 0 to 1, which is remapped to `least`..`most`. A constant has no channel."""

    channel: Channel | None
    least: float
    most: float

    @classmethod
    def of(cls, value: Value) -> RemappedChannel:
        """Split a scalar so that its image's texels stay unchanged, or are only inverted."""
        (channel,) = value.channels
        if isinstance(channel, float):
            return cls(None, channel, channel)
        if isinstance(channel, Formula):
            return cls(channel, 0, 1)
        least, most = sorted(round(each, 7) for each in (channel.bias, channel.bias + channel.scale))
        return cls(
            replace(channel, scale=1 if channel.scale > 0 else -1, bias=int(channel.scale <= 0)), least, most
        )

    @classmethod
    def scaled(cls, value: Value) -> RemappedChannel:
        """Split a scalar for a shader that has a factor but no offset. The factor is `most`."""
        remapped = cls.of(value)
        return remapped if remapped.channel is None or remapped.least == 0 else cls(value.channels[0], 0, 1)


def _is_stored_as_srgb(channels: Sequence[Channel | None], otherwise: bool) -> bool:
    """Tell whether to store channels as sRGB. Their source images' encoding is kept, to lose no precision."""
    spaces = {each.srgb for each in channels[:3] if isinstance(each, Sample)}
    return spaces.pop() if len(spaces) == 1 else otherwise


def solid_texel(name: str, code: int, like: Sampling) -> Value:
    """Return the texel of a solid grey image, for a constant that a shader accepts only with a map."""
    image = SourceImage(f"{name}.png", pixels=adopt_pixels(np.full((4, 4, 1), code, np.uint8)))
    return Value.texel(image, False, like)


class MapGroup:
    """The slots of a material that share one tiling. A map with another UV transform is rebaked to fit."""

    def __init__(
        self,
        out: MaterialBuilder,
        context: ExportContext,
        values: Iterable[Value],
        *,
        has_uv_sets: bool = False,
    ) -> None:
        self._out = out
        self._context = context
        samples = Value(*values).samples
        least_tiled = baked_sampling(samples) if samples else Sampling()
        self.transform: UVTransform = least_tiled.transform._replace(rotation=0)
        self.uv_set = least_tiled.uv_set if has_uv_sets else 0
        if any(each.sampling.uv_set != self.uv_set for each in samples):
            context.note("dropped-feature", f"maps on another UV set are put on set {self.uv_set}")

    @property
    def sampling(self) -> Sampling:
        return Sampling(self.uv_set, self.transform)

    def _aligned(self, channels: Sequence[Channel | None]) -> Sequence[Channel | None]:
        """Return the channels in a form that is baked with the group's transform, if their own transforms differ."""
        samples = samples_of(channels)
        if all(each.sampling.transform == self.transform for each in samples):
            return channels
        anchor = replace(samples[0], sampling=samples[0].sampling._replace(transform=self.transform))
        return [None if each is None else baked_over(anchor, each) for each in channels]

    def _assign(self, slot: str, packed: PackedTexture, use: TextureUse, **options: Any) -> None:
        sampling = packed.sampling._replace(uv_set=0, transform=UVTransform())
        srgb = self._context.is_srgb(packed.image, use)
        settings = ImportSettings(srgb=srgb, is_normal=use.is_normal, sampling=sampling, **options)
        self._out.set_texture(slot, packed.image, settings, use)

    def color(self, slot: str, value: Value, name: str, *, is_hdr: bool = False) -> list[float]:
        """Fill a slot with a colour, and its opacity if it has four channels. Return the tint."""
        if not value.samples:
            return value.numbers
        has_coverage = bool(value[3:].samples)
        channels = self._aligned(value.channels if has_coverage else value.channels[:3])
        srgb = _is_stored_as_srgb(channels, True)
        packed = pack(channels, srgb, name, self._context.note, NO_FACTOR_LIMIT if is_hdr else 1)
        opacity, use = self._context.opacity, TextureUse(srgb=srgb)
        if not has_coverage:
            self._assign(slot, packed, opacity.of_color(use, packed.sampling))
            return [*packed.factors, *value[3:].numbers]
        use = opacity.held_in(TextureUse(frozenset(range(4)), srgb, is_cutout=True), 3, packed.factors[3])
        cutoff = min(use.cutoff.threshold, 1) if use.cutoff else None
        self._assign(
            slot, packed, opacity.of_color(use, packed.sampling), is_transparency=True, cutoff=cutoff
        )
        return packed.factors

    def data(self, slot: str, channels: Sequence[Channel | None], name: str, *, srgb: bool = False) -> None:
        """Fill a slot with scalars in these channels. A single scalar may be stored as a grey image."""
        channels = list(self._aligned(channels))
        read = [index for index, each in enumerate(channels) if each is not None]
        only = channels[read[0]]
        if len(read) == 1 and read[0] < 3 and not (isinstance(only, Sample) and only.channel == read[0]):
            is_grey = isinstance(only, Sample) and (only.image.is_grey or only.image.is_missing)
            channels = [only] if is_grey or read == [0] else [only] * 3
        srgb = srgb or _is_stored_as_srgb(channels, False)
        packed = pack(channels, srgb, name, self._context.note, 0)
        self._assign(slot, packed, TextureUse(frozenset(read), srgb))

    def number(self, slot: str, value: Value, name: str) -> float:
        """Fill a slot whose red channel is multiplied by a factor, and return the factor."""
        remapped = RemappedChannel.scaled(value)
        if remapped.channel is not None:
            self.data(slot, [remapped.channel], name)
        return remapped.most

    def normal(self, slot: str, value: Value, name: str) -> float:
        """Fill a slot with a normal map, green up, and return its strength."""
        aligned = Value(*(each for each in self._aligned(value.channels) if each is not None))
        packed = pack_normal(aligned, name, self._context.note)
        # An image that is missing cannot be flipped here, so Unity is asked to.
        self._assign(slot, packed, TextureUse(is_normal=True), flips_green=packed.is_directx)
        return packed.factors[0]


class TrackedSurface:
    """A surface that is being written. It records which parameters were read, so that the rest are reported."""

    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        self.taken: list[str] = []

    def __getitem__(self, name: str) -> Value:
        self.taken.append(name)
        return self.surface[name]

    def __contains__(self, name: str) -> bool:
        return name in self.surface.values

    def has_map(self, name: str) -> bool:
        return name in self and bool(self.surface[name].samples)

    def peek(self, *names: str) -> list[Value]:
        """Return the values of the named parameters that are set, without marking them as read."""
        return [self.surface[name] for name in names if name in self]

    def constant(self, name: str) -> float:
        """Read a scalar that Unity has no map for. If it has a map, leave it unread and return its default."""
        return (self.surface.default(name) if self.has_map(name) else self[name]).numbers[0]

    def state(self, name: str) -> Any:
        self.taken.append(name)
        return self.surface.states.get(name, self.surface.shader.states[name])

    def base_color(self) -> Value:
        """Read the albedo, with the opacity as its alpha."""
        opacity = self["opacity"]
        return Value(self["albedo"], 1 if self.surface.blend_mode == "opaque" else opacity)

    def emission(self) -> Value:
        return self["emissive"] * self["emissive_strength"]
