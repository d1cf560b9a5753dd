"""The location of the cache on disk."""

from __future__ import annotations

import functools
import os
from pathlib import Path

from .files import as_path


@functools.lru_cache(maxsize=1)  # every render asks for the folder
def _folder_for(chosen: str | None, _xdg_base: str | None) -> Path:
    if chosen:
        return as_path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("horsemat", appauthor=False)


def cache_folder() -> Path:
    """Return HORSEMAT_CACHE_DIR, or else the system's usual cache folder for this user. It may not exist yet."""
    return _folder_for(os.environ.get("HORSEMAT_CACHE_DIR"), os.environ.get("XDG_CACHE_HOME"))
