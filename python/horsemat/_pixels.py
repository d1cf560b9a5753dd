"""What an image's texels say about it. It holds measurements alone: validating and converting judge them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

SAMPLE_SIDE = 48
_STATISTICS_SIDE = 128
_TILE_SIDE = 256

# Less than one step of 8 bits between neighbours is what rounding and compression alone give.
_LEAST_CURVATURE = 0.008


@dataclass(frozen=True)
class Directions:
    """The texels read as a normal map, without black padding. Shares are from 0 to 1."""

    outward: float
    """The share that point more out of the surface than along it, and are not far from unit length."""
    unit: float
    """The share within a tenth of unit length."""
    length: float
    lean: tuple[float, float]
    """The median X and Y."""
    agreement: float | None
    """Toward 1 if the slopes form a surface with green up, and -1 if with green down. None where it is unclear."""

    @property
    def is_normal_map(self) -> bool:
        """Beyond doubt. A plain blue colour is not."""
        return self.unit > 0.95 and max(map(abs, self.lean)) < 0.1 and self.outward > 0.5

    @property
    def convention(self) -> str | None:
        if self.agreement is None:
            return None
        return "opengl" if self.agreement > 0 else "directx"


@dataclass(frozen=True)
class Facts:
    """Values are RGBA from 0 to 1, as stored."""

    width: int
    height: int
    channels: int
    sample_size: int
    least: Array
    most: Array
    sample: Array
    """Texels on an even grid, so that two maps of any sizes can be laid over each other."""
    colored: float
    """The share of texels whose channels are clearly unequal."""
    directions: Directions

    @property
    def memory(self) -> int:
        """Bytes on a device, uncompressed and with mips."""
        return self.width * self.height * (1 if self.channels == 1 else 4) * self.sample_size * 4 // 3


def full_scale(texels: Array) -> int:
    return int(np.iinfo(texels.dtype).max) if texels.dtype.kind == "u" else 1


def as_rgba(texels: Array) -> Array:
    """Floats from 0 to 1, of an array whose last axis has 1 to 4 channels."""
    scale, channels = full_scale(texels), texels.shape[-1]
    rgba = np.ones((*texels.shape[:-1], 4), np.float32)
    rgba[..., :3] = texels[..., : 3 if channels >= 3 else 1] / np.float32(scale)
    if channels % 2 == 0:
        rgba[..., 3] = texels[..., -1] / np.float32(scale)
    return rgba


def rebuilt_z(x: Array, y: Array) -> Array:
    return np.asarray(np.sqrt(np.maximum(1 - x * x - y * y, 0)))


def _grid(pixels: Array, side: int) -> Array:
    """Each point is moved about in its cell, lest a regular pattern be sampled in step with itself."""
    cells = np.indices((side, side)) + np.random.default_rng(0).random((2, side, side))
    rows, columns = (cells * np.reshape(pixels.shape[:2], (2, 1, 1)) / side).astype(int)
    return as_rgba(pixels[rows, columns])


def _extreme(pixels: Array, reduce: Any) -> Array:
    rows = reduce(pixels.reshape(len(pixels), -1), axis=0)  # much faster than over two axes at once
    return as_rgba(reduce(rows.reshape(-1, pixels.shape[2]), axis=0))


def _tiles(pixels: Array) -> Array:
    """Up to 4 x 4 pieces from all over, at full resolution: shrinking a fine weave would turn its slopes round."""
    sides = [min(length, _TILE_SIDE) // 4 * 4 for length in pixels.shape[:2]]
    tops, lefts = (
        np.linspace(0, length - side, min(length // side, 4)).astype(int)
        for length, side in zip(pixels.shape, sides, strict=False)
    )
    return np.stack([pixels[y : y + sides[0], x : x + sides[1]] for y in tops for x in lefts])


def _agreement(pixels: Array) -> float | None:
    """A surface's X slope changes along Y just as its Y slope changes along X. Each cell votes on their signs."""
    if min(pixels.shape[:2]) < 8:
        return None
    tiles = _tiles(pixels)
    x, y = (np.clip(tiles[..., each] * np.float32(2 / full_scale(pixels)) - 1, -1, 1) for each in (0, 1))
    slopes = np.stack([-x, y]) / np.sqrt(np.maximum(1 - x * x - y * y, 0.1))
    votes, voters, best_turnout = 0, 0, 0.0
    for _ in range(3):
        across, down = np.diff(slopes[0], axis=1), np.diff(slopes[1], axis=2)
        across, down = across[..., 1:] + across[..., :-1], down[:, 1:] + down[:, :-1]
        is_curved = np.minimum(np.abs(across), np.abs(down)) > 2 * _LEAST_CURVATURE
        count = int(np.count_nonzero(is_curved))
        votes += 2 * int(np.count_nonzero(is_curved & (across * down > 0))) - count
        voters, best_turnout = voters + count, max(best_turnout, count / is_curved.size)
        slopes = slopes[:, :, 1::2] + slopes[:, :, :-1:2]
        slopes = (slopes[..., 1::2] + slopes[..., :-1:2]) / 4
    # Chance gives a margin of about the root of the voters.
    is_clear = best_turnout > 0.01 and abs(votes) > max(15 * voters**0.5, 0.04 * voters)
    return votes / voters if is_clear else None


def _directions(pixels: Array, texels: Array) -> Directions:
    colors = texels[..., :3].reshape(-1, 3).clip(-4, 4)
    shown = colors.max(1) > 0.03
    vectors = 2 * (colors[shown] if shown.any() else colors) - 1
    if not colors[:, 2].any() and np.abs(vectors[:, :2].mean(0)).max() < 0.25:  # two channels, as in BC5
        vectors[:, 2] = rebuilt_z(vectors[:, 0], vectors[:, 1])
    lengths = np.linalg.norm(vectors, axis=1)
    outward = float(np.mean((vectors[:, 2] > np.abs(vectors[:, :2]).max(1)) & (np.abs(lengths - 1) < 0.5)))
    lean_x, lean_y = map(float, np.median(vectors[:, :2], axis=0))
    return Directions(
        outward=outward,
        unit=float(np.mean(np.abs(lengths - 1) < 0.1)),
        length=float(np.median(lengths)),
        lean=(lean_x, lean_y),
        agreement=_agreement(pixels) if outward > 0.5 and pixels.shape[2] >= 3 else None,
    )


def measure(pixels: Array) -> Facts:
    height, width, channels = pixels.shape
    texels = _grid(pixels, min(_STATISTICS_SIDE, max(height, width)))
    return Facts(
        width=width,
        height=height,
        channels=channels,
        sample_size=pixels.dtype.itemsize,
        least=_extreme(pixels, np.min),
        most=_extreme(pixels, np.max),
        sample=_grid(pixels, SAMPLE_SIDE).clip(-1e4, 1e4).astype(np.float16),
        colored=float(np.mean(np.ptp(texels[..., :3], axis=2) > 0.06)),
        directions=_directions(pixels, texels),
    )
