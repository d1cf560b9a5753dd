"""Applying a mesh's blend shapes and skeleton in their stored pose: default values, not time samples."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from horsemat._base.extras import require_extra
from horsemat._formats.notes import Note
from horsemat._model.image_stats import Array


class Pose(NamedTuple):
    points: Array
    normal_matrices: Array | None
    """For each point, the matrix that transforms its normals, as row vectors."""
    space: Any
    """The prim whose transform places the points."""


def _blend(prim: Any, query: Any, skeleton: Any, points: Any) -> Any:
    animation = skeleton.GetAnimQuery()
    weights = animation and animation.ComputeBlendShapeWeights(require_extra("pxr.Usd").TimeCode.Default())
    if not weights or not query.HasBlendShapes():
        return points
    skel = require_extra("pxr.UsdSkel")
    shapes = skel.BlendShapeQuery(skel.BindingAPI(prim))
    own = dict(zip(animation.GetBlendShapeOrder(), weights, strict=False))
    ordered = require_extra("pxr.Vt").FloatArray([own.get(name, 0) for name in query.GetBlendShapeOrder()])
    shapes.ComputeDeformedPoints(
        *shapes.ComputeSubShapeWeights(ordered),
        shapes.ComputeBlendShapePointIndices(),
        shapes.ComputeSubShapePointOffsets(),
        points,
    )
    return points


class MeshPoser:
    """Poses the meshes of one stage."""

    def __init__(self, note: Note) -> None:
        self._skel = require_extra("pxr.UsdSkel")
        self._cache = self._skel.Cache()
        self._roots: set[Any] = set()
        self._note = note

    def _queries(self, prim: Any) -> tuple[Any, Any] | None:
        """Return a mesh's skinning query and skeleton query, or None if it is not skinned."""
        root = self._skel.Root.Find(prim)
        if not root:
            return None
        if root.GetPath() not in self._roots:
            self._roots.add(root.GetPath())
            self._cache.Populate(root, require_extra("pxr.Usd").TraverseInstanceProxies())
        query = self._cache.GetSkinningQuery(prim)
        skeleton = query and self._skel.BindingAPI(prim).GetInheritedSkeleton()
        return (query, self._cache.GetSkelQuery(skeleton)) if skeleton else None

    def is_posed(self, prim: Any) -> bool:
        return self._queries(prim) is not None

    def pose(self, prim: Any, points: Array) -> Pose:
        queries = self._queries(prim)
        if not queries or not queries[1]:
            return Pose(points, None, prim)
        query, skeleton = queries
        as_vectors = require_extra("pxr.Vt").Vec3fArray.FromNumpy
        time = require_extra("pxr.Usd").TimeCode.Default()
        points = np.array(_blend(prim, query, skeleton, as_vectors(points)))
        if not query.HasJointInfluences():
            return Pose(points, None, prim)
        transforms = skeleton.ComputeSkinningTransforms(time)
        # A point's skinning matrix does not depend on its position, so skinning the origin and the three axes gives
        # it.
        probes = [as_vectors(np.tile(each, (len(points), 1))) for each in np.eye(4, 3, -1, np.float32)]
        posed = as_vectors(points)
        if not transforms or not all(
            query.ComputeSkinnedPoints(transforms, each, time) for each in (posed, *probes)
        ):
            self._note(
                "dropped-feature",
                f'USD cannot apply the skin of "{prim.GetName()}", so it is drawn unskinned',
            )
            return Pose(points, None, prim)
        x, y, z = (np.array(each) - np.array(probes[0]) for each in probes[1:])
        cofactors = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], 1)
        return Pose(np.array(posed), cofactors, skeleton.GetPrim())
