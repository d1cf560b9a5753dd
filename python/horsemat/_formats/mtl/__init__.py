"""Wavefront MTL, with the PBR extension, and the OBJ files that use it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from horsemat._formats.format import Format
from horsemat._formats.target import Target

if TYPE_CHECKING:
    from horsemat._formats.checker import Checker
    from horsemat._formats.export_context import ExportContext
    from horsemat._formats.geometry import MeshPart
    from horsemat._formats.import_context import ImportContext, PendingMaterial
    from horsemat._formats.surface import Surface


class MtlFormat(Format):
    suffixes = (".mtl", ".obj")
    indirect_suffixes = (".obj",)
    model_suffixes = (".obj",)
    targets: ClassVar = {"mtl": Target(".mtl", (".png", ".jpg", ".tga", ".bmp"))}

    def read_materials(self, context: ImportContext) -> Iterator[PendingMaterial]:
        from .read import read

        return read(context)

    def check(self, checker: Checker) -> None:
        from .check import check

        check(checker)

    def read_meshes(self, context: ImportContext, *, with_materials: bool) -> Iterator[MeshPart]:
        from .obj import read_meshes

        return read_meshes(context, with_materials)

    def write(self, surface: Surface, context: ExportContext) -> bytes:
        from .write import write

        return write(surface, context)
