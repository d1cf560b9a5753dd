"""The location of the cache on disk."""

from __future__ import annotations

import functools
import os
import sys
from pathlib import Path

from .files import as_path


@functools.lru_cache(maxsize=1)  # every render asks for the folder
def _folder_for(chosen: str | None, xdg_base: str | None) -> Path:
    # platformdirs gives the same folders, but importing it would delay every program's first image.
    if chosen:
        return as_path(chosen)
    home = as_path("~")
    if home.name == "~":  # the user has no home, and a folder named "~" must not appear in the working folder
        home = Path(os.sep)
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local", "horsemat", "Cache")
    if xdg_base and xdg_base.startswith("/"):  # the XDG specification says to ignore a relative path
        return Path(xdg_base, "horsemat")
    return home / ("Library/Caches" if sys.platform == "darwin" else ".cache") / "horsemat"


def cache_folder() -> Path:
    """Return HORSEMAT_CACHE_DIR, or else the system's usual cache folder for this user. It may not exist yet."""
    return _folder_for(os.environ.get("HORSEMAT_CACHE_DIR"), os.environ.get("XDG_CACHE_HOME"))
