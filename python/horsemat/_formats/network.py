"""Traversing a node graph, for the checks of MaterialX and USD."""

from __future__ import annotations

import graphlib
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

Edges: TypeAlias = Mapping[str, Iterable[str]]
"""The paths of the nodes and ports that feed each node or port."""


def upstream_of(start: str, edges: Edges) -> Iterator[str]:
    """List a port and everything upstream of it, each once."""
    seen, waiting = {start}, [start]
    for path in waiting:
        yield path
        for source in edges.get(path, ()):
            if source not in seen:
                seen.add(source)
                waiting.append(source)


def find_loop(edges: Edges) -> list[str]:
    """Return the nodes of one cycle, or an empty list if the graph has no cycle."""
    try:
        graphlib.TopologicalSorter(edges).prepare()
    except graphlib.CycleError as error:
        return list(error.args[1][1:])
    return []
