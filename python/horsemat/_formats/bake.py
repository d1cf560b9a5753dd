"""Turning values into textures. A source image is reused if its channels already fit; otherwise a new one is baked."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from horsemat._base.color import to_linear, to_srgb
from horsemat._base.floats import round_to_float32
from horsemat._model.binding import Sampling
from horsemat._model.image import adopt_pixels
from horsemat._model.image_stats import Array, full_scale, rebuilt_z

from .notes import Note
from .source_image import SourceImage
from .value import Channel, Formula, Sample, Value, apply, samples_of

_BAND_TEXELS = 1 << 18  # the texels evaluated at a time, which bounds the size of intermediate arrays
_MAX_HELD_TEXELS = 1 << 24  # the limit on the texels in all of a band's intermediate arrays
_MAX_TILED_SIDE = 4096

NO_FACTOR_LIMIT = 1e30
"""The `max_factor` of a format that takes any factor."""


@dataclass(frozen=True)
class PackedTexture:
    """A value as one texture: channel i is factors[i] times channel i of the image. A normal map has one factor."""

    image: SourceImage
    sampling: Sampling
    factors: list[float]
    srgb: bool = False
    is_directx: bool = False


def _decode(codes: Array, sample: Sample) -> Array:
    """Decode an image's stored numbers, and apply the sample's scale and bias."""

    def decode(stored: Array) -> Array:
        linear = to_linear(stored) if sample.srgb and codes.dtype.kind == "u" else stored
        return np.asarray(linear * sample.scale + sample.bias, np.float32)

    if codes.dtype.kind == "f":
        return decode(np.nan_to_num(codes))
    return decode(np.linspace(0, 1, full_scale(codes) + 1)).take(codes)


def _wrap_indices(index: Array, length: int, wrap: str) -> Any:
    if wrap == "mirror":
        return np.minimum(index % (2 * length), (-1 - index) % (2 * length))
    return index.clip(0, length - 1) if wrap == "clamp" else index % length


def _count_steps(channels: Sequence[Channel]) -> int:
    """Count the distinct nodes in these channels' formulas."""
    seen: set[Channel] = set()
    waiting = list(channels)
    while waiting:
        if (each := waiting.pop()) not in seen:
            seen.add(each)
            waiting += each.operands if isinstance(each, Formula) else ()
    return len(seen)


def baked_sampling(samples: Sequence[Sample]) -> Sampling:
    """Return the sampling of an image baked from these samples, which is that of the least tiled sample."""
    return min((each.sampling for each in samples), key=lambda each: abs(math.prod(each.transform.scale)))


def _second(_anchor: Any, value: Any) -> Any:
    return value


def baked_over(anchor: Sample, channel: Channel) -> Channel:
    """Make a channel depend on `anchor` first, so that it is baked with that sample's UV transform."""
    return Formula(_second, (anchor, channel)) if isinstance(channel, Sample | Formula) else channel


class _Canvas:
    """The size and UV mapping of a baked image, and the evaluation of channels at its texels."""

    def __init__(self, samples: Sequence[Sample], name: str, note: Note) -> None:
        present = [sample for sample in samples if not sample.image.is_missing]
        self._pixels = {sample.image: sample.image.pixels() for sample in present}
        self.sampling = baked_sampling(samples)
        self._to_mesh = np.linalg.pinv(self.sampling.transform.matrix)
        sizes = []
        is_seamless = True
        for sample in present:
            tiling = (sample.sampling.transform.matrix @ self._to_mesh)[:2, :2]
            size = self._pixels[sample.image].shape[1::-1]
            sizes.append(np.minimum(np.abs(tiling).T @ size, np.maximum(size, _MAX_TILED_SIDE)))
            is_same_mapping = (sample.sampling.uv_set, sample.sampling.wrap) == (
                self.sampling.uv_set,
                self.sampling.wrap,
            )
            is_seamless &= is_same_mapping and np.allclose(tiling, tiling.round(), atol=1e-4)
        if not is_seamless:
            note(
                "approximated",
                f"the maps of {name} have different UV mappings, and are baked over one tile of the least tiled",
            )
        # Limit the area, or a wide image and a tall one would give a result far larger than either.
        sides = np.max(sizes, axis=0).clip(1)
        sides *= min(np.sqrt(max(np.prod(sizes, axis=1).max(), _MAX_TILED_SIDE**2 / 4) / sides.prod()), 1)
        self.width, self.height = (max(round(side), 1) for side in sides)
        self.is_deep = any(pixels.dtype != np.uint8 for pixels in self._pixels.values())

    def _sample(self, sample: Sample, rows: range) -> Any:
        pixels = self._pixels.get(sample.image)
        if pixels is None or (sample.channel == 3 and pixels.shape[2] % 2):
            return sample.scale + sample.bias
        plane = pixels[..., -1 if sample.channel == 3 else sample.channel if pixels.shape[2] >= 3 else 0]
        if plane.shape == (self.height, self.width) and sample.sampling.transform == self.sampling.transform:
            return _decode(plane[rows.start : rows.stop], sample)
        u, v = (np.arange(self.width) + 0.5) / self.width, (np.array(rows)[:, None] + 0.5) / self.height
        corners = []
        matrix = sample.sampling.transform.matrix @ self._to_mesh
        for (a, b, c), length, wrap in zip(matrix, plane.shape[::-1], sample.sampling.wrap, strict=False):
            whole, part = np.divmod(((a * u + b * v + c) * length - 0.5).clip(-1e9, 1e9), 1)
            part = part.round() if sample.sampling.filter == "nearest" else part
            corners.append(
                [(_wrap_indices(whole.astype(int) + i, length, wrap), abs(1 - i - part)) for i in (0, 1)]
            )
        return sum(_decode(plane[y, x], sample) * wx * wy for x, wx in corners[0] for y, wy in corners[1])

    def _evaluate(self, channel: Channel, rows: range, known: dict[Channel, Any]) -> Any:
        if isinstance(channel, Sample) and channel not in known:
            known[channel] = self._sample(channel, rows)
        elif isinstance(channel, Formula) and channel not in known:
            known[channel] = channel.function(
                *(self._evaluate(each, rows, known) for each in channel.operands)
            )
        return known.get(channel, channel)

    def bands(self, channels: Sequence[Channel]) -> Iterator[tuple[slice, Array]]:
        """Evaluate the channels a band of rows at a time. Yield the rows, and a plane for each channel."""
        step = max(min(_BAND_TEXELS, _MAX_HELD_TEXELS // _count_steps(channels)) // self.width, 1)
        for top in range(0, self.height, step):
            rows = range(top, min(top + step, self.height))
            planes = np.empty((len(channels), len(rows), self.width), np.float32)
            known: dict[Channel, Any] = {}
            with np.errstate(all="ignore"):
                for plane, channel in zip(planes, channels, strict=True):
                    plane[:] = np.nan_to_num(self._evaluate(channel, rows, known))
            yield slice(top, rows.stop), planes

    def store(self, channels: Sequence[Channel], divisors: Array, srgb: bool, pixels: Array) -> Array:
        """Divide, clip and encode the channels into `pixels`. Return each channel's maximum before clipping."""
        peaks = np.zeros(len(channels), np.float32)
        for rows, planes in self.bands(channels):
            planes /= divisors[:, None, None]
            peaks = np.maximum(peaks, planes.max((1, 2)))
            for index, plane in enumerate(planes.clip(0, 1, out=planes)):
                encoded = to_srgb(plane) if srgb and index < 3 else plane
                pixels[rows, :, index] = np.rint(encoded * full_scale(pixels))
        return peaks


def _split_factor(channel: Channel | None, max_factor: float) -> tuple[Channel, float]:
    """Split a channel into the part to bake and a factor, so that stored texels stay unchanged where possible."""
    if isinstance(channel, Sample) and channel.bias == 0 and 0 < channel.scale <= max_factor:
        return replace(channel, scale=1), channel.scale
    if isinstance(channel, float) and max_factor and 0 <= channel <= max_factor:
        return 1.0, channel
    return 1.0 if channel is None else channel, 1


def bake(
    channels: Sequence[Channel | None],
    srgb: bool,
    name: str,
    note: Note,
    max_factor: float = 1,
    *,
    deep: bool = False,
) -> PackedTexture:
    """Evaluate channels into a new image. None stands for a channel that is not read.

    `max_factor` is the largest factor that the format accepts, or 0 if the format has no factors. If all the source
    images are missing, the result refers to the first one. The new image has 16 bits per channel if `deep` is set, or
    if a source image has more than 8.
    """
    samples = samples_of(channels)
    rest, given = zip(*(_split_factor(each, max_factor) for each in channels), strict=True)
    factors = list(given)
    if rest[3:] == (1,):
        rest = rest[:3]
    if all(sample.image.is_missing for sample in samples):
        note(
            "dropped-feature",
            f'{name} must be baked from "{samples[0].image.name}", which is missing, so it is wrong for now',
        )
        return PackedTexture(
            samples[0].image, samples[0].sampling, list(map(round_to_float32, factors)), srgb
        )
    canvas = _Canvas(samples, name, note)
    depth = np.uint16 if deep or canvas.is_deep else np.uint8
    pixels = np.empty((canvas.height, canvas.width, len(rest)), depth)
    peaks = canvas.store(rest, np.ones(len(rest), np.float32), srgb, pixels)
    if max_factor > 1 and peaks.max() > 1.002:  # move the range above 1 into the factors
        divisors = np.where(peaks > 1.002, peaks, np.float32(1))
        factors[: len(rest)] = (a * float(b) for a, b in zip(factors, divisors, strict=False))
        peaks = canvas.store(rest, divisors, srgb, pixels)
    if peaks.max() > 1.01:
        note("approximated", f"{name} is clipped at 1")
    image = SourceImage(f"{samples[0].image.stem}_{name}.png", pixels=adopt_pixels(pixels))
    return PackedTexture(image, canvas.sampling, list(map(round_to_float32, factors)), srgb)


def bake_slopes(height: Value, steepness: Value, uv: Sampling, note: Note) -> Value:
    """Bake a normal map from a height, and return its texel. Slopes are per unit of `uv`, times `steepness`."""
    present = [each for each in height.samples if not each.image.is_missing]
    if not present:
        return Value(0.5, 0.5, 1)
    canvas = _Canvas(Value(height, steepness).samples, "height", note)
    plane = np.empty((canvas.height, canvas.width), np.float32)
    for rows, planes in canvas.bands(height.channels[:1]):
        plane[rows] = planes[0]
    (right, left), (below, above) = (
        [_wrap_indices(np.arange(length) + step, length, wrap) for step in (1, -1)]
        for length, wrap in zip(plane.shape[::-1], canvas.sampling.wrap, strict=True)
    )
    to_canvas = canvas.sampling.transform.matrix @ np.linalg.pinv(uv.transform.matrix)
    pixels = np.empty((*plane.shape, 3), np.uint16)
    for rows, (factor,) in canvas.bands(steepness.channels[:1]):
        along_x = (plane[rows, right] - plane[rows, left]) * factor * (canvas.width / 2)
        along_y = (plane[below[rows]] - plane[above[rows]]) * factor * (canvas.height / 2)
        across, down = (along_x * float(s) + along_y * float(t) for s, t in to_canvas[:2, :2].T)
        with np.errstate(all="ignore"):
            size = np.sqrt(across * across + down * down + 1)
            for index, part in enumerate((-across, down, 1)):
                pixels[rows, :, index] = np.rint(
                    (np.nan_to_num(part / size) * 0.5 + 0.5) * full_scale(pixels)
                )
    image = SourceImage(f"{present[0].image.stem}_normal.png", pixels=adopt_pixels(pixels))
    return Value.texel(image, False, canvas.sampling)[:3]


def _matching_factor(
    first: Sample, channel: Channel | None, index: int, srgb: bool, max_factor: float
) -> float | None:
    """Return the factor that turns channel `index` of `first.image` into `channel`, or None if no factor does."""
    if channel is None:
        return 1
    if isinstance(channel, float):
        needs_no_texel = channel == 0 or (index == 3 and not first.image.has_alpha)
        return (
            channel
            if needs_no_texel and (channel == 1 or 0 <= channel <= max_factor) and max_factor
            else None
        )
    if not isinstance(channel, Sample):
        return None
    is_direct = (
        (channel.image, channel.sampling) == (first.image, first.sampling)
        and (channel.srgb, round_to_float32(channel.bias)) == (srgb and index < 3, 0)
        and (channel.channel == index or (srgb and max(index, channel.channel) < 3 and first.image.is_grey))
    )
    factor = round_to_float32(channel.scale)
    return factor if is_direct and (factor == 1 or 0 <= channel.scale <= max_factor) else None


def pack(
    channels: Sequence[Channel | None], srgb: bool, name: str, note: Note, max_factor: float = 1
) -> PackedTexture:
    """Pack channels into one texture. Reuse the source image if it already has this layout, and otherwise bake."""
    first = samples_of(channels)[0]
    factors = [_matching_factor(first, each, index, srgb, max_factor) for index, each in enumerate(channels)]
    if None in factors:
        return bake(channels, srgb, name, note, max_factor)
    return PackedTexture(first.image, first.sampling, [each or 0.0 for each in factors], srgb)


def pack_scalar(
    value: Value, name: str, note: Note, accepts: Callable[[Sample], bool], max_factor: float = 1
) -> Sample:
    """Return a scalar value as one sample. It is baked unless it is already a sample that the format `accepts`."""
    channel = value.channels[0]
    if isinstance(channel, Sample) and accepts(channel):
        return channel
    packed = bake([channel], False, name, note, max_factor)
    return Sample(packed.image, 0, False, packed.sampling, packed.factors[0])


def pack_normal(
    value: Value, name: str, note: Note, *, has_factor: bool = True, convention: str = "opengl"
) -> PackedTexture:
    """Return a normal as a normal map. `convention` is "opengl", "directx", or "keep" to accept either."""
    x, y, _ = value.channels
    wants_directx = convention == "directx"
    if isinstance(x, Sample) and isinstance(y, Sample):
        factor, is_directx = x.scale / 2, x.scale * y.scale < 0
        texel = Value.texel(x.image, False, x.sampling)[:3]
        if ((texel * 2 - 1) * Value(factor, -factor if is_directx else factor, 1)) == value:
            fits = convention == "keep" or is_directx == wants_directx
            if x.image.is_missing or (fits and (factor == 1 or has_factor)):
                return PackedTexture(x.image, x.sampling, [round_to_float32(factor)], is_directx=is_directx)
            if factor == 1 or has_factor:
                flipped = Value(texel[0], 1 - texel[1], texel[2]).channels
                return replace(
                    bake(flipped, False, name, note, 0),
                    factors=[round_to_float32(factor)],
                    is_directx=wants_directx,
                )
            lacks_z = apply(np.equal, texel[2], 0)  # a two-channel map leaves blue at 0
            value = Value(value[:2], value[2] + lacks_z * (apply(rebuilt_z, *(texel[:2] * 2 - 1)) + 1))
    unit = value.normalized() * Value(1, -1 if wants_directx else 1, 1)
    return replace(
        bake((unit * 0.5 + 0.5).channels, False, name, note, 0), factors=[1], is_directx=wants_directx
    )
