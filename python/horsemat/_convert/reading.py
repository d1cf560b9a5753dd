"""What the reader of one source works with: its diagnostics, and finding the pictures that it names."""

from __future__ import annotations

import contextlib
import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

from .._codes import diagnostic
from .._errors import InputError
from .._files import absolute, is_inside, shown
from .._report import Diagnostic
from .picture import Picture
from .surface import Surface

Place: TypeAlias = dict[str, Any]
Note: TypeAlias = Callable[..., None]
"""Takes a code, a message and maybe a hint."""

LARGEST_TEXT, LARGEST_BINARY = 256 << 20, 2048 << 20

_TILE = re.compile(r"<UDIM>|%\(UDIM\)d|<UVTILE>", re.IGNORECASE)
# Where a texture is sought when its path leads nowhere, as an artist's absolute path does on another machine.
_USUAL_FOLDERS = (".", "textures", "tex", "maps", "images", "../textures", "../materials/textures", "..")


@dataclass(frozen=True)
class Pending:
    """A material that a source holds. It is built apart from the others, so that it fails alone."""

    name: str
    build: Callable[[], Surface]
    place: Place = field(default_factory=dict)


class Tiled(Exception):
    """A material names UDIM tiles, and is to be built again for each of them."""

    def __init__(self, tiles: list[int]) -> None:
        self.tiles = tiles


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _folded(name: str) -> str:
    return _composed(name).casefold()


def _tile_name(found: re.Match[str], tile: int) -> str:
    row, column = divmod(tile - 1001, 10)
    return f"u{column + 1}_v{row + 1}" if found[0].upper() == "<UVTILE>" else str(tile)


class Reading:
    def __init__(self, path: Path, archive: Path | None = None) -> None:
        """A source in an unpacked `archive` sees no file outside it, and holds on to none inside."""
        self.path, self._archive = path, archive
        self.diagnostics: list[Diagnostic] = []
        self.used: set[str] = set()
        """The absolute paths of the files that it refers to."""
        self.material: Pending | None = None
        self.tile: int | None = None
        self.locate: Callable[[str], Place] | None = None
        """Finds the line of a JSON Pointer."""
        self._pictures: dict[Any, Picture] = {}
        self._listings: dict[Path, dict[str, list[str]]] = {}

    @contextlib.contextmanager
    def inside(self, path: Path) -> Iterator[None]:
        """While a file is read that the source refers to."""
        outer, self.path = self.path, path
        try:
            yield
        finally:
            self.path = outer

    def _diagnostic(self, code: str, message: str, hint: str | None, place: Place) -> Diagnostic:
        if self.material:
            message, place = f'"{self.material.name}": {message}', place or self.material.place
        if self.locate and place.keys() == {"pointer"}:
            place = self.locate(place["pointer"])
        return diagnostic(code, shown(self.path), message, hint, **place)

    def note(self, code: str, message: str, hint: str | None = None, **place: Any) -> None:
        self.diagnostics.append(self._diagnostic(code, message, hint, place))

    def error(
        self, message: str, hint: str | None = None, code: str = "invalid-source", **place: Any
    ) -> InputError:
        found = self._diagnostic(code, message, hint, place)
        return InputError(str(found), [found])

    def contents(self, path: Path | None = None, most: int = LARGEST_TEXT, first: int | None = None) -> bytes:
        path = path or self.path
        try:
            if not path.is_file():
                raise self.error(f'"{path.name}" is not a regular file', code="unreadable-file")
            if path.stat().st_size > most:
                raise self.error(f'"{path.name}" is past the limit of {most >> 20} MB', code="limit-exceeded")
            with path.open("rb") as file:
                data = file.read(first)
        except OSError as error:
            raise self.error(f'cannot read "{path.name}": {error.strerror}', code="unreadable-file") from None
        if data.startswith(b"version https://git-lfs"):
            raise self.error(f'"{path.name}" is a Git LFS pointer', "run `git lfs pull`", "lfs-pointer")
        return data

    def text(self, data: bytes | memoryview | None = None) -> str:
        text = str(self.contents() if data is None else data, "utf-8-sig", "surrogateescape")
        if "\0" in text[:64].rstrip("\0"):
            raise self.error("this is UTF-16 or not text at all", "save it as UTF-8", "invalid-encoding")
        return text

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            self._listings[folder] = {}
            with contextlib.suppress(OSError, ValueError):
                for name in sorted(os.listdir(folder)):  # noqa: PTH208 (names are wanted)
                    self._listings[folder].setdefault(_folded(name), []).append(name)
        return self._listings[folder]

    def _spelt_otherwise(self, folder: Path, written: str) -> Path | None:
        """The one file whose path differs at most in letter case, or in how its accents are composed."""
        for step in PurePosixPath(written).parts:
            names = self._listing(folder).get(_folded(step), [])
            is_exact = step in ("/", "..", *names)
            if not is_exact and len(names) != 1:
                return None
            folder /= step if is_exact else names[0]
        return folder if os.path.isfile(folder) else None  # noqa: PTH113 (never raises)

    def _search(self, folder: Path, written: str) -> Path | None:
        name = PurePosixPath(written).name
        tries = (written, *(f"{each}/{name}" for each in _USUAL_FOLDERS))
        found = filter(None, (self._spelt_otherwise(folder, each) for each in tries))
        return next((each for each in found if not self._archive or is_inside(each, self._archive)), None)

    def find(self, written: str, folder: Path | None = None, **place: Any) -> Path | None:
        """The file that a source means by a path. A URL is never fetched."""
        path, folder = written.replace("\\", "/"), folder or self.path.parent
        found = None if re.match(r"\w\w+://", path) else self._search(folder, path)
        if found and _composed(absolute(found)) != _composed(absolute(folder / path)):
            self.note(
                "path-guessed", f'"{written}" is taken to be "{os.path.relpath(found, folder)}"', **place
            )
        if found:
            self.used.add(absolute(found))
        return found

    def picture(self, written: str, folder: Path | None = None, **place: Any) -> Picture:
        folder = folder or self.path.parent
        written = self.one_tile(written, lambda each: self._search(folder, each.replace("\\", "/")))
        path = self.find(written, folder, **place)
        if path:
            return self.picture_at(path, **place)
        name = re.split(r"[/\\]", written)[-1]
        is_garbled = re.search("[\udc80-\udcff]", written)
        hint = (
            "save this file as UTF-8"
            if is_garbled
            else "the material keeps its reference; supply it, and convert again with --force"
        )
        self.note("missing-texture", f'cannot find the texture "{written}"', hint, **place)
        return self._pictures.setdefault((folder, written), Picture(name, expected=folder / written))

    def picture_at(self, path: Path, **place: Any) -> Picture:
        self.used.add(absolute(path))
        if self._archive:
            return self.embedded(
                absolute(path), path.name, lambda: self.contents(path, LARGEST_BINARY), **place
            )
        fresh = Picture(path.name, path=Path(absolute(path)))
        return self._checked(self._pictures.setdefault(fresh.path, fresh), place)

    def embedded(self, key: Any, name: str, data: Callable[[], bytes | memoryview], **place: Any) -> Picture:
        if key not in self._pictures:
            self._pictures[key] = Picture(name, data=data())
        return self._checked(self._pictures[key], place)

    def _checked(self, picture: Picture, place: Place) -> Picture:
        """What is no image is never copied: it counts as absent."""
        if picture.suffix == ".lfs":
            self.note("lfs-pointer", f'"{picture.name}" is a Git LFS pointer', "run `git lfs pull`", **place)
        elif picture.suffix is None:
            self.note(
                "unreadable-image", f'"{picture.name}" is no kind of image that horsemat reads', **place
            )
        elif picture.damage:
            self.note("unreadable-image", picture.damage, **place)
        else:
            if picture.suffix == ".tif" and picture.loses_depth:
                self.note(
                    "approximated", f'"{picture.name}" is read at 8 bits, not 16', "save it as PNG", **place
                )
            return picture
        return self._pictures.setdefault(picture, Picture(picture.name, expected=picture.path))

    def one_tile(self, written: str, exists: Callable[[str], object]) -> str:
        """A path with the present UDIM tile filled in, if it has a place for one."""

        def spelt(tile: int) -> str:
            return _TILE.sub(lambda found: _tile_name(found, tile), written)

        if self.tile is None and _TILE.search(written):
            raise Tiled([tile for tile in range(1001, 1201) if exists(spelt(tile))] or [1001])
        return spelt(self.tile or 0)
