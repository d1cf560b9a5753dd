"""Finding the graph of a material in a gallery."""

from __future__ import annotations

import contextlib
from typing import Any

from horsemat._base.errors import InputError
from horsemat._formats.import_context import ImportContext
from horsemat._formats.materialx.read import load_document, roots, translating_errors
from horsemat._formats.materialx.stored_graph import StoredGraph, store_graph, with_inherited_graph
from horsemat._formats.materialx.wiring import wiring_of
from horsemat._sources.entries import Entry
from horsemat._sources.imported import ImportedEntry

_PLAIN_NODES = 2  # a graph of only a material and its shader adds nothing to the table of values


class GraphFinder:
    """Finds materials' graphs. It caches the last document, since the materials of one file come in sequence."""

    def __init__(self) -> None:
        self._context: ImportContext | None = None
        self._document: Any = None
        self._roots: dict[str, Any] = {}

    def _in_source(self, entry: ImportedEntry) -> StoredGraph | None:
        """Read a graph from its .mtlx file. A material that folded to plain maps has none in its metadata."""
        context = entry.context
        with context.captured(), translating_errors(context):
            if context is not self._context:
                self._context, self._roots = context, {}
                self._document = load_document(context)
                self._roots = dict(roots(self._document))
            name = str(entry.name)
            root = self._roots.get(name) or self._roots.get(
                name.rpartition(".")[0]
            )  # or without its UDIM tile
            graph = store_graph(root, {}, context) if root else None
        return graph if graph and len(wiring_of(graph)) > _PLAIN_NODES else None

    def graph_of(self, entry: Entry) -> StoredGraph | None:
        with contextlib.suppress(InputError):  # the page already reports the error
            if entry.has_own_shader:
                material, document = entry.snapshot()
                return StoredGraph.from_metadata(with_inherited_graph(document, material.ancestors))
            if isinstance(entry, ImportedEntry) and entry.context.path.suffix.lower() == ".mtlx":
                return self._in_source(entry)
        return None
