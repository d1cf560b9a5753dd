"""File hashes, cached for as long as the files do not change."""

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
    """Return the SHA-256 of some bytes, in hexadecimal."""
    import hashlib  # loading OpenSSL is slow, and drawing one material does not need it

    return hashlib.sha256(contents).hexdigest()


@functools.lru_cache(maxsize=4096)
def _cached_hash(path: str, _stamp: Stamp) -> str:
    return content_hash(path)


def file_digest(path: StrPath) -> str:
    """Return a file's SHA-256. The file is read once in this process, however many documents share it."""
    stamp = settled_stamp(path)
    return _cached_hash(os.fspath(path), stamp) if stamp else content_hash(path)


class DigestCache:
    """Stores file hashes in the disk cache, for later runs on the same folder. The cache may be lost at any time."""

    def __init__(self, folder: Path) -> None:
        name = digest_of(os.fsencode(os.path.realpath(folder)))[:16]
        self._file = cache_folder() / "digests" / f"{name}.v{_VERSION}.json"
        self._stored: dict[str, list[object]] = {}
        self._used: dict[str, list[object]] = {}
        with contextlib.suppress(OSError, ValueError, TypeError, RecursionError):
            self._stored = {
                path: list(each) for path, each in dict(json.loads(self._file.read_bytes())).items()
            }

    def get(self, path: str) -> str | None:
        """Return a file's SHA-256, or None if it is not a regular file or cannot be read."""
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
        """Write any new hashes to the disk, and drop those of files that no longer exist."""
        if not self._used.items() <= self._stored.items():
            kept = {path: each for path, each in self._stored.items() if os.path.lexists(path)}
            with contextlib.suppress(InputError):
                write_atomically(self._file, json.dumps(kept | self._used).encode())
