"""Placing a graph's nodes in columns, from its sources on the left to its root on the right. Lengths are in pixels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from horsemat._formats.materialx.wiring import WiredNode

_WIDTH = 136
_HEAD = 40
_ROW = 17
_GAP = 44
_MARGIN = 16
_BETWEEN_NODES = 14
_LANE = 9
_MAX_CROSSED = 30_000  # the most column crossings in all; with more, wires run behind the nodes

SIZES = {"width": _WIDTH, "head": _HEAD, "row": _ROW, "gap": _GAP}


class Route(NamedTuple):
    source: str
    target: str
    row: int
    """The wire's index among the target's inputs."""
    lanes: list[int]
    """The wire's y coordinate in each column that it crosses, from left to right."""


class Layout(NamedTuple):
    extent: tuple[int, int]
    places: dict[str, tuple[int, int]]
    routes: list[Route]


@dataclass(eq=False)
class _Item:
    """A node in its column, or a lane that carries a wire across a column."""

    height: float
    outlet: float
    """The offset from the item's top to its outgoing wire."""
    feeds: list[tuple[_Item, float]] = field(default_factory=list)
    """The items that this one feeds, each with the offset of the wire's end from that item's top."""
    top: float = 0

    def wanted_top(self) -> float:
        """Return the top that lines the outgoing wire up with the median of its targets."""
        heights = sorted(item.top + offset for item, offset in self.feeds) or [self.outlet]
        return (heights[len(heights) // 2] + heights[(len(heights) - 1) // 2]) / 2 - self.outlet


def _depths(nodes: Mapping[str, WiredNode]) -> dict[str, int]:
    """Return the length of each node's longest path to the root. A wire that closes a loop is ignored."""
    root = next(iter(nodes))
    finished, seen, stack = [], {root}, [(root, iter(nodes[root].wires))]
    while stack:
        wire = next(stack[-1][1], None)
        if not wire:
            finished.append(stack.pop()[0])
        elif wire.source in nodes and wire.source not in seen:
            seen.add(wire.source)
            stack.append((wire.source, iter(nodes[wire.source].wires)))
    depths, settled = dict.fromkeys(nodes, 0), set()
    for path in reversed(finished):
        settled.add(path)
        for wire in nodes[path].wires:
            if wire.source in nodes and wire.source not in settled:
                depths[wire.source] = max(depths[wire.source], depths[path] + 1)
    return depths


def _stack(column: Sequence[_Item]) -> None:
    """Place a column's items as near to their wanted positions as possible, without overlaps.

    This is isotonic regression, by the pool-adjacent-violators algorithm.
    """
    ordered = sorted(column, key=lambda each: each.wanted_top() + each.outlet)
    offsets, offset = [], 0.0
    pools: list[tuple[float, int]] = []  # the sum of the wanted shifts, and the number of items
    for item in ordered:
        offsets.append(offset)
        total, count = item.wanted_top() - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            pooled_total, pooled_count = pools.pop()
            total += pooled_total
            count += pooled_count
        pools.append((total, count))
        offset += item.height
    shifts = [total / count for total, count in pools for _ in range(count)]
    for item, offset, shift in zip(ordered, offsets, shifts, strict=True):
        item.top = offset + shift


def lay_out(nodes: Mapping[str, WiredNode]) -> Layout:
    """Lay out a graph whose first node is its root. A wire that crosses columns gets a lane between their nodes."""
    depths = _depths(nodes)
    wires = [
        (wire.source, path, row)
        for path, node in nodes.items()
        for row, wire in enumerate(node.wires)
        if depths.get(wire.source, -1) > depths[path]
    ]
    has_lanes = sum(depths[source] - depths[target] - 1 for source, target, _ in wires) <= _MAX_CROSSED
    columns: defaultdict[int, dict[str, _Item]] = defaultdict(dict)
    for path, node in nodes.items():
        columns[depths[path]][path] = _Item(_HEAD + _ROW * len(node.wires) + _BETWEEN_NODES, _HEAD / 2)
    crossed = []
    for source, target, row in wires:
        item, lanes = columns[depths[source]][source], []
        for depth in range(depths[source] - 1, depths[target], -1) if has_lanes else ():
            if source not in columns[depth]:
                columns[depth][source] = _Item(_LANE, 0)
                item.feeds.append((columns[depth][source], 0))
            item = columns[depth][source]
            lanes.append(item)
        item.feeds.append((columns[depths[target]][target], _HEAD + _ROW * (row + 0.5)))
        crossed.append(lanes)
    for depth in sorted(columns):
        _stack(list(columns[depth].values()))

    items = [item for column in columns.values() for item in column.values()]
    down = _MARGIN - min(item.top for item in items)
    last, pitch = max(columns), _WIDTH + _GAP
    places = {
        path: (_MARGIN + pitch * (last - depth), round(columns[depth][path].top + down))
        for path, depth in depths.items()
    }
    routes = [
        Route(*wire, [round(lane.top + down) for lane in lanes])
        for wire, lanes in zip(wires, crossed, strict=True)
    ]
    height = round(max(item.top + item.height for item in items) + down)
    return Layout((2 * _MARGIN + pitch * last + _WIDTH, height), places, routes)
