"""The editor's rows, made from a shader's reflection."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from .._errors import InputError
from .._files import stamp_of
from .._html import as_text
from .._material import Material
from .._renderer import render
from .._shader import Parameter, base_schema
from .._texture import Texture
from . import controls
from .controls import Control, box
from .draft import Draft
from .pictures import Slot

Act = Callable[..., None]
"""Calls a function that changes the draft, with its arguments, and then shows the result."""


def _row(label: str, tooltip: str | None, *rest: Any) -> Any:
    return box("row", widgets.Label(label, tooltip=tooltip), *rest)


class _ParameterRow:
    def __init__(self, draft: Draft, parameter: Parameter, facts: dict[str, Any], act: Act) -> None:
        name = parameter.name
        self._draft, self._parameter, self._facts, self._act = draft, parameter, facts, act
        self._control: Control | None = None
        self._is_factor: bool | None = None
        self._pictured: object = ()
        self._value = box("value")
        self._slots = [
            Slot(functools.partial(act, draft.set_texture, name)) for _ in range(parameter.takes_texture)
        ]
        self._reset = controls.button("↺", f"Reset {name}", functools.partial(act, draft.reset, name))
        label = parameter.label or name.replace("_", " ").capitalize()
        self.widget = _row(label, parameter.help, self._value, *self._slots, self._reset).add_class(
            f"hm-for-{name}"
        )

    def show(self, value: Any, *, with_control: bool) -> None:
        name, is_factor = self._parameter.name, isinstance(value, Texture)
        if is_factor != self._is_factor:
            changed = functools.partial(self._act, self._draft.set_value, name)
            controls.close_all(*self._value.children)
            self._control = controls.for_parameter(self._parameter, self._facts, is_factor, changed)
            self._is_factor, self._value.children = is_factor, self._control.parts if self._control else ()
        if self._control and with_control:
            self._control.show(value if not is_factor else 1 if value.factor is None else value.factor)
        self._reset.disabled = not self._draft.sets(name)
        for slot in self._slots:
            now = f"{as_text(value.source)}. " if is_factor else ""
            slot.label = f"{now}Choose or drop a picture for {name}"

    def draw_slot(self, value: Any, device: dict[str, Any]) -> None:
        source = value.source if isinstance(value, Texture) else None
        source = source[0] if isinstance(source, tuple) else source
        identity = source, stamp_of(source) if isinstance(source, Path) else ()
        if self._slots and identity != self._pictured:
            self._pictured = identity
            try:
                flat = source and Material("Unlit", albedo=source)
                picture = flat and render(flat, size=64, shape="plane", view="albedo", **device)
            except InputError:
                picture = None  # the preview says why
            self._slots[0].png = picture._repr_png_() if picture else b""


def _state_control(schema: dict[str, Any], changed: controls.Changed) -> Control:
    names = schema.get("anyOf", [schema])[0].get("enum")
    return controls.menu(names, changed) if names else controls.switch(changed)


class Form:
    """`reflection` is the one that it was made from."""

    def __init__(self, draft: Draft, act: Act) -> None:
        shader, self._draft = draft.material._shader(), draft
        self.reflection = shader._facts
        facts = {each["name"]: each for each in self.reflection["parameters"]}
        self._rows = {
            name: _ParameterRow(draft, each, facts[name], act) for name, each in shader.parameters.items()
        }
        groups: dict[str, list[Any]] = {}
        for name, row in self._rows.items():
            groups.setdefault(shader.parameters[name].group or "Parameters", []).append(row.widget)

        automatic = {each.get(key) for each in facts.values() for key in ("keyword", "switch")}
        self._keywords = {
            name: controls.switch(functools.partial(act, draft.set_keyword, name))
            for name in shader.keywords
            if name not in automatic
        }
        states = base_schema()["properties"]["states"]["properties"]
        self._states = {
            name: _state_control(schema, functools.partial(act, draft.set_state, name))
            for name, schema in states.items()
        }
        for title, own in (("Keywords", self._keywords), ("States", self._states)):
            for name, control in own.items():
                tooltip = states.get(name, {}).get("description")
                groups.setdefault(title, []).append(_row(name, tooltip, box("value", *control.parts)))
        self.widget = widgets.Accordion(
            [box("group", *rows) for rows in groups.values()], titles=tuple(groups)
        )
        self.widget.selected_index = 0
        self._shown: dict[str, Any] = {}

    def show(self, but_for: str | None = None) -> None:
        """`but_for` is a parameter under the user's hand, which must not be pulled back to an older value."""
        material = self._draft.material
        for name, value in material.parameters.items():
            if self._shown.get(name) != (now := (value, self._draft.sets(name))):
                self._shown[name] = now
                self._rows[name].show(value, with_control=name != but_for)
        keywords, variant = material.keywords, material._variant()
        for name, control in self._keywords.items():
            control.show(name in keywords)
        for name, control in self._states.items():
            control.show(variant[name])

    def draw_slots(self, device: dict[str, Any]) -> None:
        for name, (value, _) in self._shown.items():
            self._rows[name].draw_slot(value, device)
