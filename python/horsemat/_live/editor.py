"""The inspector."""

from __future__ import annotations

import atexit
import functools
import threading
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from .._errors import Error
from .._files import StrPath, shown
from .._material import Material
from .._page import escaped
from .._renderer import render
from .._report import printable
from .._watcher import Watcher
from . import controls
from .controls import box, button
from .draft import Draft
from .form import Form
from .look import Look, device_of
from .pictures import Preview

_SECONDS_BETWEEN_LOOKS = 0.2


class Editor(widgets.Box):
    """What `hm.edit` returns. A thread draws only the latest state, so changes never queue up behind the preview."""

    _lock = threading.RLock()  # one for all, since two editors may have one material

    def __init__(self, material: Material, environments: list[StrPath], options: dict[str, Any]) -> None:
        self._draft, self._look = Draft(material), Look(environments, options)
        self._device = device_of(options)
        first = render(self.material, **self._look.options())  # so that a wrong option is raised
        self._is_stale, self._is_open = threading.Event(), True
        self._problems: dict[str, str] = {}
        super().__init__([self._make_side(first._repr_png_()), box("form")])
        self.add_class("hm-editor")
        self._form: Form | None = None
        self._show()
        self._is_stale.set()
        self._thread = threading.Thread(target=self._keep_drawing, name="horsemat preview", daemon=True)
        self._thread.start()
        atexit.register(self._stop)  # so that the driver is not unloaded under it

    def _make_side(self, png: bytes) -> Any:
        look, menus = self._look, []
        self._preview = Preview(
            move=functools.partial(self._relook, look.move),
            home=functools.partial(self._relook, look.go_home),
            press=self._draft.end_gesture,
        )
        self._preview.png = png
        for what, names in look.choices.items():
            menu = controls.menu(names, functools.partial(self._relook, look.choose, what))
            menu.show(look.chosen[what])
            menus.append(box("row", widgets.Label(what.capitalize()), box("value", *menu.parts)))
        self._undo = button("Undo", "Take back the last change", self.undo)
        self._redo = button("Redo", "Make it again", self.redo)
        self._path = widgets.Text(printable(shown(self._draft.path)), tooltip="The file to save to")
        save = button("Save", "Write the file", lambda: self._act(self._draft.save, self._path.value))
        self._state, self._status = widgets.Label(), widgets.HTML()
        saving = box("row", box("value", self._path), save)
        return box(
            "side",
            self._preview,
            *menus,
            box("row", self._undo, self._redo, self._state),
            saving,
            self._status,
        )

    @property
    def material(self) -> Material:
        return self._draft.material

    def undo(self) -> None:
        self._act(self._draft.undo)

    def redo(self) -> None:
        self._act(self._draft.redo)

    def save(self, path: StrPath | None = None) -> None:
        """To the file that the editor names, unless given another. It never replaces another material's."""
        with self._lock:
            self._draft.follow_code()
            self._draft.save(path or self._path.value)
            self._path.value = shown(self._draft.path)
            self._show()

    def _stop(self) -> None:
        self._is_open = False
        self._thread.join()

    def close(self) -> None:
        """Stops following the files, and removes the widget."""
        if hasattr(self, "_thread") and self._is_open:
            atexit.unregister(self._stop)
            self._stop()
            controls.close_all(self)

    def _relook(self, change: Callable[..., None], *arguments: Any) -> None:
        change(*arguments)
        self._is_stale.set()

    def _attempt(self, kind: str, action: Callable[[], Any]) -> Any:
        """An error stays in view until an action of its kind succeeds."""
        try:
            result, self._problems[kind] = action(), ""
        except Error as error:
            result, self._problems[kind] = None, str(error)
        lines = "\n".join(dict.fromkeys(filter(None, self._problems.copy().values()))).splitlines()
        self._status.value = f'<div class="hm-problem">{"<br>".join(map(escaped, lines))}</div>' * bool(lines)
        return result

    def _act(self, change: Callable[..., None], *arguments: Any) -> None:
        with self._lock:
            self._draft.follow_code()
            self._attempt("edit", lambda: change(*arguments))
            self._is_stale.set()
            self._show(arguments[0] if change == self._draft.set_value else None)

    def _show(self, but_for: str | None = None) -> None:
        if not self._form or self._form.reflection != self.material._shader()._facts:
            controls.close_all(*self.children[1].children)
            self._form = Form(self._draft, self._act)
            self.children[1].children = [self._form.widget]
        self._form.show(but_for)
        self._undo.disabled, self._redo.disabled = not self._draft.can_undo, not self._draft.can_redo
        self._state.value = "" if self._draft.is_saved else "Not saved"

    def _follow_files(self, watcher: Watcher) -> None:
        with self._lock:
            news = watcher.poll()
            if news.changed or news.errors:
                self._problems["reload"] = "\n".join(map(str, news.errors))
            is_changed = self._draft.follow_code()
            if self._attempt("file", self._draft.follow_file) or is_changed or news.changed:
                self._show()
                self._is_stale.set()

    def _draw(self) -> None:
        image = render(self.material, **self._look.options())
        self._preview.png = image._repr_png_()
        if image.stats and image.stats.textures_pending:
            self._is_stale.set()
        elif not self._is_stale.is_set():
            with self._lock:
                assert self._form
                self._form.draw_slots(self._device)

    def _keep_drawing(self) -> None:
        with Watcher() as watcher:
            while self._is_open:
                if self._is_stale.wait(_SECONDS_BETWEEN_LOOKS):
                    self._is_stale.clear()
                    self._attempt("draw", self._draw)
                else:
                    self._follow_files(watcher)
