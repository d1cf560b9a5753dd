"""Parsing colour arguments, and the sRGB transfer curve."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

from .errors import UsageError

Color: TypeAlias = str | Sequence[float]

_NAMES = {"white": "#ffffff", "black": "#000000"}


def is_color(value: object) -> bool:
    """Tell whether an argument that may also be a path or a name is meant as a colour."""
    if isinstance(value, str):
        return value in _NAMES or value.startswith("#")
    return isinstance(value, Sequence) or getattr(value, "ndim", 0) == 1


def to_linear(encoded: Any) -> Any:
    """Decode sRGB, for a number or an array."""
    # Multiplying by the comparisons picks a branch for each element, without importing NumPy.
    toe, curve = encoded / 12.92, abs((encoded + 0.055) / 1.055) ** 2.4
    return (encoded <= 0.04045) * toe + (encoded > 0.04045) * curve


def to_srgb(linear: Any) -> Any:
    """Encode linear light as sRGB, for a number or an array."""
    toe, curve = 12.92 * linear, 1.055 * abs(linear) ** (1 / 2.4) - 0.055
    return (linear <= 0.0031308) * toe + (linear > 0.0031308) * curve


def luminance(linear: Any) -> Any:
    """Return the Rec. 709 luminance of an array of linear colours."""
    return linear[..., 0] * 0.2126 + linear[..., 1] * 0.7152 + linear[..., 2] * 0.0722


def vector(value: Any, what: str) -> tuple[float, float, float]:
    """Check that an argument is three numbers. `what` names the argument in the error message."""
    try:
        x, y, z = map(float, () if isinstance(value, str) else value)
    except (TypeError, ValueError):
        raise UsageError(f"{what} must be 3 numbers, not {value!r}") from None
    return x, y, z


def linear_rgb(color: Color) -> tuple[float, float, float]:
    """Convert a colour argument to linear RGB. Numbers are linear already, and "#rrggbb" is sRGB."""
    if isinstance(color, str):
        digits = re.fullmatch(r"#([0-9a-fA-F]{6})", _NAMES.get(color, color))
        if not digits:
            raise UsageError(f'a colour must be "#rrggbb" or 3 linear numbers, not {color!r}')
        color = [to_linear(byte / 255) for byte in bytes.fromhex(digits[1])]
    return vector(color, "a colour")
