"""Fitting values to what a format can say: a picture as it is where that serves, and else one that is baked."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._color import to_linear, to_srgb
from .._image import Image
from .._pixels import Array, full_scale, rebuilt_z
from .picture import Picture
from .reading import Note
from .value import Channel, Formula, Placement, Tap, Value, apply, taps_of, tidy

_BAND = 1 << 18  # texels at a time, so that a long formula's steps stay small
_HELD = 1 << 24  # texels over all the steps of a band
_LARGEST_TILED_SIDE = 4096


@dataclass(frozen=True)
class Packed:
    """Channel i of the value is factors[i] times channel i of the picture. A normal map has one factor."""

    picture: Picture
    placement: Placement
    factors: list[float]
    srgb: bool = False
    is_directx: bool = False


def _decoded(codes: Array, tap: Tap) -> Array:
    def decode(stored: Array) -> Array:
        linear = to_linear(stored) if tap.srgb and codes.dtype.kind == "u" else stored
        return np.asarray(linear * tap.scale + tap.bias, np.float32)

    if codes.dtype.kind == "f":
        return decode(np.nan_to_num(codes))
    return decode(np.linspace(0, 1, full_scale(codes) + 1)).take(codes)


def _wrapped(index: Array, length: int, wrap: str) -> Any:
    if wrap == "mirror":
        return np.minimum(index % (2 * length), (-1 - index) % (2 * length))
    return index.clip(0, length - 1) if wrap == "clamp" else index % length


def _count_steps(channels: Sequence[Channel]) -> int:
    seen, waiting = set[Channel](), list(channels)
    while waiting:
        if (each := waiting.pop()) not in seen:
            seen.add(each)
            waiting += each.operands if isinstance(each, Formula) else ()
    return len(seen)


class _Canvas:
    """The grid of a baked picture. It lies as the least tiled of its taps does."""

    def __init__(self, taps: Sequence[Tap], name: str, note: Note) -> None:
        self._pixels = {tap.picture: tap.picture.pixels() for tap in taps if not tap.picture.is_absent}
        self.placement = min((tap.placement for tap in taps), key=lambda each: abs(math.prod(each.scale)))
        self._to_mesh = np.linalg.pinv(self.placement.matrix)
        sizes, repeats = [], True
        for tap in (tap for tap in taps if tap.picture in self._pixels):
            tiling, size = (
                (tap.placement.matrix @ self._to_mesh)[:2, :2],
                self._pixels[tap.picture].shape[1::-1],
            )
            sizes.append(np.minimum(np.abs(tiling).T @ size, np.maximum(size, _LARGEST_TILED_SIDE)))
            repeats &= np.allclose(tiling, tiling.round(), atol=1e-4) and (
                tap.placement.uv_set,
                tap.placement.wrap,
            ) == (self.placement.uv_set, self.placement.wrap)
        if not repeats:
            note(
                "approximated",
                f"the maps of {name} lie differently, and are baked over one tile of the first",
            )
        # A wide picture with a tall one would make one far larger than both.
        sides = np.max(sizes, axis=0).clip(1)
        sides *= min(np.sqrt(max(np.prod(sizes, axis=1).max(), _LARGEST_TILED_SIDE**2 / 4) / sides.prod()), 1)
        self.width, self.height = (max(round(side), 1) for side in sides)
        self.is_deep = any(pixels.dtype != np.uint8 for pixels in self._pixels.values())

    def _sample(self, tap: Tap, rows: range) -> Any:
        pixels = self._pixels.get(tap.picture)
        if pixels is None or (tap.channel == 3 and pixels.shape[2] % 2):
            return tap.scale + tap.bias
        plane = pixels[..., -1 if tap.channel == 3 else tap.channel if pixels.shape[2] >= 3 else 0]
        if plane.shape == (self.height, self.width) and tap.placement.transform == self.placement.transform:
            return _decoded(plane[rows.start : rows.stop], tap)
        u, v = (np.arange(self.width) + 0.5) / self.width, (np.array(rows)[:, None] + 0.5) / self.height
        corners = []
        matrix = tap.placement.matrix @ self._to_mesh
        for (a, b, c), length, wrap in zip(matrix, plane.shape[::-1], tap.placement.wrap, strict=False):
            whole, part = np.divmod(((a * u + b * v + c) * length - 0.5).clip(-1e9, 1e9), 1)
            part = part.round() if tap.placement.filter == "nearest" else part
            corners.append(
                [(_wrapped(whole.astype(int) + i, length, wrap), abs(1 - i - part)) for i in (0, 1)]
            )
        return sum(_decoded(plane[y, x], tap) * wx * wy for x, wx in corners[0] for y, wy in corners[1])

    def _evaluate(self, channel: Channel, rows: range, known: dict[Channel, Any]) -> Any:
        if isinstance(channel, Tap) and channel not in known:
            known[channel] = self._sample(channel, rows)
        elif isinstance(channel, Formula) and channel not in known:
            known[channel] = channel.function(
                *(self._evaluate(each, rows, known) for each in channel.operands)
            )
        return known.get(channel, channel)

    def planes(self, channels: Sequence[Channel]) -> Array:
        planes = np.empty((len(channels), self.height, self.width), np.float32)
        step = max(min(_BAND, _HELD // _count_steps(channels)) // self.width, 1)
        for top in range(0, self.height, step):
            rows, known = range(top, min(top + step, self.height)), dict["Channel", Any]()
            with np.errstate(all="ignore"):
                for plane, channel in zip(planes, channels, strict=True):
                    plane[top : rows.stop] = np.nan_to_num(self._evaluate(channel, rows, known))
        return planes


def _split_factor(channel: Channel | None, ceiling: float) -> tuple[Channel, float]:
    """Texels keep their own codes wherever a factor can do the rest."""
    if isinstance(channel, Tap) and channel.bias == 0 and 0 < channel.scale <= ceiling:
        return replace(channel, scale=1), channel.scale
    if isinstance(channel, float) and ceiling and 0 <= channel <= ceiling:
        return 1.0, channel
    return 1.0 if channel is None else channel, 1


def bake(channels: Sequence[Channel | None], srgb: bool, name: str, note: Note, ceiling: float = 1) -> Packed:
    """`ceiling` is the largest factor that the format takes, or 0 if it has none. None is a channel that is not read.

    With no picture to bake from, the result refers to the first that is absent.
    """
    taps = taps_of(channels)
    rest, given = zip(*(_split_factor(each, ceiling) for each in channels), strict=True)
    factors, rest = list(given), rest[:3] if rest[3:] == (1,) else rest
    if all(tap.picture.is_absent for tap in taps):
        note(
            "dropped-feature",
            f'{name} has to be worked out from "{taps[0].picture.name}", which is absent, so it is wrong for now',
        )
        return Packed(taps[0].picture, taps[0].placement, list(map(tidy, factors)), srgb)
    canvas = _Canvas(taps, name, note)
    pixels = np.empty((canvas.height, canvas.width, len(rest)), np.uint16 if canvas.is_deep else np.uint8)
    for index, plane in enumerate(canvas.planes(rest)):
        if plane.max() > 1.002 and ceiling > 1:
            factors[index] *= float(plane.max())
            plane /= plane.max()
        if plane.max() > 1.01:
            note("approximated", f"{name} is clipped at 1")
        plane.clip(0, 1, out=plane)
        pixels[..., index] = np.rint((to_srgb(plane) if srgb and index < 3 else plane) * full_scale(pixels))
    picture = Picture(f"{taps[0].picture.stem}_{name}.png", image=Image(pixels))
    return Packed(picture, canvas.placement, list(map(tidy, factors)), srgb)


def _factor_in(first: Tap, channel: Channel | None, index: int, srgb: bool, ceiling: float) -> float | None:
    """What takes channel `index` of the first tap's picture to `channel`, if any factor does."""
    if channel is None:
        return 1
    if isinstance(channel, float):
        is_free = channel == 0 or (index == 3 and not first.picture.has_alpha)
        return channel if is_free and (channel == 1 or 0 <= channel <= ceiling) and ceiling else None
    is_direct = (
        isinstance(channel, Tap)
        and (channel.picture, channel.placement) == (first.picture, first.placement)
        and (channel.srgb, tidy(channel.bias)) == (srgb and index < 3, 0)
        and (channel.channel == index or (srgb and max(index, channel.channel) < 3 and first.picture.is_grey))
    )
    if is_direct and isinstance(channel, Tap) and (tidy(channel.scale) == 1 or 0 <= channel.scale <= ceiling):
        return tidy(channel.scale)
    return None


def pack(channels: Sequence[Channel | None], srgb: bool, name: str, note: Note, ceiling: float = 1) -> Packed:
    """As `bake`, but a picture that already has these channels in these places is left as it is."""
    first = taps_of(channels)[0]
    factors = [_factor_in(first, each, index, srgb, ceiling) for index, each in enumerate(channels)]
    if None in factors:
        return bake(channels, srgb, name, note, ceiling)
    return Packed(first.picture, first.placement, [each or 0.0 for each in factors], srgb)


def single(value: Value, name: str, note: Note, accepts: Callable[[Tap], bool], ceiling: float = 1) -> Tap:
    """A number's value as one tap that the format `accepts`."""
    channel = value.channels[0]
    if isinstance(channel, Tap) and accepts(channel):
        return channel
    packed = bake([channel], False, name, note, ceiling)
    return Tap(packed.picture, 0, False, packed.placement, packed.factors[0])


def pack_normal(
    value: Value, name: str, note: Note, *, has_factor: bool = True, convention: str = "opengl"
) -> Packed:
    """`convention` is "opengl", "directx", or "keep" for a format that takes either."""
    x, y, _ = value.channels
    wants_directx = convention == "directx"
    if isinstance(x, Tap) and isinstance(y, Tap):
        factor, is_directx = x.scale / 2, x.scale * y.scale < 0
        texel = Value.texel(x.picture, False, x.placement)[:3]
        if ((texel * 2 - 1) * Value(factor, -factor if is_directx else factor, 1)) == value:
            fits = convention == "keep" or is_directx == wants_directx
            if x.picture.is_absent or (fits and (factor == 1 or has_factor)):
                return Packed(x.picture, x.placement, [tidy(factor)], is_directx=is_directx)
            if factor == 1 or has_factor:
                flipped = Value(texel[0], 1 - texel[1], texel[2]).channels
                return replace(
                    bake(flipped, False, name, note, 0), factors=[tidy(factor)], is_directx=wants_directx
                )
            is_flat = apply(np.equal, texel[2], 0)  # a map of two channels
            value = Value(value[:2], value[2] + is_flat * (apply(rebuilt_z, *(texel[:2] * 2 - 1)) + 1))
    unit = value / apply(np.sqrt, (value * value).total()) * Value(1, -1 if wants_directx else 1, 1)
    return replace(
        bake((unit * 0.5 + 0.5).channels, False, name, note, 0), factors=[1], is_directx=wants_directx
    )
