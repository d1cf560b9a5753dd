"""Unity's .mat files, for the built-in pipeline, URP and HDRP."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from horsemat._formats.format import Format
from horsemat._formats.target import Sidecars, Target

from .guids import META_SUFFIX, guid_for, meta_text
from .meta_settings import find_settings

if TYPE_CHECKING:
    from horsemat._formats.checker import Checker
    from horsemat._formats.export_context import ExportContext
    from horsemat._formats.import_context import ImportContext, PendingMaterial
    from horsemat._formats.surface import Surface

_MATERIAL_IMPORTER = b"""\
NativeFormatImporter:
  externalObjects: {}
  mainObjectFileID: 2100000
  userData:
  assetBundleName:
  assetBundleVariant:
"""


class UnityFormat(Format):
    suffixes = (".mat",)
    holds_one_material = True
    targets: ClassVar = {
        "unity": Target(
            ".mat",
            (".png", ".jpg", ".tga", ".bmp", ".tif", ".psd", ".exr", ".hdr"),
            allows_spaces=True,
            sidecars=Sidecars(META_SUFFIX, find_settings, _MATERIAL_IMPORTER, guid_for, meta_text),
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
