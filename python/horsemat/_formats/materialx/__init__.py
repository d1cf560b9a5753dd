"""Reading, checking and writing MaterialX documents with the MaterialX package."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from horsemat._formats.format import Format
from horsemat._formats.target import Target

if TYPE_CHECKING:
    from horsemat._formats.checker import Checker
    from horsemat._formats.export_context import ExportContext
    from horsemat._formats.import_context import ImportContext, PendingMaterial
    from horsemat._formats.surface import Surface


class MaterialXFormat(Format):
    suffixes = (".mtlx",)
    has_graphs = True
    targets: ClassVar = {
        "materialx": Target(".mtlx", (".png", ".jpg", ".tga", ".bmp", ".hdr", ".exr"), needs="MaterialX")
    }

    def read_materials(self, context: ImportContext) -> Iterator[PendingMaterial]:
        from .read import read

        return read(context)

    def check(self, checker: Checker) -> None:
        from .check import check

        check(checker)

    def write(self, surface: Surface, context: ExportContext) -> bytes:
        from .write import write

        return write(surface, context)
