"""Copying the pattern graph of one material into a document of its own, for MaterialX's generator.

The copy is one flat graph with no units, colour spaces, tokens or paths left in it. What a user may change without
a new shader is an input of that graph, and so an argument of the function that is generated.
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
    Use,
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
_FAR = 1e9
MAX_DEPTH = 2_000


class Feed(NamedTuple):
    """What a port of the copy is given: the attributes that say so, and its type."""

    type: str
    attributes: dict[str, str]


_Copying: TypeAlias = Generator[Connection, Feed, Feed]
"""Copies a node. It yields each output that feeds the node, and is sent the copy of that."""


def _is_opened(use: Use) -> bool:
    """Tell whether a node's graph is copied in its place. The generator can be left with most standard ones."""
    if not use.graph():
        return False
    takes_file = any(port.getType() == "filename" for port in use.definition.getActiveInputs())
    return not use.is_standard or takes_file or use.category.startswith("Usd")


class Pattern:
    """The copy, as it grows."""

    def __init__(self, context: ImportContext, open_image: OpenImage, parameters: Parameters) -> None:
        self._context = context
        self._open_image = open_image
        self._parameters = parameters
        self.document = new_document()
        self.definition = self.document.addNodeDef(f"ND_{FUNCTION}", "multioutput", FUNCTION)
        self._graph = self.document.addNodeGraph(FUNCTION)
        self._graph.setNodeDefString(self.definition.getName())
        self.arguments: dict[str, Feed] = {}
        """The GLSL of each argument of the function, in order."""
        self._copies: dict[tuple[Use, str], Feed] = {}
        self._nodes: dict[Use, Feed] = {}
        self._count = 0
        self._feeds_color = False

    def add_output(self, name: str, source: Connection | Literal, feeds_color: bool) -> str:
        """Copy all that feeds a port, as an output of the function, and return its type."""
        self._feeds_color = feeds_color
        feed = self._copy(source) if isinstance(source, Connection) else self._literal(source)
        if "nodename" not in feed.attributes:
            feed = self._add(self.document.getNodeDef(f"ND_dot_{feed.type}"), {"in": feed})
        self.definition.addOutput(name, feed.type)
        _give(self._graph.addOutput(name, feed.type), feed)
        return feed.type

    def _copy(self, first: Connection) -> Feed:
        """Copy depth first, with a stack of its own, since a chain of nodes may be longer than Python's."""
        stack: dict[tuple[Use, str], _Copying] = {}
        wanted: Connection | None = first
        feed: Any = None
        while wanted or stack:
            if wanted:
                key = wanted.use, wanted.output
                if key in stack:
                    raise loop_at(wanted.use.node)
                if not (feed := self._copies.get(key)):
                    self._require_room(wanted.use, len(stack))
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

    def _require_room(self, use: Use, depth: int) -> None:
        if len(self._copies) + depth >= MAX_NODES or depth >= MAX_DEPTH:
            message = f"a graph may have {MAX_NODES:,} nodes, in chains of {MAX_DEPTH:,}"
            raise GraphError(use.node, message, code="limit-exceeded")

    def _add(self, definition: Any, inputs: dict[str, Feed]) -> Feed:
        self._count += 1
        node = self._graph.addNodeInstance(definition, f"n{self._count}")
        for name, feed in inputs.items():
            if feed.attributes:
                _give(node.addInput(name, definition.getActiveInput(name).getType()), feed)
        return Feed(definition.getType(), {"nodename": node.getName()})

    def _standard(self, name: str, **inputs: Feed | str) -> Feed:
        """Add a node by its definition's name. Text is a value, and a trailing underscore is dropped."""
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
        """Copy a value. `declared` is the input that takes it, which may need one that is known when compiling."""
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

    def _input(self, use: Use, name: str) -> _Copying:
        declared = use.definition.getActiveInput(name)
        if declared.getType() in ("string", "geomname"):
            text = trace_text(use, name).text
            return _value(text) if text else Feed("string", {})
        source = trace_input(use, name)
        if isinstance(source, Connection):
            require_type(use.node.getActiveInput(name), declared.getType(), source.type)
            return (yield source)
        is_own_default = source.owner is use and source.port.getParent().getCategory() == "nodedef"
        if is_own_default and not source.is_published and not source.port.getUnit():
            return Feed(declared.getType(), {})
        return self._literal(source, declared)

    def _copy_output(self, source: Connection) -> _Copying:
        use = source.use
        if _is_opened(use):
            inner = trace_inside(source)
            return (yield inner) if isinstance(inner, Connection) else self._literal(inner)
        if use not in self._nodes:
            self._nodes[use] = yield from self._copy_node(use)
        feed = self._nodes[use]
        if feed.type != "multioutput":
            return feed
        return Feed(source.type, feed.attributes | {"output": source.output})

    def _copy_node(self, use: Use) -> _Copying:
        if use.is_standard and use.category.startswith("geomprop"):
            return (yield from self._mesh_property(use))
        inputs: dict[str, Feed] = {}
        space = LINEAR
        for port in use.definition.getActiveInputs():
            if port.getType() != "filename":
                inputs[port.getName()] = yield from self._input(use, port.getName())
            elif sampler := self._sampler(use, port.getName()):
                inputs[port.getName()], space = sampler
            elif use.is_standard:
                return (yield from self._without_image(use))
            else:
                raise GraphError(use.node, f'"{port.getName()}" names no image')
        definition = use.definition if use.is_standard else copy_definition(use, self.document, self._context)
        feed = self._to_working(self._add(definition, inputs), space)
        if use.is_standard and use.category == "image" and any(has_border(use)):
            feed = self._with_border(feed, inputs, has_border(use))
        return feed

    def _mesh_property(self, use: Use) -> _Copying:
        """Read what a mesh has by that name: UVs, colours, positions or normals. Anything else is its default."""
        name, kind = trace_text(use, "geomprop").text, use.output().getType()
        if kind == "vector2":
            return self._standard("texcoord_vector2", index=str(uv_set_named(name)))
        if name in _VERTEX_COLORS and kind.startswith("color"):
            return self._standard(f"geomcolor_{kind}")
        if name in _GEOMETRY and kind == "vector3":
            return self._standard(f"{_GEOMETRY[name]}_vector3")
        self._context.note("dropped-feature", f'meshes have no property "{name[:40]}", so it has its default')
        return (yield from self._input(use, "default"))

    def _without_image(self, use: Use) -> _Copying:
        default = yield from self._input(use, "default")
        if use.category != "hextilednormalmap":
            fallback = use.definition.getActiveInput("default").getValueString()
            return default if default.attributes else Feed(default.type, {"value": fallback})
        return self._standard("normalmap_float", in_=default)

    def _sampler(self, use: Use, name: str) -> tuple[Feed, ColorSpace] | None:
        """Make a parameter of a node's image, and return it with the space that sampling leaves its colours in."""
        file = trace_text(use, name)
        if not (image := open_file(file, self._open_image)):
            return None
        is_color = use.output().getType().startswith("color")
        space = color_space(file, image, self._feeds_color, self._context.note) if is_color else LINEAR
        srgb = space.curve == "srgb"
        parameter = self._parameters.image(file, image, srgb, with_filtering(Sampling(), use))
        return self._argument("filename", parameter.name), ColorSpace(space.gamut) if srgb else space

    def _to_working(self, color: Feed, space: ColorSpace) -> Feed:
        """Follow ColorSpace.to_working, with nodes."""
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
        """Give an image's default outside it. MaterialX leaves that to a sampler's border colour."""
        uv = inputs["texcoord"] if inputs["texcoord"].attributes else self._standard("texcoord_vector2")
        low, high = (
            ", ".join(str(end if each else far) for each in axes) for end, far in ((0, -_FAR), (1, _FAR))
        )
        inside = self._standard("clamp_vector2", in_=uv, low=low, high=high)
        away = self._standard("magnitude_vector2", in_=self._standard("subtract_vector2", in1=uv, in2=inside))
        return self._standard(
            f"ifgreater_{texel.type}", value1=away, value2="0", in1=inputs["default"], in2=texel
        )


def _value(text: str) -> Feed:
    return Feed("", {"value": text})


def _give(port: Any, feed: Feed) -> None:
    for key, text in feed.attributes.items():
        port.setAttribute(key, text)
