"""The diagram of a material's graph, which the editor and the gallery both show."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from horsemat._base.text import printable
from horsemat._formats.materialx.stored_graph import StoredGraph
from horsemat._formats.materialx.wiring import wiring_of

from .layout import SIZES, lay_out

MAX_NODES = 1_000


def diagram_asset(suffix: str) -> str:
    """Return the diagram's style sheet for "css", or for "js" the script that defines `makeDiagram`."""
    return Path(__file__).with_name(f"diagram.{suffix}").read_text("utf-8")


def diagram_data(graph: StoredGraph, values: Mapping[str, str] | None = None) -> dict[str, Any] | None:
    """Return the data that `makeDiagram` draws, or None for a damaged graph.

    Only the MAX_NODES nodes nearest to the root are included. `values` has the text of the material's parameters,
    by name. If it is given, each node also lists its values.
    """
    everything = wiring_of(graph)
    if not everything:
        return None
    nodes = dict(list(everything.items())[:MAX_NODES])
    layout = lay_out(nodes)
    numbers = {path: number for number, path in enumerate(nodes)}
    current = {port: values[name] for name, port in graph.ports.items() if values and name in values}
    boxes = []
    for path, node in nodes.items():
        box: dict[str, Any] = {
            "path": printable(path),
            "category": printable(node.category),
            "type": printable(node.type),
            "at": layout.places[path],
            "inputs": [printable(wire.input) for wire in node.wires],
        }
        if values is not None:
            own = {port: text for port, text in current.items() if path in (port, port.rpartition("/")[0])}
            listed = (node.values | own).items()
            box["values"] = [[printable(port.rpartition("/")[2]), printable(text)] for port, text in listed]
        boxes.append(box)
    wires = [
        {
            "from": numbers[route.source],
            "to": numbers[route.target],
            "row": route.row,
            "type": printable(nodes[route.target].wires[route.row].type),
            "lanes": route.lanes,
        }
        for route in layout.routes
    ]
    left_out = len(everything) - len(nodes)
    return {"sizes": SIZES, "extent": layout.extent, "nodes": boxes, "wires": wires, "leftOut": left_out}
