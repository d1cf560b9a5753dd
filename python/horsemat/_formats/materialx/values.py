"""The values that a MaterialX port holds: numbers, with their units and colour spaces, and file names."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from horsemat._base.extras import require_extra
from horsemat._formats.color_spaces import LINEAR, find_color_space
from horsemat._formats.notes import Note
from horsemat._formats.shading_models.inputs import Unsupported
from horsemat._formats.surface import constant_value
from horsemat._formats.value import Value
from horsemat._model.shader_info import Constant

from .definitions import WIDTHS, parse_numbers
from .network import find_definition


def unit_factor(port: Any) -> float:
    """Return the factor from a port's unit to metres, or to the unit of angle that its node's definition uses."""
    unit, document = port.getUnit(), port.getDocument()
    definition = next((each for each in document.getUnitDefs() if each.getUnit(unit)), None)
    if not definition:
        raise Unsupported(f'a number in the unknown unit "{unit[:40]}"')
    is_default = port.getParent().getCategory() == "nodedef"
    wanted = unit if is_default else port.getActiveUnit()
    scales = {
        each.getName(): parse_numbers(each.getAttribute("scale")) or [1] for each in definition.getUnits()
    }
    if definition.getUnitType() == "distance" or wanted not in scales:
        return scales[unit][0]
    return scales[unit][0] / (scales[wanted][0] or 1)


def constant(port: Any, note: Note, text: str | None = None) -> Value:
    """Parse a port's value, or `text` in its place, and convert it to the working colour space and units."""
    text, kind = (text or port.getValueString()).strip(), port.getType()
    numbers = parse_numbers(text.replace("true", "1").replace("false", "0"))
    if not all(map(math.isfinite, numbers)) or len(numbers) not in (1, WIDTHS.get(kind, 1)):
        raise Unsupported(f'the {kind} "{text[:40]}"')
    value = Value(*numbers)
    if not kind.startswith("color"):
        return value * unit_factor(port) if port.getUnit() else value
    name = port.getActiveColorSpace()
    space = find_color_space(name) if name else LINEAR
    if not space:
        note("approximated", f"colours in {name} are taken as linear Rec. 709")
    return (space or LINEAR).to_working(value)


def as_constant(kind: str, numbers: list[float]) -> Constant:
    """Convert numbers to the Python value of a MaterialX type. An integer is clamped to 32 bits."""
    if kind == "boolean":
        return bool(numbers[0])
    if kind == "integer":
        return int(max(min(numbers[0], 2**31 - 1), -(2**31)))
    return numbers[0] if kind == "float" else tuple(numbers)


def value_text(port: Any, value: Constant) -> str:
    """Format a value as a port's text, in the port's colour space and unit. It is the inverse of `constant`."""
    kind = port.getType()
    if kind in ("boolean", "integer"):
        return str(bool(value)).lower() if kind == "boolean" else f"{constant_value(value).numbers[0]:.0f}"
    numbers = constant_value(value).resized(WIDTHS.get(kind, 1))
    if kind.startswith("color"):
        numbers = (find_color_space(port.getActiveColorSpace()) or LINEAR).from_working(numbers)
    elif port.getUnit():
        numbers /= unit_factor(port)
    return ", ".join(f"{each:.7g}" for each in numbers.numbers)


def file_name(port: Any, callers: Iterable[Any]) -> str:
    """Resolve a file name's prefix and tokens.

    `callers` are the nodes whose graphs enclose the port, outermost first.
    """
    tokens: dict[str, str] = {}
    for node in callers:
        outer = dict(tokens)
        for token in (*find_definition(node).getActiveTokens()[::-1], *node.getActiveTokens()[::-1]):
            tokens[token.getName()] = outer.get(token.getInterfaceName(), token.getValueString())
    resolver = port.createStringResolver()
    for name, text in tokens.items():
        resolver.setFilenameSubstitution(f"[{name}]", text)
    return str(resolver.resolve(port.getValueString(), require_extra("MaterialX").FILENAME_TYPE_STRING))
