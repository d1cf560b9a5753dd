"""The formats. Each is one module, with a `read` that lists a source's materials and a `write` of one Surface."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from ..._image import SUFFIXES

READERS = {
    ".gltf": "gltf",
    ".glb": "gltf",
    ".mtl": "mtl",
    ".obj": "mtl",
    ".mtlx": "materialx",
    ".usd": "usd",
    ".usda": "usd",
    ".usdc": "usd",
    ".usdz": "usd",
}


@dataclass(frozen=True)
class Target:
    module: str
    suffix: str
    images: tuple[str, ...]
    """The suffixes of the pictures that it may refer to."""
    spell: Callable[[str], str] = str
    """How a relative path is written in it."""
    needs: str | None = None


TARGETS = {
    "horsemat": Target("native", ".material.json", SUFFIXES),
    "gltf": Target("gltf", ".gltf", (".png", ".jpg"), quote),
    "glb": Target("gltf", ".glb", (".png", ".jpg")),
    "mtl": Target("mtl", ".mtl", (".png", ".jpg", ".tga", ".bmp")),
    "materialx": Target(
        "materialx", ".mtlx", (".png", ".jpg", ".tga", ".bmp", ".hdr", ".exr"), needs="MaterialX"
    ),
    "usd": Target("usd", ".usda", (".png", ".jpg", ".exr"), needs="pxr"),
}


def module(name: str) -> Any:
    return importlib.import_module(f"{__name__}.{name}")
