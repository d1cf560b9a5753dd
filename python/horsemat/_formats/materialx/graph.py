"""Evaluating a MaterialX node graph to values. A node that is itself a graph is followed inside."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from horsemat._formats.bake import bake_slopes
from horsemat._formats.color_spaces import LINEAR, SRGB, ColorSpace, find_color_space
from horsemat._formats.import_context import ImportContext
from horsemat._formats.shading_models.inputs import Unsupported, uv_set_named
from horsemat._formats.source_image import SourceImage
from horsemat._formats.value import Value, as_normal
from horsemat._model.binding import Sampling

from .coordinates import coordinates, from_mesh_frame, require_no_pattern, sampling_at
from .definitions import WIDTHS
from .operators import OPERATORS
from .values import constant, file_name

OpenImage: TypeAlias = Callable[[str, Path | None], SourceImage | None]
"""Opens an image by its path and its document's folder. It gives None for a gap among UDIM tiles."""

_WRAPS = {"periodic": "repeat", "repeat": "repeat", "mirror": "mirror", "useMetadata": "repeat"}
_AXES = {"tangent": Value(1, 0, 0), "bitangent": Value(0, 1, 0), "normal": Value(0, 0, 1)}
_FRAME = {f"{name[0].upper()}world": axis for name, axis in _AXES.items()}
_ALBEDO_INPUTS = ("base_color", "baseColor", "diffuseColor")
_SLOPE_SCALE = 1 / 16  # as in MaterialX's GLSL for heighttonormal
_MAX_STEPS, _DEEPEST = 20_000, 100


class _NeedsVertexColor(Unsupported):
    """An input depends on geomcolor."""


@dataclass(eq=False)
class _Scope:
    """The inside of one use of a node that is a graph, or else the document."""

    caller: Any = None
    outer: _Scope | None = None
    known: dict[tuple[str, str], Value] = field(default_factory=dict)

    @property
    def callers(self) -> list[Any]:
        """The nodes whose graphs it is in, outermost first."""
        return [*self.outer.callers, self.caller] if self.outer else []


def find_definition(node: Any) -> Any:
    """Find a node's definition, even if an input of the wrong name or type, as in older documents, hides it."""
    if not node.getNodeDef():
        known = node.getDocument().getMatchingNodeDefs(node.getCategory())
        if fitting := [each for each in known if each.getType() == node.getType()]:
            node.setNodeDefString(max(fitting, key=lambda each: each.getDefaultVersion()).getName())
    return node.getNodeDef()


class Graph:
    """Evaluates the inputs of one material's nodes."""

    def __init__(self, context: ImportContext, open_image: OpenImage) -> None:
        self._context = context
        self._open_image = open_image
        self._top = _Scope()
        self._steps = self._depth = 0
        self._is_direction = self._is_color = False
        self._vertex_color: Value | None = None
        self._slope_maps: set[Value] = set()

    def input(self, node: Any, name: str) -> Value:
        """Evaluate an input. Directions are in tangent space, so only a direction may come from the mesh's frame."""
        self._is_direction = name.endswith(tuple(_AXES))
        port = node.getActiveInput(name)
        self._is_color = not port or port.getType().startswith("color")
        try:
            value = require_no_pattern(self._input(node, name, self._top))
        except _NeedsVertexColor:
            if name not in _ALBEDO_INPUTS and (node.getCategory(), name) != (
                "surface_unlit",
                "emission_color",
            ):
                raise
            value = require_no_pattern(self._without_vertex_color(node, name))
        if not name.endswith("normal"):
            return value
        # Older documents connect heighttonormal to the shader, with no normalmap between.
        return from_mesh_frame(as_normal(value) if value in self._slope_maps else value.resized(3))

    def _without_vertex_color(self, node: Any, name: str) -> Value:
        """Evaluate an albedo that the vertex colour multiplies, as the built-in shaders do that themselves."""
        try:
            self._vertex_color = Value(0)
            with self._context.captured():
                if not self._input(node, name, _Scope()).equals(0):
                    raise Unsupported("the mesh's vertex colours")
            self._vertex_color = Value(1)
            return self._input(node, name, _Scope())
        finally:
            self._vertex_color = None

    def default(self, node: Any, name: str) -> Value:
        """Return the value that an input has in its node's definition."""
        self._is_direction = True
        port = node.getNodeDef().getActiveInput(name)
        return self._constant(port) if port else Value(0)

    def _source(self, node: Any, name: str, scope: _Scope) -> tuple[Any, _Scope]:
        """Find the port that gives an input its value or its connection, through any interfaces."""
        port = node.getActiveInput(name)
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

    def _text_port(self, node: Any, name: str, scope: _Scope) -> tuple[Any, _Scope]:
        """Find the port that holds a string or a file's name."""
        port, scope = self._source(node, name, scope)
        held = port.getConnectedNode()
        if held and held.getCategory() in ("constant", "dot") and held.getActiveInputs():
            return self._source(held, held.getActiveInputs()[0].getName(), scope)
        return port, scope

    def _text(self, node: Any, name: str, scope: _Scope) -> str:
        return str(self._text_port(node, name, scope)[0].getValueString())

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
        if port.getValueString().strip():
            return constant(port, self._context.note)
        given = port.getAttribute("defaultgeomprop")
        if given and given != "UV0" and not (given in _FRAME and self._is_direction):
            raise Unsupported("the mesh's positions or normals")
        return coordinates(0) if given == "UV0" else _FRAME.get(given, Value(0))

    def _output(self, node: Any, output: str, scope: _Scope) -> Value:
        key = node.getNamePath(), output
        if key not in scope.known:
            definition = find_definition(node)
            if not definition:
                raise Unsupported(f"a {node.getCategory()} node that has no definition")
            ports = definition.getActiveOutputs()
            port = next((each for each in ports if each.getName() == output), ports[0])
            scope.known[key] = self._compute(node, port.getName(), scope).resized(
                WIDTHS.get(port.getType(), 1)
            )
        return scope.known[key]

    def _compute(self, node: Any, output: str, scope: _Scope) -> Value:
        category = node.getCategory()
        if category == "normalmap":
            return self._normal_map(node, scope)
        if category == "heighttonormal":
            return self._height_to_normal(node, scope)
        if category in OPERATORS:
            return OPERATORS[category](lambda name: self._input(node, name, scope))
        if category == "image":
            return self._image(node, scope)
        if category == "geomcolor":
            is_first_color = node.getType() != "float" and self._input(node, "index", scope).equals(0)
            if self._vertex_color is None or not is_first_color:
                raise _NeedsVertexColor("the mesh's vertex colours")
            return self._vertex_color
        if category == "transformnormal":
            raise Unsupported("a normal in object space")
        if category in _AXES and self._is_direction:
            return _AXES[category]
        if category == "texcoord":
            index = int(sum(self._input(node, "index", scope).numbers))
            if index not in (0, 1):
                self._context.note("dropped-feature", f"UV set {index} becomes 1, the last there is")
            return coordinates(int(index != 0))
        if category == "geompropvalue" and node.getType() == "vector2":
            return coordinates(uv_set_named(self._text(node, "geomprop", scope)))
        inside = node.getNodeDef().getImplementation()
        if not inside or inside.getCategory() != "nodegraph" or not inside.getOutput(output):
            raise Unsupported(f"a {category} node")
        return self._value(inside.getOutput(output), _Scope(node, scope))

    def _axis(self, node: Any, name: str, scope: _Scope) -> Value:
        """Evaluate an axis of a normal map's frame. One that is worked out from the mesh is taken as the mesh's."""
        try:
            return self._input(node, name, scope).resized(3)
        except Unsupported:
            return _AXES[name]

    def _normal_map(self, node: Any, scope: _Scope) -> Value:
        if (space := node.getActiveInput("space")) and space.getValueString() == "object":
            raise Unsupported("a normal map in object space")
        texel = self._input(node, "in", scope)
        if texel.equals(0):  # the default of an image
            return _AXES["normal"]
        x, y, z = as_normal(texel, self._input(node, "scale", scope))
        tangent, bitangent, normal = (self._axis(node, name, scope) for name in _AXES)
        return tangent * x + bitangent * y + normal * z

    def _height_to_normal(self, node: Any, scope: _Scope) -> Value:
        height, scale = (require_no_pattern(self._input(node, name, scope)) for name in ("in", "scale"))
        has_uv = node.getNodeDef().getActiveInput("texcoord")
        uv = sampling_at(self._input(node, "texcoord", scope)) if has_uv else Sampling()
        texel = bake_slopes(height, scale * _SLOPE_SCALE, uv, self._context.note)
        self._slope_maps.add(texel)
        return texel

    def _color_space(self, file: Any, image: SourceImage, kind: str) -> ColorSpace:
        name = file.getActiveColorSpace()
        if not kind.startswith("color") or not (name or self._is_color):
            return LINEAR
        if not name:
            self._context.note("guessed", f'"{image.name}" has no colour space, and is taken as sRGB')
            return SRGB
        if space := find_color_space(name):
            return space
        self._context.note("approximated", f'"{image.name}" is in {name}, and is taken as Rec. 709')
        return LINEAR if name.lower().startswith(("lin", "aces")) else SRGB

    def _image(self, node: Any, scope: _Scope) -> Value:
        file, file_scope = self._text_port(node, "file", scope)
        if not file.getValueString():
            return self._input(node, "default", scope)
        modes = [self._text(node, f"{axis}addressmode", scope) for axis in "uv"]
        if {"constant", "black"} & set(modes):
            self._context.note("approximated", "a constant border around an image becomes its clamped edge")
        sampling = sampling_at(self._input(node, "texcoord", scope))._replace(
            wrap=tuple(_WRAPS.get(mode, "clamp") for mode in modes),
            filter="nearest" if self._text(node, "filtertype", scope) == "closest" else "linear",
        )
        # A default in a definition takes the tokens of the node that uses it.
        callers = (scope if file.getParent().getCategory() == "nodedef" else file_scope).callers
        home = file.getActiveSourceUri()
        image = self._open_image(file_name(file, callers), Path(home).parent if home else None)
        if not image:
            return self._input(node, "default", scope)
        return self._color_space(file, image, node.getType()).texel(image, sampling)
