"""A node's inputs as an editor sees them: their values, labels, ranges and choices."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from horsemat._formats.shading_models.inputs import Unsupported
from horsemat._model.shader_info import Constant

from .definitions import WIDTHS, enum_labels, parse_numbers
from .network import CONNECTION_ATTRIBUTES, find_definition, port_at
from .values import as_constant, constant, value_text

PortValue: TypeAlias = Constant | str
"""A port's value: text, or numbers in the working colour space and units."""

TEXT_TYPES = ("string", "filename", "geomname")


@dataclass(frozen=True)
class NodeInput:
    port: str
    """The port's name path. A port that is at its default may not exist in the document yet."""
    type: str
    label: str
    help: str = ""
    range: tuple[float | None, float | None] = (None, None)
    choices: tuple[tuple[str, PortValue], ...] = ()
    """The label and the value of each choice, if the input is an enumeration."""
    source: str | None = None
    """The name of the node, graph input or mesh property that feeds the input.

    It is None if the input holds a value.
    """


def _value_port(document: Any, path: str) -> Any:
    """Find the port that holds the value for a path: the node's own, an inherited one, or the definition's."""
    parent, _, name = path.rpartition("/")
    owner = document.getDescendant(parent) if parent else document
    if not owner:
        return None
    if not hasattr(owner, "getConnectedNode"):  # a graph, or a definition
        return owner.getChild(name)
    port = owner.getActiveInput(name)
    if port and any(map(port.hasAttribute, ("value", *CONNECTION_ATTRIBUTES))):
        return port
    definition = find_definition(owner)
    return definition and definition.getActiveInput(name)


@contextlib.contextmanager
def existing_port(document: Any, path: str) -> Iterator[Any]:
    """Yield the port at a path. A port that is at its default is added, and removed again afterwards."""
    is_absent = not document.getDescendant(path)
    port = port_at(document, path)
    try:
        yield port
    finally:
        if is_absent:
            port.getParent().removeChild(port.getName())


def _value(port: Any, text: str) -> PortValue | None:
    kind = port.getType()
    if kind in TEXT_TYPES:
        return text
    if kind not in (*WIDTHS, "boolean"):
        return None
    try:
        numbers = constant(port, lambda *_, **__: None, text).resized(WIDTHS.get(kind, 1)).numbers
    except Unsupported:
        return None
    return as_constant(kind, numbers)


def read_value(document: Any, path: str, text: str | None = None) -> PortValue | None:
    """Read a port's value, or the value that it would have with `text`. Return None if the port holds no value."""
    port = _value_port(document, path)
    if not port or any(map(port.getAttribute, CONNECTION_ATTRIBUTES)):
        return None
    if text is None:
        return _value(port, port.getValueString())
    with existing_port(document, path) as own:
        return _value(own, text)


def spell_value(document: Any, path: str, value: PortValue) -> str:
    """Format a value as a port's text, with the same spacing after commas as the port has now."""
    if isinstance(value, str):
        return value
    with existing_port(document, path) as port:
        text, old = value_text(port, value), port.getValueString()
    return text.replace(", ", ",") if "," in old and ", " not in old else text


def _limit(declared: Any, end: str) -> float | None:
    numbers = parse_numbers(declared.getAttribute(f"uisoft{end}") or declared.getAttribute(f"ui{end}"))
    return numbers[0] if numbers else None


def _choices(declared: Any) -> tuple[tuple[str, PortValue], ...]:
    labels = enum_labels(declared)
    if declared.getType() == "string":
        return tuple((each, each) for each in labels)
    numbers = parse_numbers(declared.getAttribute("enumvalues")) or range(len(labels))
    is_whole = declared.getType() == "integer" and all(abs(each) < 2**31 for each in numbers)
    return tuple(zip(labels, map(int, numbers), strict=False)) if is_whole else ()


def _describe(document: Any, path: str, declared: Any) -> NodeInput:
    port = _value_port(document, path) or declared
    source = next(filter(None, map(port.getAttribute, CONNECTION_ATTRIBUTES)), None)
    if not source and read_value(document, path) is None:
        source = declared.getAttribute("defaultgeomprop")
    return NodeInput(
        path,
        declared.getType(),
        declared.getAttribute("uiname") or declared.getName(),
        declared.getAttribute("doc"),
        (_limit(declared, "min"), _limit(declared, "max")),
        _choices(declared),
        source,
    )


def inputs_at(document: Any, path: str) -> list[NodeInput]:
    """List a node's inputs, including those at their defaults. For an input or output of a graph, list that port."""
    element = document.getDescendant(path)
    if not element:
        return []
    if element.getCategory() in ("input", "output"):
        return [_describe(document, path, element)]
    definition = find_definition(element)
    declared = definition.getActiveInputs() if definition else []
    described = [_describe(document, f"{path}/{each.getName()}", each) for each in declared]
    return [each for each in described if each.source != ""]


def outputs_at(document: Any, path: str) -> dict[str, str]:
    """Return the type of each of a node's outputs, by name."""
    element = document.getDescendant(path)
    if element and element.getCategory() in ("input", "output"):
        return {"out": element.getType()}
    definition = element and find_definition(element)
    return {each.getName(): each.getType() for each in definition.getActiveOutputs()} if definition else {}
