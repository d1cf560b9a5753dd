"""OpenEXR in any compression, with any layers."""

from __future__ import annotations

import io
from collections.abc import Collection
from typing import Any

import Imath
import numpy as np
import OpenEXR
from numpy.typing import NDArray

from horsemat._base.codecs import require_size
from horsemat._base.errors import UnsupportedInput

_LAYOUTS = ("RGBA", "RGB", "XYZ", "YA", "RG")


def _choose_channels(names: Collection[str]) -> list[str]:
    """Choose the channels that make the image: the unnamed layer's, else Blender's "Combined", else the first's."""
    if {"RY", "BY"} <= set(names):
        raise UnsupportedInput("the EXR file holds luminance and chroma; save it as RGB")
    layers: dict[str, dict[str, str]] = {}
    for name in names:
        layer, _, channel = name.rpartition(".")
        layers.setdefault(layer, {})[channel.upper()] = name
    for layer in sorted(layers, key=lambda each: (each != "", not each.endswith("Combined"))):
        for layout in _LAYOUTS:
            if set(layout) <= layers[layer].keys():
                return [layers[layer][each] for each in layout]
    if len(names) != 1:
        raise UnsupportedInput(f"the EXR file has no colour among its channels {', '.join(list(names)[:8])}")
    return list(names)


def decode(data: bytes) -> NDArray[Any]:
    # InputFile reads only the channels that are asked for. OpenEXR.File reads all, and prints its errors to stdout.
    file = OpenEXR.InputFile(io.BytesIO(data))
    header = file.header()
    window = header["dataWindow"]
    width, height = window.max.x - window.min.x + 1, window.max.y - window.min.y + 1
    require_size(width, height)
    names = _choose_channels(header["channels"])
    if any(header["channels"][name].type.v == Imath.PixelType.UINT for name in names):
        raise UnsupportedInput("the EXR file holds integers; save it as half or float")
    planes = [
        np.frombuffer(each, np.float32).reshape(height, width)
        for each in file.channels(names, Imath.PixelType(Imath.PixelType.FLOAT))
    ]
    is_two_colors = len(planes) == 2 and names[0].upper().endswith("R")
    return np.dstack([*planes, np.zeros_like(planes[0])] if is_two_colors else planes)
