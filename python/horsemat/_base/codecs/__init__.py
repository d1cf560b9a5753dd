"""Decoders for the image formats that the C library does not read. Each wraps a third-party package."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from horsemat._base.errors import Error, InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_SIDE = 32768
MAX_PIXELS = 16384 * 16384
_MAX_BYTES = MAX_PIXELS * 16  # the largest image, as RGBA floats

_MODULES = {
    ".exr": "exr",
    ".tif": "tiff",
    ".psd": "psd",
    ".ktx2": "basis",
    ".gif": "pillow",
    ".webp": "pillow",
    ".avif": "pillow",
}


def require_size(width: int, height: int) -> None:
    """Refuse an image that exceeds the C library's size limits, before memory is allocated for it."""
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise InputError(
            f"the image is {width} x {height}, past the limit of {MAX_SIDE} a side and {MAX_PIXELS} pixels"
        )


def require_memory(byte_count: int) -> None:
    """Refuse an image whose channels and layers together need more memory than the largest allowed image."""
    if byte_count > _MAX_BYTES:
        raise InputError(
            f"the image's channels need {byte_count >> 20} MB, past the limit of {_MAX_BYTES >> 20} MB"
        )


def decode(data: bytes, suffix: str | None) -> NDArray[Any] | None:
    """Decode a file of the format that `suffix` names, to an array of uint8, uint16 or float32 with 1 to 4 channels.

    Returns None if no decoder here handles the file.
    """
    if suffix not in _MODULES:
        return None
    import numpy as np

    try:
        pixels = importlib.import_module(f"{__name__}.{_MODULES[suffix]}").decode(data)
    except Error:
        raise
    except Exception as error:  # these packages raise many types of exception
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise InputError(
            f"the {suffix[1:].upper()} file is damaged, or of a kind that is not supported: {cause}"
        ) from None
    if pixels is None:
        return None
    kind = np.float32 if pixels.dtype.kind == "f" else pixels.dtype.newbyteorder("=")
    return np.ascontiguousarray(np.atleast_3d(pixels), kind)
