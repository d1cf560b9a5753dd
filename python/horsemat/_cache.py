"""Where results that are slow to compute are kept between runs."""

from __future__ import annotations

import os
from pathlib import Path


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 (never raises)
    return Path(os.environ.get("HORSEMAT_CACHE_DIR") or Path(base, "horsemat"))
