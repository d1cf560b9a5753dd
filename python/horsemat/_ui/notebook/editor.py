"""The material editor: a live preview, a form of controls, and the graph's diagram."""

from __future__ import annotations

import atexit
import functools
import threading
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from horsemat._base.errors import Error
from horsemat._base.files import StrPath, display_path
from horsemat._base.text import escape_html, printable
from horsemat._model.image import encode_image
from horsemat._model.material import Material
from horsemat._model.watcher import Watcher
from horsemat._render.renderer import render
from horsemat._ui.reload_errors import standing_errors
from horsemat._ui.view_state import ViewState, device_options

from . import controls
from .controls import box, button
from .form import Form
from .graph_panel import GraphPanel
from .graph_session import GraphSession, Session
from .image_widgets import Preview
from .node_picker import NodePicker

_POLL_SECONDS = 0.2


def _message(style: str, lines: list[str]) -> str:
    return f'<div class="hm-{style}">{"<br>".join(map(escape_html, lines))}</div>' if lines else ""


class Editor(widgets.Box):
    """The widget that `hm.edit` returns.

    A background thread redraws the preview. It draws only the latest state, so changes never queue up.
    """

    _lock = threading.RLock()  # shared by all editors, since two may edit the same material

    def __init__(self, session: Session, environments: list[StrPath], options: dict[str, Any]) -> None:
        self._session = session
        self._picker = NodePicker(session)
        self._view = ViewState(environments, options)
        self._device = device_options(options)
        first = render(self.material, **self._view.options())  # raises for an invalid option
        self._is_stale = threading.Event()
        self._is_open = True
        self._problems: dict[str, str] = {}
        self._panel = GraphPanel(self._picker, self._apply_change)
        self._form_box = box("group")
        side = self._make_side(encode_image(first, ".png"))
        form = box("form", self._panel.node, self._form_box)
        super().__init__([side, form, self._status.add_class("hm-status"), self._panel.diagram])
        self.add_class("hm-editor")
        self._form: Form | None = None
        self._show()
        self._is_stale.set()
        self._thread = threading.Thread(target=self._run_preview_thread, name="horsemat preview", daemon=True)
        self._thread.start()
        atexit.register(self._stop)  # stop the thread before the driver is unloaded

    def _make_side(self, png: bytes) -> Any:
        view = self._view
        menus = []
        self._preview = Preview(
            move=functools.partial(self._change_view, view.move),
            home=functools.partial(self._change_view, view.go_home),
            press=self._session.history.end_gesture,
        )
        self._preview.png = png
        for what, names in view.choices.items():
            menu = controls.menu(names, functools.partial(self._change_view, view.choose, what))
            menu.show(view.chosen[what])
            menus.append(box("row", widgets.Label(what.capitalize()), box("value", *menu.parts)))
        self._undo = button("Undo", "Undo the last change", self.undo)
        self._redo = button("Redo", "Redo the last undone change", self.redo)
        self._path = widgets.Text(printable(display_path(self._session.path)), tooltip="The file to save to")
        save = button(
            "Save", "Write the file", lambda: self._apply_change(self._session.save, self._path.value)
        )
        self._state, self._status = controls.plain_text("").add_class("hm-state"), widgets.HTML()
        self._names: list[str] = []
        self._materials = box("group")
        saving = box("row", box("value", self._path), save)
        return box(
            "side",
            self._preview,
            self._materials,
            *menus,
            box("row", self._undo, self._redo, self._state),
            saving,
        )

    @property
    def material(self) -> Material:
        """The material that is being edited, with its current values."""
        return self._session.material

    def undo(self) -> None:
        """Undo the last change. A whole drag counts as one change."""
        self._apply_change(self._session.history.undo)

    def redo(self) -> None:
        """Redo the last change that was undone."""
        self._apply_change(self._session.history.redo)

    def save(self, path: StrPath | None = None) -> None:
        """Save the material. Another material's file is never overwritten.

        Args:
            path: The file to write. The default is the path in the editor's text box.

        Raises:
            InputError: The path is another material's file, or the file has changed on disk since it was read. In
                the second case, saving again overwrites it.
        """
        with self._lock:
            self._session.sync_from_code()
            self._session.save(path or self._path.value)
            self._path.value = display_path(self._session.path)
            self._show()

    def _stop(self) -> None:
        self._is_open = False
        self._thread.join()

    def close(self) -> None:
        """Stop watching the material's files, and remove the widget."""
        if hasattr(self, "_thread") and self._is_open:
            atexit.unregister(self._stop)
            self._stop()
            controls.close_all(self)

    def _change_view(self, change: Callable[..., None], *arguments: Any) -> None:
        change(*arguments)
        self._is_stale.set()

    def _attempt(self, kind: str, action: Callable[[], Any]) -> Any:
        """Run an action. If it fails, its error is displayed until another action of the same `kind` succeeds."""
        try:
            result, self._problems[kind] = action(), ""
        except Error as error:
            result, self._problems[kind] = None, str(error)
        lines = "\n".join(dict.fromkeys(filter(None, self._problems.copy().values()))).splitlines()
        notes = self._session.notes if isinstance(self._session, GraphSession) else []
        self._status.value = _message("problem", lines) + _message("note", "\n".join(notes).splitlines())
        return result

    def _apply_change(self, change: Callable[..., None], *arguments: Any) -> None:
        """Apply a change that the user made, and update the widgets and the preview."""
        with self._lock:
            self._session.sync_from_code()
            self._attempt("edit", lambda: change(*arguments))
            is_dragged = (
                change in (self._session.set_value, self._picker.set_input) and not self._problems["edit"]
            )
            self._show(arguments[0] if is_dragged else None)
            self._is_stale.set()

    def _set_class(self, name: str, is_on: bool) -> None:
        if is_on:
            self.add_class(name)
        else:
            self.remove_class(name)

    def _show(self, skipping: str | None = None) -> None:
        """Update the widgets from the session. `skipping` is a parameter or port that the user is dragging."""
        if not self._form or self._form.shader is not self._session.shader:
            opened = self._form.opened if self._form else None
            controls.close_all(*self._form_box.children)
            self._form = Form(self._session, self._apply_change, opened)
            self._form_box.children = [self._form.widget]
            self._form.show()
        self._form.show(skipping)
        self._attempt("node", self._picker.refresh)
        self._panel.show(skipping)
        self._set_class("hm-has-graph", bool(self._picker.diagram))
        self._set_class("hm-shows-node", bool(self._picker.preview))
        if isinstance(self._session, GraphSession):
            self._show_materials(self._session)
        history = self._session.history
        self._undo.disabled, self._redo.disabled = not history.can_undo, not history.can_redo
        self._state.value = self._state.tooltip = printable(self._session.state)

    def _show_materials(self, session: GraphSession) -> None:
        """Update the menu of a MaterialX file's materials. It is hidden if there is only one."""
        if session.names != self._names:
            self._names = session.names
            controls.close_all(*self._materials.children)
            choices = [(printable(name), name) for name in self._names]
            self._chooser = controls.labelled_menu(
                choices, functools.partial(self._apply_change, session.choose)
            )
            menu = controls.row("Material", None, box("value", *self._chooser.parts))
            self._materials.children = [menu.add_class("hm-for-material")]
            self._materials.layout.display = None if len(choices) > 1 else "none"
        self._chooser.show(session.name)

    def _poll_files(self, watcher: Watcher) -> None:
        with self._lock:
            reloaded = watcher.poll()
            if reloaded.changed or reloaded.errors:
                self._problems["reload"] = standing_errors(reloaded)
            is_changed = self._session.sync_from_code()
            if self._attempt("file", self._session.sync_from_file) or is_changed or reloaded.changed:
                self._show()
                self._is_stale.set()

    def _draw(self) -> None:
        node, options = self._picker.preview, self._view.options()
        if node and node.is_pattern:  # show a pattern's raw values
            options |= {"tone_map": "none", "exposure": 0}
        image = render(node.material if node else self.material, **options)
        self._preview.png = encode_image(image, ".png")
        if image.stats and image.stats.textures_pending:
            self._is_stale.set()
        elif not self._is_stale.is_set():
            with self._lock:
                assert self._form
                self._form.draw_slots(self._device)

    def _run_preview_thread(self) -> None:
        with Watcher() as watcher:
            while self._is_open:
                if self._is_stale.wait(_POLL_SECONDS):
                    self._is_stale.clear()
                    self._attempt("draw", self._draw)
                else:
                    self._poll_files(watcher)
