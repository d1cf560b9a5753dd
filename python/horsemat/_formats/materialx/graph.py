"""Evaluating a MaterialX node graph to values. A node that is itself a graph is followed inside."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from horsemat._base.color import to_linear
from horsemat._formats.import_context import ImportContext
from horsemat._formats.shading_models import Unsupported, uv_set_named
from horsemat._formats.source_image import SourceImage
from horsemat._formats.value import Formula, Sample, Value
from horsemat._model.binding import Sampling, UVTransform

from .operators import OPERATORS

_WIDTHS = {"vector2": 2, "vector3": 3, "color3": 3, "vector4": 4, "color4": 4}
_WRAPS = {"periodic": "repeat", "repeat": "repeat", "mirror": "mirror", "useMetadata": "repeat"}
_LINEAR = ("", "none", "data", "raw", "lin_rec709", "lin_rec709_scene", "lin_srgb")
_SRGB = ("srgb_texture", "srgb_tx", "srgb_rec709_scene", "srgb")
_FROM_ACESCG = [
    [1.705051, -0.621792, -0.083259],
    [-0.130256, 1.140805, -0.010548],
    [-0.024003, -0.128969, 1.152972],
]
_AXES = {"tangent": Value(1, 0, 0), "bitangent": Value(0, 1, 0), "normal": Value(0, 0, 1)}
_FRAME = {f"{name[0].upper()}world": axis for name, axis in _AXES.items()}
_METRES = {"nanometer": 1e-9, "micron": 1e-6, "millimeter": 1e-3, "centimeter": 0.01, "kilometer": 1e3}
_METRES |= {"inch": 0.0254, "foot": 0.3048, "yard": 0.9144}
_MAX_STEPS, _DEEPEST = 20_000, 100

# A UV coordinate is a sample of this image, so that arithmetic works on it too.
_UV = SourceImage("the UVs")


def _coordinates(uv_set: int) -> Value:
    return Value.texel(_UV, False, Sampling(uv_set))[:2]


def _evaluate_at(channel: Any, uv: tuple[float, float], known: dict[Formula, float]) -> float:
    if isinstance(channel, Formula):
        if channel not in known:
            known[channel] = float(
                channel.function(*(_evaluate_at(each, uv, known) for each in channel.operands))
            )
        return known[channel]
    return float(
        uv[channel.channel] * channel.scale + channel.bias if isinstance(channel, Sample) else channel
    )


def _sampling(uv: Value) -> Sampling:
    """Recover the scale, rotation and offset of texture coordinates, by evaluating them at a few points."""
    if any(sample.image is not _UV for sample in uv.samples):
        raise Unsupported("UVs that a texture distorts")
    probes = ((0, 0), (1, 0), (0, 1), (0.37, -1.73))
    with np.errstate(all="ignore"):
        origin, along, up, other = np.array(
            [[_evaluate_at(each, at, {}) for each in uv.resized(2).channels] for at in probes]
        )
        along, up = along - origin, up - origin
        is_square = abs(along @ up) <= 1e-5 * np.linalg.norm(along) * np.linalg.norm(up)
        if not is_square or not np.allclose(origin + 0.37 * along - 1.73 * up, other, atol=1e-5):
            raise Unsupported("UVs that are sheared or bent")
    is_mirrored = along[0] < 0 < up[1]
    turn = math.atan2(*(-along if is_mirrored else along)[::-1])
    scale = along @ [math.cos(turn), math.sin(turn)], up @ [-math.sin(turn), math.cos(turn)]
    uv_set = max((sample.sampling.uv_set for sample in uv.samples), default=0)
    return Sampling(uv_set, UVTransform.from_v_up(map(float, scale), turn, map(float, origin)))


@dataclass(eq=False)
class _Scope:
    """The inside of one use of a node that is a graph, or else the document."""

    caller: Any = None
    outer: _Scope | None = None
    known: dict[tuple[str, str], Value] = field(default_factory=dict)


def find_definition(node: Any) -> Any:
    """Find a node's definition, even if an input of the wrong name or type, as in older documents, hides it."""
    if not node.getNodeDef():
        known = node.getDocument().getMatchingNodeDefs(node.getCategory())
        if fitting := [each for each in known if each.getType() == node.getType()]:
            node.setNodeDefString(max(fitting, key=lambda each: each.getDefaultVersion()).getName())
    return node.getNodeDef()


class Graph:
    """Evaluates the inputs of one material's nodes."""

    def __init__(self, context: ImportContext) -> None:
        self._context = context
        self._top = _Scope()
        self._steps = self._depth = 0
        self._is_direction = self._is_color = False

    def input(self, node: Any, name: str) -> Value:
        """Evaluate an input. Directions are in tangent space, so only a direction may come from the mesh's frame."""
        self._is_direction = name.endswith(tuple(_AXES))
        port = node.getInput(name)
        self._is_color = not port or port.getType().startswith("color")
        return self._input(node, name, self._top)

    def default(self, node: Any, name: str) -> Value:
        """Return the value that an input has in its node's definition."""
        self._is_direction = True
        port = node.getNodeDef().getActiveInput(name)
        return self._constant(port) if port else Value(0)

    def _source(self, node: Any, name: str, scope: _Scope) -> tuple[Any, _Scope]:
        """Find the port that gives an input its value or its connection, through any interfaces."""
        port = node.getInput(name)
        if not port or not any(
            map(port.hasAttribute, ("value", "nodename", "nodegraph", "output", "interfacename"))
        ):
            port = node.getNodeDef().getActiveInput(name)
        if port and port.hasInterfaceName():
            if scope.outer:
                return self._source(scope.caller, port.getInterfaceName(), scope.outer)
            port = port.getInterfaceInput()
        if not port:
            raise Unsupported(f'an input "{name}" that is not defined')
        return port, scope

    def _text(self, node: Any, name: str, scope: _Scope) -> Any:
        """Find the port that holds a string or a file's name."""
        port, scope = self._source(node, name, scope)
        held = port.getConnectedNode()
        if held and held.getCategory() in ("constant", "dot") and held.getActiveInputs():
            port = self._source(held, held.getActiveInputs()[0].getName(), scope)[0]
        return port

    def _input(self, node: Any, name: str, scope: _Scope) -> Value:
        return self._value(*self._source(node, name, scope))

    def _value(self, port: Any, scope: _Scope) -> Value:
        self._steps += 1
        self._depth += 1
        try:
            if self._steps > _MAX_STEPS or self._depth > _DEEPEST:
                raise Unsupported("a graph that is a loop, or is too large")
            if port.getNodeName():
                node = port.getConnectedNode()
                if not node:
                    raise Unsupported(f'a node "{port.getNodeName()}" that does not exist')
                return self._output(node, port.getOutputString(), scope)
            if port.hasAttribute("nodegraph") or port.hasOutputString():
                if not (output := port.getConnectedOutput()):
                    raise Unsupported("a graph's output that does not exist")
                return self._value(output, scope)
            if port.hasInterfaceName() and scope.outer:
                return self._input(scope.caller, port.getInterfaceName(), scope.outer)
            return self._constant(port)
        finally:
            self._depth -= 1

    def _constant(self, port: Any) -> Value:
        text, kind = port.getValueString().strip(), port.getType()
        if not text:
            given = port.getAttribute("defaultgeomprop")
            if given and given != "UV0" and not (given in _FRAME and self._is_direction):
                raise Unsupported("the mesh's positions or normals")
            return _coordinates(0) if given == "UV0" else _FRAME.get(given, Value(0))
        try:
            value = Value(*map(float, text.replace("true", "1").replace("false", "0").split(",")))
        except ValueError:
            raise Unsupported(f'the {kind} "{text[:40]}"') from None
        if not all(map(math.isfinite, value.channels)) or len(value) not in (1, _WIDTHS.get(kind, 1)):  # type: ignore[arg-type]
            raise Unsupported(f'the {kind} "{text[:40]}"')
        if port.getUnit() in _METRES:
            return value * _METRES[port.getUnit()]
        space = port.getActiveColorSpace() if kind.startswith("color") else ""
        color = np.array(value.resized(3).numbers)
        if space in _LINEAR:
            return value
        if space in _SRGB:
            color = to_linear(color)
        elif gamma := re.fullmatch(r"g(?:amma)?(\d\d)(_rec709\w*)?", space):
            color = np.abs(color) ** (int(gamma[1]) / 10)
        elif space in ("acescg", "lin_ap1", "lin_ap1_scene"):
            color = (_FROM_ACESCG @ color).clip(0)
        else:
            self._context.note("approximated", f"colours in {space} are taken as linear Rec. 709")
        return Value(*color, value[3:])

    def _output(self, node: Any, output: str, scope: _Scope) -> Value:
        key = node.getNamePath(), output
        if key not in scope.known:
            definition = find_definition(node)
            if not definition:
                raise Unsupported(f"a {node.getCategory()} node that has no definition")
            ports = definition.getActiveOutputs()
            port = next((each for each in ports if each.getName() == output), ports[0])
            scope.known[key] = self._compute(node, port.getName(), scope).resized(
                _WIDTHS.get(port.getType(), 1)
            )
        return scope.known[key]

    def _compute(self, node: Any, output: str, scope: _Scope) -> Value:
        category = node.getCategory()
        if (
            category == "normalmap"
            and node.getInput("space")
            and node.getInput("space").getValueString() == "object"
        ):
            raise Unsupported("a normal map in object space")
        if category in OPERATORS:
            return OPERATORS[category](lambda name: self._input(node, name, scope))
        if category == "image":
            return self._image(node, scope)
        if category == "geomcolor":  # the built-in shaders multiply by it themselves
            return Value(1)
        if category == "transformnormal":
            raise Unsupported("a normal in object space")
        if category in _AXES and self._is_direction:
            return _AXES[category]
        if category == "texcoord":
            index = int(sum(self._input(node, "index", scope).numbers))
            if index not in (0, 1):
                self._context.note("dropped-feature", f"UV set {index} becomes 1, the last there is")
            return _coordinates(int(index != 0))
        if category == "geompropvalue" and node.getType() == "vector2":
            return _coordinates(uv_set_named(self._text(node, "geomprop", scope).getValueString()))
        inside = node.getNodeDef().getImplementation()
        if not inside or inside.getCategory() != "nodegraph" or not inside.getOutput(output):
            raise Unsupported(f"a {category} node")
        return self._value(inside.getOutput(output), _Scope(node, scope))

    def _is_srgb(self, file: Any, image: SourceImage, kind: str) -> bool:
        space = file.getActiveColorSpace()
        if not kind.startswith("color") or not (space or self._is_color):
            return False
        if not space:
            self._context.note("guessed", f'"{image.name}" has no colour space, and is taken as sRGB')
        elif space not in _LINEAR + _SRGB:
            self._context.note("approximated", f'"{image.name}" is in {space}, and is taken as Rec. 709')
        return not space or not (space in _LINEAR or space.startswith(("lin", "aces")))

    def _image(self, node: Any, scope: _Scope) -> Value:
        file = self._text(node, "file", scope)
        if not file.getValueString():
            return self._input(node, "default", scope)
        modes = [self._text(node, f"{axis}addressmode", scope).getValueString() for axis in "uv"]
        if {"constant", "black"} & set(modes):
            self._context.note("approximated", "a constant border around an image becomes its clamped edge")
        sampling = _sampling(self._input(node, "texcoord", scope))._replace(
            wrap=tuple(_WRAPS.get(mode, "clamp") for mode in modes),
            filter="nearest"
            if self._text(node, "filtertype", scope).getValueString() == "closest"
            else "linear",
        )
        home = file.getActiveSourceUri()
        image = self._context.image(file.getResolvedValueString(), Path(home).parent if home else None)
        return Value.texel(image, self._is_srgb(file, image, node.getType()), sampling)


def require_no_pattern(value: Value) -> Value:
    """Return a value, unless it depends on the UVs other than through an image."""
    if any(sample.image is _UV for sample in value.samples):
        raise Unsupported("a procedural pattern")
    return value
