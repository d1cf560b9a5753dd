"""Whether workers may be forked. A forked worker skips the imports, and shares whatever is already loaded."""

from __future__ import annotations

import os
import sys

is_allowed = False
"""Only the command line sets this, since it knows all that its process has loaded. Opening a device clears it."""


def is_possible() -> bool:
    """Tell whether forking is allowed and safe. It is unsafe if another thread runs, since that may hold a lock."""
    try:
        return is_allowed and sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1  # noqa: PTH208 (names are wanted)
    except OSError:
        return False
