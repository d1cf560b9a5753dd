"""From the materials of a MaterialX document to surfaces."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import Any

from ...._files import absolute
from ...extras import require
from ...reading import Pending, Reading
from ...surface import Surface
from ...value import Value
from ..networks import Inputs, add_displacement, surface_of
from .graph import Graph, define, without_uvs
from .library import new_document

_MOST_INCLUDES = 256


def _inputs(node: Any, graph: Graph, reading: Reading) -> Inputs:
    def evaluate(name: str) -> Value:
        return without_uvs(graph.input(node, name))

    given = [port.getName() for port in node.getInputs()]
    return Inputs(given, evaluate, functools.partial(graph.default, node), reading.note)


def surface_from(shader: Any, displacement: Any, reading: Reading) -> Surface:
    if not shader:
        reading.note("dropped-feature", "it has no surface shader, and gets the default values")
        return Surface()
    try:
        return _evaluate(shader, displacement, reading)
    except require("MaterialX").Exception as error:
        raise reading.error(str(error)) from None


def _evaluate(shader: Any, displacement: Any, reading: Reading) -> Surface:
    graph = Graph(reading)
    model = shader.getCategory() if define(shader) else f'"{shader.getCategory()}"'
    surface = surface_of(model, _inputs(shader, graph, reading))
    if displacement and displacement.getCategory() == "displacement" and displacement.getNodeDef():
        inputs = _inputs(displacement, graph, reading)
        add_displacement(surface, inputs["displacement"] * inputs["scale"], reading.note)
    return surface


def _load(reading: Reading) -> Any:
    mx, document = require("MaterialX"), new_document()
    options, depth = mx.XmlReadOptions(), 0

    def include(library: Any, name: Any, _search: Any, _options: Any) -> None:
        nonlocal depth
        path = reading.find(name.asString())
        if not path:
            reading.note("dropped-feature", f'cannot find the included document "{name.asString()}"')
        elif (depth := depth + 1) > _MOST_INCLUDES:
            raise reading.error(
                f"it includes more than {_MOST_INCLUDES} documents, or itself", code="limit-exceeded"
            )
        else:
            with reading.inside(path):
                parse(library)

    def parse(into: Any) -> None:
        text = reading.text().encode(errors="replace").decode()
        try:
            mx.readFromXmlString(into, text, mx.FileSearchPath(), options)
        except (mx.Exception, mx.ExceptionParseError, LookupError) as error:
            at = re.search(r"at character (\d+)", str(error))
            line = at and text.encode().count(b"\n", 0, int(at[1])) + 1
            raise reading.error(str(error), line=line) from None
        into.setSourceUri(absolute(reading.path).encode(errors="replace").decode())

    options.readXIncludeFunction = include
    parse(document)
    return document


def read(reading: Reading) -> Iterator[Pending]:
    document = _load(reading)
    lines: dict[str, Any] = {}
    for number, line in enumerate(reading.text().split("\n"), 1):
        lines |= {
            name: {"line": number} for name in re.findall(r'\bname="([^"]*)"', line) if name not in lines
        }
    graphs = [
        each for each in document.getChildren() if each.getCategory() == "nodegraph" and not each.getNodeDef()
    ]
    nodes = [node for holder in (document, *graphs) for node in holder.getNodes()]
    materials = [node for node in nodes if node.getCategory() == "surfacematerial"]
    for node in materials or [node for node in nodes if node.getType() == "surfaceshader"]:
        shader = node.getConnectedNode("surfaceshader") if materials else node
        build = functools.partial(surface_from, shader, node.getConnectedNode("displacementshader"), reading)
        yield Pending(node.getName(), build, lines.get(shader and shader.getName(), {}))
