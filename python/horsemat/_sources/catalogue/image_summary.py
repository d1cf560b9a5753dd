"""A one-kilobyte summary of an image, which gives the mean and the pattern of any texture that uses the image.

`TextureBinding.evaluate` is affine in the decoded texel, so it commutes with any weighted average of texels. A summary
holds a few such averages, both as stored and decoded from sRGB.
"""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from horsemat._base.color import to_linear
from horsemat._base.errors import InputError
from horsemat._base.files import forward_slashes, settled_stamp
from horsemat._base.parallel import ParallelMap
from horsemat._model.binding import Layer, TextureBinding
from horsemat._model.image import Image, image_hash, shrink_image
from horsemat._model.image_stats import Array, as_rgba, device_memory, open_layer

PATTERN_SIZE = 32

_GRID = 32  # coarse enough to be the same in a resized or recompressed copy
_WORKING_SIZE = 128
_MAX_CACHED = 100_000
_BRIGHTEST = 1e6


class ImageSummary(NamedTuple):
    width: int
    height: int
    memory: int
    stored: Array
    """RGBA rows: the mean, and then the mean plus each of `PATTERN_SIZE` random projections of the image."""
    decoded: Array
    """The same rows after decoding from sRGB."""

    def evaluate(self, binding: TextureBinding) -> Array:
        """Apply a binding's options to the rows, which gives a column for each channel of its parameter."""
        channels = binding.evaluate(lambda index, srgb: (self.decoded if srgb else self.stored)[:, index])
        return np.stack(channels, axis=1).astype(float)


_summaries: dict[Hashable, ImageSummary] = {}


def random_signs(seed: str, count: int) -> Array:
    """Return `count` pseudo-random values of 1 or -1. A seed gives the same values on every machine."""
    data = hashlib.shake_128(seed.encode(errors="replace")).digest(count)
    return np.where(np.frombuffer(data, np.uint8) & 1, 1.0, -1.0)


@functools.cache
def _projections() -> Array:
    """Return weights for the grid's cells. The projections' norm estimates the RMS contrast between the cells."""
    cells = _GRID * _GRID
    signs = random_signs("cells", PATTERN_SIZE * cells).reshape(PATTERN_SIZE, cells)
    signs -= signs.mean(axis=1, keepdims=True)
    weights = np.vstack([np.zeros(cells), signs / np.sqrt(PATTERN_SIZE * cells)]) + 1 / cells
    return weights.astype(np.float32)


@functools.lru_cache(maxsize=_WORKING_SIZE)
def _overlaps(length: int) -> Array:
    """Return a matrix of the fraction of each grid cell that each of `length` texels covers."""
    cells, texels = np.linspace(0, _GRID, _GRID + 1)[:, None], np.linspace(0, _GRID, length + 1)
    overlap = np.minimum(cells[1:], texels[1:]) - np.maximum(cells[:-1], texels[:-1])
    return np.asarray(overlap.clip(0), np.float32)


def _project(texels: Array) -> Array:
    height, width, _ = texels.shape
    finite = np.nan_to_num(texels).clip(-_BRIGHTEST, _BRIGHTEST)
    rows = (_overlaps(height) @ finite.reshape(height, -1)).reshape(_GRID, width, 4)
    return np.asarray(_projections() @ (_overlaps(width) @ rows).reshape(-1, 4))


def _summarize(layer: Layer) -> ImageSummary | str:
    """Summarize an image, or return the reason why it cannot be read."""
    try:
        image = open_layer(layer)
    except InputError as error:
        return str(error).removeprefix(f"{forward_slashes(str(layer))}: ")
    pixels = np.asarray(image)
    size = min(image.width, _WORKING_SIZE), min(image.height, _WORKING_SIZE)
    is_float = pixels.dtype.kind == "f"  # and so linear already
    if size == image.size:
        stored = as_rgba(pixels)
        decoded = stored if is_float else to_linear(stored)
    else:
        stored = np.asarray(shrink_image(image, size, "data", "f4"))
        decoded = stored if is_float else np.asarray(shrink_image(image, size, "color", "f4"))
    memory = device_memory(*image.size, pixels.shape[2], pixels.itemsize)
    return ImageSummary(*image.size, memory, _project(stored), _project(decoded))


def _cache_key(layer: Layer) -> Hashable:
    """Return a value that identifies an image's contents, or None for a file that may still be changing."""
    if isinstance(layer, Image):
        return image_hash(layer)
    stamp = settled_stamp(layer)
    return (str(layer), stamp) if stamp else None


def summarize_images(layers: Iterable[Layer], jobs: int | None = None) -> dict[Layer, ImageSummary | str]:
    """Summarize images on threads, with a cache for this process. An unreadable image gives its error message."""
    identities = {layer: _cache_key(layer) for layer in set(layers)}
    found: dict[Hashable, ImageSummary | str] = {}
    pending: dict[Hashable, Layer] = {}
    for layer, identity in identities.items():
        if known := _summaries.get(identity):
            found[identity] = known
        else:
            pending[identity or layer] = layer
    results = ParallelMap(None, jobs, None)(
        _summarize, list(pending.values()), lambda _, cause: cause, "threads"
    )
    found.update(zip(pending, results, strict=True))
    if len(_summaries) > _MAX_CACHED:
        _summaries.clear()
    for identity in identities.values():
        if isinstance(summary := found.get(identity), ImageSummary):
            _summaries[identity] = summary
    return {layer: found[identity or layer] for layer, identity in identities.items()}
