"""Walking a network of nodes, for the checks of the formats that have one."""

from __future__ import annotations

import graphlib
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

Edges: TypeAlias = Mapping[str, Iterable[str]]
"""The paths of the nodes and ports that feed each node or port."""


def upstream_of(start: str, edges: Edges) -> Iterator[str]:
    """List a port and all that feeds it, each once."""
    seen, waiting = {start}, [start]
    for path in waiting:
        yield path
        for source in edges.get(path, ()):
            if source not in seen:
                seen.add(source)
                waiting.append(source)


def find_loop(edges: Edges) -> list[str]:
    """Return the members of one loop, or nothing if there is none."""
    try:
        graphlib.TopologicalSorter(edges).prepare()
    except graphlib.CycleError as error:
        return list(error.args[1][1:])
    return []
