"""What the window shows, and what its keys do. It knows nothing of GLFW."""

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

from .._errors import Error, InputError
from .._files import StrPath
from .._image import Image
from .._library import Library
from .._material import Material
from .._renderer import render
from .._report import printable
from .._watcher import Watcher
from .look import Look

HELP = """Drag to orbit, and scroll to zoom. Drop a file or folder to open it.
V view    S shape    E environment    N next material    (Shift goes back)
R reset    Space run the clock    P screenshot    H help    Q quit"""

_PAPER, _INK, _ALARM = (36, 37, 41), (214, 216, 222), (255, 140, 130)
_TEXT_SIZE, _MOST_LINES, _SECONDS_BETWEEN_TRIES = 14, 14, 0.5


class Viewer:
    """`is_stale` says that `picture` would give something new."""

    def __init__(
        self,
        source: StrPath,
        look: Look,
        watcher: Watcher,
        *,
        root: StrPath | None = None,
        include_paths: tuple[StrPath, ...] = (),
    ) -> None:
        self.look, self.is_stale = look, True
        self._root, self._include_paths, self._watcher = root, include_paths, watcher
        self._material: Material | None = None
        self._last_good: Image | None = None
        self._problem, self._notice = "", HELP
        self._clock_start: float | None = None
        self._open(source)

    def _open(self, source: StrPath) -> None:
        self._library = Library(
            source, root=self._root, include_paths=self._include_paths, missing_texture="magenta"
        )
        self._keys, self._index = list(self._library), 0
        self._load()

    def _load(self) -> None:
        self._tried = time.monotonic()
        try:
            self._material, problem = self._library._load(self._keys[self._index]), ""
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
        """`step` is -1 with Shift, and otherwise 1."""
        actions: dict[str, Callable[[], None]] = {
            "v": lambda: self.look.cycle("view", step),
            "s": lambda: self.look.cycle("shape", step),
            "e": lambda: self.look.cycle("environment", step),
            "n": lambda: self._next(step),
            "r": self.look.go_home,
            " ": self._toggle_clock,
            "p": self._screenshot,
            "h": lambda: setattr(self, "_notice", HELP),
        }
        if key in actions:
            self._attempt(actions[key])

    def move(self, across: float = 0, down: float = 0, closer: float = 0) -> None:
        self._attempt(lambda: self.look.move(across, down, closer))

    def follow_files(self) -> None:
        news = self._watcher.poll()
        if self._material and (news.changed or news.errors):
            self._problem, self.is_stale = "\n".join(map(str, news.errors)), True
        if not self._material and time.monotonic() - self._tried > _SECONDS_BETWEEN_TRIES:
            self._load()

    @property
    def title(self) -> str:
        place = f" ({self._index + 1} of {len(self._keys)})" * (len(self._keys) > 1)
        return (
            f"{printable(self._keys[self._index])}{place} - {', '.join(self.look.chosen.values())} - horsemat"
        )

    def _draw(self, material: Material, size: tuple[int, int]) -> None:
        options: dict[str, Any] = {**self.look.options(), "size": size}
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

    def picture(self, size: tuple[int, int]) -> PIL.Image.Image:
        self.is_stale = False
        if self._material:
            self._draw(self._material, size)
        page = PIL.Image.new("RGB", size, _PAPER)
        if good := self._last_good:
            tile = good._to_pillow()
            page.paste(tile, ((size[0] - tile.width) // 2, (size[1] - tile.height) // 2), tile)
        _write(page, self._problem, _ALARM, at_top=True)
        _write(page, self._notice, _INK, at_top=False)
        return page


def _write(page: PIL.Image.Image, text: str, ink: tuple[int, int, int], *, at_top: bool) -> None:
    text = re.sub(r"(?m)^[ \d]+\|.*\n?", "", text)  # a quoted line and its caret need a font of one width
    across, pitch = max(page.width * 2 // _TEXT_SIZE - 4, 8), _TEXT_SIZE + 6
    lines = [part for line in text.splitlines() for part in textwrap.wrap(printable(line), across)][
        :_MOST_LINES
    ]
    pen, font = PIL.ImageDraw.Draw(page, "RGBA"), PIL.ImageFont.load_default(_TEXT_SIZE)
    for row, line in enumerate(lines):
        top = pitch * row if at_top else page.height - pitch * (len(lines) - row)
        pen.rectangle((0, top, page.width, top + pitch - 1), (0, 0, 0, 190))
        pen.text((8, top + 2), line, ink, font)
