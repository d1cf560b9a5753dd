"""The files that a source may read."""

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
    """A set of folders and single files. A path is inside the boundary if it is after its links are resolved."""

    def __init__(self, real_paths: Iterable[str], spellings: Iterable[StrPath] = ()) -> None:
        """`spellings` are paths as the user wrote them, which matter because a server may have several names."""
        self._paths = frozenset(real_paths)
        self._aliases = sorted(str(each) for each in spellings if os.name == "nt" and _server_of(each))
        self._folders: dict[str, tuple[str, bool]] = {}
        self._run_id = os.urandom(8).hex()

    @property
    def paths(self) -> frozenset[str]:
        """The real paths of the boundary's folders and files."""
        return self._paths

    @functools.cached_property
    def _servers(self) -> set[str | None]:
        return {None, *map(_server_of, (*self._paths, *self._aliases))}

    def is_foreign(self, path: StrPath) -> bool:
        """Tell whether a path is on a Windows server that none of the boundary's paths is on.

        Such a path must not even be looked up, since Windows would log on there with the user's credentials.
        """
        return os.name == "nt" and _server_of(path) not in self._servers

    def allows(self, path: StrPath) -> bool:
        """Tell whether a path may be read."""
        if self.is_foreign(path) or "\0" in os.fspath(path):
            return False
        folder, name = os.path.split(path)
        if name in ("", ".", "..") or os.path.islink(path):  # noqa: PTH114 (called for each file)
            return self._contains(os.path.realpath(path))
        if folder not in self._folders:
            real = os.path.realpath(folder)
            self._folders[folder] = real, self._contains(real)
        real, is_inside = self._folders[folder]
        return is_inside or os.path.join(real, name) in self._paths  # noqa: PTH118

    def _contains(self, real: str) -> bool:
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
        return _unpack, (self._packed, tuple(self._aliases), self._run_id)


@functools.lru_cache(maxsize=1)
def _unpack(packed: str, aliases: tuple[str, ...], _run_id: str) -> Boundary:
    """Unpickle a boundary once per run in each worker, since every job carries it and it may be large."""
    return Boundary(filter(None, packed.split("\0")), aliases)


def outside_advice(path: StrPath) -> str:
    """Write the hint for a file outside the boundary, in the same words as the C library."""
    real = Path(path) if os.name == "nt" and _server_of(path) else Path(path).resolve()
    return f'if you trust it, pass --allow "{display_path(real.parent)}"'
