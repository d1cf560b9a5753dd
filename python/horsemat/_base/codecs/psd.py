"""The merged image of a Photoshop document."""

from __future__ import annotations

import io
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from horsemat._base.codecs import require_memory, require_size
from horsemat._base.errors import UnsupportedInput
from horsemat._base.extras import require_extra

from . import pillow

_GREY, _RGB = 1, 3  # each of these colour modes is also its number of channels
_PILLOW_CHANNELS = {_GREY: (1,), _RGB: (3, 4)}  # with more channels, Pillow would drop the alpha
_VERSION_INFO = b"8BIM\x04\x21\0\0"  # followed by a length, a version and the "has merged image" flag


def _sections(data: bytes) -> tuple[bytes, bytes]:
    """Return a document's image resources, and the start of its layers."""
    at = 30 + struct.unpack_from(">I", data, 26)[0]
    end = at + 4 + struct.unpack_from(">I", data, at)[0]
    return data[at:end], data[end : end + 10]


def _without_matte(pixels: NDArray[Any]) -> NDArray[Any]:
    """Remove the white matte that Photoshop composites a transparent document onto."""
    alpha = pixels[..., -1:] / np.float32(255)
    color = (pixels[..., :-1] - 255 * (1 - alpha)) / np.maximum(alpha, 1 / 255)
    return np.dstack([np.rint(color.clip(0, 255)).astype(np.uint8), pixels[..., -1]])


def decode(data: bytes) -> NDArray[Any]:
    version, channels, height, width, depth, mode = struct.unpack_from(">4xH6xHIIHH", data)
    require_size(width, height)
    resources, layers = _sections(data)
    if resources.partition(_VERSION_INFO)[2][8:9] == b"\0":
        raise UnsupportedInput(
            'the Photoshop document has no merged image; save it with "Maximize Compatibility"'
        )
    if version == 1 and depth <= 8 and (mode not in _PILLOW_CHANNELS or channels in _PILLOW_CHANNELS[mode]):
        pixels = pillow.decode(data)
        # A negative layer count says that the first extra channel is the merged image's transparency.
        has_transparency = pixels.shape[2:] == (4,) and layers[:4] != bytes(4) and layers[8:9] >= b"\x80"
        return _without_matte(pixels) if has_transparency else pixels
    if mode not in (_GREY, _RGB):
        raise UnsupportedInput("a Photoshop document of this depth must be grey or RGB")
    require_memory(width * height * channels * 4)  # psd-tools converts every channel to floats
    document = require_extra("psd_tools").PSDImage.open(io.BytesIO(data))
    floats = np.asarray(document.numpy()[..., : mode + 1])
    return floats if depth == 32 else np.rint(floats.clip(0, 1) * (2**depth - 1)).astype(f"u{depth // 8}")
