"""Godot 4's text resources and scenes, with the import settings of their textures."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from horsemat._formats.format import Format
from horsemat._formats.target import Sidecars, Target

from .project_file import IMPORT_SUFFIX, find_import_settings

if TYPE_CHECKING:
    from horsemat._formats.checker import Checker
    from horsemat._formats.export_context import ExportContext
    from horsemat._formats.import_context import ImportContext, PendingMaterial
    from horsemat._formats.surface import Surface


class GodotFormat(Format):
    suffixes = (".tres", ".tscn")
    targets: ClassVar = {
        "godot": Target(
            ".tres",
            (".png", ".jpg", ".webp", ".tga", ".exr", ".hdr"),
            sidecars=Sidecars(IMPORT_SUFFIX, find_import_settings),
        )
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
