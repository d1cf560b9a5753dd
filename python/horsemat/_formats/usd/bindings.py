"""Resolving the material that is bound to each prim."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from horsemat._base.extras import require_extra
from horsemat._formats.import_context import ImportContext, PendingMaterial
from horsemat._formats.materialx.read import translating_errors
from horsemat._formats.notes import Note
from horsemat._formats.surface import Surface

from .attributes import terminal
from .materialx_files import DocumentMaterial, MaterialXFiles
from .mesh import as_rows
from .prims import authored_path, shared_path
from .primvars import DISPLAY_COLOR, PrimvarUse, primvars_of_document, primvars_of_network
from .read import RENDER_CONTEXTS, build_material, find_in_document, using_usd

_PURPOSES = ("preview", "full")  # USD falls back from each to a binding for all purposes
_DISPLAY = PrimvarUse(color=DISPLAY_COLOR, opacity="displayOpacity")


class Binding(NamedTuple):
    """A bound material, and the primvars that it reads. If `path` is None, it shows the prim's display colour."""

    path: Any
    use: PrimvarUse
    build: Callable[[], Surface]
    name: str = "default"
    pointer: str = ""
    library: Path | None = None


def _display_surface(*, has_color: bool, is_translucent: bool) -> Surface:
    surface = Surface()
    if has_color:
        surface["albedo"] = 1
    if is_translucent:
        surface.states["blend_mode"] = "alpha"
    return surface


class Bindings:
    """Resolves a stage's material bindings. Prims that share a material get the same objects."""

    def __init__(self, stage: Any, time: Any, context: ImportContext, note: Note) -> None:
        self._stage = stage
        self._time = time
        self._context = context
        self._note = note
        self._documents = MaterialXFiles(stage, context)
        self._by_path: dict[Any, Binding | None] = {}
        self._materials: dict[tuple[Any, bool], PendingMaterial] = {}
        self._display = functools.cache(self._make_display)

    def _target(self, prim: Any) -> Any:
        """Return the path of a prim's bound material.

        The stage has no prim there if the material is in a .mtlx file.
        """
        api = require_extra("pxr.UsdShade").MaterialBindingAPI
        for purpose in _PURPOSES:
            material, relationship = api(prim).ComputeBoundMaterial(purpose)
            if material:
                return shared_path(material.GetPrim())
            if relationship and (path := api.GetResolvedTargetPathFromBindingRel(relationship)):
                return path
        return None

    def _build(self, prim: Any, source: DocumentMaterial | None, use: PrimvarUse) -> Surface:
        with using_usd(self._context):  # the lock was released after the geometry was read
            return build_material(prim, source, self._context, use)

    def _bind(self, path: Any) -> Binding | None:
        prim = self._stage.GetPrimAtPath(path)
        is_material = prim and prim.GetTypeName() == "Material"
        shader = terminal(prim, "surface", *RENDER_CONTEXTS) if is_material else None
        source = None if shader else self._documents.material_at_path(self._stage, path)
        if shader:
            use = primvars_of_network(shader, self._note)
        elif source:
            document, material = find_in_document(source, self._context)
            with translating_errors(self._context):
                use = primvars_of_document(material, self._note)
            del document
        else:
            self._note(
                "dropped-feature",
                f"{path} is not a material that can be read, so display colours are used instead",
            )
            return None
        build = functools.partial(self._build, prim, source, use)
        if prim:
            return Binding(path, use, build, path.name, authored_path(prim))
        return Binding(path, use, build, path.name, library=source.path if source else None)

    @staticmethod
    def _make_display(has_color: bool, is_translucent: bool) -> Binding:
        build = functools.partial(_display_surface, has_color=has_color, is_translucent=is_translucent)
        return Binding(None, _DISPLAY, build)

    def _display_value(self, gprim: Any, name: str) -> Any:
        primvar = require_extra("pxr.UsdGeom").PrimvarsAPI(gprim).FindPrimvarWithInheritance(name)
        return primvar.Get(self._time) if primvar else None

    def find(self, prim: Any, gprim: Any) -> Binding:
        """Find the binding of a gprim, or of one of its subsets."""
        if path := self._target(prim):
            if path not in self._by_path:
                self._by_path[path] = self._bind(path)
            if binding := self._by_path[path]:
                return binding
        color, opacity = (self._display_value(gprim, name) for name in (_DISPLAY.color, _DISPLAY.opacity))
        opacities = as_rows(opacity, "opacity")
        return self._display(bool(color), opacities is not None and bool(opacities.min() < 1))

    def material(self, binding: Binding, *, is_double_sided: bool) -> PendingMaterial:
        """Return a binding's material for one gprim.

        In USD, double-sidedness belongs to the gprim, not the material.
        """

        def build() -> Surface:
            surface = binding.build()
            if is_double_sided:
                surface.states["cull_mode"] = "none"
            return surface

        pending = PendingMaterial(
            binding.name, build, {"pointer": binding.pointer} if binding.pointer else {}
        )
        return self._materials.setdefault((binding.build, is_double_sided), pending)
