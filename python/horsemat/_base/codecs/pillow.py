"""WebP, AVIF and GIF, and the TIFF and Photoshop files that Pillow reads at their full depth."""

from __future__ import annotations

import contextlib
import io
import threading
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from horsemat._base.codecs import MAX_PIXELS, require_size
from horsemat._base.errors import InputError

_FORMATS = ("WEBP", "AVIF", "GIF", "TIFF", "PSD")
_PLAIN_MODES = ("L", "LA", "RGB", "RGBA", "I;16", "I;16B", "F")

_lock = threading.Lock()


@contextlib.contextmanager
def _pillow_settings() -> Iterator[None]:
    """Silence Pillow's warnings, and raise its pixel limit, which is too low for a 16K map."""
    with _lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        previous, PIL.Image.MAX_IMAGE_PIXELS = PIL.Image.MAX_IMAGE_PIXELS, MAX_PIXELS
        try:
            yield
        finally:
            PIL.Image.MAX_IMAGE_PIXELS = previous


def decode(data: bytes) -> NDArray[Any]:
    try:
        with _pillow_settings(), PIL.Image.open(io.BytesIO(data), formats=_FORMATS) as file:
            require_size(*file.size)
            if (
                file.mode in _PLAIN_MODES and "transparency" not in file.info
            ):  # a grey GIF may have a key colour
                return np.asarray(file)
            return np.asarray(file.convert("RGBA" if file.has_transparency_data else "RGB"))
    except PIL.Image.DecompressionBombError:
        raise InputError(f"the image is past the limit of {MAX_PIXELS} pixels") from None
    except PIL.UnidentifiedImageError:
        raise ValueError("its header cannot be read") from None
