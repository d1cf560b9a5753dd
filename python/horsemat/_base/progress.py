"""A progress bar for Jupyter."""

from __future__ import annotations

import sys
import time
from typing import Any

from .parallel import Progress

_UPDATE_SECONDS = 0.25


class _NotebookBar:
    """A progress bar that appears only if the work is slow enough to notice, and disappears at the end."""

    def __init__(self, label: str) -> None:
        self._label, self._start = label, time.monotonic()
        self._last = self._start
        self._display: Any = None

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        html = ""
        if done < total:
            if now - self._last < _UPDATE_SECONDS:
                return
            rate = max(done, 1) / (now - self._start)
            html = f'{self._label} <progress value="{done}" max="{total}"></progress> {done} of {total}, '
            html += f"{rate:.1f}/s, {(total - done) / rate:.0f} s left"
        self._last = now
        if self._display:
            self._display.update({"text/html": html}, raw=True)
        elif html:
            self._display = sys.modules["IPython.display"].display(
                {"text/html": html}, raw=True, display_id=True
            )


def progress_or_notebook_bar(progress: Progress | None, label: str) -> Progress | None:
    """Return the caller's callback or, in Jupyter, a bar with this label."""
    shell = sys.modules["IPython"].get_ipython() if "IPython.display" in sys.modules else None
    return progress or (_NotebookBar(label) if hasattr(shell, "kernel") else None)
