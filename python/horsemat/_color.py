"""Colours as arguments."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

from ._errors import UsageError

Color: TypeAlias = "str | Sequence[float]"

_NAMES = {"white": "#ffffff", "black": "#000000"}


def is_color(value: object) -> bool:
    """Whether an argument that may also be a path or a name is meant as a colour."""
    if isinstance(value, str):
        return value in _NAMES or value.startswith("#")
    return isinstance(value, Sequence) or getattr(value, "ndim", 0) == 1


def vector(value: Any, what: str) -> tuple[float, float, float]:
    try:
        x, y, z = map(float, () if isinstance(value, str) else value)
    except (TypeError, ValueError):
        raise UsageError(f"{what} is 3 numbers, not {value!r}") from None
    return x, y, z


def linear_rgb(color: Color) -> tuple[float, float, float]:
    """Numbers are linear already; "#rrggbb" is sRGB."""
    if isinstance(color, str):
        digits = re.fullmatch(r"#([0-9a-fA-F]{6})", _NAMES.get(color, color))
        if not digits:
            raise UsageError(f'a colour is "#rrggbb" or 3 linear numbers, not {color!r}')
        encoded = [byte / 255 for byte in bytes.fromhex(digits[1])]
        color = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in encoded]
    return vector(color, "a colour")
