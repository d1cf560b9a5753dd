"""A material's JSON document as Python holds it: values in and out, and saving it somewhere else.

Between loads and saves, a path in it may be a Path, and a texture's an Image.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _texture
from ._errors import UsageError
from ._files import write_atomically
from ._image import Image
from ._texture import Texture

SUFFIX = ".material.json"

_ENTRY_TYPES = {
    "Float": "scalar",
    "Int": "int",
    "Bool": "bool",
    "Vector2": "vec2",
    "Vector3": "vec3",
    "Vector4": "vec4",
    "Color": "color",
    "Matrix": "mat4",
}


def to_entry(name: str, value: Any, property_type: str | None) -> dict[str, Any]:
    """A Python value as a member of "parameters". The C library judges it."""
    is_file = isinstance(value, os.PathLike) or (isinstance(value, str) and not value.startswith("#"))
    is_picture = hasattr(value, "getpixel") or (getattr(value, "ndim", 0) >= 2 and property_type != "Matrix")
    if is_file or is_picture or isinstance(value, Image):
        value = Texture(value)
    if isinstance(value, Texture):
        return _texture.to_entry(value)
    value = value.tolist() if hasattr(value, "tolist") else value
    is_list = isinstance(value, list | tuple)
    if is_list and property_type == "Matrix" and all(hasattr(row, "__len__") for row in value):
        value = [number for column in zip(*value, strict=False) for number in column]
    if property_type == "Color" and isinstance(value, int | float) and not isinstance(value, bool):
        value = [value] * 3
    if property_type is None:  # the name is wrong, and that is the one thing to say
        return {"type": "scalar", "value": 0}
    if property_type not in _ENTRY_TYPES:
        raise UsageError(f'"{name}" takes a texture, not {value!r}')
    return {"type": _ENTRY_TYPES[property_type], "value": list(value) if is_list else value}


def from_entry(entry: dict[str, Any]) -> Any:
    if entry["type"] == "texture":
        return _texture.from_entry(entry)
    return tuple(entry["value"]) if isinstance(entry["value"], list) else entry["value"]


def _plain(value: Any) -> Any:
    if isinstance(value, Image):
        return _texture.name_of(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{value!r} is not a value that JSON has")


def to_text(document: Mapping[str, Any], indent: int | None = None) -> str:
    try:
        return json.dumps(document, default=_plain, allow_nan=False, ensure_ascii=False, indent=indent)
    except (TypeError, ValueError) as error:
        raise UsageError(f"a material cannot hold this: {error}") from None


def pretty(document: Mapping[str, Any]) -> str:
    """Indented, with each list of numbers on one line."""
    text = to_text(document, indent=2)
    return re.sub(r"\[\n[-+\d.e,\s]+\]", lambda found: f"[{' '.join(found[0][1:-1].split())}]", text) + "\n"


def save(document: dict[str, Any], resolved: dict[str, Any], path: Path, *, moved: bool) -> None:
    """Writes a document whose files are where `resolved` says. Relative paths stay as written unless it has `moved`.

    Pixels from memory go to files beside it, named for their contents so that no other file is overwritten.
    """
    folder = os.path.realpath(path.parent)
    files: dict[Path, bytes] = {}

    def relocate(written: Any, found: str | None, label: str) -> Any:
        if isinstance(written, Image):
            data = written._encode(written._lossless_suffix())
            name = f"{path.name.removesuffix(SUFFIX)}.{label}.{hashlib.sha256(data).hexdigest()[:12]}"
            files[path.with_name(name + written._lossless_suffix())] = data
            return name + written._lossless_suffix()
        if not found or not Path(found).is_absolute() or (isinstance(written, str) and not moved):
            return written
        return Path(
            os.path.relpath(Path(os.path.realpath(Path(found).parent), Path(found).name), folder)
        ).as_posix()

    saved = dict(document)
    for key in {"shader", "parent"} & saved.keys():
        saved[key] = relocate(saved[key], resolved[key], key)
    if "parameters" in saved:
        saved["parameters"] = {name: dict(entry) for name, entry in saved["parameters"].items()}
    for name, entry in saved.get("parameters", {}).items():
        if entry["type"] == "texture":
            found = resolved["parameters"][name]["value"]
            if isinstance(entry["value"], list):
                pairs = zip(entry["value"], found if isinstance(found, list) else [found], strict=True)
                entry["value"] = [relocate(each, place, name) for each, place in pairs]
            else:
                entry["value"] = relocate(entry["value"], found, name)
    files[path] = pretty(saved).encode(errors="surrogateescape")
    for file, data in files.items():
        write_atomically(file, data, is_source=True)
