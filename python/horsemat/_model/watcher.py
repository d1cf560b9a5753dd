"""Hot reload."""

from __future__ import annotations

import atexit
import contextlib
import threading
import weakref
from dataclasses import dataclass
from typing import TYPE_CHECKING

from horsemat import _native
from horsemat._base.diagnostic import Diagnostic, errors_in, sort_diagnostics
from horsemat._base.errors import InputError, UsageError

from .definition import Definition
from .handle import RELOAD_LOCK

if TYPE_CHECKING:
    from typing_extensions import Self

_open: weakref.WeakSet[Watcher] = weakref.WeakSet()
_lock = threading.RLock()


def _stop_if_unwatched() -> None:
    with _lock:
        if not list(_open):
            _native.call("reload_stop")


@dataclass(frozen=True, kw_only=True)
class Reloaded:
    """How many materials have `changed`, and the `errors` of broken edits, which change nothing."""

    changed: int
    errors: tuple[Diagnostic, ...]


class Watcher:
    """Watches the files of every loaded material while it is open: its own, its parents', its shader and its textures.

    >>> with hm.Watcher() as watcher:
    ...     while running:
    ...         if watcher.poll().changed:
    ...             show(hm.render(material))
    """

    def __init__(self, *, interval: float = 0.1) -> None:
        """Start checking the files every `interval` seconds."""
        if not isinstance(interval, int | float) or not 0.001 <= interval <= 3600:
            raise UsageError(f"the interval is from 0.001 to 3600 seconds, not {interval!r}")
        self._changed = 0
        self._found: list[Diagnostic] = []
        with _lock:
            _native.call("reload_start", round(1000 * interval))
            _open.add(self)

    def poll(self) -> Reloaded:
        """Swap in what has been reloaded, keeping instances' overrides, and say what has changed."""
        found: list[Diagnostic] = []
        with _lock:
            with RELOAD_LOCK, contextlib.suppress(InputError), _native.reporting(found) as report:
                changed = _native.call_for_int("reload_apply", report)
            for each in _open:  # every watcher hears of every change
                each._changed += changed
                each._found += errors_in(found)
            if changed:
                Definition.follow_reloaded_files()
            news = Reloaded(changed=self._changed, errors=sort_diagnostics(self._found))
            self._changed, self._found = 0, []
        return news

    def close(self) -> None:
        _open.discard(self)
        _stop_if_unwatched()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


atexit.register(_native.call, "reload_stop")
