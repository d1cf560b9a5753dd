"""A lock that keeps two runs from working in one folder at the same time."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

if sys.platform == "win32":
    import time

    _LOCK_FILE = ".hmlock"
    _SHARING_VIOLATION = 32

    def _acquire(folder: Path, releases: contextlib.ExitStack) -> None:
        """Hold a lock file open, since Windows cannot lock a folder. A file left by a killed run is deleted first."""
        path = folder / _LOCK_FILE
        while True:
            try:
                path.unlink(missing_ok=True)
                descriptor = os.open(path, os.O_CREAT | os.O_EXCL)
                break
            except OSError as error:
                if error.winerror != _SHARING_VIOLATION and not isinstance(error, FileExistsError):
                    raise
            time.sleep(0.02)
        releases.callback(_release, descriptor, path)

    def _release(descriptor: int, path: Path) -> None:
        os.close(descriptor)
        with contextlib.suppress(OSError):  # the next run may already have opened it
            path.unlink()

else:

    def _acquire(folder: Path, releases: contextlib.ExitStack) -> None:
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        releases.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX)


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder's lock, waiting for any other run to release it. If the file system has no locks, go ahead."""
    with contextlib.ExitStack() as releases:
        with contextlib.suppress(OSError):
            _acquire(folder, releases)
        yield
