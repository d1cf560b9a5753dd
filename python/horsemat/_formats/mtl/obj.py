"""The faces of a Wavefront OBJ file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from horsemat._base.color import to_linear
from horsemat._formats.geometry import Geometry, MeshPart
from horsemat._formats.import_context import ImportContext, PendingMaterial
from horsemat._formats.polygons import share_corners, triangulate
from horsemat._formats.surface import Surface
from horsemat._model.image_stats import Array

from .libraries import find_libraries
from .obj_statements import ObjStatements
from .read import read_library
from .text import model_blocks, model_text


def _triangulated(polygons_by_size: Mapping[int, Sequence[int]], vertices: Array) -> Array:
    """Triangulate polygons, and return a row of three indices for each corner."""
    batches: list[Array] = []
    for size, indices in polygons_by_size.items():
        batches += triangulate(np.asarray(indices).reshape(-1, size, 3), vertices[:, :3])
    return np.concatenate(batches)


def _geometries(statements: ObjStatements) -> Iterator[tuple[str, Geometry]]:
    """Yield the geometry of each material and smoothing group. Its faces are removed from `statements`."""
    vertices, uvs, normals = map(statements.table, ("v", "vt", "vn"))
    for material, group in list(statements.faces):
        corners, indices = share_corners(_triangulated(statements.faces.pop((material, group)), vertices))
        attributes = {"positions": vertices[corners[:, 0], :3], "uvs": uvs[corners[:, 1]]}
        attributes["uvs"][:, 1] = 1 - attributes["uvs"][:, 1]
        if (colors := vertices[corners[:, 0], 3:]).min() >= 0:
            colors = to_linear(colors / (255 if colors.max() > 1 else 1))
            attributes["colors"] = np.pad(colors, ((0, 0), (0, 1)), constant_values=1)
        if corners[:, 2].all():
            attributes["normals"] = normals[corners[:, 2]]
        shape = Geometry(attributes, indices.reshape(-1, 3))
        yield material, shape if "normals" in attributes or group else shape.faceted()


def read_meshes(context: ImportContext, with_materials: bool) -> Iterator[MeshPart]:
    materials: dict[str, tuple[PendingMaterial, Path | None]] = {}
    for path in find_libraries(context, model_text(context)) if with_materials else ():
        with context.inside(path):
            materials |= {each.name: (each, path) for each in read_library(context)}
    for name, shape in _geometries(ObjStatements(context, model_blocks(context))):
        if name not in materials:
            materials[name] = PendingMaterial(name or "default", Surface), None
            if name:
                context.note("dropped-feature", f'no library has the material "{name}", so it is plain grey')
        yield MeshPart(shape, np.eye(4), *materials[name])
