"""The library browser: a searchable grid of materials, with an editor below it."""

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
from .session import EditSession

_PER_PAGE = 16
_THUMBNAIL_SIZE = 104
_THUMBNAIL_CACHE_SIZE = 256  # thumbnails


class Browser(widgets.VBox):
    """The widget that `hm.browse` returns.

    Attributes:
        editor: The editor of the material that is open, or None.
    """

    def __init__(self, library: Library, environments: list[StrPath], options: dict[str, Any]) -> None:
        ViewState(environments, options)  # raise now for an invalid option
        self._library = library
        self._environments = environments
        self._options = options
        self._device = device_options(options)
        self._thumbnail = functools.lru_cache(_THUMBNAIL_CACHE_SIZE)(self._draw)
        self._editors: dict[str, Editor] = {}
        self.editor: Editor | None = None
        self._order: dict[str, Any] = {}
        self._keys: list[str] = []
        self._groups: dict[str, int] = {}
        self._search, self._count = widgets.Text(placeholder="Search names and tags"), widgets.Label()
        self._search.observe(lambda _change: self._refresh(), "value")
        self._color = widgets.ColorPicker(
            value="#808080",
            concise=True,
            description="Colour",
            layout={"width": "auto"},
            style={"description_width": "initial"},
        )
        self._color.observe(lambda change: self._sort(f"Nearest to {change.new}", color=change.new), "value")
        self._duplicates = widgets.ToggleButton(description="Near-duplicates")
        self._duplicates.observe(lambda _change: self._refresh(), "value")
        self._clear_sort = button("", "Sort by name again", lambda: self._sort(""))
        self._previous = button(
            "Previous", "Go to the previous page", lambda: self._show_page(self._page - 1)
        )
        self._next = button("Next", "Go to the next page", lambda: self._show_page(self._page + 1))
        self._heading = widgets.HTML()
        self._grid, self._opened = widgets.Box(layout={"flex_flow": "row wrap"}), widgets.VBox()
        tools = [self._search, self._color, self._duplicates, self._clear_sort, self._previous, self._next]
        toolbar = widgets.Box([*tools, self._count], layout={"flex_flow": "row wrap"})
        super().__init__([toolbar, self._grid, self._heading, self._opened])
        self._sort("")

    def _draw(self, key: str) -> bytes:
        try:
            return encode_image(
                render(peek_material(self._library, key), size=_THUMBNAIL_SIZE, **self._device), ".png"
            )
        except InputError:
            return b""

    def _tile(self, key: str) -> Any:
        square = {"width": f"{_THUMBNAIL_SIZE}px", "height": f"{_THUMBNAIL_SIZE}px"}
        png = (
            self._draw(key) if key in self._editors else self._thumbnail(key)
        )  # an editor may have changed it
        image = widgets.Image(value=png, layout=square) if png else widgets.Label("has errors", layout=square)
        label = button(printable(key.rpartition("/")[2]), printable(key), lambda: self._open(key))
        label.layout.width = square["width"]
        similar = button(
            "Similar", "Sort by similarity to this material", lambda: self._sort(f"Like {key}", like=key)
        )
        similar.layout.width = square["width"]
        similar.disabled = not png
        group = [widgets.Label(f"group {self._groups[key]}")] if key in self._groups else []
        return widgets.VBox([image, label, similar, *group])

    def _sort(self, label: str, **order: Any) -> None:
        """Sort by `color` or `like`, which are as in `Library.find`. With neither, sort by key."""
        self._order = order
        self._clear_sort.description = printable(f"\N{MULTIPLICATION SIGN} {label}")
        self._clear_sort.layout.display = None if order else "none"
        self._refresh()

    def _refresh(self) -> None:
        text = self._search.value
        try:
            keys = self._library.find(text, **self._order) if text or self._order else list(self._library)
        except Error as error:
            self._count.value = printable(str(error))
            return
        groups = self._library.duplicates() if self._duplicates.value else []
        self._groups = {key: number for number, group in enumerate(groups, 1) for key in group}
        if self._duplicates.value:
            keys = [key for key in keys if key in self._groups]
            if not self._order:
                keys.sort(key=self._groups.__getitem__)
        self._keys = keys
        self._show_page(0)

    def _show_page(self, page: int) -> None:
        keys = self._keys
        self._page = page
        start = page * _PER_PAGE
        old = self._grid.children
        self._grid.children = [self._tile(key) for key in keys[start : start + _PER_PAGE]]
        close_all(*old)
        self._previous.disabled, self._next.disabled = not page, start + _PER_PAGE >= len(keys)
        self._count.value = plural(len(keys), "material")

    def _open(self, key: str) -> None:
        """Open a material's editor. Editors are kept, so that switching to another material loses no unsaved change."""
        try:
            if key not in self._editors:
                self._editors[key] = Editor(
                    EditSession(self._library[key]), self._environments, self._options
                )
            self.editor, words = self._editors[key], f"<b>{escape_html(key)}</b>"
        except Error as error:
            self.editor, words = None, f"<pre>{'<br>'.join(map(escape_html, str(error).splitlines()))}</pre>"
        self._heading.value = words
        self._opened.children = [self.editor] if self.editor else []

    def close(self) -> None:
        """Close every editor that the browser has opened, and remove the widget."""
        if hasattr(self, "_page"):
            for editor in self._editors.values():
                editor.close()
            close_all(self)
