"""Quantizing one baked field to an 8-bit or 16-bit image."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from horsemat._base.color import to_srgb
from horsemat._model.image import Image, adopt_pixels
from horsemat._render.surface_sampler import Floats

_BAND_TEXELS = 1 << 16  # encoded at a time, so that temporary arrays stay in the cache
_ROWS_MEASURED = 128

# A gradient shows banding when one 8-bit step is this many texels wide. Colours tolerate more, since sRGB's steps are
# about as fine as a display's.
_BAND_WIDTH_OF_DATA = 2
_BAND_WIDTH_OF_COLOR = 8
_MAX_BANDED_FRACTION = 0.25  # the fraction of the non-flat texels that may show banding
_FLAT = 2e-6


class Encoding(NamedTuple):
    """How a field's values map to texels from 0 to 1. A texel decodes to `low + texel * (high - low)`."""

    low: float = 0
    high: float = 1
    is_srgb: bool = False
    is_normal: bool = False

    def encode(self, values: Floats) -> Floats:
        if self.is_normal:
            lengths = np.sqrt(np.einsum("...c,...c->...", values, values))[..., None]
            texels = values * (0.5 / np.maximum(lengths, 1e-12)) + 0.5
            # A blue of 0 would be read as a two-channel normal map.
            texels[..., 2] = np.maximum(texels[..., 2], 0.5)
        else:
            texels = (values - self.low) / (self.high - self.low)
        texels = np.clip(texels, 0, 1)
        return np.asarray(to_srgb(texels) if self.is_srgb else texels, np.float32)


def value_bounds(values: Floats) -> tuple[Floats, Floats]:
    """Return the least and the greatest value of each channel."""
    channels = [values[..., index] for index in range(values.shape[2])]
    return np.array([each.min() for each in channels]), np.array([each.max() for each in channels])


def needs_16_bits(
    values: Floats, covered: NDArray[np.bool_], encoding: Encoding, *, must_be_exact: bool
) -> bool:
    """Tell whether 8 bits would cause banding on a smooth gradient or, with `must_be_exact`, any rounding error."""
    height, width = covered.shape
    rows = np.arange(0, height, max(height // _ROWS_MEASURED, 1))
    below, right = np.minimum(rows + 1, height - 1), np.minimum(np.arange(width) + 1, width - 1)
    steps, steps_below = 255 * encoding.encode(values[rows]), 255 * encoding.encode(values[below])
    if must_be_exact:
        return bool(np.abs(steps - np.rint(steps)).max() > 0.01)
    slopes = np.maximum(np.abs(steps[:, right] - steps), np.abs(steps_below - steps)).max(axis=2)
    slopes = slopes[covered[rows] & (slopes > 255 * _FLAT)]
    band_width = _BAND_WIDTH_OF_COLOR if encoding.is_srgb else _BAND_WIDTH_OF_DATA
    return bool(np.count_nonzero(slopes < 1 / band_width) > _MAX_BANDED_FRACTION * slopes.size)


def quantize(values: Floats, encoding: Encoding, *, is_16_bit: bool) -> Image:
    """Convert a field to an image. A two-channel field gets a blue of 1, so that it is not read as grey and alpha."""
    height, width, channels = values.shape
    kind = np.uint16 if is_16_bit else np.uint8
    top = np.iinfo(kind).max
    texels = np.full((height, width, 1 if channels == 1 else 3), top, kind)
    rows = max(_BAND_TEXELS // width, 1)
    for first in range(0, height, rows):
        band = np.ascontiguousarray(values[first : first + rows])
        texels[first : first + rows, :, :channels] = np.rint(top * encoding.encode(band))
    return adopt_pixels(texels)
