"""The types, ranges and enumerations that a MaterialX node definition allows for an input."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from horsemat._base.location import Location
from horsemat._formats.checker import NOT_NEGATIVE, Checker, Range

WIDTHS = {
    **dict.fromkeys(("float", "integer"), 1),
    "vector2": 2,
    "vector3": 3,
    "color3": 3,
    "vector4": 4,
    "color4": 4,
    "matrix33": 9,
    "matrix44": 16,
}
"""The number of components of each numeric type."""


def parse_numbers(text: str) -> list[float]:
    """Parse a value string into numbers. Return an empty list if any part is not a number."""
    try:
        return [float(each) for each in text.replace(",", " ").split()]
    except ValueError:
        return []


def _bounds(declared: Any, attribute: str, default: float, count: int) -> list[float]:
    given = parse_numbers(declared.getAttribute(attribute)) or [default]
    return given if len(given) == count else given[:1] * count


def enum_labels(declared: Any) -> list[str]:
    """Return the names in an input's enumeration. The list is empty if it has none."""
    return [each.strip() for each in declared.getAttribute("enum").split(",") if each.strip()]


def check_numbers(
    checker: Checker, where: Location, subject: str, numbers: Sequence[float], declared: Any
) -> None:
    """Check numbers against an input's hard limits, or against the values of its enumeration."""
    if declared.getType() == "integer" and (choices := parse_numbers(declared.getAttribute("enumvalues"))):
        checker.check_choice(where, subject, _int_if_whole(numbers[0]), list(map(_int_if_whole, choices)))
        return
    least = _bounds(declared, "uimin", -math.inf, len(numbers))
    most = _bounds(declared, "uimax", math.inf, len(numbers))
    limits = list(map(Range, least, most))
    # This input is a distance. Its declared limits only serve a colour picker.
    if declared.getName() == "subsurface_radius":
        limits = [NOT_NEGATIVE] * len(numbers)
    # If the definition's own default is outside its limits, the limits are wrong, and are not enforced.
    if all(map(Range.holds, limits, parse_numbers(declared.getValueString()))):
        checker.check_range(where, subject, numbers, limits)


def _int_if_whole(number: float) -> float:
    return int(number) if float(number).is_integer() else number


def check_text(checker: Checker, where: Location, subject: str, text: str, declared: Any) -> None:
    """Check a string against an input's enumeration, if it has one."""
    choices = enum_labels(declared)
    # MaterialX's version of UsdUVTexture also accepts USD's names for wrap modes.
    is_usd_wrap = declared.getName() in ("wrapS", "wrapT") and text in ("repeat", "useMetadata")
    if text and choices and declared.getType() == "string" and not is_usd_wrap:
        checker.check_choice(where, subject, text, choices)
