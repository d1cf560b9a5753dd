"""TIFF at its full depth. Pillow reads files of up to 8 bits, and tifffile reads deeper ones."""

from __future__ import annotations

import io
import logging
import math
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from horsemat._base.codecs import require_memory, require_size
from horsemat._base.errors import InputError, UnsupportedInput
from horsemat._base.extras import has_extra, require_extra

from . import pillow

_MIN_IS_WHITE, _MIN_IS_BLACK, _RGB = range(3)
_PREMULTIPLIED = 1
_ORIENTATION = 274
_MAX_USUAL_TILE = 2048 * 2048
_BUILT_IN_COMPRESSIONS = (1, 8, 32773, 32946)  # none, Deflate, PackBits and the old code for Deflate

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # keeps its warnings off standard error


def _samples(page: Any) -> NDArray[Any]:
    """Return a page's pixels, with integers of any depth scaled to uint16."""
    pixels = page.asarray(maxworkers=1)
    pixels = np.atleast_3d(np.moveaxis(pixels, 0, -1) if page.axes.startswith("S") else pixels)
    if pixels.dtype.kind == "f" or (pixels.dtype == np.uint16 and page.bitspersample == 16):
        return np.asarray(pixels)
    maximum = 2 ** (page.bitspersample - (pixels.dtype.kind == "i")) - 1
    scaled = np.multiply(pixels, 65535 / maximum, dtype=np.float32)
    return np.asarray(np.rint(scaled.clip(0, 65535, out=scaled), out=scaled), np.uint16)


def _unpremultiplied(pixels: NDArray[Any]) -> NDArray[Any]:
    is_float = pixels.dtype.kind == "f"
    alpha = pixels[..., -1:].astype(np.float32) / (1 if is_float else 65535)
    color = pixels[..., :-1] / np.where(alpha > 0, alpha, 1)
    return np.dstack(
        [color if is_float else np.rint(color.clip(0, 65535)).astype(np.uint16), pixels[..., -1]]
    )


def _upright(pixels: NDArray[Any], orientation: int) -> NDArray[Any]:
    if orientation > 4:
        pixels = pixels.swapaxes(0, 1)
    return pixels[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]


def _require_limits(page: Any) -> None:
    """Refuse a page that would take too much memory. A whole tile is decoded, even where it overhangs the image."""
    sizes = page.imagewidth, page.imagelength, page.samplesperpixel
    tile = page.tilewidth, page.tilelength, page.tiledepth
    if not all(isinstance(each, int) for each in (*sizes, *tile)):
        raise ValueError("a size is not one whole number")
    width, height, samples = sizes
    require_size(width, height)
    require_memory(width * height * samples * int(np.max(page.bitspersample)) // 8)
    if math.prod(tile) > max(4 * width * height, _MAX_USUAL_TILE):
        size = f"{page.tilewidth} x {page.tilelength}"
        raise InputError(f"the TIFF file's tiles of {size} are past the limit for an image of its size")


def decode(data: bytes) -> NDArray[Any]:
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        page: Any = file.pages[0]
        _require_limits(page)
        if np.max(page.bitspersample) <= 8:
            return pillow.decode(data)
        if (
            page.photometric not in (_MIN_IS_WHITE, _MIN_IS_BLACK, _RGB)
            or page.imagedepth > 1
            or page.samplesperpixel > 8
        ):
            raise UnsupportedInput("a TIFF file of this depth must be a flat image, grey or RGB")
        is_built_into_tifffile = (
            page.compression in _BUILT_IN_COMPRESSIONS
            and page.predictor in (1, 2)
            and not page.bitspersample % 16
        )
        if not is_built_into_tifffile and not has_extra("imagecodecs"):
            is_grey = page.samplesperpixel == 1 and page.photometric == _MIN_IS_BLACK
            if is_grey and str(page.dtype) in ("uint16", "float32"):
                return pillow.decode(data)
            require_extra("imagecodecs")
        pixels = _samples(page)[..., : 4 if page.samplesperpixel > 2 else 2]
        if page.photometric == _MIN_IS_WHITE:
            pixels[..., 0] = (1 if pixels.dtype.kind == "f" else 65535) - pixels[..., 0]
        if page.extrasamples[:1] == (_PREMULTIPLIED,):
            pixels = _unpremultiplied(pixels)
        return _upright(pixels, page.tags.valueof(_ORIENTATION, 1))
