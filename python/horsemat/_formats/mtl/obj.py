"""The faces of a Wavefront OBJ file."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from horsemat._base.color import to_linear
from horsemat._formats.geometry import Geometry, MeshPart
from horsemat._formats.import_context import ImportContext, PendingMaterial
from horsemat._formats.surface import Surface
from horsemat._model.image_stats import Array

from .libraries import find_libraries
from .read import read_library
from .text import model_text

_LISTS = {"v": 3, "vt": 1, "vn": 3}  # and the fewest numbers in each
_MAX_CLIPPED = 256  # corners; a larger polygon becomes a fan

Corner = tuple[int, int, int]


def _clip_ears(points: Array) -> Iterator[tuple[int, int, int]]:
    """Triangulate a flat polygon that may be concave."""
    normal = np.cross(points - points[0], np.roll(points, -1, 0) - points[0]).sum(0)
    left = list(range(len(points)))
    at = misses = 0
    while len(left) > 2:
        ear = [left[(at + step) % len(left)] for step in (-1, 0, 1)]
        corners, others = points[ear], points[[each for each in left if each not in ear]]
        edges = np.roll(corners, -1, 0) - corners
        is_inside = (np.cross(edges, others[:, None] - corners) @ normal >= 0).all(1) & (
            others[:, None] != corners
        ).any(2).all(1)
        if misses > len(left):  # it crosses itself, and has no right answer
            yield from ((left[0], a, b) for a, b in itertools.pairwise(left[1:]))
            return
        if np.cross(edges[0], edges[1]) @ normal > 0 and not is_inside.any():
            yield ear[0], ear[1], ear[2]
            left.remove(ear[1])
            misses = 0
        else:
            at, misses = (at + 1) % len(left), misses + 1


def _triangulate(polygons: Array, positions: Array) -> Array:
    """Triangulate polygons that have the same number of corners, each given as a row."""
    size, points = polygons.shape[1], positions[polygons[..., 0]]
    edges = np.roll(points, -1, 1) - points
    turns = np.cross(edges, np.roll(edges, -1, 1))
    is_concave = ((turns * turns.sum(1, keepdims=True)).sum(2) < 0).any(1) & (3 < size <= _MAX_CLIPPED)
    fans = polygons[~is_concave][:, [(0, i, i + 1) for i in range(1, size - 1)]].reshape(-1, 3, 3)
    clipped = (each[np.array(list(_clip_ears(positions[each[:, 0]])))] for each in polygons[is_concave])
    return np.concatenate([fans, *clipped])


class _ObjFile:
    def __init__(self, context: ImportContext, text: str) -> None:
        self.lists: dict[str, list[list[float]]] = {key: [] for key in _LISTS}
        self.faces: dict[tuple[str, str], dict[int, list[list[Corner]]]] = defaultdict(
            lambda: defaultdict(list)
        )
        """The polygons, by material and smoothing group, and then by their number of corners."""
        self._material = self._group = ""
        held = ""
        for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
            if line.endswith("\\") and "#" not in line:
                held += line[:-1] + " "
                continue
            try:
                self._add(held + line)
            except (ValueError, IndexError):
                message = (
                    f'"{(held + line).strip()[:60]}" has a number that is missing, malformed or out of range'
                )
                raise context.error(message, line=number) from None
            held = ""

    def _corner(self, word: str) -> Corner:
        """Parse a corner's position, UV and normal indices. They count from 1, and 0 stands for none."""
        found: list[int] = []
        for part, listed in zip((*word.split("/"), "", ""), self.lists.values(), strict=False):
            index = int(part or 0) if listed or not found else 0
            if abs(index) > len(listed) or not (index or found):
                raise IndexError
            found.append(index + len(listed) + 1 if index < 0 else index)
        return found[0], found[1], found[2]

    def _add(self, line: str) -> None:
        key, *words = line.partition("#")[0].split() or [""]
        if key in _LISTS:
            numbers = [float(word.replace(",", ".")) for word in words]
            if key != "v" and not abs(sum(numbers)) < 1e30:  # as exporters write for a face with no area
                numbers = [0.0, 0.0, 1.0]
            if len(numbers) < _LISTS[key] or not abs(sum(numbers)) < 1e30:
                raise ValueError
            self.lists[key].append(
                (numbers + [0.0] * 2)[:3] + (numbers[3:6] if len(numbers) >= 6 else [-1.0] * 3)
            )
        elif key == "f" and len(words) > 2:
            self.faces[self._material, self._group][len(words)].append(list(map(self._corner, words)))
        elif key == "usemtl":
            self._material = line.strip()[len(key) :].strip()
        elif key == "s":
            self._group = "" if words[:1] in (["off"], ["0"]) else "".join(words) or "1"

    def geometries(self) -> Iterator[tuple[str, Geometry]]:
        vertices, uvs, normals = (np.array([[0.0] * 6, *each]) for each in self.lists.values())
        for (material, group), sizes in self.faces.items():
            triangles = np.concatenate(
                [_triangulate(np.array(each), vertices[:, :3]) for each in sizes.values()]
            )
            corners, indices = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
            own, uv = vertices[corners[:, 0]], uvs[corners[:, 1]]
            attributes = {"positions": own[:, :3], "uvs": np.stack([uv[:, 0], 1 - uv[:, 1]], 1)}
            if (own[:, 3:] >= 0).all():
                colors = to_linear(own[:, 3:] / (255 if own[:, 3:].max() > 1 else 1))
                attributes["colors"] = np.pad(colors, ((0, 0), (0, 1)), constant_values=1)
            if corners[:, 2].all():
                attributes["normals"] = normals[corners[:, 2], :3]
            shape = Geometry(attributes, indices.reshape(-1, 3))
            yield material, shape if "normals" in attributes or group else shape.faceted()


def read_meshes(context: ImportContext, with_materials: bool) -> Iterator[MeshPart]:
    text = model_text(context, with_materials=with_materials)
    materials: dict[str, tuple[PendingMaterial, Path | None]] = {}
    for path in find_libraries(context, text) if with_materials else ():
        with context.inside(path):
            materials |= {each.name: (each, path) for each in read_library(context)}
    for name, shape in _ObjFile(context, text).geometries():
        if name not in materials:
            materials[name] = PendingMaterial(name or "default", Surface), None
            if name:
                context.note("dropped-feature", f'no library has the material "{name}", so it is plain grey')
        yield MeshPart(shape, np.eye(4), *materials[name])
