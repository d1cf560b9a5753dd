"""Copying one material's pattern graph into a new document, for MaterialX's GLSL generator.

The copy is one flat graph, with all units, colour spaces, tokens and paths resolved. Each value that a user can
change without a new shader is an input of that graph, and so becomes an argument of the generated function.
"""

from __future__ import annotations

from collections.abc import Generator
from typing import Any, NamedTuple, TypeAlias

from horsemat._base.floats import round_to_float32
from horsemat._formats.color_spaces import LINEAR, ColorSpace
from horsemat._formats.import_context import ImportContext
from horsemat._formats.shader_text import glsl_number
from horsemat._formats.shading_models.inputs import Unsupported, uv_set_named
from horsemat._model.binding import Sampling

from .definitions import WIDTHS
from .images import OpenImage, color_space, has_border, open_file, with_filtering
from .library import new_document
from .network import (
    MAX_NODES,
    Connection,
    GraphError,
    Literal,
    NodeInstance,
    loop_at,
    require_type,
    trace_input,
    trace_inside,
    trace_text,
)
from .parameters import PROPERTY_TYPES, Parameters
from .source_code import copy_definition
from .values import constant

FUNCTION = "mx_pattern"

_GEOMETRY = {"P": "position", "position": "position", "N": "normal", "normal": "normal", "normals": "normal"}
_VERTEX_COLORS = ("color", "Cd", "displayColor", "Col", "Color", "COLOR_0")
_UNBOUNDED = 1e9
MAX_DEPTH = 2_000


class Feed(NamedTuple):
    """The source of a port in the copy: its type, and the attributes that give the port a value or a connection."""

    type: str
    attributes: dict[str, str]


_Copying: TypeAlias = Generator[Connection, Feed, Feed]
"""A generator that copies a node. It yields each connection that feeds the node, and is sent that connection's copy."""


def _is_inlined(instance: NodeInstance) -> bool:
    """Tell whether a node is replaced by its implementation graph.

    MaterialX's generator handles most standard nodes itself.
    """
    if not instance.graph():
        return False
    takes_file = any(port.getType() == "filename" for port in instance.definition.getActiveInputs())
    return not instance.is_standard or takes_file or instance.category.startswith("Usd")


class Pattern:
    """Builds the flat copy of a pattern graph, one output at a time."""

    def __init__(self, context: ImportContext, open_image: OpenImage, parameters: Parameters) -> None:
        self._context = context
        self._open_image = open_image
        self._parameters = parameters
        self.document = new_document()
        self.definition = self.document.addNodeDef(f"ND_{FUNCTION}", "multioutput", FUNCTION)
        self._graph = self.document.addNodeGraph(FUNCTION)
        self._graph.setNodeDefString(self.definition.getName())
        self.arguments: dict[str, Feed] = {}
        """The function's arguments in order, by the GLSL expression that is passed for each."""
        self._copies: dict[tuple[NodeInstance, str], Feed] = {}
        self._nodes: dict[NodeInstance, Feed] = {}
        self._count = 0
        self._feeds_color = False

    def add_output(self, name: str, source: Connection | Literal, feeds_color: bool) -> str:
        """Copy everything that feeds a port, as a new output of the function. Return the output's type."""
        self._feeds_color = feeds_color
        feed = self._copy(source) if isinstance(source, Connection) else self._literal(source)
        if "nodename" not in feed.attributes:
            feed = self._add(self.document.getNodeDef(f"ND_dot_{feed.type}"), {"in": feed})
        self.definition.addOutput(name, feed.type)
        _set_source(self._graph.addOutput(name, feed.type), feed)
        return feed.type

    def _copy(self, first: Connection) -> Feed:
        """Copy nodes depth first.

        It keeps its own stack, since a chain of nodes may exceed Python's recursion limit.
        """
        stack: dict[tuple[NodeInstance, str], _Copying] = {}
        wanted: Connection | None = first
        feed: Any = None
        while wanted or stack:
            if wanted:
                key = wanted.instance, wanted.output
                if key in stack:
                    raise loop_at(wanted.instance.node)
                if not (feed := self._copies.get(key)):
                    self._check_limits(wanted.instance, len(stack))
                    stack[key] = self._copy_output(wanted)
            if not stack:
                break
            key = next(reversed(stack))
            try:
                wanted = stack[key].send(feed)
            except StopIteration as done:
                wanted, feed = None, self._copies.setdefault(key, done.value)
                del stack[key]
        return feed  # type: ignore[no-any-return]

    def _check_limits(self, instance: NodeInstance, depth: int) -> None:
        if len(self._copies) + depth >= MAX_NODES or depth >= MAX_DEPTH:
            message = f"a graph may have at most {MAX_NODES:,} nodes, in chains of at most {MAX_DEPTH:,}"
            raise GraphError(instance.node, message, code="limit-exceeded")

    def _add(self, definition: Any, inputs: dict[str, Feed]) -> Feed:
        self._count += 1
        node = self._graph.addNodeInstance(definition, f"n{self._count}")
        for name, feed in inputs.items():
            if feed.attributes:
                _set_source(node.addInput(name, definition.getActiveInput(name).getType()), feed)
        return Feed(definition.getType(), {"nodename": node.getName()})

    def _standard(self, name: str, **inputs: Feed | str) -> Feed:
        """Add a standard node, by its definition's name without "ND_".

        A string is a literal value. An input's trailing underscore is dropped.
        """
        feeds = {
            key.rstrip("_"): _value(each) if isinstance(each, str) else each for key, each in inputs.items()
        }
        return self._add(self.document.getNodeDef(f"ND_{name}"), feeds)

    def _argument(self, kind: str, glsl: str) -> Feed:
        if glsl not in self.arguments:
            name = f"in{len(self.arguments)}"
            self.definition.addInput(name, kind)
            self.arguments[glsl] = Feed(kind, {"interfacename": name})
        return self.arguments[glsl]

    def _geometry(self, source: Literal) -> Feed:
        """Add the node that reads a port's default geometric property, if it has one."""
        name, kind = source.port.getAttribute("defaultgeomprop"), source.port.getType()
        if not (known := name and source.port.getDocument().getGeomPropDef(name)):
            return Feed(kind, {})
        definition = self.document.getNodeDef(f"ND_{known.getGeomProp()}_{kind}")
        if not definition:
            return Feed(kind, {})
        settings = {
            key: known.getAttribute(key) for key in ("space", "index") if definition.getActiveInput(key)
        }
        return self._add(definition, {key: _value(text) for key, text in settings.items() if text})

    def _literal(self, source: Literal, declared: Any = None) -> Feed:
        """Copy a literal value. `declared` is the input that receives it, which may need a compile-time constant."""
        kind = (declared or source.port).getType()
        if not source.text.strip():
            return self._geometry(source)
        is_fixed = declared and declared.getIsUniform() and kind == "integer"
        try:
            if source.is_published and source.declaration.getType() in PROPERTY_TYPES and not is_fixed:
                require_type(source.port, kind, source.declaration.getType())
                return self._argument(kind, self._parameters.number(source).read_as(kind))
            numbers = constant(source.port, self._context.note).resized(WIDTHS.get(kind, 1)).numbers
        except Unsupported as what:
            raise GraphError(source.port, f"{what} cannot be read", code="wrong-type") from None
        if kind in ("boolean", "integer"):
            return Feed(
                kind, {"value": str(bool(numbers[0])).lower() if kind == "boolean" else f"{numbers[0]:.0f}"}
            )
        if len(numbers) <= 4 and any(abs(round(each, 6) - each) > 1e-4 * abs(each) for each in numbers):
            listed = ", ".join(map(glsl_number, numbers))  # the generator would write only six decimals
            return self._argument(kind, f"vec{len(numbers)}({listed})" if numbers[1:] else listed)
        return Feed(kind, {"value": ", ".join(map(repr, numbers))})

    def _input(self, instance: NodeInstance, name: str) -> _Copying:
        declared = instance.definition.getActiveInput(name)
        if declared.getType() in ("string", "geomname"):
            text = trace_text(instance, name).text
            return _value(text) if text else Feed("string", {})
        source = trace_input(instance, name)
        if isinstance(source, Connection):
            require_type(instance.node.getActiveInput(name), declared.getType(), source.type)
            return (yield source)
        is_own_default = source.owner is instance and source.port.getParent().getCategory() == "nodedef"
        if is_own_default and not source.is_published and not source.port.getUnit():
            return Feed(declared.getType(), {})
        return self._literal(source, declared)

    def _copy_output(self, source: Connection) -> _Copying:
        instance = source.instance
        if _is_inlined(instance):
            inner = trace_inside(source)
            return (yield inner) if isinstance(inner, Connection) else self._literal(inner)
        if instance not in self._nodes:
            self._nodes[instance] = yield from self._copy_node(instance)
        feed = self._nodes[instance]
        if feed.type != "multioutput":
            return feed
        return Feed(source.type, feed.attributes | {"output": source.output})

    def _copy_node(self, instance: NodeInstance) -> _Copying:
        if instance.is_standard and instance.category.startswith("geomprop"):
            return (yield from self._mesh_property(instance))
        inputs: dict[str, Feed] = {}
        space = LINEAR
        for port in instance.definition.getActiveInputs():
            if port.getType() != "filename":
                inputs[port.getName()] = yield from self._input(instance, port.getName())
            elif sampler := self._sampler(instance, port.getName()):
                inputs[port.getName()], space = sampler
            elif instance.is_standard:
                return (yield from self._without_image(instance))
            else:
                raise GraphError(instance.node, f'"{port.getName()}" names no image')
        definition = (
            instance.definition
            if instance.is_standard
            else copy_definition(instance, self.document, self._context)
        )
        feed = self._to_working(self._add(definition, inputs), space)
        if instance.is_standard and instance.category == "image" and any(has_border(instance)):
            feed = self._with_border(feed, inputs, has_border(instance))
        return feed

    def _mesh_property(self, instance: NodeInstance) -> _Copying:
        """Copy a geomprop node as the mesh's UVs, colours, positions or normals.

        Any other property gives the node's default.
        """
        name, kind = trace_text(instance, "geomprop").text, instance.output().getType()
        if kind == "vector2":
            return self._standard("texcoord_vector2", index=str(uv_set_named(name)))
        if name in _VERTEX_COLORS and kind.startswith("color"):
            return self._standard(f"geomcolor_{kind}")
        if name in _GEOMETRY and kind == "vector3":
            return self._standard(f"{_GEOMETRY[name]}_vector3")
        self._context.note(
            "dropped-feature", f'meshes have no property "{name[:40]}", so its default is used'
        )
        return (yield from self._input(instance, "default"))

    def _without_image(self, instance: NodeInstance) -> _Copying:
        """Return what an image node outputs when it has no file."""
        default = yield from self._input(instance, "default")
        if instance.category != "hextilednormalmap":
            fallback = instance.definition.getActiveInput("default").getValueString()
            return default if default.attributes else Feed(default.type, {"value": fallback})
        return self._standard("normalmap_float", in_=default)

    def _sampler(self, instance: NodeInstance, name: str) -> tuple[Feed, ColorSpace] | None:
        """Add a parameter for a node's image. Return it with the colour space of the sampled values."""
        file = trace_text(instance, name)
        if not (image := open_file(file, self._open_image)):
            return None
        is_color = instance.output().getType().startswith("color")
        space = color_space(file, image, self._feeds_color, self._context.note) if is_color else LINEAR
        srgb = space.curve == "srgb"
        parameter = self._parameters.image(file, image, srgb, with_filtering(Sampling(), instance))
        return self._argument("filename", parameter.name), ColorSpace(space.gamut) if srgb else space

    def _to_working(self, color: Feed, space: ColorSpace) -> Feed:
        """Add the nodes that convert a colour to the working space, as ColorSpace.to_working does."""
        if space == LINEAR:
            return color
        rgb = color if color.type == "color3" else self._standard("convert_color4_color3", in_=color)
        if space.curve != 1:
            positive = self._standard("max_color3FA", in1=rgb, in2="0")
            rgb = self._standard("power_color3FA", in1=positive, in2=str(space.curve))
        if space.gamut != LINEAR.gamut:
            vector = self._standard("convert_color3_vector3", in_=rgb)
            rows = (", ".join(str(round_to_float32(each)) for each in row) for row in space.matrix)
            red, green, blue = (self._standard("dotproduct_vector3", in1=vector, in2=row) for row in rows)
            rgb = self._standard("combine3_color3", in1=red, in2=green, in3=blue)
            rgb = self._standard("max_color3FA", in1=rgb, in2="0")
        if color.type == "color3":
            return rgb
        return self._standard(
            "combine2_color4CF", in1=rgb, in2=self._standard("extract_color4", in_=color, index="3")
        )

    def _with_border(self, texel: Feed, inputs: dict[str, Feed], axes: list[bool]) -> Feed:
        """Add the nodes that output an image's default outside the image.

        MaterialX relies on a sampler's border colour for that.
        """
        uv = inputs["texcoord"] if inputs["texcoord"].attributes else self._standard("texcoord_vector2")
        low, high = (
            ", ".join(str(end if each else far) for each in axes)
            for end, far in ((0, -_UNBOUNDED), (1, _UNBOUNDED))
        )
        inside = self._standard("clamp_vector2", in_=uv, low=low, high=high)
        away = self._standard("magnitude_vector2", in_=self._standard("subtract_vector2", in1=uv, in2=inside))
        return self._standard(
            f"ifgreater_{texel.type}", value1=away, value2="0", in1=inputs["default"], in2=texel
        )


def _value(text: str) -> Feed:
    return Feed("", {"value": text})


def _set_source(port: Any, feed: Feed) -> None:
    for key, text in feed.attributes.items():
        port.setAttribute(key, text)
