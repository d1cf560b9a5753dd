"""A library to search, with an editor under it."""

from __future__ import annotations

import functools
from typing import Any

import ipywidgets as widgets

from horsemat._base.errors import Error, InputError
from horsemat._base.files import StrPath
from horsemat._base.text import escape_html, plural, printable
from horsemat._model.image import encode_image
from horsemat._render.renderer import render
from horsemat._sources.library import Library, peek_material
from horsemat._ui.view_state import ViewState, device_options

from .controls import button, close_all
from .editor import Editor

_PER_PAGE = 16
_TILE = 104
_REMEMBERED = 256  # thumbnails


class Browser(widgets.VBox):
    """The widget that `hm.browse` returns. `editor` is the one that is open, or None."""

    def __init__(self, library: Library, environments: list[StrPath], options: dict[str, Any]) -> None:
        ViewState(environments, options)  # so that a wrong option is raised now
        self._library = library
        self._environments = environments
        self._options = options
        self._device = device_options(options)
        self._thumbnail = functools.lru_cache(_REMEMBERED)(self._draw)
        self._editors: dict[str, Editor] = {}
        self.editor: Editor | None = None
        self._search, self._count = widgets.Text(placeholder="Search"), widgets.Label()
        self._search.observe(lambda _change: self._turn_to(0), "value")
        self._previous = button("Previous", "The page before", lambda: self._turn_to(self._page - 1))
        self._next = button("Next", "The page after", lambda: self._turn_to(self._page + 1))
        self._heading = widgets.HTML()
        self._grid, self._opened = widgets.Box(layout={"flex_flow": "row wrap"}), widgets.VBox()
        super().__init__(
            [
                widgets.HBox([self._search, self._previous, self._next, self._count]),
                self._grid,
                self._heading,
                self._opened,
            ]
        )
        self._turn_to(0)

    def _draw(self, key: str) -> bytes:
        try:
            return encode_image(render(peek_material(self._library, key), size=_TILE, **self._device), ".png")
        except InputError:
            return b""

    def _tile(self, key: str) -> Any:
        square, png = {"width": f"{_TILE}px", "height": f"{_TILE}px"}, self._thumbnail(key)
        image = widgets.Image(value=png, layout=square) if png else widgets.Label("has errors", layout=square)
        label = button(printable(key.rpartition("/")[2]), printable(key), lambda: self._open(key))
        label.layout.width = square["width"]
        return widgets.VBox([image, label])

    def _turn_to(self, page: int) -> None:
        words = self._search.value.casefold().split()
        keys = [key for key in self._library if all(word in key.casefold() for word in words)]
        self._page = page
        start = page * _PER_PAGE
        old = self._grid.children
        self._grid.children = [self._tile(key) for key in keys[start : start + _PER_PAGE]]
        close_all(*old)
        self._previous.disabled, self._next.disabled = not page, start + _PER_PAGE >= len(keys)
        self._count.value = plural(len(keys), "material")

    def _open(self, key: str) -> None:
        """Open a material. Editors are kept, so that looking at another material loses no unsaved change."""
        try:
            if key not in self._editors:
                self._editors[key] = Editor(self._library[key], self._environments, self._options)
            self.editor, words = self._editors[key], f"<b>{escape_html(key)}</b>"
        except Error as error:
            self.editor, words = None, f"<pre>{'<br>'.join(map(escape_html, str(error).splitlines()))}</pre>"
        self._heading.value, self._opened.children = words, [self.editor] if self.editor else []

    def close(self) -> None:
        if hasattr(self, "_page"):
            for editor in self._editors.values():
                editor.close()
            close_all(self)
