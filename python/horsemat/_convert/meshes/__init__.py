"""Static models from glTF and OBJ files."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..._errors import InputError, UsageError
from ..._material import Material
from ..._mesh import Mesh
from ..._origin import Origin
from ..._report import Diagnostic
from ..._scene import Scene
from ..importing import build, failure
from ..in_memory import as_material
from ..reading import Reading, Tiled
from ..sources import PICTURES
from . import gltf, obj
from .part import MOST_TRIANGLES, Part, Shape

_READERS = {".gltf": gltf.read, ".glb": gltf.read, ".obj": obj.read}
_FILLS: dict[str, Any] = {"uvs": (0, 0), "uvs1": (0, 0), "colors": (1, 1, 1, 1)}


def _parts(reading: Reading, with_materials: bool) -> list[Part]:
    if reading.path.suffix.lower() not in _READERS:
        raise reading.error("a model is a glTF, GLB or OBJ file")
    if not reading.path.exists():
        raise reading.error("there is no such file", code="missing-source")
    parts, triangles = [], 0
    for part in _READERS[reading.path.suffix.lower()](reading, with_materials):
        triangles += len(part.shape.indices)
        if triangles > MOST_TRIANGLES:
            raise reading.error(f"it has more than {MOST_TRIANGLES} triangles", code="limit-exceeded")
        parts += [part] if len(part.shape.indices) else []
    if not parts:
        raise reading.error("it holds no triangles")
    return parts


def _mesh(reading: Reading, shape: Shape) -> Mesh:
    try:
        return Mesh(indices=shape.indices, **shape.attributes)
    except UsageError as error:
        raise reading.error(str(error)) from None


def _buffers(reading: Reading) -> list[str]:
    return sorted(each for each in reading.used if not each.lower().endswith(PICTURES))


def load_mesh(path: Path) -> tuple[Mesh, list[str]]:
    """All its parts as one, each where the file puts it; and the other files that they are in."""
    reading = Reading(path)
    shapes = [part.shape.moved(part.transform) for part in _parts(reading, False)]
    starts = np.cumsum([0, *(len(each.attributes["positions"]) for each in shapes)])
    names = {name for each in shapes for name in each.attributes}
    merged = {}
    for name in (name for name in names if name in _FILLS or all(name in each.attributes for each in shapes)):
        filled = (each.attributes[name] if name in each.attributes else _FILLS[name] for each in shapes)
        counts = np.diff(starts)
        merged[name] = np.vstack(
            [np.broadcast_to(a, (n, np.shape(a)[-1])) for a, n in zip(filled, counts, strict=True)]
        )
    indices = np.vstack([each.indices + start for each, start in zip(shapes, starts, strict=False)])
    return _mesh(reading, Shape(merged, indices)), _buffers(reading)


@dataclass(frozen=True)
class Model:
    scene: Scene
    materials: list[Material]
    files: list[str]
    """Those that its geometry may be in."""
    diagnostics: list[Diagnostic]


def load_model(origin: Origin) -> Model:
    assert origin.path
    reading, scene, meshes, materials = Reading(origin.path), Scene(), {}, {}
    for part in _parts(reading, True):
        if id(part.material) not in materials:
            start = len(reading.diagnostics)
            try:
                with reading.inside(part.library or reading.path):
                    surface = build(part.material, reading)
            except Tiled:
                raise reading.error(
                    "a model with UDIM tiles cannot be drawn", code="invalid-source"
                ) from None
            except InputError as error:
                found = failure(error, reading)
                raise InputError("\n".join(map(str, found)), found) from None
            errors = (each for each in reading.diagnostics[start:] if each.severity == "error")
            materials[id(part.material)] = as_material(surface, reading, errors, origin)
        if id(part.shape) not in meshes:
            meshes[id(part.shape)] = _mesh(reading, part.shape)
        scene.add(meshes[id(part.shape)], materials[id(part.material)], part.transform)
    return Model(scene, list(materials.values()), [str(origin.path), *_buffers(reading)], reading.diagnostics)
