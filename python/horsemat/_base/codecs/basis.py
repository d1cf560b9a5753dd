"""KTX2 files that hold Basis Universal, as ETC1S or UASTC."""

from __future__ import annotations

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from horsemat._base.codecs import require_size
from horsemat._base.errors import UnsupportedInput
from horsemat._base.extras import require_extra

# The colour model and the channel ids in the data format descriptor of a map that stores green in alpha.
_TWO_CHANNELS = ((163, (3, 4)), (166, (5,)))  # ETC1S with RRR and GGG; UASTC with RRRG


def _has_green_in_alpha(data: bytes) -> bool:
    start, length = struct.unpack_from("<2I", data, 48)
    descriptor = data[start + 4 : start + length]
    return (descriptor[8], tuple(each & 15 for each in descriptor[27::16])) in _TWO_CHANNELS


def decode(data: bytes) -> NDArray[Any] | None:
    vulkan_format, _, width, height, depth, layers, faces = struct.unpack_from("<7I", data, 12)
    if vulkan_format:
        return None
    if max(depth, layers, faces) > 1:
        raise UnsupportedInput("the KTX2 file is an array, a cube or a volume; give each layer a file")
    require_size(width, height)
    texture = require_extra("opengl_basisu").open(data)
    pixels = np.asarray(texture.transcode("rgba8").data).reshape(height, width, 4)
    if _has_green_in_alpha(data):
        pixels = np.dstack([pixels[..., 0], pixels[..., 3], np.zeros_like(pixels[..., 0])])
    elif not texture.has_alpha:
        pixels = pixels[..., :3]
    return pixels[::-1] if texture.y_flipped else pixels
