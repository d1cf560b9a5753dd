"""Statistics of an image's texels, which validation and conversion use to tell what a map contains."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .binding import Layer
from .image import EncodedImage, Image, decode_image

Array: TypeAlias = NDArray[Any]

SAMPLE_SIDE = 48
_STATISTICS_SIDE = 128
_TILE_SIDE = 256

# Rounding and compression alone cause differences of up to one 8-bit step between neighbours.
_MIN_CURVATURE = 0.008

# From linear sRGB to XYZ (IEC 61966-2-1), with each row divided by the white point's value.
_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_TO_XYZ /= _TO_XYZ.sum(1, keepdims=True)
_TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]])


@dataclass(frozen=True)
class NormalStats:
    """Statistics of the texels read as normals, ignoring black padding. Fractions run from 0 to 1."""

    outward: float
    """The fraction that point more out of the surface than along it, and are roughly of unit length."""
    unit: float
    """The fraction whose length is within 0.1 of 1."""
    length: float
    """The median length."""
    lean: tuple[float, float]
    """The median X and Y."""
    agreement: float | None
    """Near 1 if the slopes form a surface with green up, near -1 with green down, and None if it is unclear."""

    @property
    def is_normal_map(self) -> bool:
        """Whether the image is clearly a normal map. A plain blue colour does not count."""
        return self.unit > 0.95 and max(map(abs, self.lean)) < 0.1 and self.outward > 0.5

    @property
    def convention(self) -> str | None:
        if self.agreement is None:
            return None
        return "opengl" if self.agreement > 0 else "directx"


@dataclass(frozen=True)
class ImageStats:
    """An image's dimensions, and statistics of its texels as RGBA from 0 to 1, with no sRGB decoding."""

    width: int
    height: int
    channels: int
    sample_size: int
    least: Array
    most: Array
    sample: Array
    """Texels sampled on a fixed grid, so that maps of different sizes can be compared point by point."""
    colored: float
    """The fraction of texels that are clearly not grey."""
    as_normals: NormalStats

    @property
    def is_float(self) -> bool:
        return self.sample_size == 4

    @property
    def memory(self) -> int:
        """The bytes that the image takes on a device, uncompressed and with mips."""
        return device_memory(self.width, self.height, self.channels, self.sample_size)


def device_memory(width: int, height: int, channels: int, sample_size: int) -> int:
    """Count the bytes that an image takes on a device, uncompressed and with mips."""
    return width * height * (1 if channels == 1 else 4) * sample_size * 4 // 3


def open_layer(layer: Layer) -> Image:
    """Decode a texture's layer. An embedded image is decoded afresh, so that it does not keep the pixels."""
    if isinstance(layer, EncodedImage):
        return decode_image(layer.data)
    return layer if isinstance(layer, Image) else Image.open(layer)


def to_lab(linear: Array) -> Array:
    """Convert linear sRGB colours, along the last axis, to CIELAB."""
    xyz = linear @ _TO_XYZ.T
    curved = np.where(xyz > (6 / 29) ** 3, np.cbrt(xyz), xyz * (29 / 6) ** 2 / 3 + 4 / 29)
    return np.asarray(curved @ _TO_LAB.T - (16, 0, 0))


def full_scale(texels: Array) -> int:
    """Return the sample value that stands for 1."""
    return int(np.iinfo(texels.dtype).max) if texels.dtype.kind == "u" else 1


def as_rgba(texels: Array) -> Array:
    """Convert an array whose last axis has 1 to 4 channels to RGBA floats from 0 to 1."""
    scale, channels = full_scale(texels), texels.shape[-1]
    rgba = np.ones((*texels.shape[:-1], 4), np.float32)
    rgba[..., :3] = texels[..., : 3 if channels >= 3 else 1] / np.float32(scale)
    if channels % 2 == 0:
        rgba[..., 3] = texels[..., -1] / np.float32(scale)
    return rgba


def rebuilt_z(x: Array, y: Array) -> Array:
    """Return the Z of unit vectors from their X and Y."""
    return np.asarray(np.sqrt(np.maximum(1 - x * x - y * y, 0)))


def _sample_grid(pixels: Array, side: int) -> Array:
    """Sample on a grid, jittering each point within its cell so that a regular pattern does not alias."""
    cells = np.indices((side, side)) + np.random.default_rng(0).random((2, side, side))
    rows, columns = (cells * np.reshape(pixels.shape[:2], (2, 1, 1)) / side).astype(int)
    return as_rgba(pixels[rows, columns])


def _extreme(pixels: Array, reduce: Any) -> Array:
    rows = reduce(pixels.reshape(len(pixels), -1), axis=0)  # much faster than over two axes at once
    return as_rgba(reduce(rows.reshape(-1, pixels.shape[2]), axis=0))


def _tiles(pixels: Array) -> Array:
    """Cut up to 4 x 4 tiles from across the image, at full resolution. Shrinking could reverse fine slopes."""
    sides = [min(length, _TILE_SIDE) // 4 * 4 for length in pixels.shape[:2]]
    tops, lefts = (
        np.linspace(0, length - side, min(length // side, 4)).astype(int)
        for length, side in zip(pixels.shape, sides, strict=False)
    )
    return np.stack([pixels[y : y + sides[0], x : x + sides[1]] for y in tops for x in lefts])


def _slope_agreement(pixels: Array) -> float | None:
    """Measure whether the normals are those of a height field, with green up (1) or green down (-1).

    In a height field, the X slope changes along Y just as the Y slope changes along X. Each cell with enough
    curvature votes on whether those two changes have the same sign, at three scales.
    """
    if min(pixels.shape[:2]) < 8:
        return None
    tiles = _tiles(pixels)
    x, y = (np.clip(tiles[..., each] * np.float32(2 / full_scale(pixels)) - 1, -1, 1) for each in (0, 1))
    slopes = np.stack([-x, y]) / np.sqrt(np.maximum(1 - x * x - y * y, 0.1))
    votes = voters = 0
    best_turnout = 0.0
    for _ in range(3):
        across, down = np.diff(slopes[0], axis=1), np.diff(slopes[1], axis=2)
        across, down = across[..., 1:] + across[..., :-1], down[:, 1:] + down[:, :-1]
        is_curved = np.minimum(np.abs(across), np.abs(down)) > 2 * _MIN_CURVATURE
        count = int(np.count_nonzero(is_curved))
        votes += 2 * int(np.count_nonzero(is_curved & (across * down > 0))) - count
        voters += count
        best_turnout = max(best_turnout, count / is_curved.size)
        slopes = slopes[:, :, 1::2] + slopes[:, :, :-1:2]
        slopes = (slopes[..., 1::2] + slopes[..., :-1:2]) / 4
    # Random votes would give a margin of about the square root of their number.
    is_clear = best_turnout > 0.01 and abs(votes) > max(15 * voters**0.5, 0.04 * voters)
    return votes / voters if is_clear else None


def _normal_stats(pixels: Array, texels: Array) -> NormalStats:
    colors = texels[..., :3].reshape(-1, 3).clip(-4, 4)
    is_content = colors.max(1) > 0.03
    vectors = 2 * (colors[is_content] if is_content.any() else colors) - 1
    if not colors[:, 2].any() and np.abs(vectors[:, :2].mean(0)).max() < 0.25:  # two channels, as in BC5
        vectors[:, 2] = rebuilt_z(vectors[:, 0], vectors[:, 1])
    lengths = np.linalg.norm(vectors, axis=1)
    outward = float(np.mean((vectors[:, 2] > np.abs(vectors[:, :2]).max(1)) & (np.abs(lengths - 1) < 0.5)))
    lean_x, lean_y = map(float, np.median(vectors[:, :2], axis=0))
    return NormalStats(
        outward=outward,
        unit=float(np.mean(np.abs(lengths - 1) < 0.1)),
        length=float(np.median(lengths)),
        lean=(lean_x, lean_y),
        agreement=_slope_agreement(pixels) if outward > 0.5 and pixels.shape[2] >= 3 else None,
    )


def measure_image(pixels: Array) -> ImageStats:
    height, width, channels = pixels.shape
    texels = _sample_grid(pixels, min(_STATISTICS_SIDE, max(height, width)))
    return ImageStats(
        width=width,
        height=height,
        channels=channels,
        sample_size=pixels.dtype.itemsize,
        least=_extreme(pixels, np.min),
        most=_extreme(pixels, np.max),
        sample=_sample_grid(pixels, SAMPLE_SIDE).clip(-1e4, 1e4).astype(np.float16),
        colored=float(np.mean(np.ptp(texels[..., :3], axis=2) > 0.06)),
        as_normals=_normal_stats(pixels, texels),
    )
