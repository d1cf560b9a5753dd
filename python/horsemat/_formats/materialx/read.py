"""Reading the materials of a MaterialX document as surfaces."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from horsemat._base.extras import require_extra
from horsemat._base.files import absolute
from horsemat._formats.import_context import ImportContext, PendingMaterial
from horsemat._formats.surface import Surface

from .definitions import WIDTHS
from .images import OpenImage
from .library import new_document
from .network import GraphError
from .outline import Outline, count_unnamed
from .surfaces import make_surface

_MAX_INCLUDES = 256
_MAX_TAGS = 500_000  # in a document and its includes together
_MAX_UNNAMED = 1_000  # in one file; MaterialX takes quadratic time to invent names for them


def _error_at_element(error: GraphError, context: ImportContext) -> Exception:
    """Make an exception at the line of an error's element. An element that is in no file gets the material's line."""
    home = error.element.getActiveSourceUri()
    if not home or not context.may_read(home):
        return context.error(str(error), error.hint, error.code)
    with context.inside(context.path if home == absolute(context.path) else Path(home)):
        place = Outline(context.text()).place(error.element.getNamePath())
        return context.error(str(error), error.hint, error.code, **place)


@contextlib.contextmanager
def translating_errors(context: ImportContext) -> Iterator[None]:
    """Turn MaterialX's exceptions and GraphErrors into diagnostics."""
    try:
        yield
    except GraphError as error:
        raise _error_at_element(error, context) from None
    except (require_extra("MaterialX").Exception, LookupError) as error:  # its generator raises LookupError
        raise context.error(str(error)) from None


def shaders_of(material: Any) -> tuple[Any, Any]:
    """Return a material's surface shader and displacement shader. A surface shader is returned as its own material."""
    if material.getCategory() != "surfacematerial":
        return material, None
    surface, displacement = map(material.getActiveInput, ("surfaceshader", "displacementshader"))
    return surface and surface.getConnectedNode(), displacement and displacement.getConnectedNode()


def surface_of(root: Any, context: ImportContext, open_image: OpenImage | None = None) -> Surface:
    """Convert a material, a surface shader or a pattern's output to a surface."""
    with translating_errors(context), context.gathering_tiles():
        return make_surface(root, context, open_image or context.sparse_image)


def _check_size(text: str, tag_count: int, context: ImportContext) -> None:
    """Raise before MaterialX parses a file that would take too long. `tag_count` includes the files read so far."""
    if tag_count > _MAX_TAGS:
        raise context.error(f"the document has more than {_MAX_TAGS:,} XML tags", code="limit-exceeded")
    if tag_count > _MAX_UNNAMED and count_unnamed(text) > _MAX_UNNAMED:
        raise context.error(f"more than {_MAX_UNNAMED:,} elements have no name", code="limit-exceeded")


def load_document(context: ImportContext) -> Any:
    """Parse the source file. Its includes are read through the context, which enforces the boundary."""
    mx = require_extra("MaterialX")
    document = new_document()
    options = mx.XmlReadOptions()
    include_count = tag_count = 0

    def include(library: Any, name: Any, _search: Any, _options: Any) -> None:
        nonlocal include_count
        path = context.find(name.asString())
        if not path:
            context.note("dropped-feature", f'cannot find the included document "{name.asString()}"')
        elif (include_count := include_count + 1) > _MAX_INCLUDES:
            raise context.error(
                f"the document includes itself, or more than {_MAX_INCLUDES} others", code="limit-exceeded"
            )
        else:
            with context.inside(path):
                parse(library)

    def parse(into: Any) -> None:
        nonlocal tag_count
        text = context.text().encode(errors="replace").decode()
        tag_count += text.count("<")
        _check_size(text, tag_count, context)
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


def _top_level_graphs(document: Any) -> list[Any]:
    """List the document and its node graphs, except for those that implement a node definition."""
    implementing = {
        each.getAttribute("nodegraph")
        for each in document.getChildren()
        if each.getCategory() == "implementation"
    }
    graphs = (each for each in document.getChildren() if each.getCategory() == "nodegraph")
    return [
        document,
        *(each for each in graphs if not each.getNodeDef() and each.getName() not in implementing),
    ]


def material_nodes(document: Any) -> list[Any]:
    """List a document's materials or, if it has none, the surface shaders that feed no other shader."""
    nodes = [node for holder in _top_level_graphs(document) for node in holder.getNodes()]
    materials = [
        node for node in nodes if node.getType() == "material" or node.getCategory() == "surfacematerial"
    ]
    if materials:
        return materials
    shaders = [node for node in nodes if node.getType() == "surfaceshader"]
    mixed = {
        (each.getParent().getName(), port.getNodeName()) for each in shaders for port in each.getInputs()
    }
    return [each for each in shaders if (each.getParent().getName(), each.getName()) not in mixed]


def pattern_outputs(document: Any) -> Iterator[tuple[str, Any]]:
    """List the outputs of a document's patterns, each with a name."""
    for holder in _top_level_graphs(document):
        outputs = [each for each in holder.getOutputs() if each.getType() in (*WIDTHS, "boolean")]
        for output in outputs:
            steps = [holder.getName(), output.getName()]
            yield steps[0] if steps[0] and len(outputs) == 1 else ".".join(filter(None, steps)), output


def roots(document: Any) -> list[tuple[str, Any]]:
    """List the elements to draw, with their names: a document's materials or, if it has none, its pattern outputs."""
    return [(node.getName(), node) for node in material_nodes(document)] or list(pattern_outputs(document))


def read(context: ImportContext) -> Iterator[PendingMaterial]:
    document, outline = load_document(context), Outline(context.text())
    for name, root in roots(document):
        shader = root.getCategory() == "surfacematerial" and root.getInput("surfaceshader")
        start = (shader and root.getParent().getChild(shader.getNodeName())) or root
        place = outline.place(start.getNamePath())
        yield PendingMaterial(
            name, functools.partial(surface_of, root, context), {"line": place["line"]} if place else {}
        )
