"""Where a glTF file's nodes and their instances are."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from horsemat._formats.geometry import MAX_INSTANCES
from horsemat._model.image_stats import Array

from .accessors import element_count, read_accessor
from .extensions import INSTANCING, VISIBILITY
from .file import JsonObject

_DEFAULTS = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


class PlacedNode(NamedTuple):
    node: JsonObject
    transform: Array
    """To the world."""
    is_visible: bool


def _compose(translation: Array, rotation: Array, scale: Array) -> Array:
    """Make a matrix for each row of these. The quaternions need not be of unit length."""
    cross, w = np.cross(np.eye(3), rotation[:, None, :3]), rotation[:, 3, None, None]
    squared_length = (rotation * rotation).sum(1).clip(1e-30)[:, None, None]
    matrices = np.tile(np.eye(4), (len(rotation), 1, 1))
    matrices[:, :3, :3] = (np.eye(3) + 2 * (w * cross + cross @ cross) / squared_length) * scale[:, None]
    matrices[:, :3, 3] = translation
    return matrices


def _local_matrix(node: JsonObject) -> Array:
    if "matrix" in node:
        return np.reshape(node.numbers("matrix", *np.eye(4).flat), (4, 4)).T
    rows = (np.array([node.numbers(key, *default)], float) for key, default in _DEFAULTS.items())
    return np.asarray(_compose(*rows)[0])


def _joined(node: JsonObject, outer: Array, inner: Array) -> Array:
    with np.errstate(all="ignore"):
        matrix = outer @ inner
    if not np.all(np.abs(matrix) < 1e30):
        raise node.file.context.error(f"the transform of {node.pointer[1:]} is too large", **node.place())
    return np.asarray(matrix)


def _walk(roots: Iterable[JsonObject]) -> Iterator[PlacedNode]:
    """Yield these nodes and all that are under them. A hidden node hides those too."""
    waiting = [(node, np.eye(4), True) for node in roots]
    seen = set()
    while waiting:
        node, above, is_visible = waiting.pop()
        if node.pointer in seen:
            raise node.file.context.error(
                f"{node.pointer[1:]} has two parents, or is its own", **node.place()
            )
        seen.add(node.pointer)
        matrix = _joined(node, above, _local_matrix(node))
        is_visible &= node.child("extensions", VISIBILITY).get("visible", bool, True)
        waiting += [(child, matrix, is_visible) for child in node.follow_all("children", "nodes")]
        yield PlacedNode(node, matrix, is_visible)


def scene_nodes(root: JsonObject) -> Iterator[PlacedNode]:
    """Yield each node of the default scene, or else of the first."""
    scenes = [root.follow("scene", "scenes")] if "scene" in root else list(root.items("scenes"))
    return _walk(node for scene in scenes[:1] for node in scene.follow_all("nodes", "nodes"))


def world_transforms(root: JsonObject) -> dict[str, Array]:
    """Return every node's transform by its pointer, whether it is in a scene or not."""
    nodes = list(root.items("nodes"))
    children = {child.pointer for node in nodes for child in node.follow_all("children", "nodes")}
    placed = _walk(node for node in nodes if node.pointer not in children)
    return {each.node.pointer: each.transform for each in placed}


def instance_transforms(node: JsonObject, transform: Array) -> Array:
    """Stack the transforms of the copies of a node's mesh. Without EXT_mesh_gpu_instancing there is one."""
    given = node.child("extensions", INSTANCING, "attributes")
    if not given.members:
        return transform[None]
    count = element_count(given.follow(next(iter(given.members)), "accessors"), MAX_INSTANCES)
    columns = []
    for name, default in _DEFAULTS.items():
        key = name.upper()
        rows = read_accessor(given.follow(key, "accessors")) if key in given else np.tile(default, (count, 1))
        if rows.shape != (count, len(default)) or not np.isfinite(rows).all():
            raise given.error(key, f"must have {len(default)} finite numbers for each of {count} instances")
        columns.append(rows.astype(float))
    return _joined(node, transform, _compose(*columns))
