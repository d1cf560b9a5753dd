"""The nodes of a stored graph and their connections, read from its text without the MaterialX package."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from .outline import Element, element_tree
from .stored_graph import StoredGraph

_MAX_HOPS = 100


class Wire(NamedTuple):
    input: str
    source: str
    """The path of the node that feeds the input."""
    type: str


@dataclass
class WiredNode:
    """A node, an input of a graph, or the output that is drawn."""

    path: str
    category: str
    type: str
    wires: list[Wire] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)
    """The text of each of its literal inputs, by the port's name path."""


class _Reader:
    def __init__(self, text: str) -> None:
        self.elements: dict[str, Element] = {}
        for outer in element_tree(text).children:
            self.elements.setdefault(outer.name, outer)
            if outer.tag == "nodegraph":
                for inner in outer.children:
                    self.elements.setdefault(f"{outer.name}/{inner.name}", inner)

    def _find(self, name: str, near: str) -> str | None:
        """Resolve a name that is used at the path `near`: in its graph, in the document, or in its namespace."""
        graph, top = near.rpartition("/")[0], near.partition("/")[0]
        paths = (f"{graph}/{name}", name, f"{top.rpartition(':')[0]}:{name}")
        return next((each for each in paths if each in self.elements and each != near), None)

    def _step(self, port: Element, near: str) -> str | None:
        """Follow one connection from a port, and return the path of the element that it leads to."""
        given = port.attributes
        if name := given.get("nodename") or given.get("interfacename"):
            return self._find(name, near)
        if given.get("nodegraph") and (graph := self._find(given["nodegraph"], near)):
            outputs = [each.name for each in self.elements[graph].children if each.tag == "output"]
            path = f"{graph}/{given.get('output') or next(iter(outputs), '')}"
            return path if path in self.elements else None
        return self._find(given["output"], near) if given.get("output") else None

    def _source(self, port: Element, near: str) -> str | None:
        """Find the element that feeds a port, skipping graph outputs and inputs that only forward a connection."""
        path = self._step(port, near)
        for _ in range(_MAX_HOPS):
            if not path or self.elements[path].tag not in ("input", "output"):
                break
            if not (further := self._step(self.elements[path], path)):
                break
            path = further
        return path

    def _inputs(self, path: str) -> list[Element]:
        """List a node's inputs, including inherited ones."""
        inputs: dict[str, Element] = {}
        holder: str | None = path
        for _ in range(_MAX_HOPS):
            if not holder:
                break
            for each in self.elements[holder].children:
                if each.tag == "input":
                    inputs.setdefault(each.name, each)
            parent = self.elements[holder].attributes.get("inherit")
            holder = self._find(parent, holder) if parent else None
        return list(inputs.values())

    def node(self, path: str) -> WiredNode:
        element = self.elements[path]
        node = WiredNode(path, element.tag, element.attributes.get("type", ""))
        is_port = element.tag in ("input", "output")
        for port in [element] if is_port else self._inputs(path):
            if source := self._source(port, path):
                node.wires.append(
                    Wire("in" if is_port else port.name, source, port.attributes.get("type", ""))
                )
            elif "value" in port.attributes:
                node.values[path if is_port else f"{path}/{port.name}"] = port.attributes["value"]
        return node


def wiring_of(graph: StoredGraph) -> dict[str, WiredNode]:
    """Return the root and every node that feeds it, by path, in breadth-first order.

    A damaged graph may have no nodes, or may have loops.
    """
    reader = _Reader(graph.document)
    nodes: dict[str, WiredNode] = {}
    waiting = [graph.root] if graph.root in reader.elements else []
    for path in waiting:
        if path not in nodes:
            nodes[path] = reader.node(path)
            waiting += [wire.source for wire in nodes[path].wires]
    return nodes
