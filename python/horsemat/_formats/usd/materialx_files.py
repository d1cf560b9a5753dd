"""The MaterialX files that a stage refers to. usd-core has no MaterialX plug-in, so their prims are not composed."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from horsemat._base.errors import InputError
from horsemat._base.extras import MissingExtra, require_extra
from horsemat._formats.import_context import ImportContext
from horsemat._formats.materialx.read import load_document, material_nodes

_ROOT = "/MaterialX"
_MATERIALS = f"{_ROOT}/Materials"
_MAX_ARCS = 8  # composition arcs between a prim and a MaterialX file


class DocumentMaterial(NamedTuple):
    """The material in a MaterialX file that a prim refers to."""

    path: Path
    name: str
    is_derived: bool
    """Whether the prim refers to it through another prim, which therefore has the material too."""


def _is_document(written: str) -> bool:
    return written.lower().endswith(".mtlx")


class MaterialXFiles:
    """Finds a stage's MaterialX files, and the paths at which their contents would be composed."""

    def __init__(self, stage: Any, context: ImportContext) -> None:
        self._context = context
        self._sdf = require_extra("pxr.Sdf")
        self._files: dict[str, Path] = {}
        self._sublayers: list[Path] = []
        self._material_names = functools.cache(self._read_names)
        for layer in sorted(stage.GetUsedLayers(), key=lambda each: each.realPath):
            for written in filter(_is_document, sorted(layer.GetCompositionAssetDependencies())):
                identifier = layer.ComputeAbsolutePath(written)
                if not (path := context.find(identifier)):
                    context.note("dropped-feature", f'cannot open the document "{written}"')
                    continue
                self._files[identifier] = path
                if written in layer.subLayerPaths:
                    self._sublayers.append(path)

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(self._files.values()))

    def _read_names(self, path: Path) -> list[str]:
        try:
            with self._context.captured(), self._context.inside(path):
                return [each.getName() for each in material_nodes(load_document(self._context))]
        except (InputError, MissingExtra):  # these are reported when the file's materials are read
            return []

    def _arcs(self, prim: Any) -> Iterator[tuple[Path | None, Any]]:
        """List the targets of a prim's composition arcs, each with its MaterialX file, or None for the stage."""
        for spec in prim.GetPrimStack():
            for arc in (*spec.referenceList.GetAppliedItems(), *spec.payloadList.GetAppliedItems()):
                if not arc.assetPath:
                    yield None, arc.primPath
                elif path := self._files.get(spec.layer.ComputeAbsolutePath(arc.assetPath)):
                    yield path, arc.primPath or self._sdf.Path(_ROOT)
            for target in (*spec.inheritPathList.GetAppliedItems(), *spec.specializesList.GetAppliedItems()):
                yield None, target

    def _map_into_files(self, stage: Any, path: Any) -> Iterator[tuple[Path, Any, bool]]:
        """Map a stage path into MaterialX files.

        List each file, the path in it, and whether another prim lies between.
        """
        waiting = [path]
        for index, each in enumerate(waiting):
            yield from ((file, each, index > 0) for file in self._sublayers if each.HasPrefix(_ROOT))
            for prim in filter(None, map(stage.GetPrimAtPath, reversed(each.GetPrefixes()))):
                for file, target in self._arcs(prim):
                    mapped = each.ReplacePrefix(prim.GetPath(), target)
                    if file:
                        yield file, mapped, index > 0
                    elif mapped and mapped not in waiting and len(waiting) <= _MAX_ARCS:
                        waiting.append(mapped)

    def material_at(self, prim: Any) -> DocumentMaterial | None:
        if not self._files or prim.GetTypeName() not in ("", "Material"):
            return None
        return self.material_at_path(prim.GetStage(), prim.GetPath())

    def material_at_path(self, stage: Any, on_stage: Any) -> DocumentMaterial | None:
        """Find the MaterialX material that a stage path maps to, whether or not the stage has a prim there."""
        for file, path, is_derived in self._map_into_files(stage, on_stage) if self._files else ():
            if str(path.GetParentPath()) == _MATERIALS and path.name in self._material_names(file):
                return DocumentMaterial(file, path.name, is_derived)
        return None

    def is_outside_materials(self, prim: Any) -> bool:
        """Tell whether a prim maps to a part of a MaterialX file that is not a material, such as a node graph."""
        places = self._map_into_files(prim.GetStage(), prim.GetPath()) if self._files else ()
        return any(not path.HasPrefix(_MATERIALS) for _, path, _ in places)
