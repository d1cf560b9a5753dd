"""Where results that are slow to compute are kept between runs."""

from __future__ import annotations

import functools
import os
from pathlib import Path

from .files import as_path

_as_path = functools.lru_cache(maxsize=1)(as_path)  # it is asked for at every render


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return _as_path(os.environ.get("HORSEMAT_CACHE_DIR") or f"{base}/horsemat")
