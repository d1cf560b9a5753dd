"""The editor's form, which is built from a shader's reflection."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from horsemat._base.errors import InputError, UsageError
from horsemat._base.files import file_stamp
from horsemat._model.image import encode_image
from horsemat._model.material import Material, handle_of
from horsemat._model.shader import material_schema
from horsemat._model.shader_info import Parameter
from horsemat._model.texture import Texture
from horsemat._render.renderer import render
from horsemat._tools.value_text import format_value

from . import controls
from .controls import Control, box, row
from .graph_session import GraphSession, Session
from .image_widgets import Slot
from .session import EditSession

ApplyChange = Callable[..., None]
"""Calls a function that changes the session, with its arguments, and then updates the editor."""


class _ParameterRow:
    def __init__(self, session: Session, parameter: Parameter, apply_change: ApplyChange) -> None:
        name = parameter.name
        self._session = session
        self._parameter = parameter
        self._apply_change = apply_change
        self._control: Control | None = None
        self._is_factor: bool | None = None
        self._drawn_for: object = ()
        self._value = box("value")
        self._slots = (
            [Slot(functools.partial(apply_change, session.set_texture, name))]
            if parameter.takes_texture
            else []
        )
        self._reset = controls.button(
            "↺", f"Reset {name}", functools.partial(apply_change, session.reset, name)
        )
        label = parameter.label or name.replace("_", " ").capitalize()
        self.widget = row(label, parameter.help, self._value, *self._slots, self._reset).add_class(
            f"hm-for-{name}"
        )

    def _make_control(self, is_factor: bool, changed: controls.Changed) -> Control | None:
        parameter = self._parameter
        if isinstance(self._session, GraphSession) and parameter.type in ("Float", "Int"):
            return controls.SoftRangeSlider(parameter.type == "Int", parameter.range, changed)
        return controls.for_parameter(parameter, is_factor, changed)

    def show(self, value: Any, *, with_control: bool) -> None:
        name, is_factor = self._parameter.name, isinstance(value, Texture)
        if is_factor != self._is_factor:
            changed = functools.partial(self._apply_change, self._session.set_value, name)
            controls.close_all(*self._value.children)
            self._control = self._make_control(is_factor, changed)
            self._is_factor, self._value.children = is_factor, self._control.parts if self._control else ()
        if self._control and with_control:
            if is_factor:
                self._control.show(1 if value.factor is None else value.factor)
            else:
                self._control.show(value)
        self._reset.disabled = not self._session.is_set(name)
        for slot in self._slots:
            now = f"{format_value(value.source)}. " if is_factor else ""
            slot.label = f"{now}Choose or drop an image for {name}"

    def draw_slot(self, value: Any, device: dict[str, Any]) -> None:
        source = value.source if isinstance(value, Texture) else None
        source = source[0] if isinstance(source, tuple) else source
        identity = source, file_stamp(source) if isinstance(source, Path) else ()
        if self._slots and identity != self._drawn_for:
            self._drawn_for = identity
            try:
                flat = source and Material("Unlit", albedo=source)
                image = flat and render(flat, size=64, shape="plane", view="albedo", **device)
            except (InputError, UsageError):
                image = None  # the preview reports the error
            self._slots[0].png = encode_image(image, ".png") if image else b""


def _state_control(schema: dict[str, Any], changed: controls.Changed) -> Control:
    names = schema.get("anyOf", [schema])[0].get("enum")
    return controls.menu(names, changed) if names else controls.switch(changed)


class Form:
    """The rows of controls for one `shader`."""

    def __init__(self, session: Session, apply_change: ApplyChange, opened: str | None = None) -> None:
        """`opened` is the title of the group to expand at first. By default, that is the first group."""
        self._session = session
        self.shader = session.shader
        self._rows = {
            name: _ParameterRow(session, each, apply_change) for name, each in session.parameters.items()
        }
        groups: dict[str, list[Any]] = {}
        for name, parameter in session.parameters.items():
            groups.setdefault(parameter.group or "Parameters", []).append(self._rows[name].widget)
        self._keywords: dict[str, Control] = {}
        self._states: dict[str, Control] = {}
        if isinstance(session, EditSession):  # a MaterialX file cannot store keywords or states
            self._add_switches(session, apply_change, groups)
        self.widget = widgets.Accordion(
            [box("group", *rows) for rows in groups.values()], titles=tuple(groups)
        )
        if groups:
            self.widget.selected_index = list(groups).index(opened) if opened in groups else 0
        self._shown: dict[str, Any] = {}

    def _add_switches(
        self, session: EditSession, apply_change: ApplyChange, groups: dict[str, list[Any]]
    ) -> None:
        automatic = {keyword for each in self.shader.parameters.values() for keyword in each.keywords}
        self._keywords = {
            name: controls.switch(functools.partial(apply_change, session.set_keyword, name))
            for name in self.shader.keywords
            if name not in automatic
        }
        states = material_schema()["properties"]["states"]["properties"]
        self._states = {
            name: _state_control(schema, functools.partial(apply_change, session.set_state, name))
            for name, schema in states.items()
        }
        for title, own in (("Keywords", self._keywords), ("States", self._states)):
            for name, control in own.items():
                tooltip = states.get(name, {}).get("description")
                groups.setdefault(title, []).append(row(name, tooltip, box("value", *control.parts)))

    @property
    def opened(self) -> str | None:
        index = self.widget.selected_index
        return None if index is None else str(self.widget.titles[index])

    def show(self, skipping: str | None = None) -> None:
        """Show the material's values.

        `skipping` is a parameter that the user is dragging, whose control is left alone.
        """
        material = self._session.material
        for name, value in material.parameters.items():
            if name in self._rows and self._shown.get(name) != (now := (value, self._session.is_set(name))):
                self._shown[name] = now
                self._rows[name].show(value, with_control=name != skipping)
        keywords = material.keywords
        states = handle_of(material).states()[0]
        for name, control in self._keywords.items():
            control.show(name in keywords)
        for name, control in self._states.items():
            control.show(states[name])

    def draw_slots(self, device: dict[str, Any]) -> None:
        for name, (value, _) in self._shown.items():
            self._rows[name].draw_slot(value, device)
