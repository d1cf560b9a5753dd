"""The hashes of files, remembered for as long as the files do not change."""

from __future__ import annotations

import contextlib
import functools
import json
import os
from pathlib import Path

from .cache import cache_folder
from .errors import InputError
from .files import Stamp, StrPath, content_hash, settled_stamp, write_atomically

_VERSION = 1


def digest_of(contents: bytes) -> str:
    import hashlib  # loading OpenSSL is slow, and drawing one material does not need it

    return hashlib.sha256(contents).hexdigest()


@functools.lru_cache(maxsize=4096)
def _remembered_hash(path: str, _stamp: Stamp) -> str:
    return content_hash(path)


def file_digest(path: StrPath) -> str:
    """Hash a file once in this process, however many documents share it."""
    stamp = settled_stamp(path)
    return _remembered_hash(os.fspath(path), stamp) if stamp else content_hash(path)


class DigestCache:
    """Keeps the hashes that the runs on one folder need, in the cache on disk. It may be lost at any time."""

    def __init__(self, folder: Path) -> None:
        name = digest_of(os.fsencode(os.path.realpath(folder)))[:16]
        self._file = cache_folder() / "digests" / f"{name}.v{_VERSION}.json"
        self._stored: dict[str, list[object]] = {}
        self._used: dict[str, list[object]] = {}
        with contextlib.suppress(OSError, ValueError, TypeError):
            self._stored = {
                path: list(each) for path, each in dict(json.loads(self._file.read_bytes())).items()
            }

    def get(self, path: str) -> str | None:
        """Return a file's SHA-256, or None if it is no regular file that can be read."""
        stamp = settled_stamp(path)
        known = self._used.get(path) or self._stored.get(path)
        if not (stamp and known and known[1:] == [*stamp]):
            try:
                known = [file_digest(path), *stamp]
            except InputError:
                return None
        if stamp:
            self._used[path] = known
        return str(known[0])

    def save(self) -> None:
        if not self._used.items() <= self._stored.items():
            kept = {path: each for path, each in self._stored.items() if os.path.lexists(path)}
            with contextlib.suppress(InputError):
                write_atomically(self._file, json.dumps(kept | self._used).encode())
