"""The graph that a material with a generated shader keeps in its metadata.

It is a self-contained copy of the part of the document that the material uses. So the graph can be shown, and
written back to MaterialX, without its source file.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from horsemat._base.extras import require_extra
from horsemat._formats.import_context import ImportContext
from horsemat._model.document import Document

from .library import is_standard_definition, new_document
from .network import find_definition
from .source_code import source_of

METADATA_KEY = "materialx"
_VERSION = 1


class StoredGraph(NamedTuple):
    document: str
    """The document's XML. Each image path in it is reduced to its file name."""
    root: str
    """The name path of the material, shader or output that is drawn."""
    ports: Mapping[str, str]
    """The name path of the port behind each parameter. A port that is at its default may not exist in the document."""

    def as_metadata(self) -> dict[str, Any]:
        return {METADATA_KEY: {"version": _VERSION, **self._asdict()}}

    @classmethod
    def from_metadata(cls, metadata: Any) -> StoredGraph | None:
        """Read the graph in a material's metadata. Return None if it is missing, damaged or of a later version."""
        given = metadata.get(METADATA_KEY) if isinstance(metadata, Mapping) else None
        if not isinstance(given, Mapping) or given.get("version") != _VERSION:
            return None
        document, root, ports = given.get("document"), given.get("root"), given.get("ports")
        if not (isinstance(document, str) and isinstance(root, str) and isinstance(ports, Mapping)):
            return None
        return cls(document, root, ports) if all(isinstance(each, str) for each in ports.values()) else None

    def parse(self) -> Any:
        """Parse the document. XIncludes are not followed, since a material file may hold any text here."""
        mx = require_extra("MaterialX")
        document, options = new_document(), mx.XmlReadOptions()
        options.readXIncludeFunction = lambda *_: None
        mx.readFromXmlString(document, self.document, mx.FileSearchPath(), options)
        return document


def with_inherited_graph(document: Document, ancestors: Iterable[str]) -> Any:
    """Return a material's metadata. Metadata is not inherited, but a graph goes wherever its shader does."""
    own = document.get("metadata")
    if not isinstance(own, Mapping | None) or METADATA_KEY in (own or {}):
        return own
    for ancestor in ancestors:
        if "shader" in document:
            break
        try:
            document = json.loads(Path(ancestor).read_bytes())
        except (OSError, ValueError):  # it has changed since the material was loaded
            break
        if graph := StoredGraph.from_metadata(document.get("metadata")):
            return {**(own or {}), **graph.as_metadata()}
    return own


def _references(element: Any) -> Iterator[Any]:
    """List the elements that an element refers to, some of which may be None."""
    category, parent = element.getCategory(), element.getParent()
    yield element.getInheritsFrom()
    if category in ("input", "output"):
        graph = parent if category == "output" else parent.getParent()
        if graph and graph.getCategory() != "nodedef":
            yield element.getNodeName() and (
                graph.getChild(element.getNodeName()) or element.getConnectedNode()
            )
            yield element.getConnectedOutput()
            named = graph.getChild(element.getNodeName())
            yield from named.getOutputs() if named and named.getCategory() == "nodegraph" else ()
            yield element.getInterfaceName() and graph.getChild(element.getInterfaceName())
        yield element.getDocument().getChild(element.getAttribute("defaultgeomprop"))
        yield parent if parent.getCategory() == "nodegraph" else None
    elif category == "nodedef":
        yield from element.getChildren()
        for each in element.getDocument().getMatchingImplementations(element.getName()):
            yield each
            yield element.getDocument().getChild(each.getAttribute("nodegraph"))
            yield from each.getChildren()
    elif category == "nodegraph":
        yield from (*element.getTokens(), element.getNodeDef())
    elif category not in ("implementation", "token", "geompropdef"):
        yield from element.getChildren()
        is_node = isinstance(element, require_extra("MaterialX").Node)
        definition = find_definition(element) if is_node else None
        yield definition if definition and not is_standard_definition(definition) else None
        yield parent if parent.getCategory() == "nodegraph" else None


def _paths_needed(root: Any) -> set[str]:
    paths, waiting = {root.getNamePath()}, [root]
    for element in waiting:
        for each in filter(None, _references(element)):
            if each.getNamePath() not in paths:
                paths.add(each.getNamePath())
                waiting.append(each)
    return paths


def _copy_needed(source: Any, into: Any, paths: set[str], context: ImportContext) -> None:
    for name in source.getAttributeNames():
        if name != "fileprefix":
            into.setAttribute(name, source.getAttribute(name))
    if source.getCategory() == "implementation" and source.getTarget() == "genglsl" and source.getFile():
        into.setAttribute("sourcecode", source_of(source, context))
        into.removeAttribute("file")
    if source.getAttribute("type") == "filename" and source.getAttribute("value"):
        into.setAttribute("value", source.getAttribute("value").replace("\\", "/").rpartition("/")[2])
    is_in_declaration = source.getCategory() in ("typedef", "unitdef")
    for child in source.getChildren():
        is_declaration = is_in_declaration or child.getCategory() in ("typedef", "unittypedef", "unitdef")
        if is_declaration or child.getNamePath() in paths:
            _copy_needed(child, into.addChildOfCategory(child.getCategory(), child.getName()), paths, context)


def store_graph(root: Any, ports: Mapping[str, str], context: ImportContext) -> StoredGraph:
    """Copy an element, and everything that it depends on, out of its document."""
    copy = new_document()
    _copy_needed(root.getDocument(), copy, _paths_needed(root), context)
    return StoredGraph(require_extra("MaterialX").writeToXmlString(copy), root.getNamePath(), dict(ports))
