"""Collecting a stage's visible geometry, in metres and with +Y up."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from horsemat._base.extras import require_extra
from horsemat._formats.geometry import MAX_INSTANCES, MAX_TRIANGLES, MeshPart
from horsemat._formats.import_context import ImportContext
from horsemat._formats.notes import once
from horsemat._model.image_stats import Array

from .gprims import DRAWN_TYPES, GprimReader
from .layers import report_composition_errors, require_clips_inside
from .limits import MAX_PRIMS
from .locations import error_at
from .prims import all_prims, children_of, count_prims
from .read import open_source, using_usd
from .variants import select_everywhere, unread_sets

_MAX_NESTED_INSTANCERS = 16
_FROM_Z_UP = np.array([(1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)])


class _InstancedPart(NamedTuple):
    part: MeshPart
    transforms: Array
    """A 4 x 4 matrix for each instance."""


class _PartCollector:
    """Collects parts, and enforces a model's limits on instances and triangles."""

    def __init__(self, context: ImportContext) -> None:
        self._context = context
        self._copies = self._triangles = 0
        self.placed: list[_InstancedPart] = []

    def add(self, part: MeshPart, outer: Array, inner: Array) -> None:
        """Add an instance of a part for each product of an outer and an inner transform."""
        self._copies += len(outer) * len(inner)
        self._triangles += len(outer) * len(inner) * len(part.geometry.indices)
        for count, most, what in (
            (self._copies, MAX_INSTANCES, "instances"),
            (self._triangles, MAX_TRIANGLES, "triangles"),
        ):
            if count > most:
                raise self._context.error(f"it has more than {most} {what}", code="limit-exceeded")
        self.placed.append(_InstancedPart(part, (outer[:, None] @ inner).reshape(-1, 4, 4)))


class _StageReader:
    def __init__(self, stage: Any, context: ImportContext, with_materials: bool) -> None:
        self._stage = stage
        self._context = context
        self._note = once(context.note)
        self._geom = require_extra("pxr.UsdGeom")
        self._time = require_extra("pxr.Usd").TimeCode(stage.GetStartTimeCode())
        self._transforms = self._geom.XformCache(self._time)
        self._gprims = GprimReader(stage, self._time, context, self._note, with_materials)
        self._prims_left = MAX_PRIMS
        self._has_proxies = False

    def _check_prim_limit(self, prim_count: int) -> None:
        if prim_count > self._prims_left:
            message = f"it has more than {MAX_PRIMS} prims, counting those of each instance"
            raise self._context.error(message, code="limit-exceeded")

    def _transform(self, prim: Any, root: Any) -> Array:
        """Return a prim's transform to the space of `root`'s parent, as an array of one matrix."""
        above = root.GetParent() or root
        matrix = np.array(self._transforms.ComputeRelativeTransform(prim, above)[0]).T
        if not np.all(np.abs(matrix) < 1e30) or not np.allclose(matrix[3], (0, 0, 0, 1), atol=1e-5):
            raise error_at(
                self._context, prim, "xformOpOrder", "its transform is too large, or has a perspective"
            )
        matrix[3] = 0, 0, 0, 1
        return matrix[None]

    def _visible(self, root: Any, purpose: str) -> Iterator[tuple[Any, str]]:
        """List the visible prims under a root, each with its purpose. The children of a PointInstancer are skipped."""
        waiting = [(root, purpose)]
        while waiting:
            prim, purpose = waiting.pop()
            self._check_prim_limit(1)
            self._prims_left -= 1
            if imageable := self._geom.Imageable(prim):
                if imageable.GetVisibilityAttr().Get(self._time) == "invisible":
                    continue
                if imageable.GetPurposeAttr().HasAuthoredValue():
                    purpose = imageable.GetPurposeAttr().Get()
            yield prim, purpose
            if prim.GetTypeName() not in ("PointInstancer", "Material"):
                waiting += [(child, purpose) for child in reversed(children_of(prim))]

    def _instances(self, prim: Any) -> Iterator[tuple[Any, Array]]:
        """List each prototype of a PointInstancer, with the transforms of its visible instances."""
        instancer, time = self._geom.PointInstancer(prim), self._time
        targets = instancer.GetPrototypesRel().GetForwardedTargets()
        chosen = np.ravel(instancer.GetProtoIndicesAttr().Get(time) or [])
        if len(chosen) > MAX_INSTANCES:
            message = f"it has more than {MAX_INSTANCES} instances"
            raise error_at(self._context, prim, "protoIndices", message, "limit-exceeded")
        computed = instancer.ComputeInstanceTransformsAtTime(
            time, time, instancer.ExcludeProtoXform, instancer.IgnoreMask
        )
        transforms = np.array(computed).reshape(-1, 4, 4).swapaxes(1, 2)
        mask = instancer.ComputeMaskAtTime(time) or [True] * len(chosen)
        is_complete = (
            len(transforms) == len(mask) == len(chosen) and np.isin(chosen, range(len(targets))).all()
        )
        if not is_complete or not np.all(np.abs(transforms) < 1e30):
            message = "each of its protoIndices needs a prototype, and one finite value in each other array"
            raise error_at(self._context, prim, "protoIndices", message)
        chosen = np.where(mask, chosen, -1)
        primvars = self._geom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues()
        if any(each.GetInterpolation() != "constant" for each in primvars):
            self._note(
                "dropped-feature", f'the primvars that "{prim.GetName()}" gives each instance are left out'
            )
        for index in np.unique(chosen[chosen >= 0]).tolist():
            if prototype := self._stage.GetPrimAtPath(targets[index]):
                yield prototype, transforms[chosen == index]
            else:
                self._note(
                    "dropped-feature", f'the prototype {targets[index]} of "{prim.GetName()}" does not exist'
                )

    def _collect(self, root: Any, inherited: str, wanted: str, depth: int = 0) -> list[_InstancedPart]:
        """List the parts under a root whose purpose is "default" or `wanted`, in the space of the root's parent."""
        collector = _PartCollector(self._context)
        for prim, purpose in self._visible(root, inherited):
            kind = prim.GetTypeName()
            for name, selected in unread_sets(prim):
                if not selected:
                    message = f'no variant of "{name}" on "{prim.GetName()}" is selected, so none is drawn'
                    self._note("dropped-feature", message)
            if purpose not in ("default", wanted):
                self._has_proxies |= purpose == "proxy"
            elif kind in DRAWN_TYPES:
                for part, space in self._gprims.read(prim):
                    collector.add(part, self._transform(space, root), np.eye(4)[None])
            elif kind == "PointInstancer":
                if depth == _MAX_NESTED_INSTANCERS:
                    message = f"instancers nest more than {depth} deep, or one is its own prototype"
                    raise error_at(self._context, prim, "prototypes", message, "limit-exceeded")
                for prototype, transforms in self._instances(prim):
                    outer = self._transform(prim, root) @ transforms
                    for part, inner in self._collect(prototype, purpose, wanted, depth + 1):
                        collector.add(part, outer, inner)
            elif self._geom.Gprim(prim):
                self._note("dropped-feature", f"prims of the type {kind} are not drawn")
        return collector.placed

    def _world_from_stage(self) -> Array:
        unit = self._geom.GetStageMetersPerUnit(self._stage)
        if not 0 < unit < math.inf:
            raise self._context.error(f"metersPerUnit must be above 0, and finite, not {unit}")
        upright = _FROM_Z_UP if self._geom.GetStageUpAxis(self._stage) == "Z" else np.eye(4)
        return np.asarray(upright @ np.diag([unit, unit, unit, 1]))

    def parts(self) -> Iterator[MeshPart]:
        self._check_prim_limit(count_prims(self._stage))
        root, to_world = self._stage.GetPseudoRoot(), self._world_from_stage()
        placed = self._collect(root, "default", "render")
        if not placed and self._has_proxies:
            self._note("guessed", "it has nothing to render but proxies, so those are drawn")
            placed = self._collect(root, "default", "proxy")
        for part, transforms in placed:
            matrices = to_world @ transforms
            if not np.all(np.abs(matrices) < 1e30):
                raise self._context.error("the transform of an instance is too large")
            for matrix, rank in zip(matrices, np.linalg.matrix_rank(matrices[:, :3, :3]), strict=True):
                if rank == 3:
                    yield replace(part, transform=matrix)
                elif rank == 2:  # a flattening matrix has no inverse to transform normals with
                    yield replace(part, geometry=part.geometry.moved(matrix).faceted())


def read_meshes(context: ImportContext, with_materials: bool) -> Iterator[MeshPart]:
    """Read all of the parts at once, so that USD's lock is not held between them."""
    with using_usd(context):
        stage = open_source(context)
        if context.variant is not None:
            context.has_variant = select_everywhere(stage, context.variant, context)
        report_composition_errors(stage, context)
        for prim in all_prims(stage):
            require_clips_inside(prim, context)
        return iter(list(_StageReader(stage, context, with_materials).parts()))
