"""A material's JSON document in Python, and saving it.

While a document is in memory, any path in it may be a Path, and a texture's path may be an Image.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from horsemat._base.errors import UsageError
from horsemat._base.files import forward_slashes, relative_path, write_atomically

from .binding import Layer
from .generated import generated_shader
from .image import Image, lossless_file, lossless_suffix
from .named_images import name_of_image
from .resolved import ResolvedMaterial
from .shader_info import SHADER_SUFFIX, Parameter
from .texture import Texture, texture_entry

MATERIAL_SUFFIX = ".material.json"

Document: TypeAlias = dict[str, Any]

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


def _is_texture_source(value: Any, parameter_type: str) -> bool:
    is_file = isinstance(value, os.PathLike) or (isinstance(value, str) and not value.startswith("#"))
    is_array = getattr(value, "ndim", 0) >= 2 and parameter_type != "Matrix"
    return is_file or is_array or isinstance(value, Image) or hasattr(value, "getpixel")


def parameter_entry(parameter: Parameter, value: Any) -> Document:
    """Convert a Python value to an entry of "parameters". The C library validates the entry later."""
    if _is_texture_source(value, parameter.type):
        value = Texture(value)
    if isinstance(value, Texture):
        return texture_entry(value)
    if parameter.is_texture:
        raise UsageError(f'"{parameter.name}" takes a texture, not {value!r}')
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        is_rows = parameter.type == "Matrix" and all(hasattr(row, "__len__") for row in value)
        value = (
            [number for column in zip(*value, strict=False) for number in column] if is_rows else list(value)
        )
    elif parameter.type == "Color" and isinstance(value, int | float) and not isinstance(value, bool):
        value = [value] * 3
    return {"type": _ENTRY_TYPES[parameter.type], "value": value}


def _json_value(value: Any) -> Any:
    if isinstance(value, Image):
        return name_of_image(value)
    if isinstance(value, os.PathLike):
        return forward_slashes(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{value!r} cannot be written as JSON")


def document_text(document: Mapping[str, Any], indent: int | None = None) -> str:
    try:
        return json.dumps(document, default=_json_value, allow_nan=False, ensure_ascii=False, indent=indent)
    except (TypeError, ValueError) as error:
        raise UsageError(f"a material cannot hold this: {error}") from None


def format_json(document: Mapping[str, Any]) -> str:
    """Write JSON for people to read: indented, with each list of numbers on one line."""
    text = document_text(document, indent=2)
    return re.sub(r"\[\n[-+\d.e,\s]+\]", lambda found: f"[{' '.join(found[0][1:-1].split())}]", text) + "\n"


class _Relocator:
    """Rewrites a document's paths for its new file, and collects the images and shaders to write beside it."""

    def __init__(self, path: Path, is_moved: bool) -> None:
        self._path = path
        self._folder = os.path.realpath(path.parent)
        self._is_moved = is_moved
        self.files: dict[Path, bytes] = {}

    def __call__(self, written: Any, found: Layer | str, label: str) -> Any:
        """Return the path to save. `written` is the document's value, and `found` is what it resolved to."""
        if isinstance(written, Image):
            stem = self._path.name.removesuffix(MATERIAL_SUFFIX)
            return self._store(f"{stem}.{label}", lossless_file(written), lossless_suffix(written))
        if label == "shader" and not isinstance(found, Image) and (shader := generated_shader(found)):
            return self._store(shader.name, shader.text.encode(), SHADER_SUFFIX)
        if isinstance(found, Image) or not Path(found).is_absolute():
            return written
        if isinstance(written, str) and not self._is_moved:
            return written
        real = Path(os.path.realpath(Path(found).parent), Path(found).name)
        return relative_path(real, self._folder)

    def _store(self, stem: str, data: bytes, suffix: str) -> str:
        """Queue a file to be written, and return its name. A hash in the name keeps it from overwriting another."""
        import hashlib

        name = f"{stem}.{hashlib.sha256(data).hexdigest()[:12]}{suffix}"
        self.files[self._path.with_name(name)] = data
        return name


def save_document(document: Document, resolved: ResolvedMaterial, path: Path, *, is_moved: bool) -> None:
    """Write a document. `resolved` says where its files are. Relative paths are rewritten only if it `is_moved`."""
    relocate = _Relocator(path, is_moved)
    saved = dict(document)
    if "shader" in saved:
        saved["shader"] = relocate(saved["shader"], resolved.shader.reference, "shader")
    if "parent" in saved:
        saved["parent"] = relocate(saved["parent"], resolved.ancestors[0], "parent")
    if "parameters" in saved:
        saved["parameters"] = dict(saved["parameters"])
    for binding in resolved.textures:
        if entry := saved.get("parameters", {}).get(binding.name):
            is_list = isinstance(entry["value"], list)
            pairs = zip(entry["value"] if is_list else [entry["value"]], binding.layers, strict=True)
            paths = [relocate(written, found, binding.name) for written, found in pairs]
            saved["parameters"][binding.name] = {**entry, "value": paths if is_list else paths[0]}
    text = format_json(saved).encode(errors="surrogateescape")
    for file, data in {**relocate.files, path: text}.items():
        write_atomically(file, data, is_source=True)
