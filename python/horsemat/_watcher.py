"""Hot reload."""

from __future__ import annotations

import atexit
import contextlib
import threading
import weakref
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _native
from ._errors import InputError, UsageError
from ._material import Material
from ._report import Diagnostic, in_reading_order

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
    """While one is open, the files of every loaded material are watched: its own, its parents', shader and textures.

    >>> with hm.Watcher() as watcher:
    ...     while running:
    ...         if watcher.poll().changed:
    ...             show(hm.render(material))
    """

    def __init__(self, *, interval: float = 0.1) -> None:
        """`interval` is the seconds between looks at the files."""
        if not isinstance(interval, int | float) or not 0.001 <= interval <= 3600:
            raise UsageError(f"the interval is from 0.001 to 3600 seconds, not {interval!r}")
        self._changed, self._found = 0, list[Diagnostic]()
        with _lock:
            _native.call("reload_start", round(1000 * interval))
            _open.add(self)

    def poll(self) -> Reloaded:
        """Swaps in what has been reloaded, and keeps instances' overrides."""
        found: list[Diagnostic] = []
        with _lock:
            with contextlib.suppress(InputError), _native.reporting(found) as report:
                changed = _native.call_for_size("reload_apply", report)
            for each in _open:  # every watcher hears of every change
                each._changed += changed
                each._found += (one for one in found if one.severity == "error")
            if changed:
                Material._reread_all()
            news = Reloaded(changed=self._changed, errors=in_reading_order(self._found))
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
