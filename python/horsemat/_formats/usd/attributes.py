"""Reading a shader's inputs, with USD's connections, time samples and colour spaces resolved."""

from __future__ import annotations

import math
from typing import Any

from horsemat._base.extras import require_extra
from horsemat._formats.color_spaces import LINEAR, find_color_space
from horsemat._formats.notes import Note
from horsemat._formats.shading_models.inputs import Unsupported
from horsemat._formats.value import Value


def find_producer(port: Any) -> tuple[Any, Any]:
    """Follow an input's connections to the attribute that produces its value.

    Return that attribute, and its shader if the attribute is an output. Either may be None.
    """
    found = port.GetValueProducingAttributes() if port else []
    if not found:
        return None, None
    is_output = found[0].GetName().startswith("outputs:")
    return found[0], require_extra("pxr.UsdShade").Shader(found[0].GetPrim()) if is_output else None


def terminal(prim: Any, name: str, *contexts: str) -> Any:
    """Find the shader that is connected to a material's output, in the first of these render contexts that has one."""
    material = require_extra("pxr.UsdShade").Material(prim)
    ports = (material.GetOutput(f"{context}:{name}".lstrip(":")) for context in contexts)
    return next(filter(None, (find_producer(port)[1] for port in ports)), None)


def shader_id(shader: Any) -> str:
    return str(shader.GetShaderId() or "custom")


def first_value(attribute: Any) -> Any:
    """Return an attribute's value, or its first time sample if it is animated."""
    return attribute.Get(require_extra("pxr.Usd").TimeCode.EarliestTime())


def strongest_spec(attribute: Any, *fields: str) -> Any:
    """Find the strongest spec of an attribute that has one of these fields, or else the strongest of all."""
    specs = attribute.GetPropertyStack(require_extra("pxr.Usd").TimeCode.EarliestTime())
    return next((spec for spec in specs if any(map(spec.HasInfo, fields))), specs[0])


def value_spec(attribute: Any) -> Any:
    """Find the spec that gives an attribute its value. A relative asset path is anchored to that spec's layer."""
    return strongest_spec(attribute, "default", "timeSamples")


def setting(shader: Any, name: str, default: Any) -> Any:
    """Return the constant value of a shader's input, or `default` if the input has none."""
    attribute, upstream = find_producer(shader.GetInput(name))
    value = first_value(attribute) if attribute and not upstream else None
    return default if value is None else value


def numbers(given: Any) -> Value:
    """Convert a USD number or vector to a Value. Raise Unsupported for anything else."""
    try:
        value = Value(*(given if hasattr(given, "__len__") else [given]))
    except (TypeError, ValueError):
        raise Unsupported(f'"{str(given)[:40]}", which is not a number') from None
    if not value.channels or not all(map(math.isfinite, value.numbers)):
        raise Unsupported("a number that is not finite")
    return value


def color_space_name(attribute: Any) -> str:
    """Return the colour space that an attribute has or inherits, or "" if it is unspecified."""
    name = attribute.GetColorSpace() or require_extra("pxr.Usd").ColorSpaceAPI.ComputeColorSpaceName(
        attribute, None
    )
    return "" if name in ("auto", "unknown") else str(name)


def constant(attribute: Any, note: Note, *, is_color: bool) -> Value:
    """Read an attribute's numbers. A colour is converted to linear Rec. 709."""
    value = numbers(first_value(attribute))
    if not is_color or not (name := color_space_name(attribute)):
        return value
    space = find_color_space(name)
    if not space:
        note("approximated", f"colours in {name} are taken as linear Rec. 709")
    return (space or LINEAR).to_working(value)
