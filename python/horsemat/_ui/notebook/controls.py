"""A control for each type of value.

A control's `changed` callback is called for the user's edits, but not by `show`.
"""

from __future__ import annotations

import contextlib
import functools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from horsemat._base.color import linear_rgb, to_srgb
from horsemat._base.text import printable
from horsemat._model.shader_info import Parameter

ASSETS = Path(__file__).parent

Changed = Callable[[Any], None]

_LENGTHS = {"Vector2": 2, "Vector3": 3, "Vector4": 4, "Matrix": 16}
_SLIDER_STEPS = 1000
_ECHO_SECONDS = 1


class Control:
    """The widgets that edit one value.

    `split` converts the value to one for each widget, and `join` converts them back.
    """

    def __init__(
        self,
        parts: Sequence[Any],
        changed: Changed,
        split: Callable[[Any], Sequence[Any]] = lambda value: [value],
        join: Callable[..., Any] = lambda value: value,
    ) -> None:
        self.parts = parts
        self._split = split
        self._is_showing = False

        def handle(_change: object) -> None:
            if not self._is_showing:
                changed(join(*(part.value for part in parts)))

        for part in parts:
            part.observe(handle, "value")

    @contextlib.contextmanager
    def showing(self) -> Iterator[None]:
        """Suppress the `changed` callback while the widgets are being set from code."""
        self._is_showing = True
        try:
            yield
        finally:
            self._is_showing = False

    def show(self, value: Any) -> None:
        with self.showing():
            for part, each in zip(self.parts, self._split(value), strict=True):
                part.value = each


class _Slider(Control):
    """A slider for floats that ignores echoes.

    The browser rounds a value that it is sent to the slider's step, and sends it back as if the user had dragged.
    """

    def __init__(self, slider: Any, changed: Changed) -> None:
        self._shown: list[tuple[float, float]] = []
        """The values that the browser may still echo, each with the time at which it was shown."""

        def handle(value: float) -> None:
            if not any(0 < abs(slider.value - each) < 0.51 * slider.step for each in self._pending_echoes()):
                self._shown = []
                changed(value)

        super().__init__([slider], handle, join=lambda value: float(f"{value:.6g}"))

    def _pending_echoes(self) -> list[float]:
        """List the values whose echo may still arrive.

        The latest value is echoed whenever a page displays the slider, but an earlier one only just after it was
        sent.
        """
        since = time.monotonic() - _ECHO_SECONDS
        self._shown[:-1] = [each for each in self._shown[:-1] if each[1] > since]
        return [value for value, _ in self._shown]

    def show(self, value: Any) -> None:
        self._shown.append((value, time.monotonic()))
        super().show(value)


def _number(is_whole: bool, least: float | None, most: float | None, changed: Changed) -> Control:
    if least is None or most is None or least == most:
        return Control([widgets.IntText() if is_whole else widgets.FloatText(step=0.05)], changed)
    if is_whole:
        return Control([widgets.IntSlider(min=least, max=most)], changed)
    slider = widgets.FloatSlider(
        min=least, max=most, step=(most - least) / _SLIDER_STEPS, readout_format=".3g"
    )
    return _Slider(slider, changed)


def _round_up(size: float) -> float:
    """Round up to the next number in the series 1, 2, 5, 10, 20 and so on."""
    power = 10.0 ** math.floor(math.log10(max(size, 1)))
    return next(each * power for each in (1, 2, 5, 10) if each * power >= size)


class SoftRangeSlider(Control):
    """A slider with soft limits, beside a box that accepts any number.

    The slider's range grows to include its value.
    """

    def __init__(
        self,
        is_whole: bool,
        ends: tuple[float | None, float | None],
        changed: Changed,
        *,
        is_live: bool = True,
    ) -> None:
        """With `is_live`, `changed` is called throughout a drag. Without it, only at the end."""
        self._is_whole = is_whole
        self._ends = ends
        self._slider = widgets.FloatSlider(readout=False, continuous_update=is_live).add_class("hm-wide")
        box = widgets.IntText() if is_whole else widgets.FloatText(step=None)
        self.parts = [self._slider, box.add_class("hm-narrow")]

        def dragged(value: float) -> None:
            value = round(value) if is_whole else value
            self._typing.show(value)
            changed(value)

        def typed(value: float) -> None:
            self.show(value)
            changed(value)

        self._dragging = _Slider(self._slider, dragged)
        self._typing = Control([box], typed)

    def _fit(self, value: float) -> None:
        least, most = self._ends
        reach = _round_up(max(2 * abs(value), 10 if self._is_whole else 1))
        if least is None or least > value:
            least = -reach if value < 0 else 0
        if most is None or most < value or most <= least:
            most = max(least, 0) + reach
        self._ends = least, most
        step = 1 if self._is_whole else 10.0 ** math.floor(math.log10((most - least) / 200 or 1))
        with self._dragging.showing(), self._slider.hold_trait_notifications():
            self._slider.min, self._slider.max, self._slider.step = least, most, step

    def show(self, value: Any) -> None:
        self._fit(value)
        self._dragging.show(value)
        self._typing.show(value)


def color(is_hdr: bool, changed: Changed) -> Control:
    """Make a colour picker, which keeps the colour's alpha.

    It holds 8-bit sRGB, so an HDR colour also gets a gain box.
    """
    alpha: list[float] = []

    def split(value: Any) -> list[Any]:
        color = [value] * 3 if isinstance(value, int | float) else value
        color, alpha[:] = (linear_rgb(color), []) if isinstance(color, str) else (color[:3], color[3:])
        gain = max(*color, 1) if is_hdr else 1
        digits = bytes(round(255 * to_srgb(min(max(each / gain, 0), 1))) for each in color).hex()
        return [f"#{digits}", gain] if is_hdr else [f"#{digits}"]

    def join(text: str, gain: float = 1) -> list[float]:
        return [*(round(each * gain, 5) for each in linear_rgb(text)), *alpha]

    gains = [widgets.FloatText(step=0.5, tooltip="Gain")] if is_hdr else []
    return Control([widgets.ColorPicker(concise=True), *gains], changed, split, join)


def numbers(count: int, changed: Changed) -> Control:
    def split(value: Any) -> Any:
        return [value] * count if isinstance(value, int | float) else value

    return Control(
        [widgets.FloatText(step=0.05) for _ in range(count)], changed, split, lambda *each: list(each)
    )


def for_parameter(parameter: Parameter, is_factor: bool, changed: Changed) -> Control | None:
    """Make the control for a parameter's constant or texture factor. Return None if it only takes a texture."""
    if parameter.is_normal:
        return _number(False, None, None, changed) if is_factor else None
    if parameter.type in _LENGTHS:
        return numbers(_LENGTHS[parameter.type], changed)
    makers: dict[str, Callable[[Changed], Control]] = {
        "Float": functools.partial(_number, False, *((None, None) if is_factor else parameter.range)),
        "Int": functools.partial(_number, True, *parameter.range),
        "Bool": switch,
        "Color": functools.partial(color, parameter.is_hdr),
    }
    return makers[parameter.type](changed) if parameter.type in makers else None


def switch(changed: Changed) -> Control:
    return Control([widgets.Checkbox(indent=False)], changed)


def text(changed: Changed) -> Control:
    return Control([widgets.Text(continuous_update=False)], changed)


def labelled_menu(choices: Sequence[tuple[str, Any]], changed: Changed) -> Control:
    values = [value for _, value in choices]
    return Control(
        [widgets.Dropdown(options=choices)], changed, lambda each: [each if each in values else None]
    )


def row(label: str, tooltip: str | None, *rest: Any) -> Any:
    return box("row", plain_text(label, tooltip=tooltip), *rest)


def plain_text(text: str, **options: Any) -> Any:
    """Make a label for text from a user's file. Jupyter does not typeset formulas in it."""
    return widgets.Label(printable(text), **options).add_class("tex2jax_ignore").add_class("mathjax_ignore")


def menu(choices: Sequence[Any], changed: Changed) -> Control:
    """Make a drop-down menu. A value that is not among the choices, such as a queue's number, selects nothing."""
    return Control(
        [widgets.Dropdown(options=choices)], changed, lambda each: [each if each in choices else None]
    )


def button(text: str, tooltip: str, clicked: Callable[[], None]) -> Any:
    made = widgets.Button(description=text, tooltip=tooltip)
    made.on_click(lambda _button: clicked())
    return made


def box(style: str, *children: Any) -> Any:
    """Make a box that has one of the classes in editor.css."""
    return widgets.Box(children).add_class(f"hm-{style}")


def close_all(*each: Any) -> None:
    """Close widgets with their children, layouts and styles, which Jupyter would otherwise keep alive."""
    for widget in each:
        close_all(*getattr(widget, "children", ()))
        for part in (widget.layout, getattr(widget, "style", None), widget):
            if part:
                widgets.Widget.close(part)
