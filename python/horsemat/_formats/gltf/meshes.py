"""The triangles of a glTF file's scene, in its rest pose."""

from __future__ import annotations

import functools
from collections.abc import Iterator

import numpy as np

from horsemat._formats.geometry import MAX_TRIANGLES, Geometry, MeshPart, find_distinct
from horsemat._formats.import_context import ImportContext, PendingMaterial
from horsemat._model.image_stats import Array

from .file import GltfFile, JsonObject
from .quantization import dequantization
from .read import pending_materials, read_surface

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
_ATTRIBUTES = {
    "POSITION": ("positions", 3),
    "NORMAL": ("normals", 3),
    "TANGENT": ("tangents", 4),
    "TEXCOORD_0": ("uvs", 2),
    "TEXCOORD_1": ("uvs1", 2),
    "COLOR_0": ("colors", 4),
}
_DRACO = "KHR_draco_mesh_compression"
_TRIANGLES, _STRIP = 4, 5
_MAX_WITHOUT_DATA = 1 << 22  # elements of an accessor that is zeros, or sparse over zeros


def _rows(owner: JsonObject, count: int, width: int, component: str) -> Array:
    """View `count` elements of a buffer view as an array."""
    view, size = owner.follow("bufferView", "bufferViews"), np.dtype(component).itemsize
    data, start = owner.file.view(view), owner.get("byteOffset", int, 0)
    stride = view.get("byteStride", int, 0) or width * size
    length = (count - 1) * stride + width * size if count else 0
    if start + length > len(data):
        raise owner.error("bufferView", f"is too short for {count} elements")
    return np.ndarray((count, width), component, data, start, (stride, size))


def _array(accessor: JsonObject) -> Array:
    """Read an accessor, with its sparse values and its normalisation applied."""
    count, width = accessor.get("count", int), accessor.choice("type", _WIDTHS)
    component = accessor.choice("componentType", _COMPONENTS)
    has_data = "bufferView" in accessor
    most = 3 * MAX_TRIANGLES if has_data else _MAX_WITHOUT_DATA
    if count > most:
        raise accessor.file.context.error(
            f"{accessor.pointer[1:]} is past the limit of {most} elements",
            code="limit-exceeded",
            **accessor.place("count"),
        )
    array = _rows(accessor, count, width, component) if has_data else np.zeros((count, width), component)
    if "sparse" in accessor:
        sparse, array = accessor.child("sparse"), array.copy()
        changed, listed = sparse.get("count", int), sparse.child("indices")
        at = _rows(listed, changed, 1, listed.choice("componentType", _COMPONENTS))[:, 0].astype(int)
        if changed and not 0 <= at.min() <= at.max() < count:
            raise sparse.error("indices", "run past the accessor's end")
        array[at] = _rows(sparse.child("values"), changed, width, component)
    if accessor.get("normalized", bool, False) and array.dtype.kind != "f":
        return np.asarray(np.maximum(array / np.float32(np.iinfo(array.dtype).max), -1))
    return array


def _attributes(
    primitive: JsonObject, weights: tuple[float, ...], used: Array, count: int
) -> dict[str, Array]:
    """Read the attributes of the `used` vertices alone, since many primitives may share one large accessor."""
    given = primitive.child("attributes")
    arrays: dict[str, Array] = {}
    for key, (name, width) in _ATTRIBUTES.items():
        if key not in given:
            continue
        whole = _array(given.follow(key, "accessors"))
        if len(whole) != count:
            raise given.error(key, f"must have {width} finite numbers for each vertex")
        array = whole[used].astype(np.float32, copy=False)
        if name == "colors" and array.shape[1] == 3:
            array = np.pad(array, ((0, 0), (0, 1)), constant_values=1)
        if array.shape[1] != width or not np.isfinite(array).all():
            raise given.error(key, f"must have {width} finite numbers for each vertex")
        for weight, target in zip(weights, primitive.items("targets"), strict=False):
            if weight and key in target and len(shift := _array(target.follow(key, "accessors"))) == count:
                array[:, : shift.shape[1]] += weight * shift[used, :width]
        if name.startswith("uvs") and "material" in primitive:
            back = dequantization(primitive.file, primitive.follow("material", "materials").pointer)
            array = array * np.array(back.scale, np.float32) + np.array(back.offset, np.float32)
        arrays[name] = array
    return arrays


def _geometry(primitive: JsonObject, weights: tuple[float, ...]) -> Geometry | None:
    """Read a primitive's triangles. None means that it has none to draw."""
    mode, given = primitive.get("mode", int, _TRIANGLES), primitive.child("attributes")
    if mode < _TRIANGLES or "POSITION" not in given:
        primitive.file.context.note("dropped-feature", "points and lines are not drawn", **primitive.place())
        return None
    positions = given.follow("POSITION", "accessors")
    count = len(_array(positions))
    if "bufferView" not in positions and "sparse" not in positions:  # all at the origin
        return None
    listed = (
        _array(primitive.follow("indices", "accessors"))[:, 0].astype(int)
        if "indices" in primitive
        else np.arange(count)
    )
    if len(listed) and not 0 <= listed.min() <= listed.max() < count:
        raise primitive.error("indices", f"run past the {count} vertices")
    chosen, renumbered = find_distinct(listed)
    used, listed = listed[chosen], renumbered
    attributes = _attributes(primitive, weights, used, count)
    if mode == _TRIANGLES:
        indices = listed[: len(listed) // 3 * 3].reshape(-1, 3)
    else:
        at = np.arange(max(len(listed) - 2, 0), dtype=np.int32)
        indices = listed[
            np.stack(
                [at, at + 1 + at % 2, at + 2 - at % 2] if mode == _STRIP else [at + 1, at + 2, 0 * at], 1
            )
        ]
    return (
        Geometry(attributes, indices) if "normals" in attributes else Geometry(attributes, indices).faceted()
    )


def _local_matrix(node: JsonObject) -> Array:
    matrix = np.reshape(node.numbers("matrix", *np.eye(4).flat), (4, 4)).T.astype(float)
    if "matrix" not in node:
        *axis, w = node.numbers("rotation", 0, 0, 0, 1)
        cross = np.cross(np.eye(3), axis)
        turn = np.eye(3) + 2 * (w * cross + cross @ cross) / max(np.dot(axis, axis) + w * w, 1e-30)
        matrix[:3, :3] = turn * node.numbers("scale", 1, 1, 1)
        matrix[:3, 3] = node.numbers("translation", 0, 0, 0)
    return matrix


def _placed_nodes(root: JsonObject) -> Iterator[tuple[JsonObject, Array]]:
    """Yield each node of the default scene, with its transform to the world."""
    scenes = [root.follow("scene", "scenes")] if "scene" in root else list(root.items("scenes"))
    waiting = [(node, np.eye(4)) for scene in scenes[:1] for node in scene.follow_all("nodes", "nodes")]
    seen = set()
    while waiting:
        node, above = waiting.pop()
        if node.pointer in seen:
            raise node.file.context.error(
                f"{node.pointer[1:]} has two parents, or is its own", **node.place()
            )
        seen.add(node.pointer)
        with np.errstate(all="ignore"):
            matrix = above @ _local_matrix(node)
        if not np.all(np.abs(matrix) < 1e30):
            raise node.file.context.error(f"the transform of {node.pointer[1:]} is too large", **node.place())
        waiting += [(child, matrix) for child in node.follow_all("children", "nodes")]
        yield node, matrix


def read_meshes(context: ImportContext) -> Iterator[MeshPart]:
    file = GltfFile(context)
    geometries: dict[tuple[str, tuple[float, ...]], Geometry | None] = {}
    if _DRACO in file.root.get("extensionsRequired", list, []):
        raise context.error(f"its meshes need {_DRACO}, which is not supported", "export it uncompressed")
    materials = {each.place["pointer"]: each for each in pending_materials(file)}
    plain = PendingMaterial("default", functools.partial(read_surface, JsonObject(file, {})))
    for node, matrix in _placed_nodes(file.root):
        if "mesh" not in node:
            continue
        if "skin" in node or "EXT_mesh_gpu_instancing" in node.child("extensions"):
            context.note("dropped-feature", "skins and instancing are not applied")
        mesh = node.follow("mesh", "meshes")
        weights = tuple((node if "weights" in node else mesh).number_list("weights"))
        for primitive in mesh.items("primitives"):
            if (primitive.pointer, weights) not in geometries:
                with np.errstate(all="ignore"):  # what is not finite is refused later
                    geometries[primitive.pointer, weights] = _geometry(primitive, weights)
            material = (
                materials[primitive.follow("material", "materials").pointer]
                if "material" in primitive
                else plain
            )
            geometry, rank = geometries[primitive.pointer, weights], np.linalg.matrix_rank(matrix[:3, :3])
            if geometry and ("skin" in node or rank == 3):
                yield MeshPart(geometry, np.eye(4) if "skin" in node else matrix, material)
            elif geometry and rank == 2:  # flattened, so its normals have no inverse to go through
                yield MeshPart(geometry.moved(matrix).faceted(), np.eye(4), material)
