"""Where results that are slow to compute are kept between runs."""

from __future__ import annotations

import functools
import os
from pathlib import Path

from .files import as_path


@functools.lru_cache(maxsize=1)  # it is asked for at every render
def _folder_for(chosen: str | None, _xdg_base: str | None) -> Path:
    if chosen:
        return as_path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("horsemat", appauthor=False)


def cache_folder() -> Path:
    return _folder_for(os.environ.get("HORSEMAT_CACHE_DIR"), os.environ.get("XDG_CACHE_HOME"))
