"""The widgets that ipywidgets lacks: a preview to orbit, a slot to drop a file on, and a graph's diagram."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from horsemat._tools.diagram import diagram_asset

from .controls import ASSETS


class Preview(anywidget.AnyWidget):
    """The image of the material.

    It also reports each click or key press in the editor, which starts a new undo step.
    """

    _esm = (ASSETS / "preview.js").read_text("utf-8")
    _css = (ASSETS / "editor.css").read_text("utf-8")
    png = traitlets.Bytes().tag(sync=True)

    def __init__(self, **handlers: Callable[..., None]) -> None:
        super().__init__()
        self.on_msg(lambda _self, message, _buffers: handlers[message["kind"]](*message["values"]))


class Slot(anywidget.AnyWidget):
    """A texture's slot. Files arrive in chunks, since Jupyter closes a connection that carries a large message."""

    _esm = (ASSETS / "slot.js").read_text("utf-8")
    png = traitlets.Bytes().tag(sync=True)
    label = traitlets.Unicode().tag(sync=True)

    def __init__(self, received: Callable[[list[bytes]], None]) -> None:
        super().__init__()
        files: list[bytearray] = []

        def handle(_self: object, message: str, buffers: list[Any]) -> None:
            if message == "file":
                files.append(bytearray())
            elif message == "piece":
                files[-1] += buffers[0]
            else:
                whole, files[:] = list(map(bytes, files)), []
                received(whole)

        self.on_msg(handle)


class Diagram(anywidget.AnyWidget):
    """A graph's diagram.

    `picked` is the index of the selected node, and `on_pick` is called when the user selects one.
    """

    _esm = diagram_asset("js") + (ASSETS / "diagram_widget.js").read_text("utf-8")
    _css = diagram_asset("css")
    graph = traitlets.Dict(allow_none=True, default_value=None).tag(sync=True)
    picked = traitlets.Int(allow_none=True, default_value=None).tag(sync=True)

    def __init__(self, on_pick: Callable[[int | None], None]) -> None:
        super().__init__()
        self.on_msg(lambda _self, message, _buffers: on_pick(message["node"]))
