"""The mesh that an exported material is bound to. Some programs, such as Blender, skip unbound materials."""

from __future__ import annotations

from typing import Any

import numpy as np

from horsemat._base.extras import require_extra
from horsemat._formats.geometry import Geometry
from horsemat._model.image_stats import Array

_COLUMNS, _ROWS = 24, 12  # kept coarse, since every exported file has it as text


def _faces() -> list[list[int]]:
    """List quads, and triangles at the poles, each counter-clockwise from outside."""
    faces = []
    for row in range(_ROWS):
        for top in range(row * (_COLUMNS + 1), row * (_COLUMNS + 1) + _COLUMNS):
            quad = [top, top + _COLUMNS + 1, top + _COLUMNS + 2, top + 1]
            if row in (0, _ROWS - 1):
                del quad[2 if row else 3]
            faces.append(quad)
    return faces


def _sphere() -> dict[str, Array]:
    v, u = np.mgrid[0 : 1 : (_ROWS + 1) * 1j, 0 : 1 : (_COLUMNS + 1) * 1j].reshape(2, -1)
    around, down = (u - 0.5) * 2 * np.pi, v * np.pi
    points = np.stack([np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)], 1)
    points = points.round(4) + 0.0
    return {"positions": points, "normals": points, "uvs": np.stack([u, v], 1).round(4)}


def add_mesh(stage: Any, material: Any, triangles: Geometry | None) -> None:
    """Add a mesh beside a material, and bind the material to it. Without `triangles`, it is a unit sphere.

    The mesh is outside the default prim, so a reference to the file brings in only the material.
    """
    geometry, shade = require_extra("pxr.UsdGeom"), require_extra("pxr.UsdShade")
    vertices, faces = (
        (triangles.attributes, triangles.indices.tolist()) if triangles else (_sphere(), _faces())
    )
    points = vertices["positions"]
    mesh = geometry.Mesh.Define(stage, f"{material.GetPath()}_preview")
    mesh.CreatePointsAttr(points.tolist())
    mesh.CreateNormalsAttr(vertices["normals"].tolist())
    mesh.CreateFaceVertexCountsAttr([len(face) for face in faces])
    mesh.CreateFaceVertexIndicesAttr([index for face in faces for index in face])
    mesh.CreateExtentAttr([points.min(0).tolist(), points.max(0).tolist()])
    mesh.CreateSubdivisionSchemeAttr("none")
    uv_type = require_extra("pxr.Sdf").ValueTypeNames.TexCoord2fArray
    for name in ("st", "st1"):
        if material.GetPrim().GetChild(name):  # the material has a primvar reader of this name
            v_up = vertices["uvs"] * (1, -1) + (0, 1)
            geometry.PrimvarsAPI(mesh).CreatePrimvar(name, uv_type, "vertex").Set(v_up.tolist())
    shade.MaterialBindingAPI.Apply(mesh.GetPrim()).Bind(material)
