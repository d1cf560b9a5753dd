"""The context that a format's reader is given. It collects diagnostics, and opens the files that a source names."""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError, input_error
from horsemat._base.files import StrPath, absolute, display_path, relative_path, tidy_path
from horsemat._base.image_files import LFS_SIGNATURE
from horsemat._base.location import Lines, Location, Place
from horsemat._model.boundary import Boundary, outside_advice
from horsemat._report.catalog import diagnostic_at
from horsemat._report.codes import Code

from .file_search import Searches, is_as_written, search
from .options import ConvertOptions
from .source_image import SourceImage
from .source_text import (
    ENCODING_ADVICE,
    declared_encoding,
    describe_undecoded,
    first_undecoded,
    without_declared_encoding,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .surface import Surface


MAX_TEXT_SIZE = 256 << 20
MAX_BINARY_SIZE = 2048 << 20

_TILE = re.compile(r"<UDIM>|%\(UDIM\)d|<UVTILE>", re.IGNORECASE)
_TILES = range(1001, 1201)
_NO_TILE = 0  # recorded for a UDIM path that matches no file


@dataclass(frozen=True)
class PendingMaterial:
    """A material that has been listed but not built. Each is built separately, so that a failure affects only it."""

    name: str
    build: Callable[[], Surface]
    place: Place = field(default_factory=Place)
    is_checked: bool = False
    """Whether the C library has already validated its values, as it has for a native material."""


@dataclass(frozen=True)
class UnpackedArchive:
    """A zip file, and the temporary folder that it was unpacked into."""

    path: Path
    folder: Path

    @functools.cached_property
    def boundary(self) -> Boundary:
        return Boundary([os.path.realpath(self.folder)])

    def relabel(self, found: Diagnostic) -> Diagnostic:
        """Rewrite a diagnostic's paths to name the archive, and not the temporary folder."""
        return replace(found, file=self.label(found.file), message=self._without_folder(found.message))

    def _without_folder(self, text: str) -> str:
        return text.replace(f"{self.folder}{os.sep}", "").replace(f"{self.folder.as_posix()}/", "")

    def label(self, file: StrPath) -> str:
        return display_path(absolute(file).replace(str(self.folder), str(self.path)))


class SourceError(Exception):
    """A fault in the material being read, raised by code that has no ImportContext."""


class HasUdimTiles(Exception):
    """Raised when a material has UDIM textures, so that the importer builds it again for each tile."""

    def __init__(self, tiles: list[int]) -> None:
        self.tiles = tiles


def _with_tile(written: str, tile: int) -> str:
    row, column = divmod(tile - 1001, 10)
    uv_tile = f"u{column + 1}_v{row + 1}"
    return _TILE.sub(lambda found: uv_tile if found[0].upper() == "<UVTILE>" else str(tile), written)


class ImportContext:
    """The state of reading one source."""

    def __init__(
        self,
        path: Path,
        options: ConvertOptions | None = None,
        boundary: Boundary | None = None,
        archive: UnpackedArchive | None = None,
        encoding: str | None = None,
    ) -> None:
        """A source in an `archive` may read only that archive's files, and its images are held in memory."""
        self.path = path
        self.options = options or ConvertOptions()
        self.boundary = archive.boundary if archive else boundary
        self.source_folder: Path | None = None
        """The folder or archive that the source was found in. None if the user named the file directly."""
        self.encoding = encoding
        """The encoding that the user chose for text that declares none. None means UTF-8."""
        self.variant: str | None = None
        """The material variant to read a model in."""
        self.has_variant = False
        """Whether the reader has found that variant."""
        self._archive = archive
        self.diagnostics: list[Diagnostic] = []
        self.used: set[str] = set()
        """The absolute paths of the files that the source refers to."""
        self.searches: Searches = {}
        """The result of searching for each path that did not name a file exactly."""
        self.material: PendingMaterial | None = None
        self.expects_materials = True
        """Whether to report a source that holds no material. Most of an engine's scenes hold none."""
        self.tile: int | None = None
        self._gathered_tiles: set[int] | None = None
        self.locate: Callable[[str], Place] | None = None
        """Finds the line of a JSON Pointer."""
        self.image_places: dict[SourceImage, Place] = {}
        """Where the material that is being read names each of its images."""
        self._images: dict[Any, SourceImage] = {}

    @contextlib.contextmanager
    def inside(self, path: Path) -> Iterator[None]:
        """Make another file the current one for the duration, so that diagnostics name it."""
        outer, self.path = self.path, path
        try:
            yield
        finally:
            self.path = outer

    @contextlib.contextmanager
    def captured(self) -> Iterator[list[Diagnostic]]:
        """Collect the diagnostics of a `with` block in a separate list."""
        outer, self.diagnostics = self.diagnostics, []
        try:
            yield self.diagnostics
        finally:
            self.diagnostics = outer

    def label(self, path: Path) -> str:
        """Return a file's path as messages show it."""
        return self._archive.label(path) if self._archive else display_path(path)

    def location(self, place: Place) -> Location:
        """Return the location of a place in the current file. An empty place means the current material's."""
        if self.material and not place:
            place = self.material.place
        if self.locate and place.keys() == {"pointer"}:
            place = self.locate(place["pointer"])
        return Location(self.label(self.path), place)

    def _diagnostic(self, code: Code, message: str, hint: str | None, place: Place) -> Diagnostic:
        if self.material:
            message = f'"{self.material.name}": {message}'
        found = diagnostic_at(code, self.location(place), message, hint)
        return self._archive.relabel(replace(found, file=str(self.path))) if self._archive else found

    def note(self, code: Code, message: str, hint: str | None = None, **place: Unpack[Place]) -> None:
        """Report something that does not stop the import. The place defaults to the current material's."""
        self.diagnostics.append(self._diagnostic(code, message, hint, place))

    def error(
        self, message: str, hint: str | None = None, code: Code = "invalid-source", **place: Unpack[Place]
    ) -> InputError:
        """Return the exception for a fault that stops the material, or the whole source."""
        return input_error([self._diagnostic(code, message, hint, place)])

    def contents(
        self, path: Path | None = None, limit: int = MAX_TEXT_SIZE, first: int | None = None
    ) -> bytes:
        """Read a whole file, or only its `first` bytes. The file defaults to the current one."""
        path = path or self.path
        try:
            if not path.is_file():
                raise self.error(f'"{path.name}" is not a regular file', code="unreadable-file")
            if path.stat().st_size > limit:
                raise self.error(
                    f'"{path.name}" is past the limit of {limit >> 20} MB', code="limit-exceeded"
                )
            with path.open("rb") as file:
                data = file.read(first)
        except OSError as error:
            raise self.error(f'cannot read "{path.name}": {error.strerror}', code="unreadable-file") from None
        if data.startswith(LFS_SIGNATURE):
            raise self.error(f'"{path.name}" is a Git LFS pointer', "run `git lfs pull`", "lfs-pointer")
        return data

    def _decode(self, data: bytes | memoryview, encoding: str | None, advice: str, utf16_advice: str) -> str:
        encoding = declared_encoding(data) or encoding or "utf-8"
        try:
            text = str(data, encoding, "surrogateescape").removeprefix("\ufeff")
        except (UnicodeError, LookupError):
            raise self.error(
                f"cannot read this file as {encoding.upper()}", advice, "invalid-encoding"
            ) from None
        if "\0" in text[:64].rstrip("\0"):
            raise self.error("this is UTF-16 or not text at all", utf16_advice, "invalid-encoding")
        return text

    def text(self, data: bytes | memoryview | None = None) -> str:
        """Decode the source, or `data`, in a format whose text is UTF-8 unless it declares otherwise."""
        data, advice = self.contents() if data is None else data, "save it as UTF-8"
        text = self._decode(data, None, advice, advice)
        if (offset := first_undecoded(text)) is not None:
            message = f"this file {describe_undecoded(text[offset], declared_encoding(data))}"
            raise self.error(message, advice, "invalid-encoding", line=Lines(text).place(offset)["line"])
        return without_declared_encoding(text)

    def undeclared_text(self, data: bytes) -> str:
        """Decode text in a format that specifies no encoding. The caller must check it for UNDECODED bytes."""
        return self._decode(
            data, self.encoding, ENCODING_ADVICE, "pass --encoding utf-16, or save it as UTF-8"
        )

    def search(self, written: str, folder: Path | None = None) -> Path | None:
        """Search for the file that a path refers to, without marking it as used or reporting anything."""
        return self._search(folder or self.path.parent, written)

    def _search(self, folder: Path, written: str) -> Path | None:
        """Search for a file, and record the result if the path did not name it exactly."""
        found = search(folder, written, self.boundary)
        if found and self._archive and not self.may_read(found):
            # An archive is self-contained, so this path is from its author's machine. Search by name alone.
            found = search(folder, f"absent/{found.name}", self.boundary)
            return found if found and self.may_read(found) else None
        if not found or not is_as_written(found, folder, written):
            self.searches[tidy_path(folder), written] = tidy_path(found) if found else None
        return found

    def await_file(self, path: str) -> None:
        """Record that an optional file is absent, so that the source is read again if the file appears."""
        self.search(relative_path(path, self.path.parent))

    def may_read(self, path: StrPath) -> bool:
        return not self.boundary or self.boundary.allows(path)

    def is_foreign(self, path: StrPath) -> bool:
        """Tell whether a path is on a network server that must not be contacted."""
        return bool(self.boundary and self.boundary.is_foreign(path))

    def refusal(self, path: StrPath, written: str, **place: Unpack[Place]) -> InputError:
        """Return the exception for a file that is outside the boundary."""
        hint = "unpack the archive, and pass the folder" if self._archive else outside_advice(path)
        return self.error(f'"{written}" leads outside the sources', hint, "outside-sources", **place)

    def _accept(self, found: Path, folder: Path, written: str, place: Place) -> None:
        if not is_as_written(found, folder, written):
            self.note("path-guessed", f'"{written}" is taken to be "{relative_path(found, folder)}"', **place)
        self.used.add(tidy_path(found))

    def tiles_of(self, written: str, exists: Callable[[str], object]) -> list[str]:
        """Expand a UDIM path into its tiles' paths. A path with no UDIM token gives only itself."""
        try:
            return [self.fill_in_tile(written, exists)]
        except HasUdimTiles as udim:
            return [_with_tile(written, tile) for tile in udim.tiles]

    def find(self, written: str, folder: Path | None = None, **place: Unpack[Place]) -> Path | None:
        """Find the file that a path refers to, and mark it as used. Raise if it is outside the boundary."""
        folder = folder or self.path.parent
        found = self._search(folder, written)
        if found and not self.may_read(found):
            raise self.refusal(found, written, **place)
        if found:
            self._accept(found, folder, written, place)
        return found

    def image(self, written: str, folder: Path | None = None, **place: Unpack[Place]) -> SourceImage:
        """Open the image that a path refers to. A missing image is reported, and a placeholder is returned."""
        folder = folder or self.path.parent
        written = self.fill_in_tile(written, lambda each: self._search(folder, each))
        path = self._search(folder, written)
        if path and self.may_read(path):
            self._accept(path, folder, written, place)
            return self.image_at(path, **place)
        name = re.split(r"[/\\]", written)[-1]
        if path:
            self.diagnostics += self.refusal(path, written, **place).diagnostics
            return self._images.setdefault((folder, written), SourceImage(name))
        hint = "the material keeps its reference; supply the file, and convert again"
        self.note("missing-texture", f'cannot find the texture "{written}"', hint, **place)
        expected = None if self._archive else folder / written
        return self._images.setdefault((folder, written), SourceImage(name, expected=expected))

    def image_at(self, path: Path, **place: Unpack[Place]) -> SourceImage:
        """Open an image whose path is known."""
        key = Path(tidy_path(path))
        self.used.add(str(key))
        if key not in self._images:
            if self._archive:
                self._images[key] = SourceImage(path.name, data=self.contents(path, MAX_BINARY_SIZE))
            else:
                self._images[key] = SourceImage(path.name, path=key)
            self._images[key].label = self.label(key)
        return self._check_image(self._images[key], place)

    def embedded(
        self, key: Any, name: str, data: Callable[[], bytes | memoryview], **place: Unpack[Place]
    ) -> SourceImage:
        """Open an image that is embedded in the source. `data` is called only the first time for each `key`."""
        if key not in self._images:
            self._images[key] = SourceImage(name, data=data())
        return self._check_image(self._images[key], place)

    def _check_image(self, image: SourceImage, place: Place) -> SourceImage:
        """Return the image, or a placeholder if it is not a valid image, so that such a file is never copied."""
        self.image_places[image] = place
        if image.is_lfs_pointer:
            self.note("lfs-pointer", f'"{image.name}" is a Git LFS pointer', "run `git lfs pull`", **place)
        elif image.suffix is None:
            self.note(
                "unreadable-image", f'"{image.name}" is not in an image format that horsemat reads', **place
            )
        elif image.damage:
            self.note("unreadable-image", image.damage, **place)
        else:
            return image
        return self._images.setdefault(image, SourceImage(image.name, expected=image.path))

    @contextlib.contextmanager
    def gathering_tiles(self) -> Iterator[None]:
        """Defer HasUdimTiles to the end of a material, so that the exception lists the tiles of all its maps."""
        tiles = self._gathered_tiles = set()
        try:
            yield
        finally:
            self._gathered_tiles = None
        if tiles:
            raise HasUdimTiles(sorted(tiles - {_NO_TILE}) or [_TILES[0]])

    def fill_in_tile(self, written: str, exists: Callable[[str], object]) -> str:
        """Replace a path's UDIM token with the current tile. Raise HasUdimTiles if there is no current tile yet."""
        if self.tile is not None or not _TILE.search(written):
            return _with_tile(written, self.tile or 0)
        tiles = [tile for tile in _TILES if exists(_with_tile(written, tile))]
        if self._gathered_tiles is None:
            raise HasUdimTiles(tiles or [_TILES[0]])
        self._gathered_tiles.update(tiles or [_NO_TILE])
        return _with_tile(written, (tiles or _TILES)[0])

    def lacks_tile(self, written: str, exists: Callable[[str], object]) -> bool:
        """Tell whether a map has UDIM tiles, but not the current tile."""
        if self.tile is None or not _TILE.search(written) or exists(_with_tile(written, self.tile)):
            return False
        return any(exists(_with_tile(written, tile)) for tile in _TILES)

    def sparse_image(
        self, written: str, folder: Path | None = None, **place: Unpack[Place]
    ) -> SourceImage | None:
        """Find an image as `image` does, but return None if only the current UDIM tile is absent."""
        if self.lacks_tile(written, lambda each: self._search(folder or self.path.parent, each)):
            return None
        return self.image(written, folder, **place)
