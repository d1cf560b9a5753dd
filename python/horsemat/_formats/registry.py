"""The list of formats, and look-ups in it."""

from __future__ import annotations

from pathlib import Path

from .format import Format
from .gltf import GltfFormat
from .godot import GodotFormat
from .materialx import MaterialXFormat
from .mtl import MtlFormat
from .native import NativeFormat
from .unity import UnityFormat
from .usd import UsdFormat

FORMATS: tuple[Format, ...] = (
    NativeFormat(),
    GltfFormat(),
    MtlFormat(),
    MaterialXFormat(),
    UsdFormat(),
    GodotFormat(),
    UnityFormat(),
)

MATERIAL_READERS = {suffix: each for each in FORMATS for suffix in each.suffixes}
MODEL_READERS = {suffix: each for each in FORMATS for suffix in each.model_suffixes}
WRITERS = {name: each for each in FORMATS for name in each.targets}
TARGETS = {name: target for each in FORMATS for name, target in each.targets.items()}

ARCHIVE_SUFFIX = ".zip"
"""An archive is not a Format: it is unpacked, and read as a folder."""


def has_up_axis(model: Path) -> bool:
    """Tell whether a model's file format defines which way is up."""
    reader = MODEL_READERS.get(model.suffix.lower())
    return reader is not None and reader.has_up_axis
