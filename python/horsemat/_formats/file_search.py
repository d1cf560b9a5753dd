"""Resolving the paths in other programs' documents, which are often broken by being moved between machines."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PurePath, PurePosixPath
from typing import TypeAlias

from horsemat._base.files import Stamp, absolute, names_in, settled_stamp, tidy_path
from horsemat._model.boundary import Boundary

Searches: TypeAlias = dict[tuple[str, str], str | None]
"""The results of searches, keyed by the starting folder and the path as written."""

TEXTURE_FOLDERS = ("textures", "tex", "maps", "images")
"""The usual names of a folder of textures."""

# Where to search when a path names no file, as with an absolute path from an artist's machine. The keys are tried in
# order. Each key is joined with the path's tails, and then each of its values is joined with the bare file name.
_NEARBY = {
    ".": (".", *TEXTURE_FOLDERS),
    "..": ("../textures", "../materials/textures", ".."),
    "../..": (),
    "../../..": (),
}
_MAX_ANCESTORS = 8  # how many parent folders are tried as a project's root
_MAX_TAIL_PARTS = 8
_MAX_TAIL_FOLDERS_BELOW = 2  # the folders in a tail that is searched for in subfolders
_MAX_SUBFOLDERS = 32  # a folder with more probably holds many unrelated downloads


def is_url(path: str) -> bool:
    return bool(re.match(r"\w\w+://", path))


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def fold_case(name: str) -> str:
    """Normalise a name's letter case and accents, as a case-insensitive file system does."""
    return _composed(name).casefold()


def _names_by_folded(folder: str) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name in names_in(folder):
        names.setdefault(fold_case(name), []).append(name)
    return names


@functools.lru_cache(maxsize=64)
def _cached_names_by_folded(folder: str, _stamp: Stamp) -> dict[str, list[str]]:
    return _names_by_folded(folder)


def names_like(folder: Path, name: str) -> list[str]:
    """List the names in a folder that equal `name`, ignoring letter case and Unicode normalisation.

    Thousands of documents may share a folder, so it is listed again only when it has changed.
    """
    stamp = settled_stamp(folder)
    names = _cached_names_by_folded(tidy_path(folder), stamp) if stamp else _names_by_folded(str(folder))
    return names.get(fold_case(name), [])


def _find_ignoring_case(folder: Path, written: str) -> Path | None:
    path = PurePath(written)
    for step in path.parts:
        names = [step] if step in (path.anchor, "..") else names_like(folder, step)
        if not names and "~" in step:  # Windows does not list a short name, such as "PROGRA~1"
            names = [step]
        if step not in names and len(names) != 1:
            return None
        folder /= step if step in names else names[0]
    return folder if os.path.isfile(folder) else None  # noqa: PTH113 (never raises)


def _tails(path: str) -> list[str]:
    """List a path's tails, longest first. A tail is the file name with one or more of the folders before it."""
    steps = PurePosixPath(path).parts[-_MAX_TAIL_PARTS:]
    tails = (steps[start:] for start in range(len(steps) - 1))
    return ["/".join(tail) for tail in tails if ".." not in tail and not PurePath(tail[0]).anchor]


@functools.lru_cache(maxsize=64)
def _cached_subfolders(folder: str, _stamp: Stamp | object) -> list[str]:
    with contextlib.suppress(OSError, ValueError), os.scandir(folder) as entries:
        return sorted(each.name for each in entries if each.is_dir(follow_symlinks=False))
    return []


def _find_below(folder: Path, tail: str) -> Path | None:
    """Find a tail under a folder's subfolders. Return None unless exactly one subfolder has it."""
    names = _cached_subfolders(tidy_path(folder), settled_stamp(folder) or object())
    if len(names) > _MAX_SUBFOLDERS:
        return None
    found = [path for name in names if (path := _find_ignoring_case(folder / name, tail))]
    return found[0] if len(found) == 1 else None


def _guesses(folder: Path, path: str, boundary: Boundary | None, *, by_name: bool) -> Iterator[Path | None]:
    name, tails = PurePosixPath(path).name, _tails(path)
    for base, nearby in _NEARBY.items():
        if tails and (nearby or not boundary or boundary.allows(folder / base)):
            start = Path(tidy_path(folder / base))
            yield from (_find_ignoring_case(start, tail) for tail in tails)
        if by_name:
            yield from (_find_ignoring_case(folder, f"{each}/{name}") for each in nearby)
    if path in tails:  # it may start at the root of a project, as one on MaterialX's search path does
        roots = Path(tidy_path(folder)).parents[len(_NEARBY) - 1 : _MAX_ANCESTORS]
        yield from (
            _find_ignoring_case(each, path) for each in roots if not boundary or boundary.allows(each)
        )
    yield from (_find_below(folder, tail) for tail in tails[-_MAX_TAIL_FOLDERS_BELOW:])


def search(folder: Path, written: str, boundary: Boundary | None) -> Path | None:
    """Find a file as it is written, in another letter case, or else nearby by its path's tail or its name.

    A URL is never fetched. A match inside the boundary is preferred to one outside, even to an absolute path that
    exists. The result may still be outside the boundary, so the caller must check it.
    """
    path = written.replace("\\", "/")
    if is_url(path):
        return None
    found = None if boundary and boundary.is_foreign(path) else _find_ignoring_case(folder, path)
    if found and (not boundary or not PurePath(path).anchor or boundary.allows(found)):
        return found
    for guess in filter(None, _guesses(folder, path, boundary, by_name=not found)):
        if not boundary or boundary.allows(guess):
            return guess
        found = found or guess
    return Path(path) if not found and boundary and boundary.is_foreign(path) else found


def is_as_written(found: Path, folder: Path, written: str) -> bool:
    """Tell whether a found file is exactly the one that the written path names."""
    return _composed(absolute(found)) == _composed(absolute(folder / written.replace("\\", "/")))
