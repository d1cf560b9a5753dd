"""Reading, checking and writing USD files with usd-core."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from horsemat._base.extras import MissingExtra, require_extra
from horsemat._formats.format import Format
from horsemat._formats.target import Target

if TYPE_CHECKING:
    from horsemat._formats.checker import Checker
    from horsemat._formats.export_context import ExportContext
    from horsemat._formats.geometry import MeshPart
    from horsemat._formats.import_context import ImportContext, PendingMaterial
    from horsemat._formats.surface import Surface


class UsdFormat(Format):
    suffixes = (".usd", ".usda", ".usdc", ".usdz")
    model_suffixes = suffixes
    has_up_axis = True
    has_graphs = True
    targets: ClassVar = {"usd": Target(".usda", (".png", ".jpg", ".exr"), needs="pxr")}

    def read_materials(self, context: ImportContext) -> Iterator[PendingMaterial]:
        from .read import read

        return read(context)

    def check(self, checker: Checker) -> None:
        from .check import check

        check(checker)

    def read_meshes(self, context: ImportContext, *, with_materials: bool) -> Iterator[MeshPart]:
        from .model import read_meshes

        return read_meshes(context, with_materials)

    def write(self, surface: Surface, context: ExportContext) -> bytes:
        from .write import write

        return write(surface, context)

    def preload(self) -> None:
        """Import USD ahead of time, because its import deadlocks if another thread is loading a shared library."""
        with contextlib.suppress(MissingExtra):
            require_extra("pxr.UsdUtils")
