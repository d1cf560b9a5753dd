"""Constant folding: reducing a MaterialX graph to constants and plain maps, which need no shader or driver."""

from __future__ import annotations

from typing import Any

from horsemat._formats.bake import bake_slopes
from horsemat._formats.color_spaces import LINEAR
from horsemat._formats.notes import Note
from horsemat._formats.shading_models.inputs import NeedsShader, uv_set_named
from horsemat._formats.source_image import SourceImage
from horsemat._formats.value import Formula, Value, as_normal
from horsemat._model.binding import Sampling

from .coordinates import coordinates, depends_only_on_uvs, from_mesh_frame, require_no_raw_uvs, sampling_at
from .definitions import WIDTHS
from .images import OpenImage, color_space, has_border, open_file, with_filtering
from .network import MAX_NODES, Connection, Literal, NodeInstance, trace_input, trace_inside, trace_text
from .operators import OPERATORS
from .values import constant

AXES = {"tangent": Value(1, 0, 0), "bitangent": Value(0, 1, 0), "normal": Value(0, 0, 1)}
_FRAME = {f"{name[0].upper()}world": axis for name, axis in AXES.items()}
_ALBEDO_INPUTS = ("base_color", "baseColor", "diffuseColor")
_SLOPE_SCALE = 1 / 16  # as in MaterialX's GLSL for heighttonormal
_MAX_DEPTH = 80


class _NeedsVertexColor(NeedsShader):
    """An input depends on geomcolor."""


def _has_formula(value: Value) -> bool:
    return any(isinstance(each, Formula) for each in value.channels)


def is_color_port(instance: NodeInstance, name: str) -> bool:
    port = instance.definition.getActiveInput(name)
    return not port or str(port.getType()).startswith("color")


class FoldingEvaluator:
    """Evaluates the inputs of one material's shaders to constants and plain maps, or raises NeedsShader.

    Without `open_image`, it also raises for images and published inputs, since those become parameters of a
    generated shader.
    """

    def __init__(self, note: Note, open_image: OpenImage | None) -> None:
        self._note = note
        self._open_image = open_image
        self._known: dict[tuple[NodeInstance, str], Value] = {}
        self._steps = self._depth = 0
        self._name = ""
        """The name of the shader input that is being evaluated."""
        self._is_color = False
        self._vertex_color: Value | None = None
        self._slope_maps: set[Value] = set()
        self.files: dict[SourceImage, str] = {}
        """The path of the port that names each image."""

    @property
    def _is_direction(self) -> bool:
        return self._name.endswith(tuple(AXES))

    def input(self, instance: NodeInstance, name: str) -> Value:
        """Evaluate a shader's input.

        Directions are evaluated in tangent space, so only an input that is a direction may use the mesh's normal,
        tangent or bitangent.
        """
        self._name = name
        self._is_color = is_color_port(instance, name)
        try:
            value = require_no_raw_uvs(self._input(instance, name))
        except _NeedsVertexColor:
            if name not in _ALBEDO_INPUTS and (instance.category, name) != (
                "surface_unlit",
                "emission_color",
            ):
                raise
            value = require_no_raw_uvs(self._without_vertex_color(instance, name))
        if not name.endswith("normal"):
            return value
        # Older documents connect heighttonormal straight to the shader, with no normalmap node in between.
        return from_mesh_frame(as_normal(value) if value in self._slope_maps else value.resized(3))

    def _without_vertex_color(self, instance: NodeInstance, name: str) -> Value:
        """Evaluate an albedo without its vertex colour factor, which the built-in shaders apply themselves."""
        if not self._open_image:
            raise NeedsShader
        known = self._known
        try:
            self._vertex_color, self._known = Value(0), {}
            if not self._input(instance, name).equals(0):
                raise NeedsShader
            self._vertex_color, self._known = Value(1), {}
            return self._input(instance, name)
        finally:
            self._vertex_color, self._known = None, known

    def default(self, instance: NodeInstance, name: str) -> Value:
        """Return the value that an input has in its node's definition."""
        self._name = name
        port = instance.definition.getActiveInput(name)
        return self._constant(port) if port else Value(0)

    def _input(self, instance: NodeInstance, name: str) -> Value:
        return self._value(trace_input(instance, name))

    def _value(self, source: Connection | Literal) -> Value:
        if isinstance(source, Literal):
            if source.is_published and not self._open_image:
                raise NeedsShader
            return self._constant(source.port)
        key = source.instance, source.output
        if key not in self._known:
            self._steps += 1
            # A loop also ends here. It is reported when the shader is generated.
            if self._steps > MAX_NODES or self._depth >= _MAX_DEPTH:
                raise NeedsShader
            self._depth += 1
            try:
                self._known[key] = self._compute(source).resized(WIDTHS.get(source.type, 1))
            finally:
                self._depth -= 1
        return self._known[key]

    def _constant(self, port: Any) -> Value:
        if port.getValueString().strip():
            return constant(port, self._note)
        given = port.getAttribute("defaultgeomprop")
        if given and given != "UV0" and not (given in _FRAME and self._is_direction):
            raise NeedsShader
        return coordinates(0) if given == "UV0" else _FRAME.get(given, Value(0))

    def _compute(self, source: Connection) -> Value:
        instance = source.instance
        if instance.is_standard and (value := self._standard_node(instance, source.type)) is not None:
            return value
        if not instance.graph():
            raise NeedsShader
        return self._value(trace_inside(source))

    def _standard_node(self, instance: NodeInstance, kind: str) -> Value | None:
        category = instance.category
        if category == "normalmap":
            return self._normal_map(instance)
        if category == "heighttonormal":
            return self._height_to_normal(instance)
        if category in OPERATORS and (category == "constant" or not kind.startswith(("matrix", "boolean"))):
            return self._operator(instance)
        if category == "image":
            return self._image(instance, kind)
        if category == "geomcolor":
            if self._vertex_color is None or kind == "float" or not self._input(instance, "index").equals(0):
                raise _NeedsVertexColor
            return self._vertex_color
        if category in AXES and self._is_direction:
            return AXES[category]
        if category == "texcoord":
            index = int(sum(self._input(instance, "index").numbers))
            if index not in (0, 1):
                self._note("dropped-feature", f"UV set {index} is read as set 1, since meshes have only two")
            return Value(coordinates(int(index != 0)), 0)
        if category == "geompropvalue" and kind == "vector2":
            return coordinates(uv_set_named(trace_text(instance, "geomprop").text))
        return None

    def _operator(self, instance: NodeInstance) -> Value:
        """Evaluate an arithmetic node. Raise NeedsShader if it does more than scale and offset a map.

        A map that must be baked anyway, such as one whose colour space is converted, may go through any operator.
        """
        operands = []

        def get(name: str) -> Value:
            operands.append(self._input(instance, name))
            return operands[-1]

        result = OPERATORS[instance.category](get)
        is_unit = instance.category == "normalize" and self._is_direction
        is_cut_out = instance.category == "ifgreatereq" and self._name == "geometry_opacity"
        is_baked = is_unit or is_cut_out or any(map(_has_formula, operands))
        if _has_formula(result) and not depends_only_on_uvs(result) and not is_baked:
            raise NeedsShader
        return result

    def _axis(self, instance: NodeInstance, name: str) -> Value:
        """Evaluate an axis of a normal map's frame.

        A tangent or bitangent that does not fold is taken to be the mesh's.
        """
        try:
            return self._input(instance, name).resized(3)
        except NeedsShader:
            if name == "normal":  # it may be another normal map, which must not be dropped
                raise
            return AXES[name]

    def _normal_map(self, instance: NodeInstance) -> Value:
        if not self._is_direction:
            raise NeedsShader
        texel = self._input(instance, "in")
        if texel.equals(0):  # an image with no file gives 0
            return AXES["normal"]
        x, y, z = as_normal(texel, self._input(instance, "scale"))
        tangent, bitangent, normal = (self._axis(instance, name) for name in AXES)
        return tangent * x + bitangent * y + normal * z

    def _height_to_normal(self, instance: NodeInstance) -> Value:
        height, scale = (require_no_raw_uvs(self._input(instance, name)) for name in ("in", "scale"))
        has_uv = instance.definition.getActiveInput("texcoord")
        uv = sampling_at(self._input(instance, "texcoord")) if has_uv else Sampling()
        texel = bake_slopes(height, scale * _SLOPE_SCALE, uv, self._note)
        self._slope_maps.add(texel)
        return texel

    def _image(self, instance: NodeInstance, kind: str) -> Value:
        file = trace_text(instance, "file")
        if not file.text:
            return self._input(instance, "default")
        if not self._open_image:
            raise NeedsShader
        sampling = with_filtering(sampling_at(self._input(instance, "texcoord")), instance)
        if any(has_border(instance)):
            if not sampling.transform.is_identity:
                raise NeedsShader
            self._note("approximated", "a constant border around an image becomes its clamped edge")
        if not (image := open_file(file, self._open_image)):
            return self._input(instance, "default")
        self.files[image] = file.path
        space = color_space(file, image, self._is_color, self._note) if kind.startswith("color") else LINEAR
        return space.texel(image, sampling)
