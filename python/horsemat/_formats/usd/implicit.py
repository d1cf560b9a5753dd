"""Tessellating USD's implicit shapes, such as Sphere and Cube. They are given UVs, which USD leaves undefined."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from horsemat._formats.geometry import Geometry, unit_vectors
from horsemat._model.image_stats import Array

_SEGMENTS = 48

# Each shape is built along Z. These rotations turn Z to the shape's axis.
_AXES = {"X": np.eye(4)[[2, 0, 1, 3]], "Y": np.eye(4)[[1, 2, 0, 3]], "Z": np.eye(4)}
_FIXED_AXES = {"Sphere": "Y", "Cube": "Z"}  # these shapes have no axis attribute

_Dimension = Callable[[str], float]


def _join(pieces: Sequence[Geometry]) -> Geometry:
    starts = np.cumsum([0, *(len(each.attributes["positions"]) for each in pieces)])
    return Geometry(
        {name: np.vstack([each.attributes[name] for each in pieces]) for name in pieces[0].attributes},
        np.vstack([each.indices + start for each, start in zip(pieces, starts, strict=False)]).astype(
            np.uint32
        ),
    )


def _revolve(profile: Array, normals: Array) -> Geometry:
    """Sweep a smooth profile around Z. Its points and their normals are (radius, z), from the bottom up."""
    around = np.linspace(0, 1, _SEGMENTS + 1)
    cos, sin = np.cos(2 * np.pi * (around % 1)), np.sin(2 * np.pi * (around % 1))

    def sweep(rows: Array) -> Array:
        radius, z = rows.T[:, :, None]
        return np.dstack([radius * cos, radius * sin, z + 0 * cos]).reshape(-1, 3)

    along = np.cumsum([0, *np.linalg.norm(np.diff(profile, axis=0), axis=1)])
    uvs = np.dstack(np.meshgrid(around, 1 - along / max(along[-1], 1e-30))).reshape(-1, 2)
    grid = np.arange(len(uvs)).reshape(len(profile), -1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    has_radius = profile[:, 0] > 0  # on the axis, half of each quad has no area
    triangles = [np.dstack([a, b, c])[has_radius[:-1]], np.dstack([a, c, d])[has_radius[1:]]]
    attributes = {"positions": sweep(profile), "normals": sweep(normals), "uvs": uvs}
    return Geometry(attributes, np.vstack(triangles).reshape(-1, 3).astype(np.uint32))


def _band(start: tuple[float, float], end: tuple[float, float]) -> Geometry:
    normal = unit_vectors(np.array([[end[1] - start[1], start[0] - end[0]]]))
    return _revolve(np.array([start, end]), normal.repeat(2, 0))


def _frustum(bottom: float, top: float, height: float) -> Geometry:
    low, high = -height / 2, height / 2
    corners = [(0, low), (bottom, low), (top, high), (0, high)]
    return _join([_band(corners[index], corners[index + 1]) for index in range(3)])


def _arc(start: float, end: float, steps: int) -> Array:
    """List the unit vectors between two latitudes. Those at the poles lie exactly on the axis."""
    angles = np.linspace(start, end, steps + 1)
    return np.stack([np.cos(angles).round(12), np.sin(angles)], 1)


def _sphere(radius: float) -> Geometry:
    normals = _arc(-np.pi / 2, np.pi / 2, _SEGMENTS // 2)
    return _revolve(radius * normals, normals)


def _capsule(bottom: float, top: float, height: float) -> Geometry:
    """Join two spheres, whose centres are `height` apart, by the cone that touches both."""
    latitude = np.arcsin(np.clip((bottom - top) / max(height, 1e-30), -1, 1))
    lower, upper = _arc(-np.pi / 2, latitude, _SEGMENTS // 4), _arc(latitude, np.pi / 2, _SEGMENTS // 4)
    middle = np.array([0, height / 2])
    return _revolve(np.vstack([bottom * lower - middle, top * upper + middle]), np.vstack([lower, upper]))


def _rectangle(width: float, length: float, z: float = 0) -> Geometry:
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
    attributes = {
        "positions": np.hstack([(corners - 0.5) * (width, length), np.full((4, 1), z)]),
        "normals": np.tile((0.0, 0.0, 1.0), (4, 1)),
        "uvs": corners * (1, -1) + (0, 1),
    }
    return Geometry(attributes, np.array([(0, 1, 2), (0, 2, 3)], np.uint32))


def _cube(size: float) -> Geometry:
    face, flip = _rectangle(size, size, size / 2), np.diag([-1, 1, -1, 1])
    return _join([face.moved(axis @ side) for axis in _AXES.values() for side in (np.eye(4), flip)])


def _plane(dimension: _Dimension, axis: str) -> Geometry:
    """Make a plane, whose width lies along Z for the axis X, and otherwise along X."""
    turns = {"X": [(0, 0, 1), (0, 1, 0), (-1, 0, 0)], "Y": [(1, 0, 0), (0, 0, 1), (0, -1, 0)]}
    matrix = np.eye(4)
    matrix[:3, :3] = turns.get(axis, np.eye(3))
    return _rectangle(dimension("width"), dimension("length")).moved(matrix)


_SHAPES_ALONG_Z: dict[str, Callable[[_Dimension], Geometry]] = {
    "Cube": lambda get: _cube(get("size")),
    "Sphere": lambda get: _sphere(get("radius")),
    "Cone": lambda get: _frustum(get("radius"), 0, get("height")),
    "Cylinder": lambda get: _frustum(get("radius"), get("radius"), get("height")),
    "Cylinder_1": lambda get: _frustum(get("radiusBottom"), get("radiusTop"), get("height")),
    "Capsule": lambda get: _capsule(get("radius"), get("radius"), get("height")),
    "Capsule_1": lambda get: _capsule(get("radiusBottom"), get("radiusTop"), get("height")),
}
SHAPES = (*_SHAPES_ALONG_Z, "Plane")


def make_shape(prim: Any, dimension: _Dimension) -> Geometry:
    """Tessellate a prim whose type is in SHAPES. `dimension` reads one of its size attributes by name."""
    kind = prim.GetTypeName()
    axis = _FIXED_AXES.get(kind) or str(prim.GetAttribute("axis").Get() or "Z")
    if kind == "Plane":
        return _plane(dimension, axis)
    return _SHAPES_ALONG_Z[kind](dimension).moved(_AXES.get(axis, _AXES["Z"]))
