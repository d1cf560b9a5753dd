"""horsemat's native material files. The C library finds and loads them, so this format lists no suffix."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from horsemat._base.image_files import NATIVE_SUFFIXES
from horsemat._formats.format import Format
from horsemat._formats.target import Target
from horsemat._model.document import MATERIAL_SUFFIX

if TYPE_CHECKING:
    from horsemat._formats.export_context import ExportContext
    from horsemat._formats.surface import Surface


class NativeFormat(Format):
    targets: ClassVar = {"horsemat": Target(MATERIAL_SUFFIX, NATIVE_SUFFIXES, allows_spaces=True)}

    def write(self, surface: Surface, context: ExportContext) -> bytes:
        from .write import write

        return write(surface, context)
