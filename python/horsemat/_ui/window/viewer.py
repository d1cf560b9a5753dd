"""The window's contents and key bindings. It does not depend on GLFW."""

from __future__ import annotations

import itertools
import re
import textwrap
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

from horsemat._base.errors import Error, InputError, require_known
from horsemat._base.files import StrPath, as_path
from horsemat._base.text import printable
from horsemat._model.image import Image, to_pillow
from horsemat._model.load_options import LoadOptions
from horsemat._model.material import Material
from horsemat._model.watcher import Watcher
from horsemat._render.renderer import render
from horsemat._sources.discovery import PathSource
from horsemat._sources.library import LibraryIndex
from horsemat._ui.reload_errors import standing_errors
from horsemat._ui.view_state import ViewState

from .watched_document import WatchedDocument, is_document

HELP = """Drag to orbit, and scroll to zoom. Drop a file or folder to open it.
V view    S shape    E environment    N next material    (Shift goes back)
R reset    Space run the clock    P screenshot    H help    Q quit"""

_BACKGROUND = (36, 37, 41)
_TEXT_COLOR = (214, 216, 222)
_ERROR_COLOR = (255, 140, 130)
_WARNING_COLOR = (232, 189, 90)
_TEXT_SIZE = 14
_MAX_LINES = 14
_SECONDS_BETWEEN_TRIES = 0.5


class Viewer:
    """The window's contents. `is_stale` is true when `frame` would return a new image."""

    def __init__(
        self,
        source: StrPath,
        view: ViewState,
        watcher: Watcher,
        *,
        name: str | None = None,
        root: StrPath | None = None,
        encoding: str | None = None,
        include_paths: tuple[StrPath, ...] = (),
        allow: tuple[StrPath, ...] = (),
    ) -> None:
        self.view, self.is_stale = view, True
        self._options = LoadOptions.from_arguments(root, include_paths, "magenta", encoding, allow)
        self._watcher = watcher
        self._material: Material | None = None
        self._last_good: Image | None = None
        self._problem, self._notice = "", HELP
        self._clock_start: float | None = None
        self._next_read = 0.0
        self._open(source, name)

    def _open(self, source: StrPath, name: str | None = None) -> None:
        """Open a library or a MaterialX file.

        A MaterialX file opens even with errors, since the user may be fixing it.
        """
        options = self._options.at(as_path(source))
        self._library: LibraryIndex | None
        self._document: WatchedDocument | None
        if is_document(source):
            document = WatchedDocument(options)
            if name and not document.problem:
                require_known("material", [name], document.names)
            self._library, self._document = None, document
            self._keys, key = document.names or [document.path.stem], name
            if name and name not in self._keys:
                self._keys = [*document.names, name]
        else:
            library = LibraryIndex(PathSource(options))
            self._library, self._document = library, None
            self._keys, key = list(library.by_key), name and library.key_of(name)
        self._index = self._keys.index(key) if key else 0
        self._load()

    def _current_material(self) -> Material:
        key = self._keys[self._index]
        if self._library:
            entry = self._library.require(key)
            if not is_document(entry.file):
                self._document = None
                return entry.load()
            if not self._document or self._document.path != Path(entry.file):
                self._document = WatchedDocument(self._options.at(entry.file))
            key = str(entry.name)
        assert self._document
        return self._document.load(key)

    def _poll_document(self, document: WatchedDocument) -> None:
        before = document.problem
        has_changed = document.has_changed()
        # A document with errors is read again periodically, since the fix may be in a file that is not watched yet,
        # such as a new include.
        is_due = bool(before) and time.monotonic() > self._next_read
        if not has_changed and not is_due:
            return
        started = time.monotonic()
        document.read()
        self._next_read = time.monotonic() + max(_SECONDS_BETWEEN_TRIES, 10 * (time.monotonic() - started))
        if not has_changed and document.problem == before:
            return
        key = self._keys[self._index]
        if not self._library and document.names and (key in document.names or not document.problem):
            self._keys = document.names
            self._index = (
                self._keys.index(key) if key in self._keys else min(self._index, len(self._keys) - 1)
            )
        self._load()

    def _load(self) -> None:
        self._tried = time.monotonic()
        try:
            self._material = self._current_material()
            problem = self._document.problem if self._document else ""
        except InputError as error:
            self._material, problem = None, str(error)
        self.is_stale |= bool(self._material) or problem != self._problem
        self._problem = problem

    def _attempt(self, action: Callable[[], None]) -> None:
        self._notice, self.is_stale = "", True
        try:
            action()
        except Error as error:
            self._notice = str(error)

    def drop(self, path: str) -> None:
        self._attempt(lambda: self._open(path))

    def _next(self, step: int) -> None:
        self._index, self._last_good = (self._index + step) % len(self._keys), None
        self._load()

    def _toggle_clock(self) -> None:
        self._clock_start = None if self._clock_start else time.monotonic()

    def _screenshot(self) -> None:
        stem = self._keys[self._index].rpartition("/")[2]
        path = next(each for n in itertools.count(1) if not (each := Path(f"{stem}-{n}.png")).exists())
        if self._last_good:
            self._last_good.save(path)
            self._notice = f"Saved {path}"

    def press(self, key: str, step: int) -> None:
        """Act on a key. `step` is -1 with Shift, and otherwise 1."""
        actions: dict[str, Callable[[], None]] = {
            "v": lambda: self.view.cycle("view", step),
            "s": lambda: self.view.cycle("shape", step),
            "e": lambda: self.view.cycle("environment", step),
            "n": lambda: self._next(step),
            "r": self.view.go_home,
            " ": self._toggle_clock,
            "p": self._screenshot,
            "h": lambda: setattr(self, "_notice", HELP),
        }
        if key in actions:
            self._attempt(actions[key])

    def move(self, across: float = 0, down: float = 0, closer: float = 0) -> None:
        self._attempt(lambda: self.view.move(across, down, closer))

    def poll_files(self) -> None:
        reloaded = self._watcher.poll()
        if self._material and (reloaded.changed or reloaded.errors):
            standing = self._document.problem if self._document else ""
            self._problem, self.is_stale = standing_errors(reloaded) or standing, True
        if self._document:
            self._poll_document(self._document)
        if not self._material and time.monotonic() - self._tried > _SECONDS_BETWEEN_TRIES:
            self._load()

    @property
    def title(self) -> str:
        place = f" ({self._index + 1} of {len(self._keys)})" if len(self._keys) > 1 else ""
        return (
            f"{printable(self._keys[self._index])}{place} - {', '.join(self.view.chosen.values())} - horsemat"
        )

    def _draw(self, material: Material, size: tuple[int, int]) -> None:
        options: dict[str, Any] = {**self.view.options(), "size": size}
        if self._clock_start:
            options["time"] = time.monotonic() - self._clock_start
        try:
            self._last_good = render(material, **options)
        except InputError as error:
            self._problem = str(error)
        else:
            self.is_stale = bool(
                self._clock_start or (self._last_good.stats and self._last_good.stats.textures_pending)
            )

    def frame(self, size: tuple[int, int]) -> PIL.Image.Image:
        self.is_stale = False
        if self._material:
            self._draw(self._material, size)
        page = PIL.Image.new("RGB", size, _BACKGROUND)
        if good := self._last_good:
            tile = to_pillow(good)
            page.paste(tile, ((size[0] - tile.width) // 2, (size[1] - tile.height) // 2), tile)
        if self._problem:
            _draw_text(page, self._problem, _ERROR_COLOR, at_top=True)
        elif self._document:
            _draw_text(page, self._document.warnings, _WARNING_COLOR, at_top=True)
        _draw_text(page, self._notice, _TEXT_COLOR, at_top=False)
        return page


def _draw_text(page: PIL.Image.Image, text: str, ink: tuple[int, int, int], *, at_top: bool) -> None:
    text = re.sub(r"(?m)^[ \d]+\|.*\n?", "", text)  # drop source excerpts, which need a monospaced font
    across, pitch = max(page.width * 2 // _TEXT_SIZE - 4, 8), _TEXT_SIZE + 6
    lines = [part for line in text.splitlines() for part in textwrap.wrap(printable(line), across)]
    del lines[_MAX_LINES:]
    pen, font = PIL.ImageDraw.Draw(page, "RGBA"), PIL.ImageFont.load_default(_TEXT_SIZE)
    for row, line in enumerate(lines):
        top = pitch * row if at_top else page.height - pitch * (len(lines) - row)
        pen.rectangle((0, top, page.width, top + pitch - 1), (0, 0, 0, 190))
        pen.text((8, top + 2), line, ink, font)
