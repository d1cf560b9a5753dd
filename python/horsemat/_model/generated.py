"""Storage for generated shaders. Each is kept in the cache, under a hash of its text.

The cache may be deleted, so any code that saves a material or sends it elsewhere must copy such a shader.
"""

from __future__ import annotations

import contextlib
import functools
import time
from pathlib import Path
from typing import Any, NamedTuple

from horsemat._base.cache import cache_folder
from horsemat._base.errors import Error
from horsemat._base.files import StrPath, write_atomically

from .shader_info import SHADER_SUFFIX

_FOLDER = "generated-shaders"
_MAX_UNUSED_SECONDS = 30 * 24 * 3600
_texts: dict[Path, str] = {}


class GeneratedShader(NamedTuple):
    name: str
    text: str


@functools.cache
def _fallback_folder() -> Any:
    """Return a temporary folder that lasts until this process ends, for when the cache cannot be written."""
    import tempfile

    return tempfile.TemporaryDirectory(prefix="horsemat-")


@functools.cache
def _remove_unused(folder: Path) -> None:
    """Delete the shaders that have not been used for a month. This runs once in each process."""
    import shutil

    with contextlib.suppress(OSError):
        for each in folder.iterdir():
            if time.time() - each.stat().st_mtime > _MAX_UNUSED_SECONDS:
                shutil.rmtree(each)


def _write(folder: Path, name: str, contents: bytes) -> Path:
    import hashlib

    path = folder.absolute() / _FOLDER / hashlib.sha256(contents).hexdigest()[:16] / f"{name}{SHADER_SUFFIX}"
    if not path.is_file() or path.read_bytes() != contents:
        write_atomically(path, contents)
    path.parent.touch()
    _remove_unused(path.parent.parent)
    return path


def store_shader(name: str, text: str) -> Path:
    """Write a shader to the cache unless it is already there, and return its path."""
    try:
        path = _write(cache_folder(), name, text.encode())
    except (Error, OSError):
        path = _write(Path(_fallback_folder().name), name, text.encode())
    _texts[path] = text
    return path


def generated_shader(path: StrPath) -> GeneratedShader | None:
    """Return the shader at a path, if this process generated it."""
    text = _texts.get(Path(path))
    return None if text is None else GeneratedShader(Path(path).stem, text)
