"""Texture sets: groups of images whose names alone say how they make a material."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from .grouping import TextureSet

if TYPE_CHECKING:
    from horsemat._formats.checker import Checker
    from horsemat._formats.import_context import ImportContext, PendingMaterial


class TextureSetReader(NamedTuple):
    texture_set: TextureSet

    def read_materials(self, context: ImportContext) -> Iterator[PendingMaterial]:
        from .read import read

        return read(context, self.texture_set)

    def check(self, checker: Checker) -> None:
        from .check import check

        check(checker, self.texture_set)
