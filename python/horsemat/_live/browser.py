"""A library to search, with an editor under it."""

from __future__ import annotations

import functools
from typing import Any

import ipywidgets as widgets

from .._errors import Error, InputError
from .._files import StrPath
from .._library import Library
from .._page import escaped
from .._renderer import render
from .._report import plural, printable
from .controls import button, close_all
from .editor import Editor
from .look import Look, device_of

_ON_A_PAGE, _TILE, _REMEMBERED = 16, 104, 256


class Browser(widgets.VBox):
    """What `hm.browse` returns. `editor` is the one that is open, or None."""

    def __init__(self, library: Library, environments: list[StrPath], options: dict[str, Any]) -> None:
        Look(environments, options)  # so that a wrong option is raised now
        self._library, self._environments, self._options = library, environments, options
        self._device = device_of(options)
        self._thumbnail = functools.lru_cache(_REMEMBERED)(self._draw)
        self._editors: dict[str, Editor] = {}
        self.editor: Editor | None = None
        self._search, self._count = widgets.Text(placeholder="Search"), widgets.Label()
        self._search.observe(lambda _change: self._turn_to(0), "value")
        self._back = button("Previous", "The page before", lambda: self._turn_to(self._page - 1))
        self._on = button("Next", "The page after", lambda: self._turn_to(self._page + 1))
        self._heading = widgets.HTML()
        self._grid, self._opened = widgets.Box(layout={"flex_flow": "row wrap"}), widgets.VBox()
        super().__init__(
            [
                widgets.HBox([self._search, self._back, self._on, self._count]),
                self._grid,
                self._heading,
                self._opened,
            ]
        )
        self._turn_to(0)

    def _draw(self, key: str) -> bytes:
        try:
            return render(self._library._load(key), size=_TILE, **self._device)._repr_png_()
        except InputError:
            return b""

    def _tile(self, key: str) -> Any:
        square, png = {"width": f"{_TILE}px", "height": f"{_TILE}px"}, self._thumbnail(key)
        picture = (
            widgets.Image(value=png, layout=square) if png else widgets.Label("has errors", layout=square)
        )
        label = button(printable(key.rpartition("/")[2]), printable(key), lambda: self._open(key))
        label.layout.width = square["width"]
        return widgets.VBox([picture, label])

    def _turn_to(self, page: int) -> None:
        words = self._search.value.casefold().split()
        keys = [key for key in self._library if all(word in key.casefold() for word in words)]
        self._page, start, old = page, page * _ON_A_PAGE, self._grid.children
        self._grid.children = [self._tile(key) for key in keys[start : start + _ON_A_PAGE]]
        close_all(*old)
        self._back.disabled, self._on.disabled = not page, start + _ON_A_PAGE >= len(keys)
        self._count.value = plural(len(keys), "material")

    def _open(self, key: str) -> None:
        """Editors are kept, so that looking at another material loses no unsaved change."""
        try:
            if key not in self._editors:
                self._editors[key] = Editor(self._library[key], self._environments, self._options)
            self.editor, words = self._editors[key], f"<b>{escaped(key)}</b>"
        except Error as error:
            self.editor, words = None, f"<pre>{'<br>'.join(map(escaped, str(error).splitlines()))}</pre>"
        self._heading.value, self._opened.children = words, [self.editor] if self.editor else []

    def close(self) -> None:
        if hasattr(self, "_page"):
            for editor in self._editors.values():
                editor.close()
            close_all(self)
