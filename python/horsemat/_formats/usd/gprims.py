"""Converting meshes and implicit shapes to geometry with materials. Instances share their prototype's geometry."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from horsemat._base.extras import require_extra
from horsemat._formats.geometry import Geometry, MeshPart
from horsemat._formats.import_context import ImportContext
from horsemat._formats.notes import Note
from horsemat._formats.shading_models.inputs import uv_set_named
from horsemat._model.image_stats import Array

from .bindings import Binding, Bindings
from .implicit import SHAPES, make_shape
from .locations import error_at
from .mesh import MeshPrim, as_attributes, as_rows
from .prims import children_of, shared_path
from .skinning import MeshPoser

DRAWN_TYPES = ("Mesh", *SHAPES)
_CONVENTIONAL_UV_NAMES = ("st", "st0", "st_0", "uv", "UVMap", "map1")


class UnplacedPart(NamedTuple):
    """A mesh part that has no transform yet, and the prim whose transform places it."""

    part: MeshPart
    space: Any


def _material_subsets(mesh: Any) -> list[Any]:
    """List the face subsets that bind materials. Some exporters omit the family name."""
    subsets = map(require_extra("pxr.UsdGeom").Subset, children_of(mesh))
    return [
        each.GetPrim()
        for each in filter(None, subsets)
        if each.GetElementTypeAttr().Get() == "face"
        and (
            each.GetFamilyNameAttr().Get() == "materialBind"
            or (not each.GetFamilyNameAttr().Get() and each.GetPrim().HasRelationship("material:binding"))
        )
    ]


def _conventional_uvs(primvars: Any, uv_set: int) -> Any:
    """Find the primvar that holds a UV set, by its conventional name or else by its type."""
    found = {
        each.GetPrimvarName(): each
        for each in primvars.GetPrimvarsWithAuthoredValues()
        if uv_set_named(each.GetPrimvarName()) == uv_set
    }
    named = (found[name] for name in (found if uv_set else _CONVENTIONAL_UV_NAMES) if name in found)
    typed = (each for each in found.values() if each.GetTypeName().role == "TextureCoordinate")
    return next(named, None) or next(typed, None)


def _with_constant_color(geometry: Geometry, constants: dict[str, Array]) -> Geometry:
    """Give every vertex the same colour or opacity."""
    positions = geometry.attributes["positions"]
    return Geometry(
        geometry.attributes | as_attributes({"positions": positions, **constants}), geometry.indices
    )


class GprimReader:
    """Reads the prims whose types are in DRAWN_TYPES."""

    def __init__(
        self, stage: Any, time: Any, context: ImportContext, note: Note, with_materials: bool
    ) -> None:
        self._time = time
        self._context = context
        self._note = note
        self._with_materials = with_materials
        self._geom = require_extra("pxr.UsdGeom")
        self._bindings = Bindings(stage, time, context, note)
        self._poser = MeshPoser(note)
        self._meshes: dict[Any, tuple[MeshPrim, list[Array]]] = {}
        self._geometries: dict[tuple[Any, ...], Geometry] = {}

    def _primvars(self, prim: Any, binding: Binding) -> dict[str, Any]:
        """Find the primvar for each vertex attribute that a binding needs and a prim has."""
        api, use = self._geom.PrimvarsAPI(prim), binding.use
        names = {"uvs": use.uv_sets[0], "uvs1": use.uv_sets[1], "colors": use.color, "opacity": use.opacity}
        named = {attribute: api.FindPrimvarWithInheritance(name) for attribute, name in names.items() if name}
        found = {attribute: each for attribute, each in named.items() if each and each.HasAuthoredValue()}
        for uv_set, attribute in enumerate(("uvs", "uvs1")):
            if attribute not in found and (usual := _conventional_uvs(api, uv_set)):
                found[attribute] = usual
                if names[attribute]:
                    message = (
                        f'the UVs "{names[attribute]}" are missing, so "{usual.GetPrimvarName()}" is used'
                    )
                    self._note("guessed", message)
        if not self._with_materials:  # a constant colour is only a substitute for a material
            return {name: each for name, each in found.items() if each.GetInterpolation() != "constant"}
        return found

    def _dimension(self, prim: Any, name: str) -> float:
        value = prim.GetAttribute(name).Get(self._time)
        if not isinstance(value, int | float) or not math.isfinite(value) or abs(value) > 1e30:
            raise error_at(self._context, prim, name, f"its {name} must be a finite number")
        return abs(value)

    def _shape(self, prim: Any, primvars: dict[str, Any]) -> Geometry:
        names = primvars.keys() & {"colors", "opacity"}
        given = {name: as_rows(primvars[name].ComputeFlattened(self._time), name) for name in names}
        shape = make_shape(prim, lambda name: self._dimension(prim, name))
        return _with_constant_color(
            shape, {name: rows[:1] for name, rows in given.items() if rows is not None}
        )

    def _mesh(self, prim: Any, key: Any, subsets: list[Any]) -> tuple[MeshPrim, list[Array]]:
        if key in self._meshes:
            return self._meshes[key]
        mesh = MeshPrim(prim, self._time, self._poser, self._context, self._note)
        found = mesh, mesh.partition(subsets)
        if key != prim.GetPath():  # only a mesh inside an instance is read again
            self._meshes[key] = found
        return found

    def read(self, prim: Any) -> Iterator[UnplacedPart]:
        """List a prim's parts: one for each material subset, and one for the remaining faces."""
        is_mesh = prim.GetTypeName() == "Mesh"
        path = prim.GetPath() if is_mesh and self._poser.is_posed(prim) else shared_path(prim)
        subsets = _material_subsets(prim) if is_mesh else []
        mesh, partition = self._mesh(prim, path, subsets) if is_mesh else (None, [])
        is_double_sided = bool(self._geom.Gprim(prim).GetDoubleSidedAttr().Get())
        for index, owner in enumerate([*subsets, prim]):
            if mesh and not len(partition[index]):
                continue
            binding = self._bindings.find(owner, prim)
            primvars = self._primvars(prim, binding)
            sources = ((shared_path(each.GetAttr().GetPrim()), each.GetName()) for each in primvars.values())
            key = (path, index, binding.use, *sources)
            if key not in self._geometries:
                geometry = mesh.geometry(partition[index], primvars) if mesh else self._shape(prim, primvars)
                reads_color = self._with_materials and binding.path and binding.use.color
                if reads_color and "colors" not in geometry.attributes:
                    geometry = _with_constant_color(
                        geometry, {"colors": np.array([binding.use.fallback_color])}
                    )
                self._geometries[key] = geometry
            material = self._bindings.material(binding, is_double_sided=is_double_sided)
            part = MeshPart(self._geometries[key], np.eye(4), material, binding.library)
            yield UnplacedPart(part, mesh.pose.space if mesh and path == prim.GetPath() else prim)
