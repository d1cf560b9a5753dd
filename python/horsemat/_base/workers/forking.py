"""Whether a worker may start as a copy of this process, which spares it the imports and keeps what is loaded."""

from __future__ import annotations

import os
import sys

is_allowed = False
"""Only a command sets this, since it knows all that its process has loaded. Opening a device clears it."""


def is_possible() -> bool:
    """Tell whether forking is allowed, and no other thread runs, whose locks the copy could never take."""
    try:
        return is_allowed and sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1  # noqa: PTH208 (names are wanted)
    except OSError:
        return False
