"""Shrinking an image and making its mips, preserving alpha coverage and ignoring the colour of hidden texels."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from horsemat._base.color import to_srgb
from horsemat._model.image import Image, Role, SampleType, shrink_image
from horsemat._model.image_stats import Array, full_scale

from .bake import bake
from .texture_use import Cutoff, TextureUse
from .value import Value

_DITHER_BITS = 6  # the pattern repeats every 64 texels


def mip_sizes(size: tuple[int, int]) -> list[tuple[int, int]]:
    """List the sizes of a mip chain, from this one down to one texel."""
    return [(max(size[0] >> level, 1), max(size[1] >> level, 1)) for level in range(max(size).bit_length())]


def _mip_chain(
    image: Image,
    sizes: Iterable[tuple[int, int]],
    role: Role,
    sample_type: SampleType,
    is_cutout: bool = False,
) -> Iterator[Array]:
    """Shrink an image to each size in turn with a box filter, and yield each level as RGBA."""
    for size in sizes:
        image = shrink_image(image, size, role, sample_type, alpha_is_coverage=is_cutout)
        yield np.asarray(image)


def _weighted_by(pixels: Array, weight: Value) -> Image:
    """Return an image's colour as RGBA, with the weight as alpha."""
    import PIL.Image

    plane = bake(weight.clamped().channels, False, "weight", lambda *_: None, 0).image.pixels()
    weights = PIL.Image.fromarray(plane[..., 0].astype(np.float32) / full_scale(plane))
    is_larger = weights.width * weights.height > pixels[..., 0].size
    resampling = PIL.Image.Resampling.BOX if is_larger else PIL.Image.Resampling.BILINEAR
    alpha = np.asarray(weights.resize(pixels.shape[1::-1], resampling))
    rgba = np.empty((*pixels.shape[:2], 4), pixels.dtype)
    rgba[..., :3] = pixels[..., : 3 if pixels.shape[2] >= 3 else 1]
    rgba[..., 3] = alpha if pixels.dtype.kind == "f" else np.rint(alpha * full_scale(pixels))
    return Image(rgba)


def _fill_hidden(rgba: Array, role: Role, sample_type: SampleType) -> Array:
    """Return an RGBA image's colour, with fully transparent texels filled from the visible texels around them.

    An engine's bilinear filter would otherwise bleed the hidden colour into the edges.
    """
    hidden = rgba[..., 3:] == 0
    if hidden.all() or not hidden.any():
        return rgba[..., :3]
    height, width = hidden.shape[:2]
    half = (width + 1) // 2, (height + 1) // 2
    smaller = np.array(shrink_image(Image(rgba), half, role, sample_type, alpha_is_coverage=True))
    around = _fill_hidden(smaller, role, sample_type).repeat(2, axis=0).repeat(2, axis=1)
    return np.where(hidden, around[:height, :width], rgba[..., :3])


def _ordered_dither(height: int, width: int) -> Array:
    """Tile Bayer's matrix, with values from -0.5 to 0.5."""
    matrix = np.zeros((1, 1), np.float32)
    for _ in range(_DITHER_BITS):
        matrix = np.block([[4 * matrix, 4 * matrix + 2], [4 * matrix + 3, 4 * matrix + 1]])
    rows, columns = np.arange(height) % len(matrix), np.arange(width) % len(matrix)
    return np.asarray((matrix[np.ix_(rows, columns)] + 0.5) / matrix.size - 0.5)


def _local_contrast(plane: Array) -> Array:
    """Return the range of the values in the 3 x 3 texels around each."""
    padded, (height, width) = np.pad(plane, 1, "edge"), plane.shape
    least, most = plane.copy(), plane.copy()
    for y, x in np.ndindex(3, 3):
        np.minimum(least, padded[y : y + height, x : x + width], out=least)
        np.maximum(most, padded[y : y + height, x : x + width], out=most)
    return np.asarray(most - least)


def _stored_threshold(cutoff: Cutoff, pixels: Array, srgb: bool) -> float:
    """Return the cutoff's threshold in the units that these pixels are stored in."""
    if pixels.dtype.kind == "f":
        return cutoff.threshold
    is_encoded = srgb and cutoff.channel < 3 and 0 < cutoff.threshold < 1
    return float(to_srgb(np.array(cutoff.threshold)) if is_encoded else cutoff.threshold) * full_scale(pixels)


def _passes(plane: Array, threshold: float, cutoff: Cutoff) -> Array:
    return plane <= threshold if cutoff.is_inverted else plane >= threshold


def _keep_coverage(level: Array, coverage: Array, share: float, cutoff: Cutoff, srgb: bool) -> Array:
    """Return the level's opacity, changed so that `share` of it passes the cutoff.

    `coverage` is the fraction of the full-size texels that pass under each texel of the level. The texels with the
    highest coverage are made to pass. Where neighbours have similar coverage, the pattern is too fine for the level,
    so it is dithered and each region keeps its own fraction.
    """
    plane, threshold = level[..., cutoff.channel], _stored_threshold(cutoff, level, srgb)
    contrast = _local_contrast(coverage)
    score = coverage - 0.5 - (1 - contrast) * _ordered_dither(*plane.shape)
    is_partial = (coverage > 0) & (coverage < 1)
    score[~is_partial] *= 4  # fully clear and fully solid texels rank outside all the others
    failing = score.size - round(share * score.size)
    shows = np.ones(score.shape, bool)
    shows.flat[np.argpartition(score, min(failing, score.size - 1), axis=None)[:failing]] = False

    # A changed texel goes at least half way to clear or solid, so that block compression does not undo it.
    is_float = level.dtype.kind == "f"
    end = (shows != cutoff.is_inverted) * np.float32(1 if is_float else full_scale(level))
    moved = threshold + (end - threshold) * (2 * np.abs(score)).clip(0.5, 1)
    if not is_float:
        moved = np.where(end > 0, np.ceil(moved), np.floor(moved)).clip(0, full_scale(level))
    is_kept = (_passes(plane, threshold, cutoff) == shows) & (~is_partial | (contrast > 0.9))
    return np.where(is_kept, plane, moved)


def make_levels(
    image: Image, sizes: list[tuple[int, int]], use: TextureUse, sample_type: SampleType
) -> Iterator[Array]:
    """Shrink an image to each of the decreasing `sizes`, as RGBA. At full size, only the sample type changes.

    The levels may be read-only.
    """
    role: Role = "normal" if use.is_normal else "color" if use.srgb else "data"
    pixels = np.asarray(image)
    smaller = [size for size in sizes if size != image.size]
    colors = coverages = None
    share = 0.0
    if use.weight and smaller:
        colors = _mip_chain(_weighted_by(pixels, use.weight), smaller, role, sample_type, is_cutout=True)
    cutoff, is_grey = use.cutoff, pixels.shape[2] < 3
    if cutoff and smaller and (cutoff.channel < 3 or pixels.shape[2] % 2 == 0):
        plane = pixels[..., -1 if cutoff.channel == 3 else 0 if is_grey else cutoff.channel]
        passed = _passes(plane, _stored_threshold(cutoff, pixels, use.srgb), cutoff)
        share = float(passed.mean())
        coverages = _mip_chain(Image(passed * np.uint8(255)), smaller, "data", "u2")
    for size, averaged in zip(sizes, _mip_chain(image, sizes, role, sample_type, use.is_cutout), strict=True):
        level = averaged.copy() if (colors or coverages) and size != image.size else averaged
        if colors and size != image.size:
            level[..., :3] = _fill_hidden(next(colors), role, sample_type)
        if cutoff and coverages and size != image.size:
            coverage = next(coverages)[..., 0] / np.float32(65535)
            channels = [0, 1, 2] if is_grey and cutoff.channel < 3 else [cutoff.channel]
            level[..., channels] = _keep_coverage(level, coverage, share, cutoff, use.srgb)[..., None]
        yield level
