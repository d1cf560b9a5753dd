"""Folding a MaterialX graph to numbers and plain maps, which need no shader and no graphics driver."""

from __future__ import annotations

from typing import Any

from horsemat._formats.bake import bake_slopes
from horsemat._formats.color_spaces import LINEAR
from horsemat._formats.notes import Note
from horsemat._formats.shading_models.inputs import NeedsShader, uv_set_named
from horsemat._formats.source_image import SourceImage
from horsemat._formats.value import Formula, Value, as_normal
from horsemat._model.binding import Sampling

from .coordinates import coordinates, from_mesh_frame, is_of_coordinates, require_no_pattern, sampling_at
from .definitions import WIDTHS
from .images import OpenImage, color_space, has_border, open_file, with_filtering
from .network import MAX_NODES, Connection, Literal, Use, trace_input, trace_inside, trace_text
from .operators import OPERATORS
from .values import constant

AXES = {"tangent": Value(1, 0, 0), "bitangent": Value(0, 1, 0), "normal": Value(0, 0, 1)}
_FRAME = {f"{name[0].upper()}world": axis for name, axis in AXES.items()}
_ALBEDO_INPUTS = ("base_color", "baseColor", "diffuseColor")
_SLOPE_SCALE = 1 / 16  # as in MaterialX's GLSL for heighttonormal
_DEEPEST = 80


class _NeedsVertexColor(NeedsShader):
    """An input depends on geomcolor."""


def _has_formula(value: Value) -> bool:
    return any(isinstance(each, Formula) for each in value.channels)


def is_color_port(use: Use, name: str) -> bool:
    port = use.definition.getActiveInput(name)
    return not port or str(port.getType()).startswith("color")


class Folder:
    """Evaluates the inputs of one material's shaders, or raises NeedsShader.

    With no `open_image` it folds only what no parameter of a generated shader could change.
    """

    def __init__(self, note: Note, open_image: OpenImage | None) -> None:
        self._note = note
        self._open_image = open_image
        self._known: dict[tuple[Use, str], Value] = {}
        self._steps = self._depth = 0
        self._name = ""
        """The shader's input that is being evaluated."""
        self._is_color = False
        self._vertex_color: Value | None = None
        self._slope_maps: set[Value] = set()
        self.files: dict[SourceImage, str] = {}
        """The port that names each image."""

    @property
    def _is_direction(self) -> bool:
        return self._name.endswith(tuple(AXES))

    def input(self, use: Use, name: str) -> Value:
        """Evaluate an input. Directions are in tangent space, so only a direction may come from the mesh's frame."""
        self._name = name
        self._is_color = is_color_port(use, name)
        try:
            value = require_no_pattern(self._input(use, name))
        except _NeedsVertexColor:
            if name not in _ALBEDO_INPUTS and (use.category, name) != ("surface_unlit", "emission_color"):
                raise
            value = require_no_pattern(self._without_vertex_color(use, name))
        if not name.endswith("normal"):
            return value
        # Older documents connect heighttonormal to the shader, with no normalmap between.
        return from_mesh_frame(as_normal(value) if value in self._slope_maps else value.resized(3))

    def _without_vertex_color(self, use: Use, name: str) -> Value:
        """Evaluate an albedo that the vertex colour multiplies, as the built-in shaders do that themselves."""
        if not self._open_image:
            raise NeedsShader
        known = self._known
        try:
            self._vertex_color, self._known = Value(0), {}
            if not self._input(use, name).equals(0):
                raise NeedsShader
            self._vertex_color, self._known = Value(1), {}
            return self._input(use, name)
        finally:
            self._vertex_color, self._known = None, known

    def default(self, use: Use, name: str) -> Value:
        """Return the value that an input has in its node's definition."""
        self._name = name
        port = use.definition.getActiveInput(name)
        return self._constant(port) if port else Value(0)

    def _input(self, use: Use, name: str) -> Value:
        return self._value(trace_input(use, name))

    def _value(self, source: Connection | Literal) -> Value:
        if isinstance(source, Literal):
            if source.is_published and not self._open_image:
                raise NeedsShader
            return self._constant(source.port)
        key = source.use, source.output
        if key not in self._known:
            self._steps += 1
            if self._steps > MAX_NODES or self._depth >= _DEEPEST:  # or it is a loop, which is told of later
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
        use = source.use
        if use.is_standard and (value := self._standard_node(use, source.type)) is not None:
            return value
        if not use.graph():
            raise NeedsShader
        return self._value(trace_inside(source))

    def _standard_node(self, use: Use, kind: str) -> Value | None:
        category = use.category
        if category == "normalmap":
            return self._normal_map(use)
        if category == "heighttonormal":
            return self._height_to_normal(use)
        if category in OPERATORS and (category == "constant" or not kind.startswith(("matrix", "boolean"))):
            return self._operator(use)
        if category == "image":
            return self._image(use, kind)
        if category == "geomcolor":
            if self._vertex_color is None or kind == "float" or not self._input(use, "index").equals(0):
                raise _NeedsVertexColor
            return self._vertex_color
        if category in AXES and self._is_direction:
            return AXES[category]
        if category == "texcoord":
            index = int(sum(self._input(use, "index").numbers))
            if index not in (0, 1):
                self._note("dropped-feature", f"UV set {index} becomes 1, the last there is")
            return Value(coordinates(int(index != 0)), 0)
        if category == "geompropvalue" and kind == "vector2":
            return coordinates(uv_set_named(trace_text(use, "geomprop").text))
        return None

    def _operator(self, use: Use) -> Value:
        """Apply arithmetic, which may scale and offset a map. One whose colours are converted is baked anyway."""
        operands = []

        def get(name: str) -> Value:
            operands.append(self._input(use, name))
            return operands[-1]

        result = OPERATORS[use.category](get)
        is_unit = use.category == "normalize" and self._is_direction
        is_cut_out = use.category == "ifgreatereq" and self._name == "geometry_opacity"
        is_baked = is_unit or is_cut_out or any(map(_has_formula, operands))
        if _has_formula(result) and not is_of_coordinates(result) and not is_baked:
            raise NeedsShader
        return result

    def _axis(self, use: Use, name: str) -> Value:
        """Evaluate an axis of a normal map's frame. One that is worked out from the mesh is taken as the mesh's."""
        try:
            return self._input(use, name).resized(3)
        except NeedsShader:
            if name == "normal":  # which may be another map
                raise
            return AXES[name]

    def _normal_map(self, use: Use) -> Value:
        if not self._is_direction:
            raise NeedsShader
        texel = self._input(use, "in")
        if texel.equals(0):  # the default of an image
            return AXES["normal"]
        x, y, z = as_normal(texel, self._input(use, "scale"))
        tangent, bitangent, normal = (self._axis(use, name) for name in AXES)
        return tangent * x + bitangent * y + normal * z

    def _height_to_normal(self, use: Use) -> Value:
        height, scale = (require_no_pattern(self._input(use, name)) for name in ("in", "scale"))
        has_uv = use.definition.getActiveInput("texcoord")
        uv = sampling_at(self._input(use, "texcoord")) if has_uv else Sampling()
        texel = bake_slopes(height, scale * _SLOPE_SCALE, uv, self._note)
        self._slope_maps.add(texel)
        return texel

    def _image(self, use: Use, kind: str) -> Value:
        file = trace_text(use, "file")
        if not file.text:
            return self._input(use, "default")
        if not self._open_image:
            raise NeedsShader
        sampling = with_filtering(sampling_at(self._input(use, "texcoord")), use)
        if any(has_border(use)):
            if not sampling.transform.is_identity:
                raise NeedsShader
            self._note("approximated", "a constant border around an image becomes its clamped edge")
        if not (image := open_file(file, self._open_image)):
            return self._input(use, "default")
        self.files[image] = file.path
        space = color_space(file, image, self._is_color, self._note) if kind.startswith("color") else LINEAR
        return space.texel(image, sampling)
