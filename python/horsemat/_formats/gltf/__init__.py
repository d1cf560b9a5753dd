"""glTF 2.0, as .gltf and .glb."""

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


def _quote(path: str) -> str:
    from urllib.parse import quote

    return quote(path)


class GltfFormat(Format):
    suffixes = (".gltf", ".glb")
    model_suffixes = (".gltf", ".glb")
    has_up_axis = True
    targets: ClassVar = {
        "gltf": Target(".gltf", (".png", ".jpg"), _quote),
        "glb": Target(".glb", (".png", ".jpg")),
    }

    def read_materials(self, context: ImportContext) -> Iterator[PendingMaterial]:
        from .read import read

        return read(context)

    def check(self, checker: Checker) -> None:
        from .check import check

        check(checker)

    def read_meshes(self, context: ImportContext, *, with_materials: bool) -> Iterator[MeshPart]:
        from .meshes import read_meshes

        return read_meshes(context)

    def write(self, surface: Surface, context: ExportContext) -> bytes:
        from .write import write

        return write(surface, context)
