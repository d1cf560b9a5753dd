"""Prefiltered environments, cached between renders."""

from __future__ import annotations

import contextlib
import functools
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from horsemat import _native
from horsemat._base.cache import cache_folder
from horsemat._base.color import is_color, linear_rgb
from horsemat._base.errors import Error, InputError
from horsemat._base.files import absolute, as_path, file_stamp
from horsemat._model.image import Image, image_struct

_lock = threading.Lock()  # so that threads which start together prefilter once


@functools.lru_cache(maxsize=4)
def _create(
    source: Path | Image | tuple[float, float, float], cache: Path | None = None, _stamp: object = None
) -> _native.Handle:
    fields: dict[str, Any] = {"path": source} if isinstance(source, Path) else {"color": source}
    if isinstance(source, Image):
        fields = {"image": image_struct(source)}
    return _native.create(
        "environment", "environment_create", _native.Struct("environment_desc", cache_folder=cache, **fields)
    )


def environment_handle(source: Any, cache: Path | None) -> _native.Handle:
    """Prefilter a colour, a file or an equirectangular array, or return a cached result."""
    if is_color(source):
        return _create(linear_rgb(source))
    if not isinstance(source, str | os.PathLike):
        return _create(source if isinstance(source, Image) else Image(source), cache)
    path = as_path(source)
    try:
        info = path.stat()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the environment {path}: {getattr(error, 'strerror', error)}") from None
    with _lock:
        return _create(path, cache, (info.st_dev, *file_stamp(path)))


@contextlib.contextmanager
def prefiltering(source: Any, uses_cache: bool) -> Iterator[None]:
    """Prefilter an environment's file on another thread while the block runs, for a batch that is about to start."""

    def prefilter() -> None:
        with contextlib.suppress(Error, OSError):  # the batch tries again, and reports it
            if isinstance(source, str) and not is_color(source):
                environment_handle(absolute(as_path(source)), cache_folder() if uses_cache else None)

    thread = threading.Thread(target=prefilter)
    thread.start()
    try:
        yield
    finally:
        thread.join()
