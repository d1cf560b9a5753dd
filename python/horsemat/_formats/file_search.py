"""Finding the file that a path in another program's document means."""

from __future__ import annotations

import functools
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import TypeAlias

from horsemat._base.files import Stamp, absolute, names_in, settled_stamp, tidy_path
from horsemat._model.boundary import Boundary

Searches: TypeAlias = dict[tuple[str, str], str | None]
"""What was found for some paths, each by its folder and its text."""

TEXTURE_FOLDERS = ("textures", "tex", "maps", "images")
"""The usual names of a folder of textures."""

# Where a file is sought when its path leads nowhere, as an artist's absolute path does on another machine.
_NEARBY = (".", *TEXTURE_FOLDERS, "../textures", "../materials/textures", "..")


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _folded(name: str) -> str:
    return _composed(name).casefold()


def _list(folder: str) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name in names_in(folder):
        names.setdefault(_folded(name), []).append(name)
    return names


@functools.lru_cache(maxsize=64)
def _remembered_list(folder: str, _stamp: Stamp) -> dict[str, list[str]]:
    return _list(folder)


def names_like(folder: Path, name: str) -> list[str]:
    """List a folder's names that differ from this one at most in letter case, or in how accents are composed.

    Thousands of documents may share a folder, so it is listed again only when it has changed.
    """
    stamp = settled_stamp(folder)
    names = _remembered_list(tidy_path(folder), stamp) if stamp else _list(str(folder))
    return names.get(_folded(name), [])


def _find_ignoring_case(folder: Path, written: str) -> Path | None:
    for step in PurePosixPath(written).parts:
        names = [step] if step in ("/", "..") else names_like(folder, step)
        if step not in names and len(names) != 1:
            return None
        folder /= step if step in names else names[0]
    return folder if os.path.isfile(folder) else None  # noqa: PTH113 (never raises)


def _guesses(folder: Path, name: str) -> Iterator[Path]:
    return filter(None, (_find_ignoring_case(folder, f"{each}/{name}") for each in _NEARBY))


def search(folder: Path, written: str, boundary: Boundary | None) -> Path | None:
    """Find a file as it is written, in another letter case, or else by its name nearby. A URL is never fetched.

    A guess inside the boundary wins over one outside. The caller must still judge the result.
    """
    path = written.replace("\\", "/")
    if re.match(r"\w\w+://", path):
        return None
    if found := _find_ignoring_case(folder, path):
        return found
    outside = None
    for guess in _guesses(folder, PurePosixPath(path).name):
        if not boundary or boundary.allows(guess):
            return guess
        outside = outside or guess
    return outside


def is_as_written(found: Path, folder: Path, written: str) -> bool:
    """Tell whether finding a file took no guess."""
    return _composed(absolute(found)) == _composed(absolute(folder / written.replace("\\", "/")))
