"""Skinned meshes, in the pose that their joints' nodes store."""

from __future__ import annotations

import itertools
from collections.abc import Mapping

import numpy as np

from horsemat._formats.geometry import Geometry, batches, unit_vectors
from horsemat._model.image_stats import Array

from .accessors import read_accessor
from .file import JsonObject
from .primitives import Primitive


def joint_matrices(skin: JsonObject, transforms: Mapping[str, Array]) -> Array:
    """Return each joint's skinning matrix to world space. `transforms` has the world transform of every node."""
    joints = [each.pointer for each in skin.follow_all("joints", "nodes")]
    if not joints:
        raise skin.error("joints", "must list some nodes")
    if not all(each in transforms for each in joints):
        raise skin.error("joints", "has a node whose parents form a loop")
    matrices = np.stack([transforms[each] for each in joints])
    if "inverseBindMatrices" not in skin:
        return matrices
    inverses = read_accessor(skin.follow("inverseBindMatrices", "accessors"))[: len(joints)]
    if inverses.shape != (len(joints), 16) or not np.isfinite(inverses).all():
        raise skin.error("inverseBindMatrices", "must have a finite matrix for each joint")
    return np.asarray(matrices @ inverses.reshape(-1, 4, 4).swapaxes(1, 2))


def _influences(primitive: Primitive, joint_count: int) -> tuple[Array, Array]:
    """Return each vertex's joints and their weights, from all the sets of four that it has."""
    sets = list(itertools.takewhile(lambda each: f"JOINTS_{each}" in primitive.attributes, itertools.count()))
    weights = np.hstack([primitive.attribute(f"WEIGHTS_{each}", 4) for each in sets])
    joints = np.hstack([primitive.attribute(f"JOINTS_{each}", 4) for each in sets])
    joints[weights == 0] = 0  # some exporters leave an invalid joint where the weight is 0
    if (wrong := np.argwhere((joints < 0) | (joints >= joint_count))).size:
        key = f"JOINTS_{wrong[0, 1] // 4}"
        raise primitive.attributes.error(key, f"runs past the skin's {joint_count} joints")
    weights[weights.sum(1) == 0, 0] = 1
    return joints.astype(np.uint32), weights / weights.sum(1, keepdims=True)


def _pose_vertices(attributes: dict[str, Array], matrices: Array) -> Array:
    """Move each vertex by its own 3 x 4 matrix, in place. Return which of them are mirrored."""
    linear = matrices[:, :, :3]
    cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
    signs = np.where((linear[:, 0] * cofactors[:, 0]).sum(1, keepdims=True) < 0, -1, 1)
    attributes["positions"][:] = np.einsum("nij,nj->ni", linear, attributes["positions"]) + matrices[:, :, 3]
    if (normals := attributes.get("normals")) is not None:
        normals[:] = signs * unit_vectors(np.einsum("nij,nj->ni", cofactors, normals))
    if (tangents := attributes.get("tangents")) is not None:
        tangents[:, :3] = unit_vectors(np.einsum("nij,nj->ni", linear, tangents[:, :3]))
        tangents[:, 3:] *= signs
    return np.asarray(signs[:, 0] < 0)


def pose(geometry: Geometry, primitive: Primitive, matrices: Array) -> Geometry:
    """Transform a primitive's geometry to world space by linear blend skinning. Its arrays are changed in place."""
    joints, weights = _influences(primitive, len(matrices))
    is_mirrored = np.empty(len(joints), bool)
    for rows in batches(len(joints), joints.shape[1]):
        blended = np.einsum("nk,nkij->nij", weights[rows], matrices[joints[rows], :3])
        batch = {name: array[rows] for name, array in geometry.attributes.items()}
        is_mirrored[rows] = _pose_vertices(batch, blended)
    is_reversed = is_mirrored[geometry.indices].all(1, keepdims=True)
    return Geometry(geometry.attributes, np.where(is_reversed, geometry.indices[:, ::-1], geometry.indices))
