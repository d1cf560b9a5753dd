"""The files that a batch command may read."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable
from pathlib import Path

from horsemat import _native
from horsemat._base.files import StrPath, display_path, folders_above


def _server_of(path: StrPath) -> str | None:
    """Return the server of a Windows network path, or the "?" or "." that starts a device path."""
    steps = os.fspath(path).replace("\\", "/").replace("/??/", "//?/", 1).split("/")
    return steps[2].lower() if len(steps) > 2 and steps[:2] == ["", ""] else None


class Boundary:
    """Some folders and single files. A path lies inside if it does once its links are resolved."""

    def __init__(self, real_paths: Iterable[str], spellings: Iterable[StrPath] = ()) -> None:
        """`spellings` are some of its paths as the user gave them, since a server may have several names."""
        self._paths = frozenset(real_paths)
        self._aliases = sorted(str(each) for each in spellings if os.name == "nt" and _server_of(each))
        self._folders: dict[str, tuple[str, bool]] = {}
        self._run = os.urandom(8).hex()

    @property
    def paths(self) -> frozenset[str]:
        """The real paths of its folders and files."""
        return self._paths

    @functools.cached_property
    def _servers(self) -> set[str | None]:
        return {None, *map(_server_of, (*self._paths, *self._aliases))}

    def is_foreign(self, path: StrPath) -> bool:
        """Tell whether a path names a server on which the boundary has nothing.

        Such a path must not even be looked up, since Windows would log on there with the user's credentials.
        """
        return os.name == "nt" and _server_of(path) not in self._servers

    def allows(self, path: StrPath) -> bool:
        if self.is_foreign(path):
            return False
        folder, name = os.path.split(path)
        if name in ("", ".", "..") or os.path.islink(path):  # noqa: PTH114 (called for each file)
            return self._holds(os.path.realpath(path))
        if folder not in self._folders:
            real = os.path.realpath(folder)
            self._folders[folder] = real, self._holds(real)
        real, is_inside = self._folders[folder]
        return is_inside or os.path.join(real, name) in self._paths  # noqa: PTH118

    def _holds(self, real: str) -> bool:
        return real in self._paths or not self._paths.isdisjoint(folders_above(real))

    @functools.cached_property
    def handle(self) -> _native.Handle:
        """The same boundary, for the C library."""
        paths = [path for path in sorted(self._paths) if os.path.realpath(path) == path] + self._aliases
        return _native.create("boundary", "boundary_create", paths, len(paths))

    @functools.cached_property
    def _packed(self) -> str:
        return "\0".join(self._paths)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpack, (self._packed, tuple(self._aliases), self._run)


@functools.lru_cache(maxsize=1)
def _unpack(packed: str, aliases: tuple[str, ...], _run: str) -> Boundary:
    """Make a worker's copy once in each run, since every job carries it and it may have thousands of folders."""
    return Boundary(filter(None, packed.split("\0")), aliases)


def outside_advice(path: StrPath) -> str:
    """Word the hint for a file that lies outside, as the C library does."""
    real = Path(path) if os.name == "nt" and _server_of(path) else Path(path).resolve()
    return f"if you trust it, pass --allow {display_path(real.parent)}"
