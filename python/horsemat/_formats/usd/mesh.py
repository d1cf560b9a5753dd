"""Converting the polygons and primvars of a Mesh prim to triangles."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from horsemat._base.extras import require_extra
from horsemat._formats.geometry import MAX_TRIANGLES, Geometry, batches, unit_vectors
from horsemat._formats.import_context import ImportContext
from horsemat._formats.notes import Note
from horsemat._formats.polygons import share_corners, triangulate
from horsemat._model.image_stats import Array

from .locations import error_at
from .skinning import MeshPoser

_WIDTHS = {"normals": (3,), "uvs": (2, 3), "uvs1": (2, 3), "colors": (3, 4), "opacity": (1,)}
# Each corner of a triangle is a row of three indices: its point, its face corner and its face.
_POINT, _CORNER, _FACE = range(3)
_COLUMNS = {"vertex": _POINT, "varying": _POINT, "faceVarying": _CORNER, "uniform": _FACE}


class PrimvarValues(NamedTuple):
    """A primvar's values, and which of a corner's indices selects among them. It is None for a constant primvar."""

    rows: Array
    column: int | None


def as_rows(value: Any, attribute: str) -> Array | None:
    """Convert a USD array to rows of finite floats. Return None if it does not fit that vertex attribute."""
    try:
        with np.errstate(over="ignore"):
            rows = np.array(value, np.float32)
    except (TypeError, ValueError):
        return None
    rows = rows.reshape(-1, 1) if attribute == "opacity" else np.atleast_2d(rows)
    is_usable = rows.ndim == 2 and len(rows) and rows.shape[1] in _WIDTHS[attribute]
    return rows if is_usable and np.isfinite(rows).all() else None


def as_attributes(given: Mapping[str, Array]) -> dict[str, Array]:
    """Convert vertex attributes from USD's conventions to ours: V runs down, and opacity is the colour's alpha."""
    attributes = dict(given)
    for name in attributes.keys() & {"uvs", "uvs1"}:
        scale, offset = np.array([(1, -1), (0, 1)], np.float32)
        attributes[name] = attributes[name][:, :2] * scale + offset
    if attributes.keys() & {"colors", "opacity"}:
        colors = np.ones((len(attributes["positions"]), 4), np.float32)
        if "colors" in attributes:
            colors[:, :3] = attributes["colors"][:, :3]
        colors[:, 3:] = attributes.pop("opacity", 1)
        attributes["colors"] = colors
    return attributes


def _distinct_rows(rows: Array) -> Array:
    """Return an index for each row, such that equal rows have the same index."""
    return share_corners(np.ascontiguousarray(rows + np.float32(0)).view(np.uint32))[1]


class MeshPrim:
    """A Mesh at one time, in its stored pose."""

    def __init__(self, prim: Any, time: Any, poser: MeshPoser, context: ImportContext, note: Note) -> None:
        self._prim = prim
        self._mesh = require_extra("pxr.UsdGeom").Mesh(prim)
        self._time = time
        self._context = context
        self._note = note
        self._counts = self.integers(prim, "faceVertexCounts")
        self._indices = self.integers(prim, "faceVertexIndices")
        points = self._read_points()
        self._check_topology(len(points))
        self._starts = self._counts.cumsum(dtype=np.int32) - self._counts
        self.pose = poser.pose(prim, points)

    def integers(self, prim: Any, name: str) -> Array:
        """Read an array of integers, from the mesh or one of its subsets."""
        value = prim.GetAttribute(name).Get(self._time)
        array = np.array([] if value is None else value)
        if array.size and (array.ndim != 1 or array.dtype.kind not in "iu"):
            raise error_at(self._context, prim, name, f"{name} must be an int[]")
        return array.astype(np.int32).ravel()

    def _read_points(self) -> Array:
        value = self._mesh.GetPointsAttr().Get(self._time)
        points = as_rows(value, "normals") if value else np.empty((0, 3), np.float32)
        if points is None:
            raise error_at(self._context, self._prim, "points", "each point must be 3 finite numbers")
        return points

    def _check_topology(self, point_count: int) -> None:
        counts, indices = self._counts, self._indices
        if len(indices) - 2 * len(counts) > MAX_TRIANGLES:
            message = f"it has more than {MAX_TRIANGLES} triangles"
            raise error_at(self._context, self._prim, "faceVertexCounts", message, "limit-exceeded")
        if counts.min(initial=0) < 0 or counts.sum(dtype=np.int64) != len(indices):
            message = (
                f"faceVertexCounts must add up to its {len(indices)} faceVertexIndices, and not be negative"
            )
            raise error_at(self._context, self._prim, "faceVertexCounts", message)
        if len(indices) and not 0 <= indices.min() <= indices.max() < point_count:
            message = f"faceVertexIndices run past its {point_count} points"
            raise error_at(self._context, self._prim, "faceVertexIndices", message)

    def _listed_faces(self, prim: Any, name: str) -> Array:
        faces = self.integers(prim, name)
        exists = (faces >= 0) & (faces < len(self._counts))
        if not exists.all():
            self._note("suspect-value", f'the {name} of "{prim.GetName()}" name faces that do not exist')
        return np.asarray(faces[exists])

    def partition(self, subsets: list[Any]) -> list[Array]:
        """List the visible faces of each subset, followed by those that are in no subset."""
        owners = np.full(len(self._counts), len(subsets), np.int32)
        for index, subset in enumerate(subsets):
            owners[self._listed_faces(subset, "indices")] = index
        owners[self._listed_faces(self._prim, "holeIndices")] = -1
        owners[self._counts < 3] = -1
        order = owners.argsort(kind="stable").astype(np.int32)
        return np.split(order, owners[order].searchsorted(range(len(subsets) + 1)))[1:]

    def _triangles(self, faces: Array) -> Array:
        """Triangulate faces, counter-clockwise. Each row is a corner."""
        is_left_handed = self._mesh.GetOrientationAttr().Get() == "leftHanded"
        found: list[Array] = []
        for size in np.unique(self._counts[faces]).tolist():
            alike = faces[self._counts[faces] == size]
            corners = self._starts[alike, None] + np.arange(size, dtype=np.int32)
            polygons = np.dstack([self._indices[corners], corners, alike[:, None].repeat(size, 1)])
            found += triangulate(polygons, self.pose.points)
        triangles = np.concatenate(found).reshape(-1, 3, 3)
        return (triangles[:, ::-1] if is_left_handed else triangles).reshape(-1, 3)

    def _values(self, name: str, attribute: str, value: Any, interpolation: str) -> PrimvarValues | None:
        """Check a primvar's flattened value. Report and drop one that does not fit the mesh, as Hydra does."""
        rows, column = as_rows(value, attribute), _COLUMNS.get(interpolation)
        needed = 1 if column is None else len((self.pose.points, self._indices, self._counts)[column])
        if rows is None or len(rows) < needed:
            cause = f"it needs {needed} finite {interpolation} values"
            self._note("dropped-feature", f'"{name}" of "{self._prim.GetName()}" is left out: {cause}')
            return None
        return PrimvarValues(rows, column)

    def _generated_normals(self, column: int) -> PrimvarValues:
        """Compute a normal for each face, or for each point as the area-weighted mean of its faces' normals."""
        sums = np.zeros((len(self._counts), 3))
        triangles = self._triangles(np.flatnonzero(self._counts >= 3).astype(np.int32)).reshape(-1, 3, 3)
        for rows in batches(len(triangles), 3):
            a, b, c = self.pose.points[triangles[rows, :, _POINT]].astype(float).swapaxes(0, 1)
            np.add.at(sums, triangles[rows, 0, _FACE], np.cross(b - a, c - a))
        if column == _POINT:
            by_corner = (each.repeat(self._counts) for each in sums.T)
            sums = np.stack(
                [np.bincount(self._indices, each, len(self.pose.points)) for each in by_corner], 1
            )
        return PrimvarValues(unit_vectors(sums).astype(np.float32), column)

    def _authored_normals(self) -> PrimvarValues | None:
        primvar = require_extra("pxr.UsdGeom").PrimvarsAPI(self._prim).GetPrimvar("normals")
        if primvar and primvar.HasAuthoredValue():
            return self._values(
                "normals", "normals", primvar.ComputeFlattened(self._time), primvar.GetInterpolation()
            )
        value = self._mesh.GetNormalsAttr().Get(self._time)
        return (
            self._values("normals", "normals", value, self._mesh.GetNormalsInterpolation()) if value else None
        )

    @functools.cached_property
    def _normals(self) -> tuple[PrimvarValues, Array | None]:
        """The normals, and the skinning matrices that must still be applied to them, if any."""
        if authored := self._authored_normals():
            return authored, self.pose.normal_matrices
        if self._mesh.GetSubdivisionSchemeAttr().Get() in ("none", "bilinear"):
            return self._generated_normals(_FACE), None
        self._note("approximated", "a subdivision surface is drawn as its control mesh, with smooth normals")
        return self._generated_normals(_POINT), None

    def geometry(self, faces: Array, primvars: Mapping[str, Any]) -> Geometry:
        """Triangulate some faces. `primvars` has the primvar for each vertex attribute other than the normals."""
        normals, matrices = self._normals
        given = {"normals": normals}
        for attribute, primvar in primvars.items():
            value, name = primvar.ComputeFlattened(self._time), primvar.GetPrimvarName()
            if values := self._values(name, attribute, value, primvar.GetInterpolation()):
                given[attribute] = values
        corners = self._triangles(faces)
        # Corners become one vertex where they have the same point and the same values.
        varied = (each for each in given.values() if each.column in (_CORNER, _FACE))
        keys = [corners[:, _POINT], *(_distinct_rows(each.rows[corners[:, each.column]]) for each in varied)]
        distinct, indices = share_corners(np.stack(keys, 1))
        vertices = np.empty((len(distinct), 3), np.int32)
        vertices[indices] = corners
        attributes = {"positions": self.pose.points[vertices[:, _POINT]]}
        for attribute, (rows, column) in given.items():
            attributes[attribute] = (
                rows[:1].repeat(len(vertices), 0) if column is None else rows[vertices[:, column]]
            )
        if matrices is not None:
            posed = np.einsum("ni,nij->nj", attributes["normals"], matrices[vertices[:, _POINT]])
            attributes["normals"] = unit_vectors(posed)
        return Geometry(as_attributes(attributes), indices.reshape(-1, 3))
