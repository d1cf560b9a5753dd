"""OpenEXR in any compression, with any layers."""

from __future__ import annotations

import contextlib
import sys
import tempfile
import threading
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
from numpy.typing import NDArray

from horsemat._base.codecs import require_memory, require_size
from horsemat._base.errors import UnsupportedInput

_LAYOUTS = ("RGBA", "RGB", "XYZ", "YA", "RG")

_stdout_lock = threading.Lock()


def _choose_channels(names: Collection[str]) -> list[str]:
    """Choose the channels to read: those of the unnamed layer, of Blender's "Combined" pass, or of the first layer."""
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


def _read_first_part(path: str) -> Any:
    samples = 0
    for part in OpenEXR.File(path, header_only=True).parts:
        low, high = part.header["dataWindow"]
        width, height = int(high[0]) - int(low[0]) + 1, int(high[1]) - int(low[1]) + 1
        require_size(width, height)
        tiles = part.header.get("tiles")  # a tile is allocated whole, however small the image is
        pixels = max(width * height, tiles.xSize * tiles.ySize if tiles else 0)
        samples += pixels * len(part.header["channels"])
    require_memory(4 * samples)
    # OpenEXR prints its errors to standard output, where they would corrupt a JSON report.
    with _stdout_lock, contextlib.redirect_stdout(sys.stderr):
        parts = OpenEXR.File(path, separate_channels=True).parts
    if not parts:
        raise ValueError("its pixels cannot be read")
    return parts[0]


def decode(data: bytes) -> NDArray[Any]:
    with tempfile.TemporaryDirectory(prefix="horsemat-") as folder:  # before 3.5, OpenEXR needs a path
        path = Path(folder, "image.exr")
        path.write_bytes(data)
        channels = _read_first_part(str(path)).channels
    names = _choose_channels(channels)
    planes = [channels[name].pixels for name in names]
    if any(plane.dtype.kind != "f" for plane in planes):
        raise UnsupportedInput(
            "the EXR file is deep, or holds integers; save it as a flat image of halves or floats"
        )
    is_red_green = len(planes) == 2 and names[0].upper().endswith("R")
    return np.dstack([*planes, np.zeros_like(planes[0])] if is_red_green else planes)
