"""The editor's widgets for a graph: the diagram, and the rows of the node that is picked in it."""

from __future__ import annotations

import functools
from typing import Any

import ipywidgets as widgets

from horsemat._base.text import escape_html, printable
from horsemat._formats.materialx.definitions import WIDTHS
from horsemat._formats.materialx.node_inputs import TEXT_TYPES, NodeInput
from horsemat._tools.value_text import format_value

from . import controls
from .controls import Control, box, plain_text, row
from .form import ApplyChange
from .image_widgets import Diagram
from .node_picker import NodePicker


def _control(described: NodeInput, is_live: bool, changed: controls.Changed) -> Control:
    kind = described.type
    if described.choices:
        return controls.labelled_menu(
            [(printable(label), value) for label, value in described.choices], changed
        )
    if kind in TEXT_TYPES:
        return controls.text(changed)
    if kind == "boolean":
        return controls.switch(changed)
    if kind == "color3":
        return controls.color(True, changed)
    if WIDTHS[kind] == 1:
        return controls.SoftRangeSlider(kind == "integer", described.range, changed, is_live=is_live)
    return controls.numbers(WIDTHS[kind], changed)


class _InputRow:
    def __init__(self, picker: NodePicker, described: NodeInput, apply_change: ApplyChange) -> None:
        port = self.port = described.port
        self._graph = picker.graph
        self._width = WIDTHS.get(described.type, 1)
        self._control: Control | None = None
        self._reset = None
        self._text = None
        name = port.rpartition("/")[2]
        if described.source:
            parts = [box("value", plain_text(f"← {described.source}").add_class("hm-faint"))]
        elif not picker.graph.can_set(port):
            self._text = plain_text(
                "", tooltip="This value is compiled into the shader. Edit the .mtlx file to change it"
            )
            parts = [box("value", self._text.add_class("hm-faint"))]
        else:
            changed = functools.partial(apply_change, picker.set_input, port)
            self._control = _control(described, picker.is_live(port), changed)
            self._reset = controls.button(
                "↺", f"Reset {name}", functools.partial(apply_change, picker.graph.reset, port)
            )
            parts = [box("value", *self._control.parts), self._reset]
        self.widget = row(described.label, described.help or None, *parts)
        if name.isidentifier():
            self.widget.add_class(f"hm-input-{name}")

    def show(self, *, with_control: bool) -> None:
        if self._text:
            self._text.value = printable(format_value(self._graph.value(self.port)))
        if self._reset:
            self._reset.disabled = not self._graph.is_changed(self.port)
        if self._control and with_control and (value := self._graph.value(self.port)) is not None:
            # A material omits an alpha of 1, and may have an alpha that a color3 port lacks.
            self._control.show((*value, 1)[: self._width] if isinstance(value, tuple) else value)


class GraphPanel:
    """Holds the widgets `diagram` and `node`. Each is hidden while it has nothing to show."""

    def __init__(self, picker: NodePicker, apply_change: ApplyChange) -> None:
        self._picker = picker
        self._apply_change = apply_change
        self.diagram = Diagram(functools.partial(apply_change, picker.pick)).add_class("hm-graph")
        self.node = box("picked")
        self._rows: list[_InputRow] = []
        self._made_for: object = ()

    def _heading(self) -> list[Any]:
        picker, node = self._picker, self._picker.node
        assert node
        name, kind = node.path.rpartition("/")[2], f"{node.category}, {node.type}"
        title = f"<b>{escape_html(name)}</b> <small>{escape_html(kind)}</small>"
        back = controls.button(
            "Whole material",
            "Go back to the whole material",
            functools.partial(self._apply_change, picker.pick, None),
        )
        rows = [box("row", widgets.HTML(title).add_class("hm-title"), back)]
        if len(picker.outputs) > 1:
            choices = [(printable(name), name) for name in picker.outputs]
            menu = controls.labelled_menu(
                choices, functools.partial(self._apply_change, picker.choose_output)
            )
            menu.show(picker.output)
            rows.append(row("Output", "The output that the preview shows", box("value", *menu.parts)))
        if not picker.preview and not picker.is_whole:
            rows.append(
                plain_text("This node has no preview, so the whole material is shown.").add_class("hm-faint")
            )
        return rows

    def show(self, skipping: str | None = None) -> None:
        """Update the widgets from the picker.

        `skipping` is a port that the user is dragging, whose control is left alone.
        """
        picker = self._picker
        with self.diagram.hold_sync():
            self.diagram.graph, self.diagram.picked = picker.diagram, picker.number
        node = picker.node
        wanted = node and (node.path, node.category, picker.inputs, picker.outputs, bool(picker.preview))
        if wanted != self._made_for:
            self._made_for, old = wanted, self.node.children
            self._rows = [_InputRow(picker, each, self._apply_change) for each in picker.inputs]
            for each in self._rows:
                each.show(with_control=True)
            self.node.children = [*self._heading(), *(each.widget for each in self._rows)] if node else []
            self.node.layout.display = None if node else "none"
            controls.close_all(*old)
        else:
            for each in self._rows:
                each.show(with_control=each.port != skipping)
