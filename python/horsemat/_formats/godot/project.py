"""Resolving a res:// path, a relative path or a UID to a file."""

from __future__ import annotations

import contextlib
import functools
import os
import re
from pathlib import Path
from typing import NamedTuple

from horsemat._base.errors import InputError
from horsemat._base.files import Stamp, folders_above, settled_stamp, tidy_path
from horsemat._formats.import_context import ImportContext

from .project_file import IMPORT_SUFFIX, PROJECT_FILE

_UID = re.compile(rb'(?m)^uid\s*=\s*"(uid://\w+)"')
_HEAD_SIZE = 4096  # bytes of a .import file, whose UID is among its first lines
_MAX_FOLDERS = 100_000


class ProjectPath(NamedTuple):
    """A path as written but without "res://", and the folder that it is relative to."""

    written: str
    folder: Path


class _Listing(NamedTuple):
    """One folder of a project."""

    stamp: Stamp
    by_uid: dict[str, Path]
    subfolders: list[Path]


# Thousands of resources may share a project, so a folder is read again only when it has changed.
_listings: dict[Path, _Listing] = {}


class Project:
    """The Godot project that contains the file being read."""

    def __init__(self, context: ImportContext) -> None:
        self._context = context
        self._folder = Path(tidy_path(context.path.parent))

    @functools.cached_property
    def _root(self) -> Path | None:
        candidates = (Path(each, PROJECT_FILE) for each in folders_above(tidy_path(self._context.path)))
        found = next((each for each in candidates if os.path.isfile(each)), None)  # noqa: PTH113 (never raises)
        return found.parent if found and self._context.may_read(found) else None

    def _uid_of(self, settings: Path) -> str | None:
        with contextlib.suppress(InputError):
            if self._context.may_read(settings):
                found = _UID.search(self._context.contents(settings, first=_HEAD_SIZE))
                return found[1].decode() if found else None
        return None

    def _listing_of(self, folder: Path) -> _Listing:
        stamp = settled_stamp(folder)
        if stamp and folder in _listings and _listings[folder].stamp == stamp:
            return _listings[folder]
        listing = _Listing(stamp, {}, [])
        entries = []
        with contextlib.suppress(OSError), os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda each: each.name)
        names = {each.name for each in entries}
        for entry in () if ".gdignore" in names else entries:
            image = entry.name.removesuffix(IMPORT_SUFFIX)
            if entry.name.startswith(".") or entry.is_symlink():
                continue
            if entry.is_dir():
                listing.subfolders.append(Path(entry.path))
            elif image != entry.name and image in names and (uid := self._uid_of(Path(entry.path))):
                listing.by_uid.setdefault(uid, folder / image)
        if len(_listings) >= _MAX_FOLDERS:
            _listings.clear()
        _listings[folder] = listing
        return listing

    @functools.cached_property
    def _by_uid(self) -> dict[str, Path]:
        found: dict[str, Path] = {}
        folders = [self._root or self._folder]
        for folder in folders:
            listing = self._listing_of(folder)
            found |= listing.by_uid
            folders += listing.subfolders[: _MAX_FOLDERS - len(folders)]
        return found

    def locate(self, path: str, uid: str) -> ProjectPath:
        """Resolve a resource's path and UID. The UID wins if they disagree, as when the file has been moved.

        With no project, as in an asset pack, the context later searches for a res:// path by its tail.
        """
        if path.startswith("uid://"):
            uid = path
        folder = self._root if self._root and path.startswith("res://") else self._folder
        given = ProjectPath(path.removeprefix("res://") or uid, folder)
        settings = folder / (given.written + IMPORT_SUFFIX)
        if not uid or self._uid_of(settings) == uid or uid not in self._by_uid:
            return given
        return ProjectPath(self._by_uid[uid].name, self._by_uid[uid].parent)

    def existing(self, path: ProjectPath) -> Path | None:
        """Return the file that a path names exactly, if it exists and may be read."""
        file = path.folder / path.written
        return file if self._context.may_read(file) and os.path.isfile(file) else None  # noqa: PTH113 (never raises)
