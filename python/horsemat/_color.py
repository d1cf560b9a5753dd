"""Colours as arguments."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

from ._errors import UsageError

Color: TypeAlias = str | Sequence[float]

_NAMES = {"white": "#ffffff", "black": "#000000"}


def is_color(value: object) -> bool:
    """Whether an argument that may also be a path or a name is meant as a colour."""
    if isinstance(value, str):
        return value in _NAMES or value.startswith("#")
    return isinstance(value, Sequence) or getattr(value, "ndim", 0) == 1


def to_linear(encoded: Any) -> Any:
    """From sRGB, for a number or an array."""
    return (encoded <= 0.04045) * (encoded / 12.92) + (encoded > 0.04045) * abs(
        (encoded + 0.055) / 1.055
    ) ** 2.4


def to_srgb(linear: Any) -> Any:
    return (linear <= 0.0031308) * (12.92 * linear) + (linear > 0.0031308) * (
        1.055 * abs(linear) ** (1 / 2.4) - 0.055
    )


def luminance(linear: Any) -> Any:
    """Of an array of colours, by Rec. 709."""
    return linear[..., 0] * 0.2126 + linear[..., 1] * 0.7152 + linear[..., 2] * 0.0722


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
        color = [to_linear(byte / 255) for byte in bytes.fromhex(digits[1])]
    return vector(color, "a colour")
