"""Reloading materials when their files change."""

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

_open_watchers: weakref.WeakSet[Watcher] = weakref.WeakSet()
_lock = threading.RLock()


def _stop_if_unwatched() -> None:
    with _lock:
        if not list(_open_watchers):
            _native.call("reload_stop")


@dataclass(frozen=True, kw_only=True)
class Reloaded:
    """The result of `Watcher.poll`.

    Attributes:
        changed: The number of materials that were reloaded.
        errors: The errors in files that were edited but could not be loaded. Their materials are unchanged.
    """

    changed: int
    errors: tuple[Diagnostic, ...]


class Watcher:
    """Reloads materials when their files change.

    While a watcher is open, a background thread watches every loaded material's file, parents, shader and textures.
    Changes take effect when you call `poll`. Use the watcher in a `with` statement, or call `close`.

    Args:
        interval: The time between checks of the files, in seconds.

    Example:
        ```python
        import horsemat as hm

        hm.presets["gold"].save("live.material.json")
        material = hm.load("live.material.json")
        with hm.Watcher() as watcher:
            if watcher.poll().changed:  # call this once in each frame
                hm.render(material)
        ```
    """

    def __init__(self, *, interval: float = 0.1) -> None:
        if not isinstance(interval, int | float) or not 0.001 <= interval <= 3600:
            raise UsageError(f"the interval must be from 0.001 to 3600 seconds, not {interval!r}")
        self._changed = 0
        self._found: list[Diagnostic] = []
        with _lock:
            _native.call("reload_start", round(1000 * interval))
            _open_watchers.add(self)

    def poll(self) -> Reloaded:
        """Apply the changes found since the last call. Instances keep their overrides.

        Returns:
            How many materials changed, and the errors in any files that could not be reloaded.
        """
        found: list[Diagnostic] = []
        with _lock:
            with RELOAD_LOCK, contextlib.suppress(InputError), _native.reporting(found) as report:
                changed = _native.call_for_int("reload_apply", report)
            for each in _open_watchers:  # each watcher reports every change, whichever one polled
                each._changed += changed
                each._found += errors_in(found)
            if changed:
                Definition.refresh_reloaded()
            result = Reloaded(changed=self._changed, errors=sort_diagnostics(self._found))
            self._changed, self._found = 0, []
        return result

    def close(self) -> None:
        """Stop watching. The background thread ends when no watcher is open."""
        _open_watchers.discard(self)
        _stop_if_unwatched()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


atexit.register(_native.call, "reload_stop")
