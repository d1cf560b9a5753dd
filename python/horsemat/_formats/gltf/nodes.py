"""The world transforms of a glTF file's nodes and their instances."""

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
    """The matrix from the node's space to world space."""
    is_visible: bool


def _compose(translation: Array, rotation: Array, scale: Array) -> Array:
    """Compose a matrix from each row's translation, rotation and scale. The quaternions need not be normalised."""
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


def _checked_product(node: JsonObject, outer: Array, inner: Array) -> Array:
    with np.errstate(all="ignore"):
        matrix = outer @ inner
    if not np.all(np.abs(matrix) < 1e30):
        raise node.file.context.error(f"the transform of {node.pointer[1:]} is too large", **node.place())
    return np.asarray(matrix)


def _walk(roots: Iterable[JsonObject]) -> Iterator[PlacedNode]:
    """Yield these nodes and their descendants. The descendants of a hidden node are hidden too."""
    waiting = [(node, np.eye(4), True) for node in roots]
    seen = set()
    while waiting:
        node, parent_matrix, is_visible = waiting.pop()
        if node.pointer in seen:
            raise node.file.context.error(
                f"{node.pointer[1:]} has two parents, or is its own ancestor", **node.place()
            )
        seen.add(node.pointer)
        matrix = _checked_product(node, parent_matrix, _local_matrix(node))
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
    """Return the transform of each instance of a node's mesh. Without EXT_mesh_gpu_instancing there is one."""
    attributes = node.child("extensions", INSTANCING, "attributes")
    if not attributes.members:
        return transform[None]
    count = element_count(attributes.follow(next(iter(attributes.members)), "accessors"), MAX_INSTANCES)
    columns = []
    for name, default in _DEFAULTS.items():
        key = name.upper()
        rows = np.tile(default, (count, 1))
        if key in attributes:
            rows = read_accessor(attributes.follow(key, "accessors"))
        if rows.shape != (count, len(default)) or not np.isfinite(rows).all():
            raise attributes.error(
                key, f"must have {len(default)} finite numbers for each of {count} instances"
            )
        columns.append(rows.astype(float))
    return _checked_product(node, transform, _compose(*columns))
