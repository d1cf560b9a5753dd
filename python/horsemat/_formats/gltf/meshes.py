"""The triangles of a glTF file's scene, in the pose that the file stores."""

from __future__ import annotations

import functools
from collections.abc import Iterator

import numpy as np

from horsemat._formats.geometry import MAX_INSTANCES, Geometry, MeshPart
from horsemat._formats.import_context import ImportContext, PendingMaterial
from horsemat._model.binding import UVTransform
from horsemat._model.image_stats import Array

from .extensions import LIGHTS, refuse_unknown_extensions, required_extensions
from .file import GltfFile, JsonObject
from .nodes import instance_transforms, scene_nodes, world_transforms
from .primitives import Primitive, reason_not_drawn
from .quantization import dequantization
from .read import pending_materials, read_surface
from .skins import joint_matrices, pose
from .variants import chosen_variant, material_of


def _instances(geometry: Geometry, transforms: Array, material: PendingMaterial) -> Iterator[MeshPart]:
    """Yield a part for each transform, skipping transforms that collapse the geometry to a line or a point."""
    ranks = np.linalg.matrix_rank(transforms[:, :3, :3]) if len(transforms) else ()
    for transform, rank in zip(transforms, ranks, strict=True):
        if rank == 3:
            yield MeshPart(geometry, transform, material)
        elif rank == 2:  # the matrix has no inverse to transform normals with, so they are recomputed
            yield MeshPart(geometry.moved(transform).faceted(), np.eye(4), material)


class _SceneReader:
    """Reads a scene's meshes. A primitive's geometry is cached for each combination of morph weights and skin."""

    def __init__(self, file: GltfFile, variant: int | None) -> None:
        self._file = file
        self._variant = variant
        self._materials = {each.place["pointer"]: each for each in pending_materials(file)}
        self._default_material = PendingMaterial(
            "default", functools.partial(read_surface, JsonObject(file, {}))
        )
        self._geometries: dict[tuple[str, tuple[float, ...], str | None], Geometry | None] = {}
        self._joints: dict[str, Array] = {}
        self._instance_count = 0

    @functools.cached_property
    def _transforms(self) -> dict[str, Array]:
        return world_transforms(self._file.root)

    def _joint_matrices(self, skin: JsonObject) -> Array:
        if skin.pointer not in self._joints:
            self._joints[skin.pointer] = joint_matrices(skin, self._transforms)
        return self._joints[skin.pointer]

    def _read_geometry(
        self, node: JsonObject, weights: tuple[float, ...], skin: JsonObject | None
    ) -> Geometry | None:
        if reason := reason_not_drawn(node):
            self._file.context.note("dropped-feature", reason, **node.place())
            return None
        primitive, material = Primitive(node), material_of(node, self._variant)
        uv_transform = dequantization(self._file, material.pointer) if material else UVTransform()
        geometry = primitive.geometry(weights, uv_transform)
        if skin:
            geometry = pose(geometry, primitive, self._joint_matrices(skin))
        return geometry if "normals" in geometry.attributes else geometry.faceted()

    def _geometry(
        self, primitive: JsonObject, weights: tuple[float, ...], skin: JsonObject | None
    ) -> Geometry | None:
        key = primitive.pointer, weights, skin.pointer if skin else None
        if key not in self._geometries:
            self._geometries[key] = self._read_geometry(primitive, weights, skin)
        return self._geometries[key]

    def _count_instances(self, node: JsonObject, count: int) -> None:
        self._instance_count += max(count, 1)
        if self._instance_count > MAX_INSTANCES:
            raise self._file.context.error(
                f"it places its meshes more than {MAX_INSTANCES} times", code="limit-exceeded", **node.place()
            )

    def parts(self, node: JsonObject, transform: Array) -> Iterator[MeshPart]:
        mesh = node.follow("mesh", "meshes")
        weights = tuple((node if "weights" in node else mesh).number_list("weights"))
        for primitive in mesh.items("primitives"):
            # Joint matrices transform straight to world space, so a skinned node's own transform is ignored.
            is_skinned = "skin" in node and "JOINTS_0" in primitive.child("attributes")
            transforms = instance_transforms(node, np.eye(4) if is_skinned else transform)
            self._count_instances(node, len(transforms))
            skin = node.follow("skin", "skins") if is_skinned else None
            if geometry := self._geometry(primitive, weights, skin):
                material = material_of(primitive, self._variant)
                pending = self._materials[material.pointer] if material else self._default_material
                yield from _instances(geometry, transforms, pending)


def read_meshes(context: ImportContext) -> Iterator[MeshPart]:
    file = GltfFile(context)
    refuse_unknown_extensions(file)
    if lights := [name for name in required_extensions(file) if name in LIGHTS]:
        context.note("dropped-feature", f"it requires {', '.join(lights)}, but a model's lights are not used")
    reader = _SceneReader(file, chosen_variant(file))
    for node, transform, is_visible in scene_nodes(file.root):
        if is_visible and "mesh" in node:
            yield from reader.parts(node, transform)
