"""From the materials of a MaterialX document to surfaces."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Iterator
from typing import Any

from horsemat._base.extras import require_extra
from horsemat._base.files import absolute
from horsemat._formats.import_context import ImportContext, PendingMaterial
from horsemat._formats.shading_models import surface_for_model
from horsemat._formats.shading_models.displacement import add_displacement
from horsemat._formats.shading_models.inputs import Inputs
from horsemat._formats.surface import Surface

from .graph import Graph, OpenImage, find_definition
from .library import new_document

_MAX_INCLUDES = 256


def _inputs(node: Any, graph: Graph, context: ImportContext) -> Inputs:
    given = [port.getName() for port in node.getActiveInputs()]
    return Inputs(
        given, functools.partial(graph.input, node), functools.partial(graph.default, node), context.note
    )


@contextlib.contextmanager
def translating_errors(context: ImportContext) -> Iterator[None]:
    """Turn MaterialX's exceptions into diagnostics."""
    try:
        yield
    except (
        require_extra("MaterialX").Exception,
        LookupError,
    ) as error:  # the second is how it reports a cycle
        raise context.error(str(error)) from None


def shaders_of(material: Any) -> tuple[Any, Any]:
    """Find the surface shader and the displacement of a material, or of a surface shader that stands for one."""
    if material.getCategory() != "surfacematerial":
        return material, None
    surface, displacement = map(material.getActiveInput, ("surfaceshader", "displacementshader"))
    return surface and surface.getConnectedNode(), displacement and displacement.getConnectedNode()


def surface_from_nodes(
    shader: Any, displacement: Any, context: ImportContext, open_image: OpenImage
) -> Surface:
    """Make a surface from a surface shader node and a displacement node, either of which may be absent."""
    if not shader:
        context.note("dropped-feature", "it has no surface shader, and gets the default values")
        return Surface()
    with translating_errors(context), context.gathering_tiles():
        return _evaluate(shader, displacement, Graph(context, open_image), context)


def _evaluate(shader: Any, displacement: Any, graph: Graph, context: ImportContext) -> Surface:
    if shader.hasInheritString() and not shader.getInheritsFrom():
        context.note(
            "dropped-feature", f'it inherits from "{shader.getInheritString()}", which does not exist'
        )
    model = shader.getCategory() if find_definition(shader) else f'"{shader.getCategory()}"'
    surface = surface_for_model(model, _inputs(shader, graph, context))
    if displacement and displacement.getCategory() == "displacement" and displacement.getNodeDef():
        inputs = _inputs(displacement, graph, context)
        add_displacement(surface, inputs["displacement"] * inputs["scale"], context.note)
    return surface


def load_document(context: ImportContext) -> Any:
    """Parse the source, with its includes read through the context."""
    mx = require_extra("MaterialX")
    document = new_document()
    options = mx.XmlReadOptions()
    include_count = 0

    def include(library: Any, name: Any, _search: Any, _options: Any) -> None:
        nonlocal include_count
        path = context.find(name.asString())
        if not path:
            context.note("dropped-feature", f'cannot find the included document "{name.asString()}"')
        elif (include_count := include_count + 1) > _MAX_INCLUDES:
            raise context.error(
                f"it includes more than {_MAX_INCLUDES} documents, or itself", code="limit-exceeded"
            )
        else:
            with context.inside(path):
                parse(library)

    def parse(into: Any) -> None:
        text = context.text().encode(errors="replace").decode()
        try:
            mx.readFromXmlString(into, text, mx.FileSearchPath(), options)
        except (mx.Exception, mx.ExceptionParseError, LookupError) as error:
            at = re.search(r"at character (\d+)", str(error))
            line = text.encode().count(b"\n", 0, int(at[1])) + 1 if at else None
            raise context.error(str(error), line=line) from None
        into.setSourceUri(absolute(context.path).encode(errors="replace").decode())

    options.readXIncludeFunction = include
    parse(document)
    return document


def material_nodes(document: Any) -> list[Any]:
    """List a document's materials or, if it has none, its surface shaders."""
    graphs = [
        each for each in document.getChildren() if each.getCategory() == "nodegraph" and not each.getNodeDef()
    ]
    nodes = [node for holder in (document, *graphs) for node in holder.getNodes()]
    materials = [node for node in nodes if node.getCategory() == "surfacematerial"]
    return materials or [node for node in nodes if node.getType() == "surfaceshader"]


def _build(material: Any, context: ImportContext) -> Surface:
    with translating_errors(context):
        return surface_from_nodes(*shaders_of(material), context, context.sparse_image)


def read(context: ImportContext) -> Iterator[PendingMaterial]:
    document = load_document(context)
    lines: dict[str, Any] = {}
    for number, line in enumerate(context.text().split("\n"), 1):
        lines |= {
            name: {"line": number} for name in re.findall(r'\bname="([^"]*)"', line) if name not in lines
        }
    for node in material_nodes(document):
        shader = node.getConnectedNode("surfaceshader") or node
        build = functools.partial(_build, node, context)
        yield PendingMaterial(node.getName(), build, lines.get(shader.getName(), {}))
